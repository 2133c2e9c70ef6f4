import { isDeepStrictEqual } from 'node:util';
import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  visit,
  type Document,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { printableJson } from '../../base/text.ts';
import { Source, type Path } from '../format/source.ts';
import { valueAt } from '../format/walk.ts';
import { mistake } from '../language/mistake.ts';

type Splice = [start: number, end: number, text: string];
type Holder = Record<PropertyKey, unknown>;

const INDENT = 2;

/** What YAML reads as it is written, wherever it stands. */
const PLAIN = /^(?!(true|false|null)$)\p{L}[\p{L}\p{N}_ ./“”-]*(?<! )$/iu;

/** On one line. The library may break a text over several, which would then need the indentation of its place. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value === 'string' && PLAIN.test(value)) return value;
  if (typeof value !== 'object' || !value) return printableJson(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${inline(key)}: ${inline(inner)}`);
  return `{ ${pairs.join(', ')} }`;
}

const startOf = (item: unknown) => ((isPair(item) ? item.key : item) as Node).range?.[0] ?? 0;

/**
 * A YAML text that is changed in place, so that comments, spelling and layout stay. After each change it is read
 * again, and must hold just what was meant.
 */
export class YamlText {
  #source: Source;
  #document: Document;
  /** Where the latest change began. */
  changedAt = 0;

  constructor(text: string) {
    this.#source = new Source('', text);
    const { document, findings, value } = this.#source;
    if (!document || value === undefined)
      throw mistake(
        `Line ${findings[0]?.line} cannot be read: ${findings[0]?.message}`,
        findings[0]?.suggestion ?? 'Put that right first.',
      );
    this.#document = document;
  }

  get text(): string {
    return this.#source.text;
  }

