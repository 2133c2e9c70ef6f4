import { DeskhandError, type Ability } from '../contract/index.ts';
import { quote } from '../base/text.ts';

const DENIAL_HOLDS_MS = 5 * 60_000;

interface Denial {
  client: string;
  subjects: readonly string[];
  /** What was asked for. Asking for less is a new question. */
  can?: readonly Ability[];
  note?: string;
  until: number;
}

/** The operator's refusals. They go by client, so a new session or another tool set does not escape them. */
export class Denials {
  #denials: Denial[] = [];

  add(denial: Omit<Denial, 'until'>): void {
    this.#denials = [...this.#current(), { ...denial, until: performance.now() + DENIAL_HOLDS_MS }];
  }

  any(client: string): boolean {
    return this.#current().some((denial) => denial.client === client && !denial.can);
  }

  requireNone(client: string, subjects: readonly string[], can?: readonly Ability[]): void {
    const denial = this.#current().findLast(
      (denial) =>
        denial.client === client &&
        denial.subjects.some((subject) => subjects.includes(subject)) &&
        !asksForLess(denial, subjects, can),
    );
    if (!denial) return;
    const note = denial.note ? ` Their note: ${quote(denial.note, 500)}` : '';
    throw new DeskhandError('denied', `The operator denied this.${note}`, {
      hint: 'Do not try another way to do it. Tell the user.',
    });
  }

  #current(): Denial[] {
    return this.#denials.filter((denial) => denial.until > performance.now());
  }
}

function asksForLess(denial: Denial, subjects: readonly string[], can?: readonly Ability[]): boolean {
  if (!denial.can || !can) return false;
  const before = new Set<string>([...denial.can, ...denial.subjects]);
  const now = new Set<string>([...can, ...subjects]);
  return now.size < before.size && [...now].every((part) => before.has(part));
}
