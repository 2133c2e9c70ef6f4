import { setTimeout as pause } from 'node:timers/promises';
import {
  BORROWER_OUTLIVES_HOST_MS,
  type ClipboardApi,
  type Entrusted,
} from '../../helper/clipboard-helper.ts';
import { DeskhandError } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { callback, user32 } from '../api/ffi.ts';
import { struct } from '../api/memory.ts';
import {
  asContents,
  currentText,
  newOwner,
  readAll,
  replace,
  textOf,
  unrecorded,
  withClipboard,
  write,
  type Contents,
} from './clipboard-data.ts';
import { pidOf } from './window-facts.ts';

const LOOK_MS = 10;
/** Time for a reader to finish, before the clipboard changes under it. */
const READER_FINISHES_MS = 200;
/** A viewer that reads each change would otherwise be answered without end. */
const MAX_RENEWALS = 10;
const OWN_CALL_MS = 5000;

/** What the person had copied, while some process that was told to paste may still fetch. */
interface Kept {
  before: Contents;
  /** What each such process gets in its place, and how many of its pastes it has not fetched. */
  borrowers: Map<number, { lent: Contents; pending: number }>;
  /** The open loan. Meanwhile everyone gets its text. */
  loan?: { pid: number; lent: Contents; fetched: boolean };
  renewals: number;
}

/**
 * The Windows clipboard. During and after a paste its formats are only promised, so Windows asks for each as it is
 * read, and tells who reads. Once no borrower is left, they are put there for good.
 */
export class Clipboard implements ClipboardApi<Contents> {
  readonly #entrust: (entrusted: Entrusted<Contents> | undefined) => void;
  readonly #owner = newOwner();
  #kept?: Kept;
  #pump?: NodeJS.Timeout;
  #renewal?: NodeJS.Timeout;

