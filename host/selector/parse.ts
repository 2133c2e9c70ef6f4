import { DeskhandError } from '../../native/port/index.ts';
import type { Attribute, Operator, Predicate, Selector, SelectorStep } from './selector.ts';

const MAX_STEPS = 64;
const MAX_LENGTH = 10_000;

const attributes = new Map<string, Attribute>([
  ['role', 'role'],
  ['name', 'name'],
  ['title', 'name'],
  ['id', 'id'],
  ['automation_id', 'id'],
  ['help', 'help'],
  ['url', 'url'],
]);

const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** A backslash before anything else is kept, so that "C:\Users" reads as written. */
function unescape(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|[nrtbf"'\\/|[\]])/g, (_, escape: string) =>
    escape.length > 1 ? String.fromCharCode(parseInt(escape.slice(1), 16)) : (escapes[escape] ?? escape),
  );
}

export function parseSelector(text: string): Selector {
  return { text, steps: new Parser(text).steps() };
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  steps(): SelectorStep[] {
    if (!this.#text.trim()) this.#fail('it is empty');
    if (this.#text.length > MAX_LENGTH) this.#fail(`it has more than ${MAX_LENGTH} characters`, MAX_LENGTH);
    const steps: SelectorStep[] = [];
    while (!this.#take(/$/y)) {
      if (steps.length === MAX_STEPS) this.#fail(`it has more than ${MAX_STEPS} steps`);
      steps.push(this.#step());
    }
    return steps;
  }

  #step(): SelectorStep {
    const combinator = this.#take(/>>?/y)?.[0] as SelectorStep['combinator'];
    const step: SelectorStep = { combinator, predicates: [], climb: 0 };
    const any = this.#take(/\*/y);
    const role = any ? undefined : this.#take(/\p{L}[\p{L}\p{N} _-]*/uy)?.[0].trim();
    if (role) step.predicates.push({ attribute: 'role', operator: '=', values: [role] });
    while (this.#take(/\[/y)) step.predicates.push(this.#predicate());
    if (!any && !step.predicates.length) this.#fail('a step needs a role, a [test] or *');
    while (this.#pseudo(step));
    if (this.#take(/:row(?![\w-])/y)) {
      if (!this.#take(/(?=>)/y)) this.#fail('a step must follow :row, as in [name=Ann]:row >> button');
      return { ...step, toRow: true };
    }
    if (this.#take(/(?=>|$)/y)) return step;
    return this.#fail(
      this.#text[this.#at] === ':'
        ? 'only :nth(n), :first, :last, :parent, :ancestor(n) and :row exist'
        : `">" or ">>" must come before ${JSON.stringify(this.#text.slice(this.#at, this.#at + 20))}`,
    );
  }

  #pseudo(step: SelectorStep): boolean {
    const name = this.#take(/:(nth|first|last|parent|ancestor)(?![\w-])/y)?.[1];
    if (name === 'parent') step.climb += 1;
    else if (name === 'ancestor') step.climb += this.#index(name);
    else if (name && step.nth !== undefined) this.#fail('a step takes only one of :nth, :first and :last');
    else if (name) step.nth = name === 'nth' ? this.#index(name) : name === 'first' ? 0 : -1;
    return name !== undefined;
  }

  #index(pseudo: string): number {
    const index = this.#take(/\(\s*(\d{1,9})\s*\)/y)?.[1];
    return index === undefined
      ? this.#fail(`:${pseudo} needs a whole number, as in :${pseudo}(1)`)
      : Number(index);
  }

  #predicate(): Predicate {
    const opened = this.#at - 1;
    const word = this.#take(/[\w-]*/y)?.[0] ?? '';
    const attribute = attributes.get(word);
    if (!attribute) {
      const known = [...attributes.keys()].join(', ');
      this.#fail(
        `${word ? `"${word}" is not an attribute` : 'an attribute is missing'} (use ${known})`,
        opened + 1,
      );
    }
    const operator = this.#take(/[~^$]?=/y)?.[0] as Operator | undefined;
    if (!operator) this.#fail(`"${word}" needs one of the operators =, ~=, ^= and $=`);
    const values = [this.#value()];
    while (this.#take(/\|/y)) values.push(this.#value());
    if (!this.#take(/\]/y)) this.#fail('this "[" is never closed', opened);
    return { attribute, operator, values };
  }

  #value(): string {
    const quoted = this.#take(/"((?:[^"\\]|\\.)*)"(?=\s*[|\]])/sy)?.[1];
    if (quoted !== undefined) return unescape(quoted);
    const bare = [...(this.#take(/[^|\]]*/y)?.[0].trim() ?? '')];
    const isText = (character: string) => character !== '"' && character !== "'";
    return bare.slice(Math.max(0, bare.findIndex(isText)), bare.findLastIndex(isText) + 1).join('');
  }

  /** Skips white space, then consumes `pattern` if it is next. */
  #take(pattern: RegExp): RegExpExecArray | undefined {
    while (/\s/.test(this.#text[this.#at] ?? '')) this.#at++;
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text) ?? undefined;
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #fail(cause: string, at = this.#at): never {
    throw new DeskhandError('invalid_request', `The selector is wrong at column ${at + 1}: ${cause}.`, {
      hint: 'A selector looks like this: [role=dialog] >> button[name="Save As"]',
    });
  }
}
