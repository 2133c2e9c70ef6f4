import { ownerChain } from '../../authority/grant.ts';
import { isOnScreen, type WindowHandle, type WindowInfo } from '../../../native/port/index.ts';

/** What a step works: a window, or an application that it is starting. */
export type Worked = WindowInfo | { app: string };

function rootOf(window: WindowInfo, all: readonly WindowInfo[]): WindowHandle {
  return (ownerChain(window, all).at(-1) ?? window).handle;
}

/** The windows as the person had them, and which ones have been worked since. */
export class DeskState {
  /** The window that had the keyboard. */
  readonly theirs?: WindowHandle;
  readonly #theirRoot?: WindowHandle;
  /** Topmost first. */
  readonly #stack: readonly WindowHandle[];
  readonly #roots = new Set<WindowHandle>();
  readonly #pids = new Set<number>();
  readonly #apps = new Set<string>();

  constructor(all: readonly WindowInfo[]) {
    const active = all.find((window) => window.active);
    this.theirs = active?.handle;
    this.#theirRoot = active && rootOf(active, all);
    this.#stack = all.map(({ handle }) => handle);
  }

  add(worked: Worked, all: readonly WindowInfo[]): void {
    if ('app' in worked) return void this.#apps.add(worked.app);
    this.#roots.add(rootOf(worked, all));
    this.#pids.add(worked.process.pid);
  }

  /** One process may serve both the agent and the person, so its older windows do not count. */
  isWorked(window: WindowInfo, all: readonly WindowInfo[]): boolean {
    const root = rootOf(window, all);
    const { pid, app } = window.process;
    const isNew = !this.#stack.includes(root) && (this.#pids.has(pid) || this.#apps.has(app));
    return isNew || this.#roots.has(root);
  }

  /** Who gets the person's keys: a worked window that took them over, one that they chose themselves, or neither. */
  keyboard(all: readonly WindowInfo[]): 'borrowed' | 'shared' | 'theirs' {
    const holder = openMenus(all)[0] ?? all.find((window) => window.active);
    if (!holder || !this.isWorked(holder, all)) return 'theirs';
    return rootOf(holder, all) === this.#theirRoot ? 'shared' : 'borrowed';
  }

  /** The worked windows that have risen, each with the window that it lay under. */
  risen(all: readonly WindowInfo[]): { window: WindowHandle; below: WindowHandle }[] {
    const ordinary = all
      .filter((one) => one.kind === 'normal' && isOnScreen(one))
      .map(({ handle }) => handle);
    const then = this.#stack.filter((handle) => ordinary.includes(handle));
    return then.flatMap((window, place) => {
      const below = then[place - 1];
      const hasRisen = then.slice(0, place).some((one) => ordinary.indexOf(one) > ordinary.indexOf(window));
      return below !== undefined && hasRisen && this.#roots.has(window) ? [{ window, below }] : [];
    });
  }
}

export function openMenus(all: readonly WindowInfo[]): WindowInfo[] {
  return all.filter((window) => window.grabsInput && isOnScreen(window));
}
