import { parseDocument } from 'yaml';
import { writtenSteps } from '../language/written-selector.ts';

/** A selector that stands in a text as it was copied, and that YAML does not read so. */
export interface Misread {
  range: [start: number, end: number];
  /** The same, in quotes. */
  fix: string;
}

const MAX_LOOKED_AT = 200;
const MAX_LENGTH = 1000;
const MAX_ENDS = 20;
/** Where a value may end: at the next key, the end of its map, a comment, or the line's end. */
const END = /\s*(?:,\s*\w+:|\}|\s#|$)/g;

/** Whether YAML gives `selector` back from what was written, in a map in braces or in one of lines. */
function isReadRight(written: string, selector: string, inBraces: boolean): boolean {
  const document = parseDocument(inBraces ? `{ key: ${written} }` : `key: ${written}`, {
    logLevel: 'silent',
  });
  const isQuoted = written !== selector;
  return !document.errors.length && (isQuoted || document.get('key') === selector);
}

function misreadIn(rest: string, inBraces: boolean): { length: number; fix: string } | undefined {
  const ends = [...rest.matchAll(END)].slice(0, MAX_ENDS).map(({ index }) => index);
  // What looks like an end may stand inside a quoted name.
  const openQuotes = (end: number) => (rest.slice(0, end).replace(/\\./g, '').split('"').length - 1) % 2;
  for (const index of ends.sort((a, b) => openQuotes(a) - openQuotes(b))) {
    const written = rest.slice(0, index);
    const selector = /^(["'])(.*)\1$/.exec(written)?.[2] ?? written;
    if (!writtenSteps(selector)) continue;
    if (isReadRight(written, selector, inBraces)) return undefined;
    return { length: index, fix: `'${selector.replaceAll("'", "''")}'` };
  }
  return undefined;
}

/** For a text that has errors. It goes by lines, since YAML has lost its way at such a selector. */
export function misreadSelectors(text: string): Misread[] {
  const keys = [...text.matchAll(/(?<=^|[\s{,])selector:[ \t]+(?:&\S+[ \t]+)?(?=\S)/gm)];
  const found: Misread[] = [];
  let lookedAt = 0;
  for (const { 0: key, index } of keys) {
    const start = index + key.length;
    const [rest = ''] = text.slice(start, start + MAX_LENGTH).split('\n', 1);
    if (/^(["'])[^"'\\]*\1\s*([,}#]|$)/.test(rest)) continue;
    if (++lookedAt > MAX_LOOKED_AT) break;
    const before =
      text
        .slice(Math.max(0, index - MAX_LENGTH), index)
        .split('\n')
        .at(-1) ?? '';
    const inBraces = before.includes('{') || /[,}]\s*$/.test(rest);
    const misread = /(^|\s)#/.test(before) ? undefined : misreadIn(rest, inBraces);
    if (misread) found.push({ range: [start, start + misread.length], fix: misread.fix });
  }
  return found;
}
