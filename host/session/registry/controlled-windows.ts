import {
  familyOf,
  intersection,
  isOnScreen,
  type ControlledWindow,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Session } from '../pipeline/session.ts';

/** Far enough around a window to take in its banner and border. */
const OVERLAY_MARGIN = 48;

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

/** What the overlay around a window needs to know of it. */
export function controlledWindow(window: WindowInfo, all: readonly WindowInfo[]): ControlledWindow {
  const { handle, title, frame } = window;
  const surroundings = {
    x: frame.x - OVERLAY_MARGIN,
    y: frame.y - OVERLAY_MARGIN,
    width: frame.width + 2 * OVERLAY_MARGIN,
    height: frame.height + 2 * OVERLAY_MARGIN,
  };
  const family = familyOf(window, all);
  const coveredBy = all
    .slice(0, all.indexOf(window))
    .filter((other) => other.kind !== 'popup' && isOnScreen(other) && !family.includes(other))
    .flatMap((other) => intersection(other.frame, surroundings) ?? []);
  return { handle, app: window.process.app, title, frame, coveredBy, onScreen: isOnScreen(window) };
}
