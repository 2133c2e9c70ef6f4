import { ownerChain } from '../authority/grant.ts';
import { appKey } from '../authority/policy/rules.ts';
import { browserFamily, isSameApp, type WindowInfo } from '../contract/index.ts';

/** Whether `name`, as a person would give it, means this window's application. */
export function isOfApp({ process: { app } }: WindowInfo, name: string): boolean {
  const key = appKey(name);
  return isSameApp(app, key) || (!!browserFamily(app) && browserFamily(app) === browserFamily(key));
}

/** The window that a dialog or popup belongs to in the end. */
export function topOf(window: WindowInfo, all: readonly WindowInfo[]): WindowInfo {
  return ownerChain(window, all).at(-1) ?? window;
}
