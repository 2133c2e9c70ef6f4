import { DeskhandError, type PersonInput, type WindowInfo } from '../../../contract/index.ts';
import { tap } from '../../../keys/chord.ts';
import type { SharedDesktop } from '../../desktop/shared-desktop.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Actor } from '../../input/actor.ts';
import type { Step } from '../../pipeline/step.ts';

const FETCH_WAIT_MS = 3000;
/** Time to put in what has been fetched, before the next key. */
const TAKES_TEXT_MS = 50;
const SETTLE_MS = 2000;

export const NOT_FETCHED = 'The application has not fetched the pasted text. It gets it if it asks later.';

/** For each desktop, the processes that the person's next paste must reach. */
const watched = new WeakMap<SharedDesktop, Set<number>>();

/** Pastes at the caret, and puts the clipboard back. False if the application has not fetched the text yet. */
export async function pasteText(
  step: Step,
  actor: Actor,
  sender: Sender,
  { process: { pid } }: WindowInfo,
  text: string,
): Promise<boolean> {
  const { desktop, progress } = step;
  const loan = await actor.change('clipboard', (signal) => desktop.native.clipboard.lend(text, pid, signal));
  const late = new DeskhandError('timeout', NOT_FETCHED);
  let isDone = false;
  try {
    await sender.send(tap({ modifiers: ['ctrl'], key: 'v' }));
    const fetched = await progress
      .limited(FETCH_WAIT_MS, () => late, loan.fetched)
      .then(
        () => true,
        (error: unknown) => (error === late ? false : Promise.reject(error)),
      );
    if (fetched) await sender.hold(TAKES_TEXT_MS);
    isDone = true;
    return fetched;
  } finally {
    await loan.giveBack({ withhold: !isDone });
    settleWhenPersonPastes(desktop, pid);
  }
}

/** A borrower is kept from the clipboard until it has fetched, which may be never. The person can still paste there. */
function settleWhenPersonPastes(desktop: SharedDesktop, pid: number): void {
  const pids = watched.get(desktop) ?? new Set();
  if (pids.has(pid)) return;
  watched.set(desktop, pids.add(pid));
  const { windows, input, clipboard } = desktop.native;
  const settleIfThere = async (heard: PersonInput) => {
    const signal = AbortSignal.timeout(SETTLE_MS);
    const own = (await windows.list(signal)).filter(({ process }) => process.pid === pid);
    const under = heard.type === 'button' && (await windows.at(await input.pointer(signal), signal));
    const isThere = own.some(({ handle, active }) => (heard.type === 'button' ? handle === under : active));
    if (own.length && !isThere) return;
    await clipboard.settle(pid, signal);
    stop();
    pids.delete(pid);
  };
  const stop = desktop.events.subscribe((event) => {
    if (event.type === 'person' && mayPaste(event.input)) settleIfThere(event.input).catch(() => undefined);
  });
}

/** The modifier is heard well before the key that it goes with. */
function mayPaste(input: PersonInput): boolean {
  if (input.type === 'move' || !input.down) return false;
  return input.type === 'button' || input.key === 'ctrl' || input.key === 'insert';
}
