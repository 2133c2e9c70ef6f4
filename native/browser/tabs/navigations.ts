import { setTimeout as pause } from 'node:timers/promises';
import type { CdpEvent } from '../connection/connection.ts';

/** How long a site may take to answer with a page or a file. */
export const ANSWER_TIMEOUT_MS = 15_000;
/** The browser tells of a download a moment after the navigation that fetched it has ended. */
const GRACE_MS = 2000;
const NEW_WINDOW = '';

/** A tab's navigations that have brought neither a page nor a download yet. */
export class Navigations {
  /** Until when each frame's is waited for. Some end in nothing, as with status 204. */
  readonly #deadlines = new Map<string, number>();

  async untilAnswered(signal: AbortSignal): Promise<void> {
    const limit = performance.now() + ANSWER_TIMEOUT_MS;
    const deadline = () => Math.min(limit, Math.max(0, ...this.#deadlines.values()));
    while (performance.now() < deadline()) await pause(20, undefined, { signal });
  }

  hear({ method, params }: CdpEvent): void {
    const deadlines = this.#deadlines;
    const waitAtLeast = (frameId: string, ms: number) =>
      deadlines.set(frameId, Math.max(deadlines.get(frameId) ?? 0, performance.now() + ms));
    if (method === 'Page.frameRequestedNavigation') waitAtLeast(params.frameId, GRACE_MS);
    else if (method === 'Page.windowOpen') waitAtLeast(NEW_WINDOW, GRACE_MS);
    else if (method === 'Page.frameStartedNavigating') waitAtLeast(params.frameId, ANSWER_TIMEOUT_MS);
    else if (method === 'Page.frameStoppedLoading' && deadlines.delete(params.frameId))
      waitAtLeast(params.frameId, GRACE_MS);
    else if (method === 'Page.frameNavigated') deadlines.delete(params.frame.id);
    else if (
      method === 'Page.navigatedWithinDocument' ||
      method === 'Page.frameDetached' ||
      method === 'Page.downloadWillBegin'
    )
      deadlines.delete(params.frameId);
  }
}
