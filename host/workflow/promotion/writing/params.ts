// Names the values: a param for each that a record has once, and a cell for each that its lines vary in.
import { quote } from '../../../base/text.ts';
import { freshName } from '../wording/labels.ts';
import { isTelling, type Value, type Values } from '../wording/values.ts';

interface Declared {
  name: string;
  description: string;
  example?: string;
  default?: string;
  tick?: true;
  secret?: true;
}

const descriptions: Record<Value['kind'], (label: string) => string> = {
  text: (label) => (label ? `What goes into ${label}.` : 'The text to type.'),
  option: (label) => (label ? `What to choose for ${label}.` : 'What to choose.'),
  tick: (label) => `Whether ${label || 'the box'} is ticked.`,
  file: (label) => `The path for ${label || 'the file'}.`,
};

export class Params {
  readonly params: Declared[] = [];
  readonly lines: Declared[] = [];
  readonly #values: Values;
  /** By a value, or by the texts that a telling one has in each line. */
  readonly #named = new Map<Value | string, { token: string; first: Value }>();

  constructor(values: Values) {
    this.#values = values;
  }

  /** `lines` is the same part of a step, as each line had it. Gives it with its tokens named, and what to doubt in that. */
  name<Part>(lines: Part[], isInLoop: boolean): { part: Part; doubts: string[] } {
    const found = lines.map((line) => {
      const values: Value[] = [];
      this.#values.fill(JSON.stringify(line), (value) => String(values.push(value)));
      return values;
    });
    const doubts = new Set<string>();
    let at = 0;
    const text = this.#values.fill(JSON.stringify(lines[0]), (value) => {
      const column = found.map((values) => values[at] ?? value);
      at++;
      const { token, first } = this.#tokenFor(value, column, isInLoop);
      const isChance =
        first !== value && first.kind === 'text' && value.kind === 'text' && first.label !== value.label;
      if (isChance)
        doubts.add(
          `It takes ${token} too, since ${quote(value.text, 40)} was entered in both places. If that was chance, give it a param of its own.`,
        );
      if (first === value && /_\d+}$/.test(token) && this.#isEnteredAgain(value))
        doubts.add(
          `${quote(value.label)} is entered more than once. The steps around it differed, so they are not lines, and this is ${token}.`,
        );
      return token;
    });
    return { part: JSON.parse(text) as Part, doubts: [...doubts] };
  }

  #tokenFor(value: Value, column: Value[], isInLoop: boolean): { token: string; first: Value } {
    const ofRecord = column.every(({ text }) => text === value.text)
      ? this.#named.get(isTelling(value) ? JSON.stringify([value.text]) : value)
      : undefined;
    const key = column.some(isTelling)
      ? JSON.stringify(isInLoop ? ['line', ...column.map(({ text }) => text)] : [value.text])
      : value;
    const known = ofRecord ?? this.#named.get(key);
    if (known) return known;
    const labelled = this.#values.bestLabelled(value);
    const name = this.#freshName(labelled);
    const { kind, text, label, isOptional, isSecret } = labelled;
    const description = descriptions[kind](label && quote(label));
    const given =
      kind === 'tick'
        ? { default: text, tick: true as const }
        : isSecret
          ? { secret: true as const }
          : { example: text, default: isOptional ? '' : undefined };
    (isInLoop ? this.lines : this.params).push({ name, description, ...given });
    const named = { token: `{${isInLoop ? 'line' : 'param'}.${name}}`, first: value };
    this.#named.set(key, named);
    return named;
  }

  #isEnteredAgain(value: Value): boolean {
    const isSameField = ({ label, group }: Value) => label === value.label && group === value.group;
    return (
      !!value.label &&
      !value.isOptional &&
      [...this.#named.values()].some(({ first }) => first !== value && isSameField(first))
    );
  }

  /** A second field with the same label is named after its group too. */
  #freshName({ label, group, kind }: Value): string {
    const taken = [...this.params, ...this.lines].map(({ name }) => name);
    const fallback = kind === 'option' ? 'choice' : kind;
    const plain = freshName(label, fallback, []);
    const other = [...this.#named.values()].find(({ token }) => token.endsWith(`.${plain}}`));
    return freshName(
      other && group && group !== other.first.group && group !== label ? `${group} ${label}` : label,
      fallback,
      taken,
    );
  }
}
