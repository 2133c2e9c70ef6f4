import { sayUnused } from '../compat/say-unused.ts';
import type { Tool } from '../tool.ts';

/** They only say how to read a window, or why a call is made, so an action is the same without them. */
// prettier-ignore
const harmless = new Set([
  'scope', 'viewMode', 'includeOffscreen', 'detailLevel', 'maxDepth', 'maxNodes', 'maxResults', 'maxWidth',
  'includeScreenshot', 'captureWindow', 'reason', 'description', 'comment',
].map((name) => name.toLowerCase()));

/**
 * The arguments as the tool spells them, since this set's callers may write names and choices in any letter case,
 * and a note about those that are left out. Any other unknown one stays, to be refused by name.
 */
export function sortArguments(
  { inputSchema, readOnly }: Tool,
  given: unknown,
): { args: unknown; note?: string } {
  if (typeof given !== 'object' || !given || Array.isArray(given)) return { args: given };
  const known = new Map(
    Object.entries(inputSchema.properties ?? {}).map((entry) => [entry[0].toLowerCase(), entry]),
  );
  const args = new Map<string, unknown>();
  const ignored: string[] = [];
  for (const [written, value] of Object.entries(given)) {
    const [name, schema] = known.get(written.toLowerCase()) ?? [];
    const isRepeat = name !== undefined && name !== written && (args.has(name) || Object.hasOwn(given, name));
    const isChoice = typeof schema === 'object' && schema.enum && typeof value === 'string';
    if (name !== undefined && !isRepeat) args.set(name, isChoice ? value.trim().toLowerCase() : value);
    else if (!isRepeat && (readOnly || harmless.has(written.toLowerCase()))) ignored.push(written);
    else args.set(written, value);
  }
  return { args: Object.fromEntries(args), note: ignored.length ? sayUnused(ignored) : undefined };
}
