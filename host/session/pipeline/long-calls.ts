import { DeskhandError } from '../../../native/port/index.ts';
import type { Call, Session } from './session.ts';

interface LongCall {
  result: Promise<unknown>;
  controller: AbortController;
}

const REPLY_MARGIN_MS = 4000;
/** A result that nobody came back for is no longer news. */
const RESULT_KEPT_MS = 60_000;
const MAX_LONG_CALLS = 16;

/** Work that may outlast the call that started it. The same call again joins it. */
export class LongCalls {
  readonly #session: Session;
  readonly #running = new Map<string, LongCall>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** Gives `undefined` when the caller's time is nearly up and the work goes on. */
  async join<T>(
    call: Call,
    key: string,
    work: (call: Call) => Promise<T>,
  ): Promise<{ result: T } | undefined> {
    const running = this.#running.get(key) ?? this.#start(call, key, work);
    const { progress } = call;
    try {
      const done = await progress.next((wake) => {
        running.result.then(wake, wake);
        return () => undefined;
      }, progress.remainingMs - REPLY_MARGIN_MS);
      if (!done) return undefined;
    } catch (error) {
      running.controller.abort(error);
    }
    this.#running.delete(key);
    return { result: (await running.result) as T };
  }

  #start(call: Call, key: string, work: (call: Call) => Promise<unknown>): LongCall {
    if (this.#running.size >= MAX_LONG_CALLS) {
      throw new DeskhandError('rate_limited', `This session already has ${MAX_LONG_CALLS} long calls going.`);
    }
    const controller = new AbortController();
    const onLog = (line: string) => call.progress.log(line);
    const running = {
      controller,
      result: this.#session.call(call.tool, { signal: controller.signal, onLog }, work),
    };
    const forget = () => this.#running.get(key) === running && this.#running.delete(key);
    const forgetLater = () => void setTimeout(forget, RESULT_KEPT_MS).unref();
    running.result.then(forgetLater, () => (this.#session.obstacle() ? forget() : forgetLater()));
    this.#running.set(key, running);
    return running;
  }
}
