import type { Ability, WindowInfo } from '../../contract/index.ts';
import type { Call } from '../pipeline/session.ts';

// These help a tool to choose what to ask for. The step that follows still decides.

/** Whether a grant or standing rule would allow `ability` in the window, with no prompt. */
export function wouldAllow({ session }: Call, window: WindowInfo, ability: Ability): boolean {
  return session.access.wouldAllow({ window, all: session.desktop.known }, ability);
}

export function isPixelsOnly({ session }: Call, window: WindowInfo): boolean {
  return !!session.access.pixelsOn({ window, all: session.desktop.known });
}

/** Throws for a window that no grant can cover, for a tool that binds to one before its first step. */
export function requireUnprotected({ session }: Call, window: WindowInfo): void {
  session.permissions.requireUnprotected(window, session.desktop.known);
}
