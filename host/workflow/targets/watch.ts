import { DeskhandError, hasCode, type WindowHandle, type WindowInfo } from '../../contract/index.ts';
import { WindowReader } from '../../session/reading/window-reader.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { PictureSearch, type PictureQuery } from '../../session/reading/picture-search.ts';
import type { Step } from '../../session/pipeline/step.ts';
import { withKnownTitles, type ShownWindow } from '../../session/reading/titles.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import type { PictureMatch } from '../../session/shown/picture-match.ts';

/** Applications do not announce every change. */
const POLL_MS = 100;

/** A window's controls at one moment. */
export interface WindowView {
  reader: WindowReader;
  tree: WindowTree;
  /** Where the window's picture shows something. */
  see(sought: PictureQuery): Promise<PictureMatch[]>;
}

/**
 * One look or one wait. It keeps a single pipeline step open for each window that it reads, however often it
 * reads it, so that polling neither spends the budget nor floods the record.
 */
export class Watch {
  readonly call: Call;
  readonly #verb: string;
  readonly #label: string;
  readonly #steps = new Map<WindowHandle | undefined, Promise<Step>>();
  readonly #views = new Map<WindowHandle, Promise<WindowView | undefined>>();
  readonly #pids = new Set<number>();
  readonly #running: Promise<unknown>[] = [];
  #end = (_error?: DeskhandError) => {};
  readonly #ended = new Promise<DeskhandError | undefined>((resolve) => (this.#end = resolve));

  private constructor(call: Call, verb: string, label: string) {
    this.call = call;
    this.#verb = verb;
    this.#label = label;
  }

  static async run<T>(
    call: Call,
    verb: string,
    label: string,
    work: (watch: Watch) => Promise<T>,
  ): Promise<T> {
    const watch = new Watch(call, verb, label);
    try {
      return await work(watch);
    } catch (error) {
      watch.#end(DeskhandError.from(error));
      throw error;
    } finally {
      watch.#end();
      await Promise.all(watch.#running);
    }
  }

  /** Every window, topmost first, and those that an anchor or a condition may use, with the titles that it may. */
  async windows(): Promise<{ all: readonly WindowInfo[]; usable: ShownWindow[] }> {
    const step = await this.#step(undefined);
    await step.refresh();
    const { all } = step;
    const usable = step.session.permissions.unprotected(all).filter(({ kind }) => kind !== 'popup');
    return { all, usable: await withKnownTitles(this.call, usable, all, step.progress.signal) };
  }

  /** Nothing if the window has closed. Within one try of `until`, a window is read once. */
  view(window: WindowHandle): Promise<WindowView | undefined> {
    const view = this.#views.get(window) ?? this.#read(window);
    this.#views.set(window, view);
    return view;
  }

  /** Nothing if the window has closed. */
  async #stepOn(window: WindowHandle): Promise<Step | undefined> {
    try {
      const step = await this.#step(window);
      step.check();
      this.#pids.add(step.window.process.pid);
      return step;
    } catch (error) {
      if (hasCode(error, 'missing_window')) return undefined;
      throw error;
    }
  }

  /** Tries `probe` at once, after each change, and every 100 ms, until `done` or the time is up. */
  async until<T>(
    timeoutMs: number,
    probe: () => Promise<T>,
    done: (result: T) => unknown = Boolean,
  ): Promise<T> {
    const { session, progress } = this.call;
    const deadline = performance.now() + timeoutMs;
    const changedPids = new Set<number>();
    let wake: (() => void) | undefined;
    const changed = () => changedPids.has(0) || [...this.#pids].some((pid) => changedPids.has(pid));
    const unsubscribe = session.desktop.events.subscribe((event) => {
      if (event.type !== 'person') changedPids.add(event.type === 'controls' ? event.pid : 0);
      if (changed()) wake?.();
    });
    try {
      for (;;) {
        changedPids.clear();
        this.#views.clear();
        const result = await probe();
        const left = deadline - performance.now();
        if (done(result) || left <= 0) return result;
        const listen = (awake: () => void) => ((wake = awake), () => (wake = undefined));
        if (!changed()) await progress.next(listen, Math.min(POLL_MS, left));
        progress.check();
      }
    } finally {
      unsubscribe();
    }
  }

  async #read(window: WindowHandle): Promise<WindowView | undefined> {
    const step = await this.#stepOn(window);
    if (!step) return undefined;
    try {
      const reader = new WindowReader(step);
      const tree = await reader.tree().catch(async (error: unknown) => {
        // A window that is closing fails in many ways.
        await step.refresh();
        throw error;
      });
      return { reader, tree, see: (sought) => new PictureSearch(step, tree).find(sought) };
    } catch (error) {
      if (hasCode(error, 'missing_window', 'stale_observation')) return undefined;
      throw error;
    }
  }

  #step(window: WindowHandle | undefined): Promise<Step> {
    const opened =
      this.#steps.get(window) ??
      new Promise<Step>((resolve, reject) => {
        const running = runStep(this.call, { verb: this.#verb, window }, async (step) => {
          step.record.target = this.#label;
          step.endTurn();
          step.publish();
          resolve(step);
          const error = await this.#ended;
          if (error) throw error;
        });
        this.#running.push(running.catch(reject));
      });
    this.#steps.set(window, opened);
    return opened;
  }
}
