import { ClipboardHelper } from '../helper/clipboard-helper.ts';
import { HandRelay } from '../helper/hand-relay.ts';
import { HelperProcess } from '../helper/helper-process.ts';
import {
  Listeners,
  untilAborted,
  type DesktopEvent,
  type Frame,
  type InputEvent,
  type RawInput,
  type Windows,
} from '../port/index.ts';
import type { PlacedWindow } from '../atspi/objects/placed-window.ts';
import { Frames } from './frames.ts';
import type { ServerApi, ServerEvent, ServerReport } from './server/api.ts';
import type { Borrowed } from './server/input/borrowed.ts';
import type { Content } from './server/clipboard/selection.ts';

const OWN_CALL_MS = 5000;
const RESTART_MS = 1000;
const NEVER = new AbortController().signal;

/** The host's side of the helper that talks to the X server. */
export class XServer {
  readonly events = new Listeners<DesktopEvent>();
  readonly #helper: HelperProcess<ServerApi, ServerEvent>;
  // A shot runs to its end even when its caller leaves, so that the next does not overtake it.
  readonly #frames = new Frames((window) => this.#helper.call('capture', window, NEVER));
  #hearsPerson = false;
  #borrowed?: Borrowed;
  #listed: PlacedWindow[] = [];
  #restartedAt = -Infinity;
  #restart?: NodeJS.Timeout;

  readonly windows: Windows = {
    list: async (signal) => (await this.layout(signal)).map(({ area, ...info }) => info),
    at: (point, signal) => this.#helper.call('at', point, signal),
    operate: (window, operation, signal) => this.#helper.call('operate', { window, operation }, signal),
    restack: (window, below, signal) => this.#helper.call('restack', { window, below }, signal),
    monitors: (signal) => this.#helper.call('monitors', null, signal),
    markOverlay: (window, signal) => this.#helper.call('markOverlay', window, signal),
  };

  readonly input: RawInput = {
    send: (events, window, signal) => this.#helper.call('send', { events, window }, signal),
    release: () => this.#release(),
    pointer: (signal) => this.#helper.call('pointer', null, signal),
    hearsPerson: () => this.#hearsPerson,
  };

  readonly hand = new HandRelay((orders) => this.#helper.call('hand', orders, ownCall()));

  readonly clipboard: ClipboardHelper<Content>;

  constructor(env: NodeJS.ProcessEnv) {
    this.clipboard = new ClipboardHelper('x11-clipboard', env);
    this.#helper = new HelperProcess('x11', { env });
    this.#helper.events.subscribe((event) => this.#hear(event));
    this.#helper.crashes.subscribe(() => this.#recover());
  }

  report(signal = ownCall()): Promise<ServerReport> {
    return this.#helper.call('report', null, signal);
  }

  async layout(signal: AbortSignal): Promise<PlacedWindow[]> {
    return (this.#listed = await this.#helper.call('layout', null, signal));
  }

  /** By the last list of windows; 0 if that lacks it. */
  pidOf(window: number): number {
    return this.#listed.find(({ handle }) => handle === window)?.process.pid ?? 0;
  }

  post(window: number, events: readonly InputEvent[], signal: AbortSignal): Promise<void> {
    return this.#helper.call('post', { events, window }, signal);
  }

  async capture(window: number, signal: AbortSignal): Promise<Frame> {
    signal.throwIfAborted();
    return untilAborted(this.#frames.take(window), signal);
  }

  async close(): Promise<void> {
    clearTimeout(this.#restart);
    this.#hearsPerson = false;
    await Promise.all([this.#helper.close(), this.clipboard.close()]);
  }

  #release(inherited?: Borrowed): Promise<void> {
    return this.#helper.call('release', inherited, ownCall());
  }

  #hear(event: ServerEvent): void {
    if (event.type === 'borrowed') this.#borrowed = event.borrowed;
    else if (event.type === 'hand' || event.type === 'caught') this.hand.hear(event);
    else if (event.type === 'connection') {
      this.#hearsPerson = event.hearsPerson;
      if (event.up) this.hand.renew();
      else this.#borrowed = undefined;
      this.events.emit({ type: 'display' });
    } else this.events.emit(event);
  }

  /** The server keeps a dead client's keys down, and only a running helper hears the Stop key. */
  #recover(): void {
    this.#hearsPerson = false;
    void this.clipboard.endLoan();
    const restart = () => {
      this.#restartedAt = performance.now();
      (this.#borrowed ? this.#release(this.#borrowed) : this.report()).catch(ignore);
    };
    clearTimeout(this.#restart);
    if (performance.now() - this.#restartedAt > RESTART_MS) restart();
    else this.#restart = setTimeout(restart, RESTART_MS);
  }
}

function ownCall(): AbortSignal {
  return AbortSignal.timeout(OWN_CALL_MS);
}

/** For housekeeping whose failure the next call will report. */
function ignore(): void {}
