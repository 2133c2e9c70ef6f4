import { isOnScreen, type WindowInfo } from '../port/index.ts';

/** A dialog or popup that names no owner belongs to the window of its process that was on top when it appeared. */
export function guessOwner(window: WindowInfo, all: WindowInfo[], earlier?: number): number | undefined {
  const others = all.filter((other) => other !== window);
  if (others.some(({ handle }) => handle === earlier)) return earlier;
  if (!window.process.pid) return undefined;
  return others.find(
    (other) =>
      other.process.pid === window.process.pid &&
      isOnScreen(other) &&
      (other.kind === 'normal' || (other.kind === 'dialog' && window.kind === 'popup')),
  )?.handle;
}
