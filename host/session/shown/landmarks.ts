import {
  DeskhandError,
  sameProcess,
  type Point,
  type WindowHandle,
  type WindowInfo,
} from '../../../native/port/index.ts';

const TITLE_REMEMBERED_MS = 5 * 60_000;
const MAX_REMEMBERED = 1000;

/** For callers that work by screen positions and titles: where each window was, and which one a title meant. */
export class Landmarks {
  readonly #corners = new Map<WindowHandle, Point>();
  readonly #titles = new Map<string, { window: WindowInfo; at: number }>();

  /** The caller has just been shown this window, which it asked for by `title`, if at all. */
  note(window: WindowInfo, title?: string): void {
    remember(this.#corners, window.handle, window.bounds);
    if (title !== undefined) remember(this.#titles, keyOf(title), { window, at: performance.now() });
  }

  /** How far the window has moved since it was last shown. */
  shiftOf({ handle, bounds }: WindowInfo): Point {
    const then = this.#corners.get(handle) ?? bounds;
    return { x: bounds.x - then.x, y: bounds.y - then.y };
  }

  /** Throws if `title` meant another window a moment ago. */
  requireSame(title: string, window: WindowInfo): void {
    const { window: was = window, at = 0 } = this.#titles.get(keyOf(title)) ?? {};
    const same = was.handle === window.handle && sameProcess(was.process, window.process);
    if (!same && performance.now() - at < TITLE_REMEMBERED_MS) {
      const [old, now] = [was, window].map(({ handle, process }) => `window ${handle} (pid ${process.pid})`);
      throw new DeskhandError('identity_changed', `That title meant ${old}, and now means ${now}.`, {
        hint: 'Look at the window again before you act on it.',
      });
    }
    remember(this.#titles, keyOf(title), { window, at: performance.now() });
  }
}

function keyOf(title: string): string {
  return title.trim().toLowerCase();
}

function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
  map.delete(key);
  map.set(key, value);
  const [oldest] = map.keys();
  if (map.size > MAX_REMEMBERED && oldest !== undefined) map.delete(oldest);
}
