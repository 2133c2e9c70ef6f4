import {
  DeskhandError,
  Listeners,
  type ComingDownload,
  type PageRules,
  type Tabs,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import type { StepSession } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { reachOf } from '../reading/reach.ts';
import { UnaskedDownload } from './unasked-download.ts';

/** What a page starts this soon after an action is that action's doing, even if the task has ended since. */
const AFTERMATH_MS = 5000;

/** One session's rules in one browser, for the length of one task. */
export class HeldPages implements PageRules {
  readonly changes = new Listeners();
  readonly session: StepSession;
  /** Its pages' downloads that are still coming, wait for the operator, or are saved and not yet told to a run. */
  readonly untold = new Set<UnaskedDownload>();
  window: WindowInfo;
  tabs?: Pick<Tabs, 'untilAnswered'>;
  readonly #windows = new Map<WindowHandle, WindowInfo>();
  readonly #stops: (() => void)[];
  #step: Step;
  #actedAt = 0;
  #over = false;
  #ended = false;
  #told = '';
  /** The download that the last action set off at once, with the control that it worked. */
  #justSetOff?: { control: string; download: UnaskedDownload };

  constructor(step: Step, window: WindowInfo) {
    this.session = step.session;
    this.#step = step;
    this.window = window;
    this.noteAction(step, window);
    const follow = () => this.#follow();
    this.#stops = [this.session.changes, this.session.context.authority.decisions].map(({ subscribe }) =>
      subscribe(follow),
    );
  }

  /** The task goes on, and the session still has access to a window in which it acted. */
  get lasts(): boolean {
    const { touched, access, desktop } = this.session;
    const isHeld = (window: WindowInfo) =>
      touched.has(window.handle) && access.live().some((grant) => grant.covers(window, desktop.known));
    return !this.#over && [...this.#windows.values()].some(isHeld);
  }

  get state(): PageRules['state'] {
    const { status, context, desktop } = this.session;
    if (this.#ended) return 'ended';
    if (status === 'taken_over' || context.authority.holds.whyHeld(this.window, desktop.known))
      return 'lifted';
    return this.lasts ? 'held' : 'leaving';
  }

  get confined(): boolean {
    return this.#reach.pageOnly;
  }

  get #reach() {
    return reachOf(
      this.session,
      { window: this.window, all: this.session.desktop.known },
      this.#step.reliedOn,
    );
  }

  refusal(address: string): Error | undefined {
    return this.#reach.refusal(address);
  }

  noteAction(step: Step, window: WindowInfo): void {
    if (step !== this.#step) this.#justSetOff = undefined;
    [this.#step, this.window, this.#actedAt] = [step, window, performance.now()];
    this.#windows.set(window.handle, window);
  }

  /** A `download` of the control that was just clicked takes that click's file, and does not click again. */
  takeDownloadOf(control: string): UnaskedDownload | undefined {
    const known = this.#justSetOff;
    return known?.control === control && !known.download.refused ? known.download : undefined;
  }

  keptFromLeaving(refusal: Error): void {
    this.tellOfLoss('The page was kept from going elsewhere:', refusal);
  }

  /** A run cannot read a warning, and would go on as if its form had been sent or its file saved. */
  tellOfLoss(what: string, cause: unknown): void {
    const { code, message, hint } = DeskhandError.from(cause);
    const said = `${what} ${message}`;
    const isRun = !!this.#step.call.secrets;
    if (isRun && this.lasts) this.session.halt(new DeskhandError(code, said, { hint, inputSent: 'yes' }));
    else this.session.notices.add(said);
  }

  downloading(coming: ComingDownload): void {
    const download = new UnaskedDownload(this, coming, this.#step.call.unattended);
    if (coming.own) this.untold.add(download);
    const isRun = !!this.#step.call.secrets;
    const forget = () => this.untold.delete(download);
    download.saved.then(() => isRun || forget(), forget);
    const control = this.#step.record.control?.id;
    if (coming.own && control && performance.now() - this.#actedAt < AFTERMATH_MS)
      this.#justSetOff ??= { control, download };
  }

  #follow(): void {
    if (!this.#over && !this.lasts) {
      this.#over = true;
      setTimeout(() => this.#end(), this.#actedAt + AFTERMATH_MS - performance.now()).unref();
    }
    const now = `${this.state} ${this.state === 'held' && this.confined}`;
    if (now === this.#told) return;
    this.#told = now;
    this.changes.emit();
  }

  #end(): void {
    this.#ended = true;
    for (const stop of this.#stops) stop();
    this.changes.emit();
  }
}
