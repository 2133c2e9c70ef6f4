import { randomUUID } from 'node:crypto';
import {
  contains,
  DeskhandError,
  sameProcess,
  sameRect,
  type ControlNode,
  type Point,
  type WindowHandle,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';
import type { ImageGeometry } from '../../image/picture.ts';
import { UntoldAnnouncements } from './announcements.ts';
import { ChangeHistory } from './change-history.ts';
import type { Line } from './outline.ts';

/** What one session saw of one window at one moment. */
export interface Observation extends ImageGeometry {
  id: string;
  window: WindowHandle;
  /** The window with its dialogs and popups, topmost first, as they stood. */
  family: readonly WindowInfo[];
  /** The snapshot's lines, kept so that its later pages are of the same moment. */
  lines?: Line[];
  /** The call that acted on the window since. That call's own later steps may still use it. */
  spentBy?: object;
}

/** The leave that a popup observation gives: one unheld key action on the root. */
export interface PopupPermit {
  root: WindowHandle;
  /** The root with all that it owned then. */
  family: readonly WindowHandle[];
  popups: readonly WindowInfo[];
  at: number;
  /** The step that used it. */
  spentBy?: object;
}

const MAX_OBSERVATIONS = 32;
/** Lines that are not worded yet keep their whole tree alive. */
const MAX_UNWORDED = 4;
const STATE_FRESH_MS = 30_000;

function stale(message: string): DeskhandError {
  return new DeskhandError('stale_observation', message, { hint: 'Take a new snapshot with image: true.' });
}

export class Observations {
  readonly #recent = new Map<string, Observation>();
  /** The last tree shown for each window. */
  readonly lastTrees = new Map<WindowHandle, ControlNode>();
  /** For a dialog that is worked by its own handle, the tree of the window behind it. */
  readonly treesBehind = new Map<WindowHandle, ControlNode>();
  readonly announcements = new UntoldAnnouncements();
  readonly #histories = new Map<WindowHandle, ChangeHistory>();
  readonly #states = new Map<WindowHandle, { id: string; window: WindowInfo; at: number }>();
  readonly #permits = new Map<WindowHandle, PopupPermit>();
  #count = 0;

  add(window: WindowHandle, family: readonly WindowInfo[], { source, scale }: ImageGeometry): Observation {
    const observation = { id: `o${++this.#count}`, window, family, source, scale };
    this.#recent.set(observation.id, observation);
    this.#recent.delete(`o${this.#count - MAX_OBSERVATIONS}`);
    const observed = new Set([...this.#recent.values()].map((recent) => recent.window));
    for (const kept of [this.lastTrees, this.treesBehind, this.#histories])
      for (const handle of kept.keys()) if (!observed.has(handle)) kept.delete(handle);
    return observation;
  }

  /** Only the latest few long snapshots can be read on. */
  keepLines(observation: Observation, lines: Line[]): void {
    observation.lines = lines;
    const long = [...this.#recent.values()].filter((one) =>
      one.lines?.some((line) => typeof line !== 'string'),
    );
    for (const old of long.slice(0, -MAX_UNWORDED)) old.lines = undefined;
  }

  historyOf(window: WindowHandle): ChangeHistory {
    const history = this.#histories.get(window) ?? new ChangeHistory();
    this.#histories.set(window, history);
    return history;
  }

  get(id: string, window: WindowHandle): Observation {
    const observation = this.#recent.get(id);
    if (!observation) throw stale(`Observation ${quote(id, 40)} is unknown, or no longer holds.`);
    if (!observation.family.some((member) => member.handle === window)) {
      throw new DeskhandError(
        'invalid_target',
        `Observation ${id} is of window ${observation.window}, not ${window}.`,
      );
    }
    return observation;
  }

  /** Whether it can still be acted on. */
  holds(observation: Observation): boolean {
    return this.#recent.has(observation.id) && !observation.spentBy;
  }

  /** How many there have been. */
  get count(): number {
    return this.#count;
  }

  /** Whether `window` has been observed since `count` was that. */
  madeSince(count: number, window: WindowHandle): boolean {
    return Number(this.latest(window)?.id.slice(1)) > count;
  }

  latest(window: WindowHandle): Observation | undefined {
    return [...this.#recent.values()].findLast((observation) => observation.window === window);
  }

  /** Gives an id for the window's place and state as they are now. It replaces any earlier one. */
  noteState(window: WindowInfo): string {
    const id = `w-${randomUUID().slice(0, 8)}`;
    this.#states.set(window.handle, { id, window, at: performance.now() });
    return id;
  }

  /** Throws unless `id` still describes `now`. Either way it is spent. */
  spendState(id: string, now: WindowInfo): void {
    const { id: latest, window: then = now, at = 0 } = this.#states.get(now.handle) ?? {};
    this.#states.delete(now.handle);
    const unchanged =
      sameProcess(then.process, now.process) && sameRect(then.bounds, now.bounds) && then.state === now.state;
    if (id === latest && unchanged && performance.now() - at <= STATE_FRESH_MS) return;
    throw new DeskhandError(
      'stale_observation',
      `Window state ${quote(id, 40)} is spent, or no longer holds.`,
      {
        hint: "Read the window's state again.",
      },
    );
  }

  /** Each new look at a window replaces the permit of the last, with its own or with none. */
  setPermit(root: WindowHandle, permit: PopupPermit | undefined): void {
    if (permit) this.#permits.set(root, permit);
    else this.#permits.delete(root);
  }

  permitOn(window: WindowHandle | undefined): PopupPermit | undefined {
    return [...this.#permits.values()].find(({ family }) => family.some((member) => member === window));
  }

  spendPermit(window: WindowHandle | undefined, step: object): void {
    const permit = this.permitOn(window);
    if (permit) permit.spentBy ??= step;
  }

  spend(family: readonly WindowInfo[], call: object): void {
    for (const { handle } of family) this.#states.delete(handle);
    for (const observation of this.#recent.values()) {
      if (observation.family.some((seen) => family.some((member) => member.handle === seen.handle))) {
        observation.spentBy ??= call;
      }
    }
  }

  clear(): void {
    this.#recent.clear();
    this.lastTrees.clear();
    this.treesBehind.clear();
    this.#histories.clear();
    this.announcements.clear();
    this.#states.clear();
    this.#permits.clear();
  }
}

/** Where a pixel of an observation's image is on the screen now. It moves with the window that it was on. */
export function homePoint(
  observation: Observation,
  pixel: Point,
  call: object,
  family: readonly WindowInfo[],
): { point: Point; holder: WindowInfo } {
  const { id, source, scale, spentBy } = observation;
  if (spentBy && spentBy !== call)
    throw stale(`Observation ${id} was spent by a later action on this window.`);
  // The middle of the image pixel, which covers several on the screen when scaled down.
  const then = {
    x: source.x + Math.floor((Math.floor(pixel.x) + 0.5) / scale),
    y: source.y + Math.floor((Math.floor(pixel.y) + 0.5) / scale),
  };
  const seen = observation.family.find((member) => contains(member.bounds, then));
  if (!seen) {
    const size = `${Math.round(source.width * scale)}x${Math.round(source.height * scale)}`;
    throw new DeskhandError(
      'invalid_target',
      `${pixel.x},${pixel.y} is not on the window in ${id}'s ${size} image.`,
    );
  }
  const holder = family.find((member) => member.handle === seen.handle);
  if (!holder) throw stale(`What observation ${id} showed at that point has closed.`);
  if (holder.bounds.width !== seen.bounds.width || holder.bounds.height !== seen.bounds.height) {
    throw stale(`The window was resized after observation ${id}.`);
  }
  return {
    holder,
    point: { x: then.x + holder.bounds.x - seen.bounds.x, y: then.y + holder.bounds.y - seen.bounds.y },
  };
}
