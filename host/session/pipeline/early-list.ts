import { setMaxListeners } from 'node:events';
import type { WindowInfo } from '../../contract/index.ts';
import type { Progress } from '../../base/progress.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';

const HOLDS_MS = 5;
/** Never aborted: the call that it is for does not exist yet, and stops waiting by itself. */
const NEVER = new AbortController().signal;
setMaxListeners(0, NEVER);

interface Listing {
  desktop: SharedDesktop;
  at: number;
  revision: number;
  windows: Promise<readonly WindowInfo[] | undefined>;
}

/** The windows, listed while a call that has just arrived is still being parsed. It serves one step's binding. */
export class EarlyList {
  #listing?: Listing;
  #busy = false;

  begin(desktop: SharedDesktop): void {
    // One that was asked for before this call arrived would not do for it.
    this.#listing = undefined;
    if (this.#busy) return;
    this.#busy = true;
    const windows = desktop
      .windows(NEVER)
      .catch(() => undefined)
      .finally(() => (this.#busy = false));
    this.#listing = { desktop, at: performance.now(), revision: desktop.revision(0), windows };
  }

  /** Nothing if the step has had to wait, or if anything has been heard or done since. */
  async take(desktop: SharedDesktop, progress: Progress): Promise<readonly WindowInfo[] | undefined> {
    const listing = this.#listing;
    this.#listing = undefined;
    if (listing?.desktop !== desktop || performance.now() - listing.at > HOLDS_MS) return undefined;
    if (desktop.lastActionAt > listing.at || desktop.revision(0) !== listing.revision) return undefined;
    return progress.race(listing.windows);
  }
}
