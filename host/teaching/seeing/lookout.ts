import {
  contains,
  familyOf,
  intersection,
  isOnScreen,
  OVERLAY_TITLE,
  sameProcess,
  type DesktopEvent,
  type Point,
  type Rect,
  type WindowInfo,
} from '../../contract/index.ts';
import { isOfApp, topOf } from '../apps.ts';
import { Readings } from './readings.ts';
import { Watch, type Surroundings } from './watch.ts';

/** Applications do not announce every change. */
const POLL_MS = 500;
/** Time for a window that has been uncovered to paint itself again. */
const REPAINT_MS = 1500;
const LIST_TIMEOUT_MS = 2000;

/** A window of the lesson, with the watch on the one that it belongs to. */
export interface Spot {
  holder: WindowInfo;
  watch: Watch;
}

/** Knows which windows belong to the lesson, and keeps a watch on each. It reads no other. */
export class Lookout {
  readonly desks: Readings<{ all: readonly WindowInfo[] }>;
  readonly #apps: readonly string[];
  readonly #around: Surroundings;
  #watches: Watch[] = [];
  #pointer?: Point;
  #changedAt = 0;

  constructor(apps: readonly string[], lesson: Omit<Surroundings, 'isTaught' | 'coversOf'>) {
    this.#apps = apps;
    this.#around = { ...lesson, isTaught: this.isTaught, coversOf: (window) => this.#coversOf(window) };
    const { services, signal } = lesson;
    const desktop = services.desktops.main;
    const list = async () => {
      const all = await desktop.windows(AbortSignal.timeout(LIST_TIMEOUT_MS));
      this.#keepWatches(all);
      return { all };
    };
    const keepsFrom = () => Math.min(lesson.behindSince(), performance.now() - REPAINT_MS);
    this.desks = new Readings(list, keepsFrom, signal);
    const unsubscribe = desktop.events.subscribe((event) => this.#hear(event));
    const timer = setInterval(() => this.#inUse().forEach((watch) => watch.poll()), POLL_MS);
    signal.addEventListener('abort', () => {
      unsubscribe();
      clearInterval(timer);
    });
  }

  /** Resolves once every window has been read, so that the first click can be understood. */
  async ready(): Promise<void> {
    await this.desks.after(0);
    await Promise.all(this.#watches.map((watch) => watch.sights.after(0)));
  }

  readonly isTaught = (window: WindowInfo, all: readonly WindowInfo[]): boolean => {
    const { protection, holds } = this.#around.services.authority;
    const isNamed = this.#apps.some((app) => isOfApp(topOf(window, all), app));
    return isNamed && !protection.reason(window, all) && !holds.whyPrivate(window, all);
  };

  get isUpToDate(): boolean {
    return this.desks.between(this.#changedAt, Infinity).length > 0;
  }

  /** The windows as they were last listed before `time`. */
  windowsAt(time: number): readonly WindowInfo[] {
    return this.desks.upTo(time).at(-1)?.all ?? [];
  }

  spotOf(holder: WindowInfo | undefined, all: readonly WindowInfo[]): Spot | undefined {
    if (!holder || !this.isTaught(holder, all)) return undefined;
    return { holder, watch: this.#watchOn(topOf(holder, all)) };
  }

  spotAt(point: Point, time: number): Spot | undefined {
    const all = this.windowsAt(time);
    return this.spotOf(
      all.find((window) => takesClicks(window) && contains(window.frame, point)),
      all,
    );
  }

  /** Where keys go. An open menu takes them, whichever window is in front. */
  spotWithKeyboard(all: readonly WindowInfo[]): Spot | undefined {
    const menu = all.find((window) => window.grabsInput && takesClicks(window));
    return this.spotOf(menu ?? all.find(({ active }) => active), all);
  }

  #hear(event: DesktopEvent): void {
    if (event.type === 'controls') {
      const has = ({ process }: WindowInfo) => process.pid === event.pid;
      const all = this.windowsAt(Infinity);
      for (const watch of this.#watches) if (familyOf(watch.window, all).some(has)) watch.changed();
    } else if (event.type !== 'person') {
      this.#changedAt = performance.now();
      this.desks.refresh();
      for (const watch of this.#inUse()) watch.changed();
      for (const watch of this.#watches) watch.sights.refresh();
    } else if (event.input.type === 'move') this.#pointer = event.input.to;
    else for (const watch of this.#inUse()) watch.touched();
  }

  #inUse(): Watch[] {
    const spots = [
      this.spotWithKeyboard(this.windowsAt(Infinity)),
      this.#pointer && this.spotAt(this.#pointer, Infinity),
    ];
    return [...new Set(spots.flatMap((spot) => spot?.watch ?? []))];
  }

  #keepWatches(all: readonly WindowInfo[]): void {
    const tops = all.filter(
      (one) => one.kind !== 'popup' && topOf(one, all) === one && this.isTaught(one, all),
    );
    this.#watches = tops.map((top) => this.#watchOn(top));
  }

  #watchOn(top: WindowInfo): Watch {
    const isOnIt = ({ window }: Watch) =>
      window.handle === top.handle && sameProcess(window.process, top.process);
    const watch = this.#watches.find(isOnIt) ?? new Watch(top, this.#around);
    if (!this.#watches.includes(watch)) this.#watches.push(watch);
    return watch;
  }

  #coversOf({ handle }: WindowInfo): Rect[] {
    const since = performance.now() - REPAINT_MS;
    const lately = this.desks.beyond(since).map(({ all }) => all);
    const lists = [this.windowsAt(since), ...lately, this.#around.services.desktops.main.known];
    const covers = lists.flatMap((all) => {
      const window = all.find((one) => one.handle === handle);
      const family = window ? familyOf(window, all).filter((member) => this.isTaught(member, all)) : [];
      return family.flatMap((member) =>
        all
          .slice(0, all.indexOf(member))
          .filter((other) => takesClicks(other) && !this.isTaught(other, all))
          .flatMap((other) => intersection(other.frame, member.bounds) ?? []),
      );
    });
    return [...new Map(covers.map((rect) => [JSON.stringify(rect), rect])).values()];
  }
}

const takesClicks = (window: WindowInfo) => isOnScreen(window) && window.title !== OVERLAY_TITLE;