  constructor(entrust: (entrusted: Entrusted<Contents> | undefined) => void) {
    this.#entrust = entrust;
    const procedure = callback(
      'WNDPROC',
      (window: number, message: number, wParam: number, lParam: number) => {
        if (message !== C.WM_RENDERFORMAT) return user32.DefWindowProcW(window, message, wParam, lParam);
        this.#render(wParam);
        return 0;
      },
    );
    user32.SetWindowLongPtrW(this.#owner, C.GWLP_WNDPROC, procedure);
  }

  async readText(_: null, signal: AbortSignal): Promise<string> {
    const kept = this.#stillKept();
    return kept ? textOf(kept.loan?.lent ?? kept.before) : withClipboard(currentText, signal);
  }

  async writeText(text: string, signal: AbortSignal): Promise<void> {
    if (!(await withClipboard(() => replace(asContents(text)), signal)))
      throw new DeskhandError('backend_error', 'Windows did not take the text onto the clipboard.');
  }

  lend({ text, borrower: pid }: { text: string; borrower: number }, signal: AbortSignal): Promise<void> {
    const lend = () => {
      const kept: Kept = this.#stillKept() ?? { before: readAll(), borrowers: new Map(), renewals: 0 };
      const lent = asContents(text);
      kept.borrowers.set(pid, { lent, pending: (kept.borrowers.get(pid)?.pending ?? 0) + 1 });
      this.#promise({ ...kept, loan: { pid, lent, fetched: false }, renewals: 0 });
    };
    return withClipboard(lend, signal, this.#owner);
  }

  async fetched(_: null, signal: AbortSignal): Promise<void> {
    while (this.#kept?.loan?.fetched === false) await pause(LOOK_MS, undefined, { signal });
  }

  async giveBack({ withhold }: { withhold: boolean }, signal: AbortSignal): Promise<void> {
    const kept = this.#kept;
    const borrower = kept?.loan && kept.borrowers.get(kept.loan.pid);
    if (!kept?.loan) return;
    if (borrower && withhold) borrower.lent = [];
    kept.loan = undefined;
    await this.#renew(signal);
  }

  async settle(pid: number, signal: AbortSignal): Promise<void> {
    if (this.#kept?.loan?.pid !== pid && this.#kept?.borrowers.delete(pid)) await this.#renew(signal);
  }

  adopt({ content, borrowers }: Entrusted<Contents>, signal: AbortSignal): Promise<void> {
    const adopt = () => {
      // The clipboard of a process that has ended has no owner, and still has our mark.
      if (user32.GetClipboardOwner() || !user32.IsClipboardFormatAvailable(unrecorded()[0])) return;
      const waiting = new Map(borrowers.map((pid) => [pid, { lent: [], pending: 1 }]));
      this.#promise({ before: content, borrowers: waiting, renewals: 0 });
    };
    return withClipboard(adopt, signal, this.#owner);
  }

  /** For when the host has gone. Resolves once the clipboard needs this process no longer. */
  async leave(): Promise<void> {
    await this.giveBack({ withhold: true }, AbortSignal.timeout(OWN_CALL_MS));
    const deadline = performance.now() + BORROWER_OUTLIVES_HOST_MS;
    while (this.#stillKept() && performance.now() < deadline) await pause(READER_FINISHES_MS);
    this.#kept?.borrowers.clear();
    await this.#renew(AbortSignal.timeout(OWN_CALL_MS));
  }

  /** Whatever has been copied since is newer, and stays. */
  #stillKept(): Kept | undefined {
    if (this.#kept && user32.GetClipboardOwner() !== this.#owner) this.#keep(undefined);
    return this.#kept;
  }

  #keep(kept: Kept | undefined): void {
    this.#kept = kept;
    this.#entrust(kept && { content: kept.before, borrowers: [...kept.borrowers.keys()] });
    clearInterval(this.#pump);
    if (!kept) return;
    const message = struct('MSG');
    // Windows delivers what is sent to a thread as that looks for messages.
    this.#pump = setInterval(() => {
      user32.PeekMessageW(message, null, 0, 0, C.PM_REMOVE);
      this.#stillKept();
    }, LOOK_MS);
  }

  /** The clipboard is open. */
  #promise(kept: Kept): void {
    this.#keep(kept);
    replace([unrecorded()]);
    const formats = kept.loan ? [] : kept.before.map(([id]) => id).filter((id) => id !== unrecorded()[0]);
    for (const id of new Set([...formats, C.CF_UNICODETEXT])) user32.SetClipboardData(id, null);
  }

  /** A format that has been given once is there for anyone, so it is promised anew. */
  async #renew(signal: AbortSignal): Promise<void> {
    const kept = this.#stillKept();
    if (!kept || kept.loan) return;
    for (const [pid, { pending }] of kept.borrowers) if (!pending) kept.borrowers.delete(pid);
    const isWatched = kept.borrowers.size > 0 && kept.renewals++ < MAX_RENEWALS;
    const renew = () => {
      if (this.#stillKept() !== kept) return;
      if (isWatched) return this.#promise(kept);
      replace(kept.before.length ? [...kept.before, unrecorded()] : []);
      this.#keep(undefined);
    };
    await withClipboard(renew, signal, isWatched ? this.#owner : undefined);
  }

  #render(format: number): void {
    const kept = this.#kept;
    if (!kept) return;
    // A reader need not name a window of its own. It is then taken for the application in front.
    const pid = pidOf(user32.GetOpenClipboardWindow() || user32.GetForegroundWindow());
    const borrower = kept.borrowers.get(pid);
    const data = (borrower?.lent ?? kept.loan?.lent ?? kept.before).find(([id]) => id === format)?.[1];
    if (!data) return;
    write(format, data);
    if (borrower?.pending) borrower.pending--;
    if (kept.loan?.pid === pid) kept.loan.fetched = true;
    clearTimeout(this.#renewal);
    const renew = () => void this.#renew(AbortSignal.timeout(OWN_CALL_MS)).catch(() => undefined);
    this.#renewal = setTimeout(renew, READER_FINISHES_MS);
  }
}
