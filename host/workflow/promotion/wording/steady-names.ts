// Which names, and which parts of a name, another run on another day would show too.
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { withoutDirectionMarks } from '../../../base/text.ts';
import { literal } from '../../language/template.ts';
import type { Move } from '../reading/move.ts';
import { indexOfWords, type Values } from './values.ts';

/** A test of a name. Its text may hold tokens. */
export interface NameTest {
  operator: '=' | '^=' | '~=';
  text: string;
}

const MIN_PART = /\p{L}{3}|\p{Lo}{2}/u;
const DATE_OR_FILE = /\d+[-/.:]\d+[-/.:]\d+|\d:\d\d|\S+\.[a-z][a-z\d]{1,7}\b|\S*[\\/]\S+[\\/]\S*/giu;
const QUOTED_OR_NUMBER = /["“„«].*?["”“»]|(?<!\p{L})['‘].*?['’]|[-+]?\p{Sc}?\s?\d[\d.,]*|^\*|\*$/gu;

function calendarWords(): RegExp {
  const days = Array.from({ length: 12 }, (_, month) => new Date(2001, month, 1 + month));
  const words = ['en', undefined].flatMap((locale) =>
    (['long', 'short'] as const).flatMap((style) =>
      [{ weekday: style }, { month: style }].flatMap((part) => {
        const format = new Intl.DateTimeFormat(locale, part);
        return [...days, ...days.map((_, day) => new Date(2001, 0, 1 + day))].map((date) =>
          format.format(date).replace(/\P{L}/gu, ''),
        );
      }),
    ),
  );
  const all = [...new Set([...words, 'Today', 'Yesterday', 'Tomorrow', 'AM', 'PM'])].filter(Boolean);
  return new RegExp(`(?<!\\p{L})(${all.join('|')})(?!\\p{L})`, 'gu');
}
const CALENDAR = calendarWords();

/** These keep their meaning when their label changes, as from Start to Stop. */
const pressable = new Set(['button', 'split button', 'menu item', 'check box', 'radio button']);
const data = new Set(['hyperlink', 'list item', 'data item', 'tree item']);

export class SteadyNames {
  readonly #values: Values;
  /** By control, each name that it had. */
  readonly #history = new Map<string, Set<string>>();
  /** By name, the number of the first step that found it there. */
  readonly #firstSeen = new Map<string, number>();

  constructor(moves: Move[], values: Values) {
    this.#values = values;
    const seen = new Set<ControlNode>();
    for (const { before, after, step } of moves) {
      for (const [root, at] of [
        [before, step.n],
        [after, step.n + 1],
      ] as const) {
        if (!root || seen.has(root)) continue;
        seen.add(root);
        for (const { id, name } of flatten(root)) {
          this.#history.set(id, (this.#history.get(id) ?? new Set<string>()).add(name));
          if (!this.#firstSeen.has(name)) this.#firstSeen.set(name, at);
        }
      }
    }
  }

  /** For the control that a step aims at, or a field. A value in its name is a token. */
  ofTarget(node: ControlNode): NameTest | undefined {
    const { name, role, value } = node;
    if (!name || (name === value && role !== 'text' && !data.has(role))) return undefined;
    if (role === 'document') return undefined;
    const mentioned = this.#values.within(name);
    // A button that was there before the value was entered only happens to be called so.
    const follows = mentioned.some(
      ({ at, text }) =>
        data.has(role) || ((this.#firstSeen.get(name) ?? 0) > at && !(pressable.has(role) && text === name)),
    );
    if (follows && !this.#hasChanged(node)) return { operator: '=', text: this.#values.mention(name) };
    const isFixed =
      !follows && (pressable.has(role) || !this.#hasChanged(node)) && name.search(DATE_OR_FILE) < 0;
    return isFixed ? { operator: '=', text: literal(name) } : this.ofLandmark(node);
  }

  /** For a dialog, a message, or what stands around a control: without all that may be another in another run. */
  ofLandmark(node: Pick<ControlNode, 'id' | 'name'>): NameTest | undefined {
    const names = [...(this.#history.get(node.id) ?? [node.name])].filter(Boolean);
    const fitsAll = (part: string) => names.every((name) => name.includes(part));
    const start = commonStart(names);
    if (names.length > 1 && MIN_PART.test(start)) {
      const [first = ''] = this.parts(start);
      if (start.startsWith(first) && MIN_PART.test(first)) return { operator: '^=', text: literal(first) };
    }
    return this.ofText(node.name, fitsAll);
  }

  ofText(text: string, fits: (part: string) => boolean = () => true): NameTest | undefined {
    const parts = this.parts(text).filter(fits);
    if (text && parts[0] === text) return { operator: '=', text: literal(text) };
    const [first] = parts;
    if (first && text.startsWith(first) && MIN_PART.test(first))
      return { operator: '^=', text: literal(first) };
    const [longest] = parts.filter((part) => MIN_PART.test(part)).sort((a, b) => b.length - a.length);
    return longest === undefined ? undefined : { operator: '~=', text: literal(longest) };
  }

  /** What is left of a text without values, files, dates and numbers. */
  parts(text: string): string[] {
    const firstSeen = this.#firstSeen.get(text) ?? Infinity;
    const values = this.#values
      .within(text)
      .flatMap(({ text: value, at }) => (firstSeen > at || value !== text ? value : []));
    let marked = text;
    for (const varying of [...values, ...this.#values.fileNames]) {
      for (let at; (at = indexOfWords(marked, varying)) >= 0;)
        marked = `${marked.slice(0, at)}\0${marked.slice(at + varying.length)}`;
    }
    for (const pattern of [DATE_OR_FILE, QUOTED_OR_NUMBER, CALENDAR]) marked = marked.replace(pattern, '\0');
    if (marked === text) return [text];
    return marked
      .split('\0')
      .map((part) => withoutDirectionMarks(part).replace(/^[\s\p{P}]+|[\s\p{P}]+$/gu, ''))
      .filter(Boolean);
  }

  #hasChanged({ id }: ControlNode): boolean {
    return (this.#history.get(id)?.size ?? 1) > 1;
  }
}

/** In whole words. */
function commonStart([first = '', ...others]: string[]): string {
  const words = first.split(/(?<=[\p{L}\p{N}])(?![\p{L}\p{N}])/u);
  const shares = (count: number) =>
    others.every((other) => other.startsWith(words.slice(0, count + 1).join('')));
  const end = words.findIndex((_, at) => !shares(at));
  return words.slice(0, end < 0 ? undefined : end).join('');
}
