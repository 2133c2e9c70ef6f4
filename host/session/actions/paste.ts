import type { WindowInfo } from '../../contract/index.ts';
import { tap } from '../chord.ts';
import type { Sender } from '../foreground.ts';
import type { Hands } from '../hands.ts';
import type { Step } from '../step.ts';
import { verifyEntry, type Entry } from './entered-text.ts';

const PASTE_WAIT_MS = 300;

/** Pastes at the caret, and puts the clipboard back. `entry` is how to see the text arrive, where that can be seen. */
export async function pasteText(
  step: Step,
  hands: Hands,
  sender: Sender,
  _holder: WindowInfo,
  text: string,
  entry?: Entry,
): Promise<void> {
  const restore = await hands.change('clipboard', (signal) => step.desk.desktop.clipboard.lend(text, signal));
  try {
    await sender.send(tap({ modifiers: ['ctrl'], key: 'v' }));
    await (entry ? verifyEntry(step, entry) : sender.hold(PASTE_WAIT_MS));
  } finally {
    await restore();
  }
}