  get(path: Path): unknown {
    return valueAt(this.#source.value, path);
  }

  /** The path of the innermost map or list that has this offset in it, or ends on its line. */
  pathAt(offset: number): Path {
    const path: PropertyKey[] = [];
    const lineStart = this.text.lastIndexOf('\n', offset - 1) + 1;
    const indented =
      offset +
      (/^[ -]*$/.test(this.text.slice(lineStart, offset)) ? this.text.slice(offset).search(/[^ -]|$/) : 0);
    for (let node: unknown = this.#document.contents; isCollection(node);) {
      const index = node.items.findLastIndex((item) => startOf(item) <= indented);
      const item: unknown = node.items[index];
      const next: unknown = isPair(item) ? item.value : item;
      if (!isCollection(next) || (next.flow && this.#endOf(next) < (node.flow ? offset : lineStart))) break;
      path.push(isPair(item) ? String(item.key) : index);
      node = next;
    }
    return path;
  }

  /** Gives texts that are there other values. An alias stays one where it can. */
  replace(changes: { path: Path; text: string }[]): void {
    const wanted = new Map(changes.map(({ path, text }) => [this.#nodeAt(path), text]));
    const splices: Splice[] = [];
    visit(this.#document, {
      Node: (_, node) => {
        const shared = isAlias(node) ? this.#source.aliased(node) : undefined;
        const own =
          wanted.get(node) ?? (isScalar(shared) && wanted.has(shared) ? String(shared.value) : undefined);
        if (own === undefined || (shared && wanted.get(shared) === own)) return;
        const start = startOf(node);
        const gap = this.text[start - 1] === ':' ? ' ' : '';
        splices.push([start, this.#endOf(node), gap + inline(own)]);
      },
    });
    this.#apply(splices, (root) => {
      for (const { path, text } of changes) holderIn(root, path)[path.at(-1) ?? ''] = text;
    });
  }

  /** Gives a map's key a text, whether or not it has that key. */
  set(path: Path, text: string): void {
    const map = this.#nodeAt(path.slice(0, -1));
    if (isMap(map) && map.has(path.at(-1))) this.replace([{ path, text }]);
    else this.add(path, text);
  }

  /** Adds a key to a map, or an item at an index of a list. The map or list is made if it is not there. */
  add(path: Path, value: unknown): void {
    const [outer, key] = [path.slice(0, -1), path.at(-1)];
    const isItem = typeof key === 'number';
    const entries = isItem && typeof value === 'object' ? Object.entries(value ?? {}) : [];
    const short = isItem ? inline(value) : `${inline(key)}: ${inline(value)}`;
    // A map of maps or lists, such as a step, is easier to read on lines of its own.
    const lines = entries.some(([, inner]) => typeof inner === 'object')
      ? entries.map(([name, inner], index) => `${index ? ' ' : '-'} ${name}: ${inline(inner)}`)
      : [isItem ? `- ${short}` : short];
    this.#apply([this.#adding(outer, key, short, lines)], (root) => {
      if (!valueAt(root, outer)) holderIn(root, outer)[outer.at(-1) ?? ''] = isItem ? [] : {};
      const holder = holderIn(root, path);
      // As it will be read, with each scalar a text.
      const read = valueAt(new Source('', inline([value])).value, [0]);
      if (Array.isArray(holder)) holder.splice(Number(key), 0, read);
      else holder[key ?? ''] = read;
    });
  }

  remove(path: Path): void {
    const holder = this.#nodeAt(path.slice(0, -1));
    const key = path.at(-1);
    const items: unknown[] = isCollection(holder) ? holder.items : [];
    const index = isSeq(holder) ? Number(key) : items.findIndex((pair) => String((pair as Pair).key) === key);
    if (!isCollection(holder) || !items[index]) throw cannotBeChanged();
    this.#apply([this.#removing(holder, index)], (root) => {
      const from = holderIn(root, path);
      if (Array.isArray(from)) from.splice(index, 1);
      else Reflect.deleteProperty(from, key ?? '');
    });
  }

  #adding(outer: Path, key: unknown, short: string, lines: string[]): Splice {
    const holder = this.#nodeAt(outer);
    const below = (after: number, column: number): Splice => {
      const end = this.#lineEnd(after);
      return [end, end, lines.map((line) => `\n${' '.repeat(column)}${line}`).join('')];
    };
    if (isCollection(holder) && holder.items.length) {
      const end = this.#endOf(holder.items.at(typeof key === 'number' ? key - 1 : -1));
      return holder.flow ? [end, end, `, ${short}`] : below(end, this.#columnOf(startOf(holder)));
    }
    const parent = this.#nodeAt(outer.slice(0, -1));
    if (!isMap(parent) || !outer.length) throw cannotBeChanged();
    const name = String(outer.at(-1));
    const whole = typeof key === 'number' ? `[${short}]` : `{ ${short} }`;
    const column = this.#columnOf(startOf(parent));
    const indented = lines.map((line) => `\n${' '.repeat(column + INDENT)}${line}`).join('');
    const pair = parent.items.find((one) => String(one.key) === name);
    if (pair) {
      const [start, end] = [this.text.indexOf(':', this.#endOf(pair.key)) + 1, this.#endOf(pair)];
      const comment = this.text.slice(Math.max(start, end), this.#lineEnd(end));
      return parent.flow
        ? [start, Math.max(start, end), ` ${whole}`]
        : [start, this.#lineEnd(end), comment + indented];
    }
    const end = this.#endOf(parent.items.at(-1));
    if (parent.flow) return [end, end, `, ${name}: ${whole}`];
    // What a phase or a workflow declares stands before its steps, and before the comments that lead up to them.
    const before = parent.items.findIndex((one) => ['phases', 'steps'].includes(String(one.key)));
    const at = this.#lineEnd(before > 0 ? this.#endOf(parent.items[before - 1]) : end);
    const isWord = typeof key === 'number' && !short.startsWith('{');
    return [at, at, `\n${' '.repeat(column)}${name}:${isWord ? ` ${whole}` : indented}`];
  }

  #removing({ items, flow, range }: YAMLMap | YAMLSeq, index: number): Splice {
    const [item, next] = [items[index], items[index + 1]];
    const end = this.#endOf(item);
    if (flow && next) return [startOf(item), startOf(next), ''];
    if (flow) return [index ? this.#endOf(items[index - 1]) : startOf(item), end, ''];
    const start = isPair(item) ? startOf(item) : this.text.lastIndexOf('-', startOf(item) - 1);
    const lineStart = start - this.#columnOf(start);
    if (items.length === 1) {
      const colon = this.text.slice(0, range?.[0]).trimEnd();
      return colon.endsWith(':') ? [colon.length, end, ' []'] : [start, end, '  []'];
    }
    const isAlone = !(this.text.slice(lineStart, start) + this.text.slice(end, this.#lineEnd(end))).trim();
    return isAlone ? [lineStart - 1, this.#lineEnd(end), ''] : [start, end, ''];
  }

  #apply(splices: Splice[], change: (root: unknown) => void): void {
    const expected = structuredClone(this.#source.value);
    change(expected);
    const pieces: string[] = [];
    let done = 0;
    for (const [start, end, text] of splices) {
      pieces.push(this.text.slice(done, start), text);
      done = end;
    }
    const changed = new Source('', pieces.join('') + this.text.slice(done));
    const bare = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
    if (!changed.document || !isDeepStrictEqual(bare(changed.value), bare(expected))) throw cannotBeChanged();
    const [start = 0, , text = ''] = splices[0] ?? [];
    this.changedAt = start + text.search(/\S|$/);
    [this.#source, this.#document] = [changed, changed.document];
  }

  /** The node that gives this path its value, by way of aliases and merged maps. */
  #nodeAt(path: Path): Node | undefined {
    const resolved = (node: unknown) => (isAlias(node) ? this.#source.aliased(node) : node);
    const childOf = (parent: unknown, key: PropertyKey): unknown => {
      const node = resolved(parent);
      if (!isMap(node)) return isSeq(node) ? node.items[Number(key)] : undefined;
      if (node.has(key)) return node.get(key, true);
      const merged = node.items.find((pair) => isScalar(pair.key) && pair.key.source === '<<')?.value;
      return (isSeq(merged) ? merged.items : [merged]).map((one) => childOf(one, key)).find(Boolean);
    };
    const node = path.reduce(childOf, this.#document.contents);
    return isNode(node) ? node : undefined;
  }

  /** Without the comments and blank lines that follow. */
  #endOf(item: unknown): number {
    const node = isPair(item) ? (item.value ?? item.key) : item;
    if (isCollection(node) && !node.flow) return this.#endOf(node.items.at(-1));
    const [start = 0, end = 0] = (node as Node).range ?? [];
    return start + this.text.slice(start, end).trimEnd().length;
  }

  #lineEnd(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end < 0 ? this.text.length : end;
  }

  #columnOf(offset: number): number {
    return offset && offset - this.text.lastIndexOf('\n', offset - 1) - 1;
  }
}

const holderIn = (root: unknown, path: Path) => valueAt(root, path.slice(0, -1)) as Holder;

const cannotBeChanged = () =>
  mistake(
    'That cannot be changed without changing something else too, so the text was left as it is.',
    'An alias may share it with another place. Make the change in the editor.',
  );
