import { centre } from '../../../contract/index.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';

/** Chromium gathers changes for 150 ms, or for 350 while a page loads. */
const GATHERED_MS = 500;
const ANSWER_MS = 100;

/** Waits until an application that tells of changes late has told what it has made of the action. */
export async function untilTold(step: Step, { control, holder }: Placed): Promise<void> {
  const { desktop, progress } = step;
  await progress.pause(Math.max(0, desktop.lastActionAt + GATHERED_MS - performance.now()));
  if (!control.bounds || control.offscreen) return;
  // Of a slider that a script has moved, it tells only when it is asked what lies at that place.
  await new WindowReader(step).controlAt(holder, centre(control.bounds)).catch(() => progress.check());
  await progress.pause(ANSWER_MS);
}
