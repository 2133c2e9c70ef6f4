import type {
  Desktop,
  DesktopEvent,
  InputEvent,
  Listeners,
  PersonInput,
  Point,
  WindowHandle,
  WindowInfo,
} from '../../../native/port/index.ts';
import { Progress } from '../../base/progress.ts';
import { isModifier, tap } from '../../keys/chord.ts';
import { DeskState, openMenus, type Worked } from './desk-state.ts';
import type { InputLease } from './input-lease.ts';
import type { Person } from './person.ts';

/** The means to put things back. They come from the one file that may tell a driver to change anything. */
export interface HandBack {
  activate(native: Desktop, window: WindowHandle, signal: AbortSignal): Promise<void>;
  restack(native: Desktop, window: WindowHandle, below: WindowHandle, signal: AbortSignal): Promise<void>;
  send(native: Desktop, events: InputEvent[], window: WindowHandle, signal: AbortSignal): Promise<void>;
}

interface Shared {
  native: Desktop;
  person: Person;
  lease: InputLease;
  events: Listeners<DesktopEvent>;
}

interface ActingStep {
  session: object;
  all: readonly WindowInfo[];
}

interface Loan {
  state: DeskState;
  handBack: HandBack;
  /** The session that acted last. */
  owner: object;
  steps: Set<ActingStep>;
  /** The desk was taken on purpose, and not by an application that came forward unasked. */
  taken: boolean;
  /** To give the keyboard back would close the agent's menu, popup or cell editor. */
  keptOpen: boolean;
  keyboard: ReturnType<DeskState['keyboard']>;
  /** Where they left the pointer. Absent once they have moved it again. */
  pointer?: Point;
  guardedUntil: number;
}

/** A dialog may come this long after the step that opened it. */
const LATE_WINDOW_MS = 3000;
const KEPT_OPEN_MS = 60_000;
/** A call that goes on for this long without acting has no use for the desk. */
const UNUSED_MS = 1000;
const RETURN_TIMEOUT_MS = 3000;
const POLL_MS = 20;

/** Keeps track of the focus, stacking and pointer that agents have borrowed from the person, and gives them back. */
export class BorrowedDesk {
  readonly #shared: Shared;
  readonly #withStrayKeys = new WeakSet<object>();
  #loan?: Loan;
  #unused?: NodeJS.Timeout;
  #looking: Promise<void> = Promise.resolve();
  #returning: Promise<void> = Promise.resolve();

  constructor(shared: Shared) {
    this.#shared = shared;
    shared.events.subscribe((event) => {
      if (event.type === 'person') this.#heard(event.input);
      else if (event.type === 'windows') this.#windowsChanged();
      else if (event.type === 'display') this.#loan = undefined;
    });
  }

  /** Whether the end of the call will give the keyboard back, unless `keepOpen` is called. */
  get isDueBack(): boolean {
    return !!this.#loan?.taken && this.#shared.person.isPresent;
  }

  /** Resolves once all that is on its way back has arrived. */
  get givenBack(): Promise<void> {
    return this.#returning;
  }

  /** A step is about to act. Even an accessibility action may bring its application forward. */
  stepActs(step: ActingStep, worked: Worked, handBack: HandBack): void {
    clearTimeout(this.#unused);
    const loan = (this.#loan ??= {
      state: new DeskState(step.all),
      handBack,
      owner: step.session,
      steps: new Set<ActingStep>(),
      taken: false,
      keptOpen: false,
      keyboard: 'theirs',
      guardedUntil: 0,
    });
    if (!loan.steps.size && loan.state.keyboard(step.all) !== 'borrowed') {
      Object.assign(loan, { state: new DeskState(step.all), taken: false });
    }
    loan.state.add(worked, step.all);
    loan.steps.add(step);
    Object.assign(loan, { owner: step.session, keptOpen: false, keyboard: loan.state.keyboard(step.all) });
  }

  /** The step is about to take the keyboard, and perhaps the pointer. It holds the lease. */
  async take(signal: AbortSignal): Promise<void> {
    const loan = this.#loan;
    if (!loan) return;
    loan.taken = true;
    loan.pointer ??= await this.#shared.native.input.pointer(signal);
  }

