import { isDeepStrictEqual } from 'node:util';
import {
  Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  visit,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { DeskhandError, StandingRule } from '../../contract/index.ts';
import { parsePolicy, POLICY_VERSION } from './policy-file.ts';

interface Splice {
  from: number;
  to: number;
  text: string;
}

/** `text` with `rules` as its rules. Only the characters of what differs are changed. */
export function withRules(text: string, rules: readonly StandingRule[]): string {
  const wanted: StandingRule[] = JSON.parse(JSON.stringify(rules.map((rule) => StandingRule.parse(rule))));
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const source = lineBreak === '\r' ? text.replaceAll('\r', '\n') : text;
  // Changing a rule that has an anchor changes those that refer to it, unless they are written out.
  for (const expandAliases of [false, true]) {
    const edited = new Editor(source, expandAliases).edit(wanted, lineBreak === '\r\n' ? lineBreak : '\n');
    if (isDeepStrictEqual(parsePolicy(edited), { rules: wanted }))
      return lineBreak === '\r' ? edited.replaceAll('\n', '\r') : edited;
  }
  throw new DeskhandError(
    'invalid_request',
    'The policy file cannot be changed without rewriting the rest.',
    {
      hint: 'It was left as it is. Make this change in an editor.',
    },
  );
}

/** A value on one line. In a file that is written as JSON, it is JSON. */
function inline(value: unknown, json: boolean): string {
  if (json) return JSON.stringify(value);
  const document = new Document([value], { flow: true, aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (/[\r\n]/.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  const style = { flowCollectionPadding: false, lineWidth: 0, doubleQuotedAsJSON: true };
  return document.toString(style).trim().slice(1, -1);
}

function rangeOf(node: unknown): [start: number, end: number] {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return [start, end];
}

function hasAlias(node: Node): boolean {
  let found = isAlias(node);
  visit(node, { Alias: () => void (found = true) });
  return found;
}

class Editor {
  readonly #text: string;
  readonly #expandAliases: boolean;
  readonly #json: boolean;
  readonly #splices: Splice[] = [];

  constructor(text: string, expandAliases: boolean) {
    this.#text = text;
    this.#expandAliases = expandAliases;
    this.#json = /^\s*\{\s*"/.test(text);
  }

  edit(rules: StandingRule[], lineBreak: string): string {
    const { contents: top } = parseDocument(this.#text, { merge: true });
    if (isMap(top)) this.#editFile(top, rules);
    else {
      const end = isScalar(top) && top.source ? rangeOf(top) : undefined;
      if (end) this.#splice(...end, '');
      this.#addLines(this.#text.length, `version: ${POLICY_VERSION}\nallow:\n${this.#blocks(rules, 2)}`);
    }
    let at = 0;
    const parts = this.#splices
      .sort((a, b) => a.from - b.from || a.to - b.to)
      .map(
        ({ from, to, text }) => this.#text.slice(at, ((at = to), from)) + text.replaceAll('\n', lineBreak),
      );
    return parts.join('') + this.#text.slice(at);
  }

  #editFile(top: YAMLMap, rules: StandingRule[]): void {
    const pair = top.items.find(({ key }) => isScalar(key) && key.value === 'allow');
    const list = pair?.value;
    if (isSeq(list) && list.items.length) return this.#editList(list, rules);
    if (!rules.length) return;
    const indent = this.#column(rangeOf(top)[0]);
    if (top.flow) {
      if (pair) this.#splice(...rangeOf(list), inline(rules, this.#json));
      else this.#editMap(top, {}, { allow: rules });
    } else if (pair) {
      const [from, to] = rangeOf(list);
      if (to > from) this.#splice(from - Number(this.#text[from - 1] === ' '), to, '');
      this.#addLines(this.#lineEnd(Math.max(to, rangeOf(pair.key)[1])), this.#blocks(rules, indent + 2));
    } else {
      const end = this.#lineEnd(this.#endOf(top));
      this.#addLines(end, `${' '.repeat(indent)}allow:\n${this.#blocks(rules, indent + 2)}`);
    }
  }

  #editList(list: YAMLSeq, rules: StandingRule[]): void {
    const items = list.items as Node[];
    const old = parsePolicy(this.#text).rules;
    const { replaced, added } = pairUp(old, rules);
    const indent = this.#column(rangeOf(list)[0]);
    const lastKept = replaced.findLastIndex(Boolean);
    for (const [index, item] of items.entries()) {
      const rule = replaced[index];
      const [from] = rangeOf(item);
      const start = list.flow ? from : this.#lineStart(this.#dashBefore(from));
      const before = added.get(index) ?? [];
      if (before.length && list.flow)
        this.#splice(start, start, before.map((one) => `${inline(one, this.#json)}, `).join(''));
      else if (before.length) this.#addLines(start, this.#blocks(before, indent));
      const writtenOut = this.#expandAliases && hasAlias(item);
      if (rule && isMap(item) && !writtenOut) this.#editMap(item, old[index] ?? {}, rule);
      else if (rule && !writtenOut && isDeepStrictEqual(rule, old[index])) continue;
      else if (list.flow && rule) this.#splice(...rangeOf(item), inline(rule, this.#json));
      else if (list.flow) this.#removeInFlow(from, this.#endOf(item), index > lastKept && items[index - 1]);
      else this.#removeLines(start, this.#endOf(item), rule ? this.#blocks([rule], indent) : '');
    }
    const last = added.get(items.length) ?? [];
    const end = this.#endOf(items.at(-1));
    if (list.flow) this.#splice(end, end, last.map((one) => `, ${inline(one, this.#json)}`).join(''));
    else if (last.length) this.#addLines(this.#lineEnd(end), this.#blocks(last, indent));
  }

  #editMap(map: YAMLMap, old: Record<string, unknown>, wanted: Record<string, unknown>): void {
    const nameOf = ({ key }: Pair) => String(isScalar(key) ? key.value : '');
    const goes = (pair: Pair) => nameOf(pair) in old && !(nameOf(pair) in wanted);
    const changed = Object.keys(wanted).filter((name) => !isDeepStrictEqual(old[name], wanted[name]));
    const lastKept = map.items.findLastIndex((pair) => !goes(pair));
    const indent = this.#column(rangeOf(map.items[0]?.key)[0]);
    for (const [index, pair] of map.items.entries()) {
      const [name, [from], end] = [nameOf(pair), rangeOf(pair.key), this.#endOf(pair.value)];
      if (changed.includes(name)) this.#editValue(pair, old[name], wanted[name]);
      else if (!goes(pair)) continue;
      else if (map.flow) this.#removeInFlow(from, end, index > lastKept && map.items[index - 1]?.value);
      // The first field shares its line with the dash.
      else if (this.#text.slice(this.#lineStart(from), from).trim()) this.#removeLines(from - 1, end, '\n');
      else this.#removeLines(this.#lineStart(from), end);
    }
    const fields = changed
      .filter((name) => !map.items.some((pair) => nameOf(pair) === name))
      .map((name) => `${inline(name, this.#json)}: ${inline(wanted[name], this.#json)}`);
    if (!fields.length) return;
    const end = this.#endOf(map.items.at(-1)?.value);
    if (map.flow) this.#splice(end, end, `, ${fields.join(', ')}`);
    else
      this.#addLines(this.#lineEnd(end), fields.map((field) => `${' '.repeat(indent)}${field}\n`).join(''));
  }

  #editValue({ key, value: node }: Pair, old: unknown, wanted: unknown): void {
    const staysPartly = isMap(node) && Object.keys(Object(wanted)).some((name) => node.has(name));
    if (staysPartly) return this.#editMap(node, Object(old), Object(wanted));
    if (!isSeq(node) || !Array.isArray(old) || !Array.isArray(wanted) || node.flow)
      return this.#replaceKeepingComments(rangeOf(node)[0], this.#endOf(node), inline(wanted, this.#json));
    const indent = ' '.repeat(this.#column(rangeOf(node)[0]));
    const kept = old.filter((item) => wanted.includes(item));
    const inOrder = isDeepStrictEqual(
      kept,
      wanted.filter((item) => old.includes(item)),
    );
    const lines = (items: unknown[]) => items.map((item) => `${indent}- ${inline(item, false)}\n`).join('');
    let next = 0;
    for (const [index, item] of node.items.entries()) {
      const start = this.#lineStart(rangeOf(item)[0]);
      const at = inOrder ? wanted.indexOf(old[index], next) : -1;
      if (at < 0) this.#removeLines(start, this.#endOf(item));
      else this.#addLines(start, lines(wanted.slice(next, (next = at + 1) - 1)));
    }
    this.#addLines(this.#lineEnd(this.#endOf(node)), lines(wanted.slice(next)));
    if (!wanted.length) this.#splice(rangeOf(key)[1], rangeOf(key)[1] + 1, ': []');
  }

  #blocks(rules: readonly StandingRule[], indent: number): string {
    const lines = rules.flatMap((rule) =>
      Object.entries(rule).map(
        ([name, value], index) => `${index ? ' ' : '-'} ${name}: ${inline(value, false)}`,
      ),
    );
    return lines.map((line) => `${' '.repeat(indent)}${line}\n`).join('');
  }

  /** With the comma after it; or for what is last, the one before it. */
  #removeInFlow(from: number, to: number, previous: unknown): void {
    const commaAfter = (at: number) => {
      const gap = /(\s|#.*)*,[ \t]*/y;
      gap.lastIndex = at;
      if (gap.test(this.#text))
        this.#splice(this.#text.lastIndexOf(',', gap.lastIndex - 1), gap.lastIndex, '');
    };
    commaAfter(previous ? this.#endOf(previous) : to);
    this.#replaceKeepingComments(from, to, '');
  }

  #replaceKeepingComments(from: number, to: number, text: string): void {
    const comments = this.#commentLines(from, to);
    const indent = ' '.repeat(this.#column(from));
    this.#splice(from, to, comments ? `${text}\n${comments}${indent}` : text);
  }

  /** Lines that hold only a comment stay: one may be a rule that was commented out. */
  #removeLines(from: number, to: number, instead = ''): void {
    this.#splice(from, this.#lineEnd(to), instead + this.#commentLines(from, to));
  }

  #commentLines(from: number, to: number): string {
    const lines = this.#text.slice(from, to).split(/\r?\n/).slice(1);
    return lines.flatMap((line) => (/^\s*#/.test(line) ? `${line}\n` : [])).join('');
  }

  #addLines(at: number, lines: string): void {
    const last = this.#splices.findLast(({ to }) => to === at);
    const lineIsOpen = last?.text ? !last.text.endsWith('\n') : at > 0 && this.#text[at - 1] !== '\n';
    if (lines) this.#splice(at, at, lineIsOpen ? `\n${lines}` : lines);
  }

  #splice(from: number, to: number, text: string): void {
    this.#splices.push({ from, to, text });
  }

  /** Where a value's last character is. The library's range of a block also takes in the comments after it. */
  #endOf(node: unknown): number {
    if (isMap(node) && !node.flow) return this.#endOf(node.items.at(-1)?.value);
    if (isSeq(node) && !node.flow) return this.#endOf(node.items.at(-1));
    const [start, end] = rangeOf(node);
    return start + this.#text.slice(start, end).trimEnd().length;
  }

  #dashBefore(at: number): number {
    let start = this.#lineStart(at);
    while (start > 0 && !/^\s*-/.test(this.#text.slice(start, at).split('\n', 1)[0] ?? ''))
      start = this.#lineStart(start - 1);
    return start;
  }

  #lineStart(at: number): number {
    return at > 0 ? this.#text.lastIndexOf('\n', at - 1) + 1 : 0;
  }

  /** After the line break. */
  #lineEnd(at: number): number {
    return this.#text.indexOf('\n', at) + 1 || this.#text.length;
  }

  #column(at: number): number {
    return at - this.#lineStart(at);
  }
}

/** What takes each old rule's place, if anything, and the rules that go in before each, or after the last. */
function pairUp(old: readonly StandingRule[], rules: readonly StandingRule[]) {
  const places = new Map<string, number[]>();
  for (const [index, rule] of old.entries()) {
    const key = JSON.stringify(rule);
    if (!places.get(key)?.push(index)) places.set(key, [index]);
  }
  const replaced: (StandingRule | undefined)[] = old.map(() => undefined);
  const added = new Map<number, StandingRule[]>();
  let next = 0;
  let unmatched: StandingRule[] = [];
  const fillUpTo = (place: number) => {
    while (next < place && unmatched.length) replaced[next++] = unmatched.shift();
    added.set(place, unmatched);
    [next, unmatched] = [place + 1, []];
  };
  for (const rule of rules) {
    const place = places.get(JSON.stringify(rule))?.find((index) => index >= next);
    if (place === undefined) unmatched.push(rule);
    else {
      fillUpTo(place);
      replaced[place] = rule;
    }
  }
  fillUpTo(old.length);
  return { replaced, added };
}
