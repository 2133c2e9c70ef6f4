import { randomUUID } from 'node:crypto';
import { DeskhandError, Listeners, type Ability, type DenialView } from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import { quote } from '../../base/text.ts';
import type { Denial, SavedDecisions } from './saved-decisions.ts';

const DENIAL_HOLDS_MS = 5 * 60_000;

interface Refusal extends Pick<Denial, 'client' | 'what' | 'note'> {
  subjects: readonly string[];
  can?: readonly Ability[];
}

/** The operator's refusals. They go by client, so a new session, tool set or host does not escape them. */
export class Denials {
  readonly changes = new Listeners();
  readonly #saved: SavedDecisions;
  /** On the steady clock, so that setting the other neither ends a denial nor lengthens it. */
  readonly #ends = new WeakMap<Denial, number>();

  constructor(saved: SavedDecisions) {
    this.#saved = saved;
    for (const denial of saved.current.denials)
      this.#ends.set(denial, performance.now() + Math.min(DENIAL_HOLDS_MS, denial.until - Date.now()));
  }

  add({ subjects, can, ...refusal }: Refusal): void {
    const denial = {
      ...refusal,
      id: randomUUID(),
      subjects: hashed(subjects),
      can: can && [...can],
      until: Date.now() + DENIAL_HOLDS_MS,
    };
    this.#ends.set(denial, performance.now() + DENIAL_HOLDS_MS);
    this.#keep([...this.#current(), denial]);
  }

  lift(id: string): DenialView {
    const lifted = this.view().find((denial) => denial.id === id);
    if (!lifted) throw new DeskhandError('not_found', 'That denial has ended.');
    this.#keep(this.#current().filter((denial) => denial.id !== id));
    return lifted;
  }

  requireNone(client: string, subjects: readonly string[], can?: readonly Ability[]): void {
    const own = this.#current().filter((denial) => denial.client === client);
    const asked = own.length ? hashed(subjects) : [];
    const denial = own.findLast(
      (one) => one.subjects.some((subject) => asked.includes(subject)) && !asksForLess(one, asked, can),
    );
    if (denial) throw denied(denial.note);
  }

  view(): DenialView[] {
    return this.#current().map(({ id, client, what, note, until }) => ({ id, client, what, note, until }));
  }

  #keep(denials: Denial[]): void {
    this.#saved.change({ denials });
    this.changes.emit();
  }

  #current(): Denial[] {
    return this.#saved.current.denials.filter((denial) => (this.#ends.get(denial) ?? 0) > performance.now());
  }
}

export function denied(note: string | undefined): DeskhandError {
  const said = note ? ` Their note: ${quote(note, 500)}` : '';
  return new DeskhandError('denied', `The operator denied this.${said}`, {
    hint: 'Do not try another way to do it. Tell the user.',
  });
}

const hashed = (subjects: readonly string[]) => subjects.map((subject) => sha256(subject));

function asksForLess(denial: Denial, subjects: readonly string[], can?: readonly Ability[]): boolean {
  if (!denial.can || !can) return false;
  const before = new Set<string>([...denial.can, ...denial.subjects]);
  const now = new Set<string>([...can, ...subjects]);
  return now.size < before.size && [...now].every((part) => before.has(part));
}
