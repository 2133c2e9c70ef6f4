import { isDeepStrictEqual } from 'node:util';

export type Entry = Record<string, unknown>;
export type Path = readonly (string | number)[];

/** How one kind of configuration file holds Deskhand's entry. Each edit keeps every other byte of the text. */
export interface Format {
  /** Throws on a text that it cannot follow. */
  read(text: string): Entry | undefined;
  /** For a text that has no entry yet. */
  add(text: string, entry: Entry): string;
  /** Gives one value of the entry, which need not be there yet. Whatever holds it is. */
  set(text: string, path: Path, value: unknown): string;
}

export const NAME = 'deskhand';

const isTable = (value: unknown): value is Entry =>
  typeof value === 'object' && !!value && !Array.isArray(value);

export function tableOf(value: unknown, what: string): Entry | undefined {
  if (value === undefined || isTable(value)) return value;
  throw new Error(`${what} is not an object.`);
}

export function entryIn(root: unknown, key: string): Entry | undefined {
  return tableOf(tableOf(tableOf(root, 'Its top level')?.[key], `"${key}"`)?.[NAME], `"${key}.${NAME}"`);
}

export const lineEndOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');

export const spliced = (text: string, start: number, end: number, content: string) =>
  text.slice(0, start) + content + text.slice(end);

/** The smallest values that differ. */
function differences(before: unknown, after: unknown, path: Path = []): [Path, unknown][] {
  if (isDeepStrictEqual(before, after)) return [];
  if (isTable(before) && isTable(after))
    return Object.keys(after).flatMap((key) => differences(before[key], after[key], [...path, key]));
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return after.flatMap((item, index) => differences(before[index], item, [...path, index]));
  return [[path, after]];
}

/** The text with `entry` in it. The outcome is read back, since a file can be written in ways that no edit foresees. */
export function withEntry(format: Format, text: string, entry: Entry): string {
  const earlier = format.read(text);
  const edit = () =>
    earlier
      ? differences(earlier, entry).reduce((edited, [path, value]) => format.set(edited, path, value), text)
      : format.add(text, entry);
  try {
    const result = edit();
    if (!differences(format.read(result), entry).length) return result;
  } catch {
    // It comes to the same.
  }
  throw new Error('Its servers are written in a way that cannot be edited in place.');
}
