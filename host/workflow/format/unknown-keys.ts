import { quote } from '../../base/text.ts';
import { isSlipOf, resembles } from '../language/spelling.ts';
import { workflowJsonSchema } from './schema.ts';
import type { Note } from './source.ts';

/** Losing one of these changes nothing that a run does. */
const inert = ['description', 'version'];

/** Actions and conditions that work on no control. */
const aimless = ['NoOp', 'Sleep', 'Always', 'Eval', 'EvalCondition', 'ExecSucceeded'];

/** A key of another place that only labels this one, or repeats what it means in any case. */
function changesNothing(key: string, known: readonly string[], holder: Record<string, unknown>): boolean {
  if (!known.includes('type'))
    return key === 'name' || key === 'intent' || (key === 'type' && known.includes('example'));
  if (known.includes('parent')) return key === 'name';
  const type = String(holder.type);
  if (key === 'selector') return holder.selector === '*' || aimless.includes(type);
  if (key === 'scope') return aimless.includes(type) || type.includes('Foreground');
  return key === 'intent';
}

interface JsonSchema {
  properties?: Record<string, JsonSchema>;
  const?: string;
}

const definitionNames: Record<string, string> = {
  '': 'the top level',
  Step: 'a step',
  Handler: 'a handler',
  Retry: 'a retry',
  TextMatch: 'a pattern',
  TitleMatch: 'a pattern',
};

let places: Map<string, Set<string>> | undefined;

/** Every key of the format, with the places where it means something. */
function placesOfKeys(): Map<string, Set<string>> {
  if (places) return places;
  const found = new Map<string, Set<string>>();
  const visit = (schema: unknown, place: string): void => {
    if (typeof schema !== 'object' || !schema) return;
    const { properties = {}, definitions = {}, ...rest } = schema as JsonSchema & { definitions?: object };
    for (const [key, inner] of Object.entries(properties)) {
      const here = properties.type?.const ?? definitionNames[place] ?? `"${place}"`;
      found.set(key, (found.get(key) ?? new Set<string>()).add(here));
      visit(inner, key);
    }
    for (const [name, inner] of Object.entries(definitions)) visit(inner, name);
    for (const inner of Object.values(rest)) visit(inner, place);
  };
  visit(workflowJsonSchema(), '');
  return (places = found);
}

/**
 * A key that was meant to do something is an error: a lost `once` or `precondition` acts where it must not. Any
 * other is somebody's own note. `known` are the keys that `holder` may have.
 */
export function judgeUnknownKey(key: string, known: readonly string[], holder: object): Note {
  const unknown = `The key ${quote(key, 40)} is not known`;
  const ignored = {
    atKey: true,
    severity: 'warning',
    message: `The unknown key ${quote(key, 40)} is ignored.`,
  } as const;
  if (changesNothing(key, known, holder as Record<string, unknown>)) return ignored;
  const meant =
    known.find((name) => isSlipOf(key, name)) ??
    known.find((name) => !inert.includes(name) && !Object.hasOwn(holder, name) && resembles(key, name));
  if (meant) return { atKey: true, message: `${unknown}.`, suggestion: `Did you mean "${meant}"?` };
  const keys = placesOfKeys();
  // Short keys are too easily one letter from a word: "note" is no "name".
  const misplaced = keys.has(key)
    ? key
    : [...keys.keys()].find((name) => (name.length > 4 ? isSlipOf(key, name) : key.toLowerCase() === name));
  if (misplaced && !inert.includes(misplaced)) {
    const belongs = [...(keys.get(misplaced) ?? [])];
    return {
      atKey: true,
      message: `${unknown} here.`,
      suggestion: `"${misplaced}" belongs in ${belongs.slice(0, 6).join(', ')}${belongs.length > 6 ? ' and others' : ''}. Move it, or remove it.`,
    };
  }
  return ignored;
}
