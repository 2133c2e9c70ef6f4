import { isOnScreen, type WindowHandle, type WindowInfo } from '../../contract/index.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { withKnownTitle, withKnownTitles } from '../reading/titles.ts';

export interface WindowState {
  window: WindowInfo;
  visible: boolean;
  /** It, or a dialog of its own, has the keyboard. */
  foreground: boolean;
  /** Its dialogs and popups that are on the screen. */
  popups: WindowInfo[];
  /** Good for one step that must know that the window is still like this. */
  id: string;
  pixelsOnly: boolean;
}

async function stateOf(
  call: Call,
  { window, family, all, session, pixels, progress }: Step,
): Promise<WindowState> {
  const popups = family.filter((member) => member.handle !== window.handle && isOnScreen(member));
  return {
    window: await withKnownTitle(call, window, all),
    visible: isOnScreen(window),
    foreground: isOnScreen(window) && family.some((member) => member.active),
    popups: await withKnownTitles(call, popups, all, progress.signal),
    id: session.observations.noteState(window),
    pixelsOnly: !!pixels,
  };
}

export function readWindowState(call: Call, window: WindowHandle): Promise<WindowState> {
  return runStep(call, { verb: 'window_state', window }, (step) => stateOf(call, step));
}
