import {
  contains,
  DeskhandError,
  isOnScreen,
  sameProcess,
  type InputEvent,
  type Point,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { word } from '../../base/text.ts';
import { isModifier } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { foreignMenu, keyboardWindow, notInFront, notUnderPoint } from './input-checks.ts';
import { STALL_MS, type Hold } from '../desktop/input-lease.ts';
import { mayActivate } from '../pipeline/pixels-only.ts';
import type { Step } from '../pipeline/step.ts';
import type { Delivery } from './delivery.ts';
import { interruptedByPerson, waitForPerson } from './person-first.ts';

/** Where a chunk presses or releases, and the window that must be there; without one, any granted window. */
export interface Aim {
  point: Point;
  holder?: WindowInfo;
}

export interface Sender {
  send(events: readonly InputEvent[], aim?: Aim): Promise<void>;
  /** Waits a moment for a point to be uncovered, and fails if it is not. It presses nothing. */
  reach(aim: Aim): Promise<void>;
  /** Keeps what is pressed down for this long. */
  hold(ms: number): Promise<void>;
  /** Rests the real pointer where it has just arrived, until the application has drawn what that changes. False if there is no need. */
  dwell(aim: Aim): Promise<boolean>;
}

interface ForegroundSetup {
  step: Step;
  holder: WindowInfo;
  delivery: Delivery;
  /** A further check, which comes last before each chunk. */
  beforeChunk(): Promise<unknown>;
}

/** How long a menu that the person has open, or a key that they hold, is waited for. */
const PERSON_WAIT_MS = 3000;
const ACTIVATE_TIMEOUT_MS = 3000;
const ACTIVATE_AGAIN_MS = 1000;
const UNCOVER_TIMEOUT_MS = 500;
const HOLD_CHECK_MS = 50;
/** Two frames: a toolkit places a new control only when it next draws. */
const DWELL_MS = 35;
const MAX_MENU_DEPTH = 8;

/** The lease that each step holds now. Real input may work a control on its way. */
const leases = new WeakMap<Step, Hold>();

/** Raw input through the real pointer and keyboard, under the lease, into one window that is really in front. */
export class Foreground implements Sender {
  readonly #step: Step;
  readonly #window: WindowInfo;
  readonly #lease: Hold;
  readonly #delivery: Delivery;
  readonly #beforeChunk: ForegroundSetup['beforeChunk'];
  #interrupted = false;
  /** The window that another agent has just worked may come forward late. Until input goes out, that is undone once. */
  #mayRetake = true;

  private constructor({ step, holder, delivery, beforeChunk }: ForegroundSetup, lease: Hold) {
    this.#step = step;
    this.#window = keyboardWindow(step, holder);
    this.#lease = lease;
    this.#delivery = delivery;
    this.#beforeChunk = beforeChunk;
  }

  static run(setup: ForegroundSetup, work: (sender: Sender) => Promise<void>): Promise<void> {
    return withDesk(setup.step, async (lease) => {
      const foreground = new Foreground(setup, lease);
      const stopListening = foreground.#listenForPerson();
      try {
        await foreground.#bringForward();
        await work(foreground);
      } finally {
        stopListening();
      }
    });
  }

  /** What takes the keyboard by itself, as an open menu does, waits for the person and for an agent that is typing. */
  static whileFocusMayMove<T>(step: Step, work: () => Promise<T>): Promise<T> {
    return withDesk(step, () => work());
  }

  /** What takes the keyboard for a moment at most waits only for an agent that is typing. */
  static betweenAgents<T>(step: Step, work: () => Promise<T>): Promise<T> {
    return withLease(step, () => work());
  }

  async send(events: readonly InputEvent[], aim?: Aim): Promise<void> {
    const step = this.#step;
    await this.#check();
    const covered = aim && (await notUnderPoint(step, aim.point, aim.holder));
    if (covered) throw covered;
    this.#lease.renew();
    if (aim) step.session.pointer = { ...aim.point, at: Date.now() };
    await this.#beforeChunk();
    await this.#requireUninterrupted();
    this.#mayRetake = false;
    await this.#delivery.send(this.#window, events);
  }

  async reach({ point, holder }: Aim): Promise<void> {
    await this.#dismissToolTip(point, holder);
    orThrow(await this.#until(UNCOVER_TIMEOUT_MS, () => notUnderPoint(this.#step, point, holder)));
  }

  async hold(ms: number): Promise<void> {
    const until = performance.now() + ms;
    while (performance.now() < until) {
      await this.#step.progress.pause(Math.min(HOLD_CHECK_MS, until - performance.now()));
      await this.#check();
    }
  }

  async dwell(aim: Aim): Promise<boolean> {
    if (this.#step.desktop.native.capabilities.reactsAtOnce) return false;
    await this.hold(DWELL_MS);
    // A chunk waits for the application, so a busy one gets its frame too.
    await this.send([{ type: 'move', to: aim.point }], aim);
    return true;
  }

  /** A tool tip that an earlier move brought up goes when the pointer moves onto it. */
  async #dismissToolTip(point: Point, holder: WindowInfo | undefined): Promise<void> {
    const step = this.#step;
    const isTip = (one: WindowInfo) =>
      one.kind === 'popup' && !one.grabsInput && one.handle !== holder?.handle;
    if (!holder || !step.family.some((member) => isTip(member) && contains(member.bounds, point))) return;
    await this.#check();
    await this.#delivery.movePointer(this.#window, point);
  }

  /** Their first key or click ends the step at once. A modifier only holds it up, since it may begin the Stop chord. */
  #listenForPerson(): () => void {
    const { desktop, progress } = this.#step;
    return desktop.events.subscribe((event) => {
      if (event.type !== 'person' || event.input.type === 'move' || !event.input.down) return;
      this.#interrupted = true;
      if (event.input.type === 'button' || !isModifier(event.input.key))
        progress.abort(interruptedByPerson());
    });
  }

  async #requireUninterrupted(): Promise<void> {
    const { desktop, progress } = this.#step;
    const until = performance.now() + PERSON_WAIT_MS;
    while (desktop.person.holding() && performance.now() < until) {
      await progress.pause(HOLD_CHECK_MS);
      this.#lease.renew();
    }
    if (this.#interrupted || desktop.person.holding()) throw interruptedByPerson();
  }

  async #check(): Promise<void> {
    const step = this.#step;
    await this.#requireUninterrupted();
    await step.refresh();
    this.#lease.renew();
    const lost = notInFront(step, this.#window);
    if (!lost) return;
    const isOwnDoing = step.all.some(
      ({ active, process }) => active && sameProcess(process, this.#window.process),
    );
    if (!this.#mayRetake || isOwnDoing) throw lost;
    this.#mayRetake = false;
    await this.#bringForward();
  }

  async #bringForward(): Promise<void> {
    const step = this.#step;
    const window = this.#window;
    await step.refresh();
    await this.#closeAbandonedMenu();
    const behind = notInFront(step, window);
    if (!behind) return;
    if (!mayActivate(step, window)) {
      throw Object.assign(behind, { hint: 'The pixels-only grant does not allow bringing it forward.' });
    }
    step.progress.log(`bringing window ${window.handle} forward`);
    const deadline = performance.now() + ACTIVATE_TIMEOUT_MS;
    for (;;) {
      await this.#delivery.bringForward(window);
      const stays = await this.#until(ACTIVATE_AGAIN_MS, () => Promise.resolve(notInFront(step, window)));
      if (!stays) return;
      if (performance.now() >= deadline) throw stays;
    }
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

/** The person may begin again while another agent finishes, so they are asked after once the lease is had too. */
async function withDesk<T>(step: Step, work: (lease: Hold) => Promise<T>): Promise<T> {
  const { desktop, progress } = step;
  if (leases.has(step)) return withLease(step, work);
  for (;;) {
    await waitForPerson(step);
    const done = await withLease(step, async (lease) => {
      if (desktop.person.activity()) return undefined;
      await desktop.desk.take(progress.signal);
      return desktop.person.activity() ? undefined : { result: await work(lease) };
    });
    if (done) return done.result;
  }
}

async function withLease<T>(step: Step, work: (lease: Hold) => Promise<T>): Promise<T> {
  const { desktop, session, call, progress } = step;
  const held = leases.get(step);
  if (held) return work(held);
  const lease = await desktop.lease.take(session, progress);
  leases.set(step, lease);
  try {
    return await work(lease);
  } finally {
    leases.delete(step);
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
