import {
  DeskhandError,
  isOnScreen,
  type InputEvent,
  type Point,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { word } from '../../base/text.ts';
import { tap } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { ANSWER_TIMEOUT_MS } from '../reading/window-reader.ts';
import { foreignMenu, keyboardWindow, notInFront, notUnderPoint } from './input-checks.ts';
import { STALL_MS, type Hold } from '../desktop/input-lease.ts';
import { mayActivate } from '../pipeline/pixels-only.ts';
import type { Step } from '../pipeline/step.ts';

/** Where a chunk presses or releases, and the window that must be there; without one, any granted window. */
export interface Aim {
  point: Point;
  holder?: WindowInfo;
}

export interface Sender {
  send(events: readonly InputEvent[], aim?: Aim): Promise<void>;
  /** Waits a moment for a point to be uncovered, and fails if it is not. Sends nothing. */
  reach(aim: Aim): Promise<void>;
  /** Keeps what is pressed down for this long. */
  hold(ms: number): Promise<void>;
}

type Deliver = (send: () => Promise<void>) => Promise<void>;

const PERSON_WAIT_MS = 3000;
const ACTIVATE_TIMEOUT_MS = 3000;
const UNCOVER_TIMEOUT_MS = 500;
const HOLD_CHECK_MS = 50;
const MAX_MENU_DEPTH = 8;

/** Raw input through the real pointer and keyboard, under the lease, into one window that is really in front. */
export class Foreground implements Sender {
  readonly #step: Step;
  readonly #window: WindowInfo;
  readonly #lease: Hold;
  readonly #deliver: Deliver;

  private constructor(step: Step, window: WindowInfo, lease: Hold, deliver: Deliver) {
    this.#step = step;
    this.#window = window;
    this.#lease = lease;
    this.#deliver = deliver;
  }

  static async run(
    step: Step,
    holder: WindowInfo,
    deliver: Deliver,
    work: (sender: Sender) => Promise<void>,
  ) {
    await yieldToPerson(step);
    await withLease(step, async (lease) => {
      const foreground = new Foreground(step, keyboardWindow(step, holder), lease, deliver);
      await foreground.#bringForward();
      await work(foreground);
    });
  }

  /** An open menu takes every key, so what may open one waits for whoever is typing. */
  static whileMenuMayOpen<T>(step: Step, work: () => Promise<T>): Promise<T> {
    return withLease(step, work);
  }

  /** What takes the keyboard by itself waits for whoever is typing, the person too. */
  static async whileFocusMayMove<T>(step: Step, work: () => Promise<T>): Promise<T> {
    await yieldToPerson(step);
    return withLease(step, work);
  }

  async send(events: readonly InputEvent[], aim?: Aim): Promise<void> {
    const step = this.#step;
    await this.#check();
    const covered = aim && (await notUnderPoint(step, aim.point, aim.holder));
    if (covered) throw covered;
    this.#lease.renew();
    if (aim) step.session.pointer = { ...aim.point, at: Date.now() };
    await this.#deliver(() => this.#sendTo(this.#window, events));
  }

  async reach({ point, holder }: Aim): Promise<void> {
    orThrow(await this.#until(UNCOVER_TIMEOUT_MS, () => notUnderPoint(this.#step, point, holder)));
  }

  async hold(ms: number): Promise<void> {
    const until = performance.now() + ms;
    while (performance.now() < until) {
      await this.#step.progress.pause(Math.min(HOLD_CHECK_MS, until - performance.now()));
      await this.#check();
    }
  }

  async #check(): Promise<void> {
    const step = this.#step;
    await yieldToPerson(step, this.#lease);
    await step.refresh();
    this.#lease.renew();
    const lost = notInFront(step, this.#window);
    if (lost) throw lost;
  }

  async #bringForward(): Promise<void> {
    const step = this.#step;
    const window = this.#window;
    await yieldToPerson(step, this.#lease);
    await step.refresh();
    await this.#closeAbandonedMenu();
    const behind = notInFront(step, window);
    if (!behind) return;
    if (!mayActivate(step, window)) {
      throw Object.assign(behind, { hint: 'The pixels-only grant does not allow bringing it forward.' });
    }
    step.progress.log(`bringing window ${window.handle} forward`);
    step.check();
    await step.desktop.native.windows.operate(window.handle, { type: 'activate' }, step.progress.signal);
    orThrow(await this.#until(ACTIVATE_TIMEOUT_MS, () => Promise.resolve(notInFront(step, window))));
  }

  /** Another agent's menu is closed once its lease has lapsed. The person's is theirs to close. */
  async #closeAbandonedMenu(): Promise<void> {
    const step = this.#step;
    for (let depth = 0; depth < MAX_MENU_DEPTH; depth++) {
      const menu = foreignMenu(step, this.#window);
      if (!menu) return;
      const stillOpen = () =>
        Promise.resolve(
          step.all.some((other) => other.handle === menu.handle)
            ? new DeskhandError(
                'user_active',
                `A menu of ${word(menu.process.app)} is open, and takes all input.`,
                {
                  hint: 'Try again when it has closed.',
                },
              )
            : undefined,
        );
      const abandoned = step.desktop.agentMenus.has(menu.process.pid);
      if (abandoned) {
        step.progress.log('closing a menu that another agent left open');
        step.check();
        await this.#sendTo(menu, tap({ modifiers: [], key: 'escape' }));
      }
      orThrow(await this.#until(abandoned ? STALL_MS : PERSON_WAIT_MS, stillOpen));
    }
  }

  #until(timeoutMs: number, obstacle: () => Promise<DeskhandError | undefined>) {
    return this.#step.until(timeoutMs, () => {
      this.#lease.renew();
      return obstacle();
    });
  }

  #sendTo(window: WindowInfo, events: readonly InputEvent[]): Promise<void> {
    const { desktop, progress } = this.#step;
    const onTimeout = () =>
      new DeskhandError('timeout', `${word(window.process.app)} has stopped taking input.`, {
        hint: 'It is busy or has hung. What was sent may still arrive.',
      });
    return progress.child({ timeoutMs: ANSWER_TIMEOUT_MS, onTimeout }, (inner) =>
      inner.race(desktop.native.input.send(events, window.handle, inner.signal)),
    );
  }
}

async function withLease<T>(step: Step, work: (lease: Hold) => Promise<T>): Promise<T> {
  const { desktop, session, call, progress } = step;
  const lease = await desktop.lease.take(session, progress);
  try {
    return await work(lease);
  } finally {
    const windows = await desktop.windows(progress.signal).catch(() => []);
    const menuOpen = !progress.signal.aborted && noteOpenMenus(step, windows);
    await lease.end(!progress.signal.aborted && (call.keepsLease || menuOpen));
  }
}

/** Notes whether this step has left a menu open, and forgets menus that have closed. */
export function noteOpenMenus(step: Step, windows: readonly WindowInfo[]): boolean {
  const { desktop } = step;
  const open = new Set(
    windows.filter((one) => one.grabsInput && isOnScreen(one)).map((one) => one.process.pid),
  );
  for (const pid of desktop.agentMenus) if (!open.has(pid)) desktop.agentMenus.delete(pid);
  const { pid } = step.window.process;
  if (open.has(pid) && step.inputSent !== 'no') desktop.agentMenus.add(pid);
  return desktop.agentMenus.has(pid);
}

async function yieldToPerson({ desktop, progress }: Step, lease?: Hold): Promise<void> {
  const until = performance.now() + PERSON_WAIT_MS;
  for (let activity = desktop.person.activity(); activity; activity = desktop.person.activity()) {
    if (performance.now() >= until) {
      throw new DeskhandError('user_active', `The person at the desktop is ${activity}.`, {
        hint: 'Try again in a few seconds.',
      });
    }
    progress.log(`waiting: the person is ${activity}`);
    await progress.next(desktop.events.subscribe, HOLD_CHECK_MS);
    lease?.renew();
  }
}
