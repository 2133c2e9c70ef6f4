import {
  findNodeAtLocation,
  parse,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { entryIn, lineEndOf, NAME, spliced, type Format, type Path } from './format.ts';

const lenient = { allowTrailingComma: true, allowEmptyContent: true };

/** It goes in first: there, no neighbour needs a comma, and no comment is parted from its line. */
function addProperty(text: string, object: Node, key: string, value: unknown): string {
  const inside = object.offset + 1;
  const comma = object.children?.length ? ',' : '';
  const restOfLine = /^[ \t]*(\/\/.*)?\r?\n/.exec(text.slice(inside))?.[0];
  if (!restOfLine && comma)
    return spliced(text, inside, inside, `${JSON.stringify(key)}: ${JSON.stringify(value)}, `);
  const end = lineEndOf(text);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', object.offset) + 1))?.[0] ?? '';
  const lines = `${JSON.stringify(key)}: ${JSON.stringify(value, undefined, step)}${comma}`.split('\n');
  const block = lines.map((line) => margin + step + line + end).join('');
  const at = inside + (restOfLine?.length ?? 0);
  return spliced(text, at, at, restOfLine ? block : end + block + margin);
}

/** jsonc-parser's own `modify` lays out again the lines that it touches, which may be another server's. */
function set(text: string, path: Path, value: unknown): string {
  const root = parseTree(text, [], lenient);
  if (!root)
    return set(`${text}${/[^\n]$/.test(text) ? lineEndOf(text) : ''}{}${lineEndOf(text)}`, path, value);
  const node = findNodeAtLocation(root, [...path]);
  if (node) return spliced(text, node.offset, node.offset + node.length, JSON.stringify(value));
  const [above, key] = [path.slice(0, -1), String(path.at(-1))];
  const holder = findNodeAtLocation(root, above);
  return holder ? addProperty(text, holder, key, value) : set(text, above, { [key]: value });
}

/** JSON, with the comments and trailing commas that editors allow. */
export function json(key: string): Format {
  return {
    read(text) {
      const errors: ParseError[] = [];
      const root: unknown = parse(text, errors, lenient);
      const [first] = errors;
      if (!first) return entryIn(root, key);
      const line = text.slice(0, first.offset).split('\n').length;
      throw new Error(`Line ${line} is not JSON (${printParseErrorCode(first.error)}).`);
    },
    add: (text, entry) => set(text, [key, NAME], entry),
    set: (text, path, value) => set(text, [key, NAME, ...path], value),
  };
}
