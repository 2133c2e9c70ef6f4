import type { Risk } from '../../authority/intents.ts';
import {
  DeskhandError,
  flatten,
  pageAddress,
  type ControlNode,
  type WindowInfo,
} from '../../contract/index.ts';
import { fits, riskIn, type Aimed } from '../../profiles/matching.ts';
import type { Step } from './step.ts';

/** Throws while a profile that may be for this window cannot be read: any control might be one that it marks. */
export function requireReadableProfiles(step: Step, window: WindowInfo): void {
  const blocking = step.session.context.profiles
    .unreadable()
    .find(({ selectors }) => !selectors || fits({ selectors }, window, settingOf(step)));
  if (!blocking) return;
  throw new DeskhandError(
    'policy_disabled',
    `Nothing is sent while it cannot be told which steps are risky. ${blocking.problem.message}`,
    { hint: 'Ask the user to mend or remove that file. Reading still works.' },
  );
}

/** The risk with which the window's profiles mark this control. */
export function riskByProfiles(step: Step, window: WindowInfo, control: Aimed): Risk | undefined {
  requireReadableProfiles(step, window);
  const setting = settingOf(step);
  const fitting = step.session.context.profiles
    .guarding()
    .filter((profile) => fits(profile, window, setting));
  return riskIn(fitting, control);
}

function settingOf({ all, desktop, record, foundIn }: Step) {
  return { all, platform: desktop.native.platform, url: addressIn(record.before ?? foundIn) };
}

/** The address of the first web page in a tree. */
export function addressIn(root: ControlNode | undefined): string | undefined {
  return root && flatten(root).map(pageAddress).find(Boolean);
}
