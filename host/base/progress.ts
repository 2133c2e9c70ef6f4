import { setMaxListeners } from 'node:events';
import { DeskhandError, untilAborted } from '../../native/port/index.ts';

export interface ProgressOptions {
  timeoutMs?: number;
  /** What to fail with when the time is up. */
  onTimeout?: () => DeskhandError;
  signal?: AbortSignal;
  onLog?: (line: string) => void;
}

const MAX_LOG_LINES = 100;

const outOfTime = () =>
  new DeskhandError('timeout', 'The call ran out of time.', {
    hint: 'Look at the window to see how far it got.',
  });

/** Carries the deadline, Stop, cancellation and the call log through every wait. */
export class Progress {
  readonly lines: string[] = [];
  readonly #controller = newController();
  readonly #deadline: number;
  readonly #onLog?: (line: string) => void;

  private constructor(deadline: number, onLog?: (line: string) => void) {
    this.#deadline = deadline;
    this.#onLog = onLog;
  }

  static run<T>(options: ProgressOptions, work: (progress: Progress) => Promise<T>): Promise<T> {
    return new Progress(performance.now() + (options.timeoutMs ?? Infinity), options.onLog).#run(
      options,
      work,
    );
  }

  /** Runs `work` under a progress of its own, which ends when this one does and logs into it. */
  child<T>(options: Omit<ProgressOptions, 'signal'>, work: (progress: Progress) => Promise<T>): Promise<T> {
    const deadline = Math.min(this.#deadline, performance.now() + (options.timeoutMs ?? Infinity));
    const child = new Progress(deadline, (line) => {
      this.log(line);
      options.onLog?.(line);
    });
    return child.#run({ ...options, signal: this.signal }, work);
  }

  /** One request with a time limit of its own. It is given up even if `work` ignores its signal. */
  limited<T>(
    timeoutMs: number,
    onTimeout: () => DeskhandError,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.child({ timeoutMs, onTimeout }, (request) => {
      request.check();
      return request.race(work(request.signal));
    });
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get remainingMs(): number {
    return this.#deadline - performance.now();
  }

  abort(reason: DeskhandError): void {
    this.#controller.abort(reason);
  }

  check(): void {
    this.signal.throwIfAborted();
  }

  log(line: string): void {
    if (this.lines.at(-1) === line) return;
    if (this.lines.push(line) > MAX_LOG_LINES) this.lines.shift();
    this.#onLog?.(line);
  }

  race<T>(work: Promise<T>): Promise<T> {
    return untilAborted(work, this.signal);
  }

  /** Waits for `subscribe`'s next event, or for `maxMs`. True if the event came. */
  async next(subscribe: (wake: () => void) => () => void, maxMs = Infinity): Promise<boolean> {
    let timer: NodeJS.Timeout | undefined;
    let unsubscribe: (() => void) | undefined;
    try {
      return await this.race(
        new Promise<boolean>((resolve) => {
          unsubscribe = subscribe(() => resolve(true));
          if (maxMs !== Infinity) timer = setTimeout(() => resolve(false), Math.max(0, maxMs));
        }),
      );
    } finally {
      clearTimeout(timer);
      unsubscribe?.();
    }
  }

  async pause(ms: number): Promise<void> {
    await this.next(() => () => undefined, ms);
  }

  async #run<T>(options: ProgressOptions, work: (progress: Progress) => Promise<T>): Promise<T> {
    const { signal, timeoutMs, onTimeout = outOfTime } = options;
    const cancel = () => this.abort(asCancellation(signal?.reason));
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => this.abort(onTimeout()), timeoutMs);
    try {
      return await work(this);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }
}

function newController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

function asCancellation(reason: unknown): DeskhandError {
  return reason instanceof DeskhandError
    ? reason
    : new DeskhandError('cancelled', 'The client cancelled the call.');
}
