import { parse, stringify } from 'smol-toml';
import { entryIn, lineEndOf, NAME, spliced, type Entry, type Format, type Path } from './format.ts';

/** A table's header, or a key with its value. */
interface Statement {
  path: string[];
  isHeader: boolean;
  start: number;
  end: number;
}

const SERVERS = 'mcp_servers';
const KEY = /^\s*((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'=])+)=[ \t]*/;

/** Copied, so that its tables are ordinary objects. */
const read = (text: string): Entry => structuredClone(parse(text, { integersAsBigInt: 'asNeeded' }));

function parses(text: string): boolean {
  try {
    return !!read(text);
  } catch {
    return false;
  }
}

/** The keys down to the one thing that a statement defines. */
function pathIn(value: unknown): string[] {
  const [key, inner] =
    typeof value === 'object' && !Array.isArray(value) ? (Object.entries(value ?? {})[0] ?? []) : [];
  return key === undefined ? [] : [key, ...pathIn(inner)];
}

/** No TOML library tells where things are. A statement is the fewest whole lines that parse by themselves. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let [table, start, end] = [[] as string[], 0, 0];
  for (const line of text.split(/(?<=\n)/)) {
    const isFirstLine = start === end;
    const source = text.slice(start, (end += line.length));
    if (!(isFirstLine || /[\]}]|"""|'''/.test(line)) || !parses(source)) continue;
    const key = /^\s*[#[]/.test(source) ? undefined : KEY.exec(source)?.[1];
    if (key) statements.push({ path: [...table, ...pathIn(read(`${key}= 0`))], isHeader: false, start, end });
    else if (/^\s*\[/.test(source))
      statements.push({ path: (table = pathIn(read(source))), isHeader: true, start, end });
    start = end;
  }
  return statements;
}

const keyOf = (key: string | number) => stringify({ [key]: 0 }).replace(/ = 0\s*$/, '');

function inline(value: unknown): string {
  if (typeof value !== 'object' || Array.isArray(value))
    return stringify({ value }).trim().slice('value = '.length);
  return `{ ${Object.entries(value ?? {})
    .map(([key, item]) => `${keyOf(key)} = ${inline(item)}`)
    .join(', ')} }`;
}

const startsWith = (path: Path, prefix: Path) => prefix.every((key, index) => path[index] === key);

function replaceValue(text: string, { path, start, end }: Statement, wanted: Path, value: unknown): string {
  const valueAt = (root: unknown, keys: Path) => keys.reduce((holder, key) => (holder as Entry)[key], root);
  const root = read(text);
  (valueAt(root, wanted.slice(0, -1)) as Entry)[wanted.at(-1) ?? ''] = value;
  const source = text.slice(start, end);
  const comment = [...source.matchAll(/[ \t]*#/g)].find(({ index }) => parses(source.slice(0, index)));
  const valueEnd = comment?.index ?? source.trimEnd().length;
  return spliced(
    text,
    start + (KEY.exec(source)?.[0].length ?? 0),
    start + valueEnd,
    inline(valueAt(root, path)),
  );
}

export const codexToml: Format = {
  read: (text) => entryIn(read(text), SERVERS),
  add(text, entry) {
    const end = lineEndOf(text);
    const gap = !text || /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? end : end + end;
    return text + gap + `${stringify({ [SERVERS]: { [NAME]: entry } }).trimEnd()}\n`.replaceAll('\n', end);
  },
  set(text, path, value) {
    const wanted = [SERVERS, NAME, ...path];
    const statements = statementsOf(text);
    const holding = statements.find(
      (one) => !one.isHeader && one.path.length > 1 && startsWith(wanted, one.path),
    );
    if (holding) return replaceValue(text, holding, wanted, value);
    const [table] = statements
      .filter((one) => one.isHeader && startsWith(wanted, one.path))
      .sort((a, b) => b.path.length - a.path.length);
    const at = table?.end ?? 0;
    const line = `${wanted.slice(table?.path.length).map(keyOf).join('.')} = ${inline(value)}${lineEndOf(text)}`;
    return spliced(text, at, at, at && text[at - 1] !== '\n' ? lineEndOf(text) + line : line);
  },
};
