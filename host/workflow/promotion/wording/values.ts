// The values that were entered or chosen. Until it is known which are params and which are cells, each has a token of its own.
import { literal, TOKEN } from '../../language/template.ts';

export interface Value {
  text: string;
  kind: 'text' | 'option' | 'tick' | 'file';
  /** What its field is called, and what stands around that field. Either may be empty. */
  label: string;
  group: string;
  /** A run may leave it out. */
  isOptional?: boolean;
  /** It may be a password, so the recording does not have it. */
  isSecret?: boolean;
  /** The number of the recorded step. */
  at: number;
}

/** Shorter texts are the same, and turn up in names, by chance. */
export const isTelling = ({ text, kind }: Value): boolean =>
  text.length >= 3 && kind !== 'tick' && !/^(yes|true|false|off|none)$/i.test(text);

const MAX_MENTION = 500;
const isWordy = (character = '') => /[\p{L}\p{N}]/u.test(character);

/** Where `wanted` stands in `text` as whole words. */
export function indexOfWords(text: string, wanted: string): number {
  for (let at = text.indexOf(wanted); at >= 0 && wanted; at = text.indexOf(wanted, at + 1)) {
    const cuts = (inner?: string, outer?: string) => isWordy(inner) && isWordy(outer);
    if (!cuts(wanted[0], text[at - 1]) && !cuts(wanted.at(-1), text[at + wanted.length])) return at;
  }
  return -1;
}

export class Values {
  readonly #all: Value[] = [];
  /** The latest with each text. */
  readonly #telling = new Map<string, number>();

  /** Gives its token. */
  add(value: Value): string {
    const index = this.#all.push(value) - 1;
    if (isTelling(value) && value.text.length <= MAX_MENTION) this.#telling.set(value.text, index);
    return tokenFor(index);
  }

  /** Of those with its text, the first whose field has a label of its own: a search box seldom has. */
  bestLabelled(value: Value): Value {
    const isLabelled = ({ label, group }: Value) => label && label !== group;
    const isAnonymous = !isLabelled(value) || /^(search|find|filter)\b/i.test(value.label);
    const alike =
      isAnonymous && isTelling(value)
        ? this.#all.filter((other) => other !== value && other.text === value.text)
        : [];
    return alike.find(isLabelled) ?? value;
  }

  has(text: string): boolean {
    return this.#telling.has(text);
  }

  /** The earlier values that this text holds, the longest first. */
  within(text: string): Value[] {
    const found = [...this.#telling].filter(([wanted]) => indexOfWords(text, wanted) >= 0);
    return found.flatMap(([, index]) => this.#all[index] ?? []).sort((a, b) => b.text.length - a.text.length);
  }

  /** The names by which the files among them may show. */
  get fileNames(): string[] {
    const names = this.#all.flatMap(({ text }) => /[\\/]([^\\/]+)$/.exec(text)?.[1] ?? []);
    return names.flatMap((name) => [name, name.replace(/\.\w+$/, '')]).filter((name) => name.length >= 3);
  }

  /** The text, with a token for each earlier value in it. */
  mention(text: string): string {
    const [longest] = this.within(text);
    if (!longest) return literal(text);
    const at = indexOfWords(text, longest.text);
    return (
      this.mention(text.slice(0, at)) +
      tokenFor(this.#all.indexOf(longest)) +
      this.mention(text.slice(at + longest.text.length))
    );
  }

  /** Replaces each of its tokens. */
  fill(text: string, by: (value: Value) => string): string {
    return text.replace(TOKEN, (written, source: string, name: string) => {
      const value = source === 'param' ? this.#all[Number(name)] : undefined;
      return value ? by(value) : written;
    });
  }

  /** Its tokens as the recording had them. */
  readonly recorded = ({ source, name }: { source: string; name: string }): string | undefined =>
    source === 'workflow' ? '{' : this.#all[Number(name)]?.text;
}

const tokenFor = (index: number) => `{param.${index}}`;
