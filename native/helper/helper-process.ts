import { fork, type ChildProcess, type ForkOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import path from 'node:path';
import { DeskhandError, Listeners, untilAborted } from '../port/index.ts';
import type { FromHelper, HelperApi, ToHelper } from './messages.ts';
import { withoutOpenFiles } from './open-files.ts';
import { packageRoot } from './package-root.ts';

export interface HelperOptions {
  env?: NodeJS.ProcessEnv;
  /** A helper that has not given up an aborted call after this long is stuck in native code, and is killed. */
  stuckAfterMs?: number;
  /** Windows kills children with their parent. With this, a helper lives on for long enough to clean up. */
  cleansUpAfterHost?: boolean;
  /** It ends when it sees fit. Neither `close` nor a signal to the host's process group ends it. */
  outlivesHost?: boolean;
}

interface PendingCall {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const EXIT_GRACE_MS = 2000;

/** Runs `<name>.helper.ts` in a child process that starts on first use, and again after it dies. */
export class HelperProcess<Api extends HelperApi<Api>, Event = never> {
  readonly events = new Listeners<Event>();
  /** The helper died without being asked to. */
  readonly crashes = new Listeners();
  readonly #name: string;
  readonly #options: HelperOptions;
  readonly #pending = new Map<number, PendingCall>();
  #child?: ChildProcess;
  #nextId = 0;
  #closed = false;

  constructor(name: string, options: HelperOptions = {}) {
    this.#name = name;
    this.#options = options;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async call<Method extends keyof Api & string>(
    method: Method,
    argument: Parameters<Api[Method]>[0],
    signal: AbortSignal,
  ): Promise<Awaited<ReturnType<Api[Method]>>> {
    signal.throwIfAborted();
    if (this.#closed) throw new DeskhandError('backend_unavailable', 'Deskhand is shutting down.');
    const child = (this.#child ??= this.#start());
    const id = this.#nextId++;
    const answer = new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
    send(child, { type: 'call', id, method, argument });
    try {
      return (await untilAborted(answer, signal)) as Awaited<ReturnType<Api[Method]>>;
    } finally {
      if (this.#pending.has(id)) this.#giveUp(child, id);
    }
  }

  /** Whether the helper that is running now holds this process back from ending. It does at first. */
  keepsHostAlive(keeps: boolean): void {
    const child = this.#child;
    for (const handle of [child, child?.channel, child?.stderr as Socket | undefined])
      handle?.[keeps ? 'ref' : 'unref']();
  }

  async close(): Promise<void> {
    this.#closed = true;
    const child = this.#child;
    if (!child) return;
    if (this.#options.outlivesHost) {
      if (child.connected) child.disconnect();
      return this.keepsHostAlive(false);
    }
    const exited = once(child, 'exit');
    const timer = setTimeout(() => child.kill('SIGKILL'), EXIT_GRACE_MS);
    if (child.connected) child.disconnect();
    await exited;
    clearTimeout(timer);
  }

  #giveUp(child: ChildProcess, id: number): void {
    send(child, { type: 'abort', id });
    setTimeout(() => {
      if (this.#pending.has(id)) child.kill('SIGKILL');
    }, this.#options.stuckAfterMs ?? 5000).unref();
  }

  #start(): ChildProcess {
    const start = (covers: number[]) =>
      fork(path.join(packageRoot, 'dist', 'helpers', `${this.#name}.js`), {
        env: { ...(this.#options.env ?? process.env), ELECTRON_RUN_AS_NODE: '1' },
        // V8 would grow its space for new objects to 32 MB, of which a helper needs little.
        execArgv: ['--max-semi-space-size=2'],
        detached:
          this.#options.outlivesHost || (process.platform === 'win32' && this.#options.cleansUpAfterHost),
        serialization: 'advanced',
        // Under a host that has no console, Windows would open one for each helper, in front of the person's work.
        windowsHide: true,
        stdio: ['ignore', 'ignore', 'pipe', 'ipc', ...covers],
      } as ForkOptions);
    const child = this.#options.outlivesHost ? withoutOpenFiles(start) : start([]);
    let lastWords = '';
    child.stderr?.on('data', (chunk) => (lastWords = (lastWords + String(chunk)).slice(-500)));
    child.on('message', (message: FromHelper<Event>) => this.#receive(message));
    child.once('exit', (code, signal) => this.#ended(child, `${signal ?? `code ${code}`} ${lastWords}`));
    child.on('error', (error) => this.#ended(child, error.message));
    return child;
  }

  #receive(message: FromHelper<Event>): void {
    if (message.type === 'event') return this.events.emit(message.event);
    const call = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.type === 'result') call?.resolve(message.value);
    else call?.reject(DeskhandError.revive(message.failure));
  }

  #ended(child: ChildProcess, cause: string): void {
    if (this.#child !== child) return;
    this.#child = undefined;
    for (const call of this.#pending.values()) {
      call.reject(
        new DeskhandError('backend_unavailable', `The ${this.#name} helper ended (${cause.trim()}).`, {
          hint: 'It restarts by itself. Look at the window before you repeat an action.',
          inputSent: 'unknown',
        }),
      );
    }
    this.#pending.clear();
    if (!this.#closed) this.crashes.emit();
  }
}

function send(child: ChildProcess, message: ToHelper): void {
  // A failed send means that the child is going; its exit fails the call.
  child.send(message, () => undefined);
}
