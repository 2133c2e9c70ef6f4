import { familyOf, type WindowInfo } from '../../contract/index.ts';
import type { Session } from '../pipeline/session.ts';

/** The windows that a session has worked and still holds a grant on, the latest first. A dialog counts as its owner. */
export function controlledWindows(session: Session, all: readonly WindowInfo[]): WindowInfo[] {
  const covered = (window: WindowInfo) => session.permissions.holdsGrantOn(window, all);
  const top = (window: WindowInfo): WindowInfo =>
    all.find((other) => !other.owner && covered(other) && familyOf(other, all).includes(window)) ?? window;
  const touched = [...session.touched]
    .reverse()
    .flatMap((handle) => all.find((window) => window.handle === handle) ?? []);
  return [...new Set(touched.filter(covered).map(top))];
}
