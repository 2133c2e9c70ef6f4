import { HandRelay, type HandReport } from '../helper/hand-relay.ts';
import { HelperProcess } from '../helper/helper-process.ts';
import { DeskhandError, messageOf } from '../port/index.ts';
import type { Button, DesktopEvent, InputEvent, Key, Point, RawInput } from '../port/index.ts';
import type { InputApi } from './win32-input.helper.ts';

const START_MS = 30_000;
const RELEASE_MS = 10_000;
const RESTART_PAUSE_MS = 1000;

/** The host's side of the input helper. It keeps its own list of what may be held, in case the helper dies. */
export class Win32Input implements RawInput {
  readonly helper: HelperProcess<InputApi, DesktopEvent | HandReport>;
  readonly hand = new HandRelay((orders) => this.helper.call('hand', orders, AbortSignal.timeout(START_MS)));
  /** Why the person cannot be heard. */
  deafness: string | undefined = 'The input hooks have not started yet.';
  readonly #keys = new Set<Key>();
  readonly #buttons = new Set<Button>();
  #orphaned = false;
  #lastStart = 0;
  #restart?: NodeJS.Timeout;

  constructor(env: NodeJS.ProcessEnv) {
    this.helper = new HelperProcess('win32-input', { env, cleansUpAfterHost: true });
    this.helper.crashes.subscribe(() => {
      this.deafness = 'The input helper ended, and is starting again.';
      this.#orphaned = true;
      clearTimeout(this.#restart);
      this.#restart = setTimeout(
        () => void this.start(),
        this.#lastStart + RESTART_PAUSE_MS - performance.now(),
      ).unref();
    });
  }

  async start(): Promise<void> {
    this.#lastStart = performance.now();
    try {
      // On a secure desktop this fails; the next release tries again.
      if (this.#orphaned) await this.release().catch(() => undefined);
      await this.helper.call('listening', undefined, AbortSignal.timeout(START_MS));
      this.deafness = undefined;
      this.hand.renew();
    } catch (error) {
      this.deafness = messageOf(error);
    }
  }

  hearsPerson(): boolean {
    return this.deafness === undefined;
  }

  async send(events: readonly InputEvent[], window: number, signal: AbortSignal): Promise<void> {
    if (this.deafness)
      throw new DeskhandError(
        'backend_unavailable',
        `Nothing is sent while Stop cannot be heard. ${this.deafness}`,
      );
    const note = (event: InputEvent) => {
      if (event.type === 'key') this.#keys[event.down ? 'add' : 'delete'](event.key);
      if (event.type === 'button') this.#buttons[event.down ? 'add' : 'delete'](event.button);
    };
    events.filter((event) => 'down' in event && event.down).forEach(note);
    await this.helper.call('send', { events, window }, signal);
    events.forEach(note);
  }

  async release(): Promise<void> {
    const inherited = this.#orphaned
      ? { keys: [...this.#keys], buttons: [...this.#buttons] }
      : { keys: [], buttons: [] };
    await this.helper.call('release', inherited, AbortSignal.timeout(RELEASE_MS));
    this.#orphaned = false;
    this.#keys.clear();
    this.#buttons.clear();
  }

  pointer(signal: AbortSignal): Promise<Point> {
    return this.helper.call('pointer', undefined, signal);
  }

  close(): Promise<void> {
    clearTimeout(this.#restart);
    this.deafness = 'Deskhand is shutting down.';
    return this.helper.close();
  }
}
