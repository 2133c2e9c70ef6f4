import {
  DeskhandError,
  isOnScreen,
  type InputEvent,
  type Point,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { word } from '../../base/text.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { foreignMenu, keyboardWindow, notInFront, notUnderPoint } from './input-checks.ts';
import { STALL_MS, type Hold } from '../desktop/input-lease.ts';
import { mayActivate } from '../pipeline/pixels-only.ts';
import type { Step } from '../pipeline/step.ts';
import type { Delivery } from './delivery.ts';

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

interface ForegroundSetup {
  step: Step;
  holder: WindowInfo;
  delivery: Delivery;
  /** A further check, which comes last before each chunk. */
  beforeChunk(): Promise<unknown>;
}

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
  readonly #delivery: Delivery;
  readonly #beforeChunk: ForegroundSetup['beforeChunk'];

  private constructor({ step, holder, delivery, beforeChunk }: ForegroundSetup, lease: Hold) {
    this.#step = step;
    this.#window = keyboardWindow(step, holder);
    this.#lease = lease;
    this.#delivery = delivery;
    this.#beforeChunk = beforeChunk;
  }

  static async run(setup: ForegroundSetup, work: (sender: Sender) => Promise<void>): Promise<void> {
    const { step } = setup;
    await yieldToPerson(step);
    await withLease(step, async (lease) => {
      const foreground = new Foreground(setup, lease);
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
    await this.#beforeChunk();
    await this.#delivery.send(this.#window, events);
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
    await this.#delivery.bringForward(window);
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
        await this.#delivery.closeMenu(menu);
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
