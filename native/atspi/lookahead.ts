import type { Accessible } from './accessible.ts';
import type { Application } from './application.ts';
import type { Call } from './outbox.ts';

/** One object in the answer to `Cache.GetItems`. */
type Item = [
  self: [name: string, path: string],
  application: unknown,
  parent: unknown,
  index: number,
  childCount: number,
  interfaces: unknown,
  name: string,
  role: number,
  description: string,
  states: number[],
];

/** Questions that are harmless for any object, whatever it has become. Text waits until its role is known. */
// prettier-ignore
const askedAhead = new Set([
  'GetState', 'GetExtents', 'GetChildren', 'GetAll', 'Get', 'GetAccessibleAt', 'GetChildAtIndex', 'GetColumnHeader',
  'GetSelectedChild', 'GetRole',
]);
const ACCESSIBLE = 'org.a11y.atspi.Accessible';
/** All of them are wasted when a window has changed wholly. */
const MAX_QUESTIONS = 2000;
const MAX_PLANS = 16;
/** With fewer questions than this, a bulk read saves nothing. */
const BULK_FROM = 100;

/** What a reading knows before it begins. */
export interface Foreknowledge {
  /** Whether an object need not be read. */
  covers(path: string): boolean;
  /** Answers that are already on their way, by their question. */
  early: ReadonlyMap<string, Promise<unknown[]>>;
}

export type Purpose = 'showing' | 'all';

/** Asks of some objects what the last reading of all that shows in `top` did. */
export function askEarly(top: Accessible, paths: ReadonlySet<string>): Foreknowledge['early'] {
  const early = new Map<string, Promise<unknown[]>>();
  if (!paths.size) return early;
  for (const [key, call] of top.app.plans.get(subjectOf(top, 'showing')) ?? []) {
    if (!paths.has(call.path)) continue;
    const answer = top.app.read(call, top.signal);
    answer.catch(() => undefined);
    early.set(key, answer);
  }
  return early;
}

export function subjectOf({ path }: Accessible, purpose: Purpose): string {
  return `${path} ${purpose}`;
}

/**
 * The answers for one reading of a tree. It begins by asking all that the last reading did, so that the walk seldom
 * waits for a round trip. Only questions are remembered: every answer is given after the reading began.
 */
export class Lookahead {
  readonly #answers = new Map<string, Promise<unknown[]>>();
  readonly #asked = new Map<string, Call>();
  readonly #items?: Promise<Map<string, Item>>;

  constructor(
    private readonly app: Application,
    private readonly subject: string,
    private readonly signal: AbortSignal,
    known?: Foreknowledge,
  ) {
    const plan = new Map<string, Call>();
    // What this reading skips, the next may need.
    for (const [key, call] of app.plans.get(subject) ?? [])
      (known?.covers(call.path) ? this.#asked : plan).set(key, call);
    // A bulk read also gives what is hidden, such as long menus, at about the cost of a question each.
    if (app.toolkit === 'gtk3' && plan.size >= Math.max(BULK_FROM, app.itemCount))
      this.#items = this.#readItems();
    for (const [key, call] of plan) {
      const early = known?.early.get(key);
      if (early) this.#answers.set(key, early);
      else this.#answer(key, call).catch(() => undefined);
    }
  }

  read(call: Call): Promise<unknown[]> {
    if (!askedAhead.has(call.member)) return this.app.read(call, this.signal);
    const key = `${call.path} ${call.member} ${call.body?.join() ?? ''}`;
    if (this.#asked.size < MAX_QUESTIONS) this.#asked.set(key, call);
    return this.#answers.get(key) ?? this.#answer(key, call);
  }

  /** Keeps this reading's questions for the next. */
  finish(): void {
    const { plans } = this.app;
    plans.delete(this.subject);
    plans.set(this.subject, this.#asked);
    for (const oldest of plans.keys()) if (plans.size > MAX_PLANS) plans.delete(oldest);
  }

  #answer(key: string, call: Call): Promise<unknown[]> {
    const ask = () => this.app.read(call, this.signal);
    const inBulk = call.member === 'GetState' || (call.member === 'GetAll' && call.body?.[0] === ACCESSIBLE);
    const answer =
      inBulk && this.#items ? this.#items.then((items) => this.#from(items, call) ?? ask()) : ask();
    this.#answers.set(key, answer);
    return answer;
  }

  /** Nothing for what the bulk read leaves out: table cells, and the children of what manages its own. */
  #from(items: Map<string, Item>, { path, member }: Call): unknown[] | undefined {
    const item = items.get(path);
    if (!item) return undefined;
    const [, , , , ChildCount, , Name, , Description, states] = item;
    if (member === 'GetState') return [states];
    const AccessibleId = this.app.traits.get(path)?.automationId;
    return ChildCount < 0 || AccessibleId === undefined
      ? undefined
      : [{ Name, Description, ChildCount, AccessibleId }];
  }

  /** Despite its name, GTK's cache only lists the objects: it reads their states and names when it is asked. */
  async #readItems(): Promise<Map<string, Item>> {
    const { app, signal } = this;
    const call = {
      destination: app.name,
      path: '/org/a11y/atspi/cache',
      interface: 'org.a11y.atspi.Cache',
      member: 'GetItems',
    };
    const [items] = await app.read<[Item[]]>(call, signal).catch(() => []);
    // Old versions list the children where the index is.
    const usable = Array.isArray(items) && items.every((item) => item.length === 10);
    if (!signal.aborted) app.itemCount = usable ? items.length : Infinity;
    return new Map(usable ? items.map((item) => [item[0][1], item]) : []);
  }
}
