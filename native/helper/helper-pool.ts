import { untilAborted } from '../port/index.ts';
import { HelperProcess } from './helper-process.ts';
import type { HelperApi } from './messages.ts';

const MAX_HELPERS = 3;
const IDLE_MS = 20_000;

/**
 * Runs computations that may be long, each alone in a helper process, so that giving one up can end it. The helpers
 * that are idle do not keep this process alive, and soon go.
 */
export class HelperPool<Api extends HelperApi<Api>> {
  readonly #name: string;
  readonly #idle: { helper: HelperProcess<Api>; timer: NodeJS.Timeout }[] = [];
  readonly #waiting = new Set<() => void>();
  #working = 0;

  constructor(name: string) {
    this.#name = name;
  }

  async call<Method extends keyof Api & string>(
    method: Method,
    argument: Parameters<Api[Method]>[0],
    signal: AbortSignal = new AbortController().signal,
  ): Promise<Awaited<ReturnType<Api[Method]>>> {
    while (this.#working >= MAX_HELPERS) await this.#vacancy(signal);
    const idle = this.#idle.pop();
    clearTimeout(idle?.timer);
    const helper = idle?.helper ?? new HelperProcess<Api>(this.#name, { stuckAfterMs: 0 });
    this.#working++;
    helper.keepsHostAlive(true);
    try {
      return await helper.call(method, argument, signal);
    } finally {
      this.#working--;
      if (signal.aborted) void helper.close();
      else this.#rest(helper);
      for (const wake of this.#waiting) wake();
    }
  }

  async #vacancy(signal: AbortSignal): Promise<void> {
    let wake!: () => void;
    const woken = new Promise<void>((resolve) => this.#waiting.add((wake = resolve)));
    await untilAborted(woken, signal).finally(() => this.#waiting.delete(wake));
  }

  #rest(helper: HelperProcess<Api>): void {
    helper.keepsHostAlive(false);
    // The one that has been idle longest is first.
    const timer = setTimeout(() => void this.#idle.shift()?.helper.close(), IDLE_MS).unref();
    this.#idle.push({ helper, timer });
  }
}
