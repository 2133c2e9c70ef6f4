import type { Application } from './application.ts';
import type { Call } from './bus.ts';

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

const ACCESSIBLE = 'org.a11y.atspi.Accessible';
/** With fewer questions than this, a bulk read saves nothing. */
const WORTH_FROM_QUESTIONS = 100;

/** For one reading of a tree, takes the states and names of all objects from one call, where that is cheaper. */
export class BulkRead {
  readonly #items?: Promise<Map<string, Item>>;
  readonly #waiting = new Set<(reason: unknown) => void>();
  #questions = 0;

  constructor(
    private readonly app: Application,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.#waiting.forEach((reject) => reject(signal.reason)));
    // It also gives what is hidden, such as long menus, at about the cost of a question each.
    if (app.toolkit === 'gtk3' && app.questionCount >= Math.max(WORTH_FROM_QUESTIONS, app.itemCount))
      this.#items = this.#readItems();
  }

  /** It ends with `signal`, though the application has yet to answer. */
  read(call: Call): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.#waiting.add(reject);
      void this.#answer(call)
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  #answer(call: Call): Promise<unknown[]> {
    this.app.questionCount = ++this.#questions;
    const ask = () => this.app.read(call, this.signal);
    const inBulk = call.member === 'GetState' || (call.member === 'GetAll' && call.body?.[0] === ACCESSIBLE);
    return inBulk && this.#items ? this.#items.then((items) => this.#from(items, call) ?? ask()) : ask();
  }

  /** Nothing for what the bulk read leaves out: table cells, and the children of what manages its own. */
  #from(items: Map<string, Item>, { path, member }: Call): unknown[] | undefined {
    const item = items.get(path);
    if (!item) return undefined;
    const [, , , , ChildCount, , Name, , Description, states] = item;
    if (member === 'GetState') return [states];
    const AccessibleId = this.app.stableFacts.get(path)?.automationId;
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
