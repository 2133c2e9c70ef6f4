import { closest, distance } from 'fastest-levenshtein';
import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';

/** Something wrong in a workflow or in what it was given. Trying again cannot help. */
export function mistake(message: string, hint?: string): DeskhandError {
  return new DeskhandError('invalid_request', message, { hint });
}

/** Names the nearest of `known`, or lists them when none is near. */
export function suggest(word: string, known: readonly string[]): string | undefined {
  if (!known.length) return undefined;
  const [wanted, lowered] = [
    word.slice(0, 80).toLowerCase(),
    known.map((each) => each.slice(0, 80).toLowerCase()),
  ];
  const nearest = closest(wanted, lowered);
  return distance(wanted, nearest) <= Math.max(2, wanted.length / 3)
    ? `Did you mean "${known[lowered.indexOf(nearest)]}"?`
    : `Use one of: ${known.slice(0, 40).join(', ')}.`;
}

/** A set, or a map by its keys. */
export type Names = Pick<ReadonlySet<string>, 'has'> & { keys(): Iterable<string> };

/** With thousands of names, each compared with all the others, a check would take minutes. */
const MAX_CANDIDATES = 100;

export function unknownName(what: string, name: string, names: Names) {
  const candidates = [];
  for (const known of names.keys()) if (candidates.push(known) >= MAX_CANDIDATES) break;
  return {
    message: `Unknown ${what} ${quote(name)}.`,
    suggestion: suggest(name, candidates) ?? 'Declare it first.',
  };
}