  keepOpen(): void {
    if (this.#loan) this.#loan.keptOpen = true;
  }

  stepEnded(step: ActingStep): void {
    const loan = this.#loan;
    if (!loan?.steps.delete(step) || !this.#shared.person.isPresent) return;
    loan.guardedUntil = performance.now() + (loan.keptOpen ? KEPT_OPEN_MS : LATE_WINDOW_MS);
    clearTimeout(this.#unused);
    this.#unused = setTimeout(() => void this.callEnded(step.session), UNUSED_MS).unref();
  }

  /** Resolves once all that is due back is back. */
  callEnded(owner: object): Promise<void> {
    const isDue = (loan: Loan) => loan.owner === owner && !loan.steps.size && !loan.keptOpen;
    return this.#shared.person.isPresent ? this.#giveBack(isDue) : this.#returning;
  }

  released(owner: object): void {
    this.#withStrayKeys.delete(owner);
    const loan = this.#loan;
    const isDue = () => loan?.owner === owner && !loan.steps.size;
    void this.#giveBack(isDue).then(() => isDue() && this.#loan === loan && (this.#loan = undefined));
  }

  /** Nothing is put back: after Stop or a take-over, or where a window was asked to stay in front. */
  forget(owner: object): void {
    this.#withStrayKeys.delete(owner);
    if (this.#loan?.owner === owner) this.#loan = undefined;
  }

  /** Whether a key of the person's may have reached a window that `owner` works, since this was last asked. */
  async takeStrayKeys(owner: object): Promise<boolean> {
    await this.#looking;
    return this.#withStrayKeys.delete(owner);
  }

  #heard(input: PersonInput): void {
    const loan = this.#loan;
    if (!loan) return;
    if (input.type === 'move') loan.pointer = undefined;
    else if (!input.down) return;
    // By a click, or a chord such as Alt+Tab, they choose a window themselves.
    else if (input.type === 'button' || input.modifiers.some((one) => one === 'alt' || one === 'super'))
      this.#loan = undefined;
    else if (!isModifier(input.key)) this.#keyPressed(loan);
  }

  #keyPressed(loan: Loan): void {
    const [before, acting, guarded] = [loan.keyboard, [...loan.steps], isGuarded(loan)];
    this.#look(loan, () => {
      const keyboards = [before, loan.keyboard];
      const wasBorrowed = keyboards.includes('borrowed');
      if (wasBorrowed) this.#withStrayKeys.add(loan.owner);
      if (wasBorrowed || keyboards.includes('shared'))
        for (const { session } of acting) this.#withStrayKeys.add(session);
      // Later than that, they have seen what is in front and may well mean to type there.
      if (!guarded) this.#loan = undefined;
      else if (wasBorrowed) void this.#giveBack(() => true);
    });
  }

  #windowsChanged(): void {
    const loan = this.#loan;
    if (!loan || !isGuarded(loan) || !this.#shared.person.isPresent) return;
    this.#look(loan, (all) => {
      const cameUnasked = () => !loan.taken && loan.keyboard === 'borrowed' && !openMenus(all).length;
      if (cameUnasked()) void this.#giveBack(cameUnasked);
    });
  }

  #look(loan: Loan, then: (all: readonly WindowInfo[]) => void): void {
    const listed = this.#shared.native.windows.list(AbortSignal.timeout(RETURN_TIMEOUT_MS)).catch(() => []);
    this.#looking = this.#looking.then(async () => {
      const all = await listed;
      loan.keyboard = loan.state.keyboard(all);
      if (this.#loan === loan) then(all);
    });
  }

  /** It is tidying up, so a desktop or window manager that will not have it fails no call. */
  #giveBack(isDue: (loan: Loan) => boolean): Promise<void> {
    const { native, lease } = this.#shared;
    const loan = this.#loan;
    const stillDue = () => !!loan && this.#loan === loan && isDue(loan);
    const giveBack = async (progress: Progress) => {
      if (!loan || !stillDue()) return;
      if (!loan.taken && loan.state.keyboard(await native.windows.list(progress.signal)) !== 'borrowed')
        return;
      // Under the lease, so that no key of an agent's follows the focus to the person's window.
      const hold = await lease.take(loan.owner, progress);
      try {
        if (stillDue()) await this.#putBack(loan, progress, hold.renew);
      } finally {
        await hold.end(false);
      }
    };
    return (this.#returning = this.#returning
      .then(() => Progress.run({ timeoutMs: RETURN_TIMEOUT_MS }, giveBack))
      .catch(() => undefined));
  }

  async #putBack(loan: Loan, progress: Progress, renew: () => void): Promise<void> {
    const { native } = this.#shared;
    const { state, handBack, pointer } = loan;
    const { signal } = progress;
    let all = await native.windows.list(signal);
    const listAgain = async () => {
      await progress.pause(POLL_MS);
      renew();
      all = await native.windows.list(signal);
    };
    Object.assign(loan, { taken: false, keptOpen: false, pointer: undefined });
    if (state.keyboard(all) === 'borrowed') {
      // An open menu would go on taking every key, whichever window is in front.
      for (const menu of openMenus(all).filter((one) => state.isWorked(one, all)))
        await handBack.send(native, tap({ modifiers: [], key: 'escape' }), menu.handle, signal);
      const theirs = all.find((one) => one.handle === state.theirs && one.state !== 'minimized');
      if (theirs) await handBack.activate(native, theirs.handle, signal);
      while (theirs && state.keyboard(all) === 'borrowed') await listAgain();
      loan.keyboard = state.keyboard(all);
    }
    if (pointer) await handBack.send(native, [{ type: 'move', to: pointer }], state.theirs ?? 0, signal);
    for (const { window, below } of state.risen(all)) await handBack.restack(native, window, below, signal);
  }
}

function isGuarded({ steps, guardedUntil }: Loan): boolean {
  return steps.size > 0 || performance.now() < guardedUntil;
}
