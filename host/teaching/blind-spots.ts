import { word } from '../base/text.ts';
import { isOnScreen } from '../contract/index.ts';
import { isOfApp } from './apps.ts';
import type { Lookout } from './seeing/lookout.ts';
import type { TeachingServices } from './services.ts';

/** Why the person is not heard in an application of the lesson, or not well, as sentences. */
export function blindSpots(
  { authority, desktops }: TeachingServices,
  lookout: Lookout,
  apps: string[],
): string[] {
  const { known: all, native } = desktops.main;
  if (!native.input.hearsPerson()) return ['The pointer and keyboard cannot be heard just now.'];
  return apps.flatMap((app) => {
    const windows = all.filter((window) => window.kind !== 'popup' && isOfApp(window, app));
    const [first] = windows;
    if (!first) return `${word(app)} has no window yet. Open it, and the lesson follows it from then on.`;
    const spots = windows.filter(isOnScreen).flatMap((window) => lookout.spotOf(window, all) ?? []);
    const reason = authority.protection.reason(first, all);
    if (!spots.length) return reason ? `${word(app)} is not heard: it is ${reason}.` : [];
    const isBare = spots.every(({ watch }) => watch.before(Infinity)?.tree.unavailable);
    return isBare ? `${word(app)} shows no controls, so its steps go by text or place, and are fragile.` : [];
  });
}
