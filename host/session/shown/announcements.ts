import {
  flatten,
  type Announcement,
  type ControlNode,
  type WindowHandle,
} from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';

const MAX_TOLD = 4;
const MAX_LENGTH = 200;

/** What applications have announced to one session's readings, until a reply has told it. */
export class UntoldAnnouncements {
  /** For each window, when the latest that has been noted was made. */
  readonly #notedUpTo = new Map<WindowHandle, number>();
  #untold: string[] = [];

  /** What was announced before the session first read the window, or had its grant, is not its to know. */
  note(
    window: WindowHandle,
    announced: readonly Announcement[],
    grantedAt = 0,
    lastShown?: ControlNode,
  ): void {
    const upTo = this.#notedUpTo.get(window) ?? performance.now();
    const since = Math.max(upTo, performance.now() - (Date.now() - grantedAt));
    const wasShown = (text: string) => !!lastShown && flatten(lastShown).some(({ name }) => name === text);
    const fresh = announced.filter(({ at, text, replaced }) => at > since && !(replaced && wasShown(text)));
    this.#notedUpTo.set(window, Math.max(upTo, ...announced.map(({ at }) => at)));
    for (const { text } of fresh) {
      // Of a count or a clock, the last is enough.
      const isCounting = (this.#untold.at(-1) ?? '').replace(/\d+/g, '#') === text.replace(/\d+/g, '#');
      if (isCounting && this.#untold.length >= MAX_TOLD) this.#untold.pop();
      this.#untold.push(text);
    }
    this.#untold = [...new Set(this.#untold)].slice(-10 * MAX_TOLD);
  }

  /** The lines for a reply, without those messages that it has already. */
  take(reply: string): string[] {
    const isTold = (text: string) =>
      text.split('\n').every((line) => reply.includes(quote(line.slice(0, 100), Infinity).slice(1, -1)));
    const untold = this.#untold.splice(0).filter((text) => !isTold(text));
    const earlier = untold.length - MAX_TOLD;
    return [
      ...(earlier > 0 ? [`announced: ${earlier} earlier messages, and then these`] : []),
      ...untold.slice(-MAX_TOLD).map((text) => `announced: ${quote(text.replaceAll('\n', ' '), MAX_LENGTH)}`),
    ];
  }

  clear(): void {
    this.#notedUpTo.clear();
    this.#untold = [];
  }
}
