import { word } from '../../base/text.ts';
import {
  DeskhandError,
  hasCode,
  isPageControl,
  type Control,
  type ControlAction,
  type ErrorCode,
  type InputEvent,
  type InstalledApp,
  type StartedProgram,
  type Point,
  type Route,
  type TabActions,
  type WindowDriver,
  type WindowHandle,
  type WindowInfo,
  type WindowOperation,
} from '../../contract/index.ts';
import { tap } from '../../keys/chord.ts';
import type { PutWindowBack } from '../capture-preparation/preparation.ts';
import type { HandBack } from '../desktop/borrowed-desk.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import type { Step } from '../pipeline/step.ts';
import { ANSWER_TIMEOUT_MS, askDriver, tabsOf } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';

/** Refusals that a driver gives before it has sent anything. */
const nothingSent = [
  'unsupported_action',
  'stale_observation',
  'not_found',
  'ambiguous',
  'hard_denied',
  'target_covered',
  'target_unavailable',
  'permission_denied',
] as const;
/** A driver also checks a value before it sends it, but a program's output is found invalid only afterwards. */
const driverSentNothing = [...nothingSent, 'invalid_request'] as const;

/**
 * The only code that tells a driver to change anything; the linter holds the host to that. Each thing that it sends is
 * authorized again first.
 */
export class Delivery {
  readonly #step: Step;
  readonly #target?: Control;
  #postedTo?: WindowDriver;

  constructor(step: Step, target: Control | undefined) {
    this.#step = step;
    this.#target = target;
  }

  perform({ control, holder }: Placed, action: ControlAction): Promise<Route> {
    return this.#toDriver(holder, async (driver, signal) => {
      await driver.perform(holder, control.id, action, signal);
      return isPageControl(control.id) ? driver.route : 'semantic';
    });
  }

  menu(window: WindowInfo, path: readonly string[]): Promise<Route> {
    return this.#toDriver(window, async (driver, signal) => {
      await driver.menu(window, path, signal);
      return driver.route;
    });
  }

  /** Input that leaves the real pointer and keyboard alone. */
  post(window: WindowInfo, events: readonly InputEvent[]): Promise<void> {
    return this.#toDriver(window, (driver, signal) => {
      this.#postedTo = driver;
      return driver.post(window, events, signal);
    });
  }

  /** Lets go of the keys and buttons that `post` has left down in a page. */
  releasePosted(): void {
    void this.#postedTo?.tabs?.actions.release();
  }

  inBrowser<T>(
    work: (actions: TabActions, signal: AbortSignal) => Promise<T>,
    timeoutMs?: number,
  ): Promise<T> {
    const { window } = this.#step;
    return this.#toDriver(
      window,
      (driver, signal) => work(tabsOf(driver, window).actions, signal),
      timeoutMs,
    );
  }

  /** Input through the real pointer and keyboard. */
  send(window: WindowInfo, events: readonly InputEvent[]): Promise<void> {
    return this.change(() => this.#sendRaw(window, events));
  }

  operate(operation: WindowOperation): Promise<void> {
    const { desktop, window } = this.#step;
    return this.change((signal) => desktop.native.windows.operate(window.handle, operation, signal));
  }

  /** Lifts the window over the others without the keyboard. */
  raise(): Promise<void> {
    const { desktop, window } = this.#step;
    return this.change(async (signal) => desktop.native.windows.restack?.(window.handle, undefined, signal));
  }

  launch(app: InstalledApp, args: readonly string[]): Promise<StartedProgram> {
    return this.change((signal) => this.#step.desktop.native.processes.launch(app, args, signal));
  }

  /** This and the next two only clear the way for a step's input, so they do not count as its input. */
  async bringForward(window: WindowInfo): Promise<void> {
    const { desktop, progress } = this.#step;
    this.#requireAllowed();
    await desktop.native.windows.operate(window.handle, { type: 'activate' }, progress.signal);
  }

  async closeMenu(menu: WindowInfo): Promise<void> {
    this.#requireAllowed();
    await this.#sendRaw(menu, tap({ modifiers: [], key: 'escape' }));
  }

  async movePointer(window: WindowInfo, to: Point): Promise<void> {
    this.#requireAllowed();
    await this.#sendRaw(window, [{ type: 'move', to }]);
  }

  /** Runs `work` if the step may still act, and notes whether anything went out. */
  async change<T>(
    work: (signal: AbortSignal) => Promise<T>,
    refusals: readonly ErrorCode[] = nothingSent,
  ): Promise<T> {
    const step = this.#step;
    const { desktop } = step;
    this.#requireAllowed();
    const before = step.inputSent;
    if (before === 'no') step.inputSent = 'unknown';
    desktop.lastActionAt = performance.now();
    try {
      const result = await work(step.progress.signal);
      step.inputSent = 'yes';
      desktop.buttons.pressed(this.#target);
      return result;
    } catch (error) {
      if (hasCode(error, ...refusals) && error.inputSent === 'no') step.inputSent = before;
      throw error;
    } finally {
      desktop.lastActionAt = performance.now();
    }
  }

  #requireAllowed(): void {
    const step = this.#step;
    step.check();
    if (step.session.status === 'paused') {
      throw new DeskhandError('user_active', 'The operator paused this session.', {
        hint: 'Take a snapshot; it answers when they let you go on.',
      });
    }
    requireHearing(step);
  }

  #toDriver<T>(
    window: WindowInfo,
    work: (driver: WindowDriver, signal: AbortSignal) => Promise<T>,
    timeoutMs?: number,
  ): Promise<T> {
    return this.change(() => askDriver(this.#step, window, work, timeoutMs), driverSentNothing);
  }

  #sendRaw(window: WindowInfo, events: readonly InputEvent[]): Promise<void> {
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

export function requireHearing({ desktop }: Step): void {
  if (!desktop.native.input.hearsPerson()) {
    throw new DeskhandError('backend_unavailable', 'The Stop key cannot be heard, so nothing is sent.', {
      hint: 'Try again in a moment. If it lasts, ask the user to run "deskhand doctor".',
    });
  }
}

/** Undoes `Delivery.raise`. It is tidying up, so neither Stop nor a lost grant holds it back. */
export const putWindowBack: PutWindowBack = async ({ native }, window, below, signal) =>
  native.windows.restack?.(window, below, signal);

/** Gives the person back what was theirs, which needs no grant. */
export const handBack: HandBack = {
  activate: (native, window, signal) => native.windows.operate(window, { type: 'activate' }, signal),
  restack: async (native, window, below, signal) => native.windows.restack?.(window, below, signal),
  send: (native, events, window, signal) => native.input.send(events, window, signal),
};

/** The operator's own input to a virtual desktop, which needs no grant. */
export function sendOperatorInput(
  { native }: SharedDesktop,
  events: readonly InputEvent[],
  window: WindowHandle,
  signal: AbortSignal,
): Promise<void> {
  return native.input.send(events, window, signal);
}

/** The operator's own start of an application, which needs no grant. */
export async function launchForOperator(
  { native }: SharedDesktop,
  app: InstalledApp,
  args: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  await native.processes.launch(app, args, signal);
}
