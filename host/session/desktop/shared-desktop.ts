import {
  DeskhandError,
  hasCode,
  Listeners,
  type Desktop,
  type DesktopEvent,
  type WindowHandle,
  type WindowInfo,
} from '../../../native/port/index.ts';
import type { Progress } from '../../base/progress.ts';
import { BorrowedDesk } from './borrowed-desk.ts';
import { ApplicationHolds } from './application-holds.ts';
import { InputLease } from './input-lease.ts';
import { Person } from './person.ts';
import { SelfReleasingButtons } from './self-releasing-buttons.ts';
import { Turns } from './turns.ts';

/** Applications do not announce every change. */
const POLL_MS = 100;

/** A desktop with what its sessions share: the input lease, the order of calls, and the person at it. */
export class SharedDesktop {
  /** The system's own windows, input and clipboard. */
  readonly native: Desktop;
  readonly virtual: boolean;
  readonly events = new Listeners<DesktopEvent>();
  readonly person = new Person();
  readonly buttons = new SelfReleasingButtons();
  readonly holds = new ApplicationHolds();
  readonly turns = new Turns<WindowHandle>();
  readonly lease = new InputLease(() => this.releaseInput());
  readonly desk: BorrowedDesk;
  /** The processes whose menus an agent left open. */
  readonly agentMenus = new Set<number>();
  /** The windows as last listed. For showing only: a check lists them again. */
  known: readonly WindowInfo[] = [];
  /** Why the desktop could not be reached when last asked. */
  problem?: string;
  lastActionAt = -Infinity;
  #windowEvents = 0;
  readonly #controlEvents = new Map<number, number>();

  constructor(native: Desktop, virtual = false) {
    this.native = native;
    this.virtual = virtual;
    this.desk = new BorrowedDesk(this);
    native.subscribe((event) => {
      if (event.type === 'person') this.person.hear(event.input);
      else if (event.type === 'controls') this.#controlEvents.set(event.pid, this.#eventsOf(event.pid) + 1);
      else this.#windowEvents++;
      if (event.type === 'display') this.person.forget();
      this.events.emit(event);
    });
  }

  /** When an agent or the person last did anything that a window could answer. */
  get lastTouchedAt(): number {
    return Math.max(this.lastActionAt, this.person.lastPressAt);
  }

  async windows(signal: AbortSignal): Promise<readonly WindowInfo[]> {
    try {
      this.known = await this.native.windows.list(signal);
      this.problem = undefined;
      return this.known;
    } catch (error) {
      if (hasCode(error, 'desktop_unavailable')) [this.problem, this.known] = [error.message, []];
      throw error;
    }
  }

  /** Never fails: a desktop that is gone holds no keys. */
  releaseInput(): Promise<void> {
    return this.native.input.release().catch(() => undefined);
  }

  /** Grows whenever any window, or a control of this process, changes. */
  revision(pid: number): number {
    return this.#windowEvents + this.#eventsOf(pid);
  }

  /** Waits up to `maxMs` for the revision to pass `since`. True if it did. */
  async changeAfter(progress: Progress, pid: number, since: number, maxMs: number): Promise<boolean> {
    const changed = () => this.revision(pid) !== since;
    return changed() || progress.next((wake) => this.events.subscribe(() => changed() && wake()), maxMs);
  }

  /** Waits until nothing has changed for `quietMs`, but no longer than `maxMs`. */
  async quiet(progress: Progress, pid: number, quietMs: number, maxMs: number): Promise<void> {
    const deadline = performance.now() + maxMs;
    let changed = true;
    while (changed && performance.now() < deadline) {
      changed = await this.changeAfter(progress, pid, this.revision(pid), quietMs);
    }
  }

  /**
   * Asks `probe` until it gives something other than an obstacle, again after each change. When the time is
   * up, the last obstacle is the result.
   */
  async until<T>(
    progress: Progress,
    pid: number,
    timeoutMs: number,
    probe: () => Promise<T | DeskhandError>,
  ): Promise<T | DeskhandError> {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const since = this.revision(pid);
      const result = await probe();
      const left = deadline - performance.now();
      if (!(result instanceof DeskhandError) || left <= 0) return result;
      progress.log(`waiting: ${result.message}`);
      await this.changeAfter(progress, pid, since, Math.min(POLL_MS, left));
      progress.check();
    }
  }

  #eventsOf(pid: number): number {
    return this.#controlEvents.get(pid) ?? 0;
  }
}

export function orThrow<T>(result: T | DeskhandError): T {
  if (result instanceof DeskhandError) throw result;
  return result;
}
