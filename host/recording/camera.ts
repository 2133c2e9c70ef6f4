import { abilities, messageOf, untilAborted, type Frame, type WindowInfo } from '../contract/index.ts';
import { driverWithin } from '../session/reading/reach.ts';
import { captureFamily } from '../image/picture.ts';
import type { Session } from '../session/pipeline/session.ts';

export type Shot = { frame: Frame; window: WindowInfo; time: Date } | { missing: string };

/** A recording is never worth holding an action up for longer. */
const CAPTURE_TIMEOUT_MS = 2000;

/** Captures `window` with its dialogs and popups, less any that is protected. Never fails. */
export async function shoot(session: Session, window: WindowInfo, all: readonly WindowInfo[]): Promise<Shot> {
  const { permissions } = session;
  if (permissions.isWithPerson(window, all)) return { missing: 'The operator had taken over.' };
  if (!all.some(({ handle }) => handle === window.handle)) return { missing: 'The window had closed.' };
  if (permissions.whyProtected(window, all)) return { missing: 'The window is protected.' };

  const family = permissions.familyOf(window, all);
  const given = abilities.filter((ability) => session.access.find({ window, all }, ability));
  const signal = AbortSignal.timeout(CAPTURE_TIMEOUT_MS);
  const capture = async (member: WindowInfo) =>
    (await driverWithin(session, { window: member, all }, given, signal)).capture(member, signal);
  const time = new Date();
  try {
    return { frame: await untilAborted(captureFamily(window, family, capture), signal), window, time };
  } catch (error) {
    return { missing: `The window could not be captured: ${messageOf(error)}` };
  }
}
