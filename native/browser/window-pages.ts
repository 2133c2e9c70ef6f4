import { DeskhandError, untilAborted } from '../port/index.ts';
import type { Target } from './tabs/browser.ts';
import { CdpError, ignore, refusedAs } from './connection/connection.ts';
import { releaseInput } from './page/page-input.ts';
import { controlGone, PageView, type Site } from './page/page-view.ts';
import { DialogOpen, type Tab } from './tabs/tab.ts';

const READ_ATTEMPTS = 4;

export function shortId(targetId: string): string {
  return targetId.slice(0, 8);
}

function noSuchTab(): DeskhandError {
  return new DeskhandError('not_found', 'This window has no such tab.', { hint: 'List its tabs.' });
}

/** For `catch`: the browser refuses a command about a tab that has closed since it was listed. */
export const asClosedTab = refusedAs(noSuchTab);

/** The pages of one window, as one caller may reach them. */
export class WindowPages {
  readonly site: Site;
  readonly pages: readonly Target[];

  constructor(site: Site, pages: readonly Target[]) {
    this.site = site;
    this.pages = pages;
  }

  showing(): Promise<Tab> {
    return this.site.browser.showing(this.site.window, this.pages);
  }

  target(id: string): Target {
    const page = this.pages.find(({ targetId }) => shortId(targetId) === shortId(id));
    if (page) return page;
    throw noSuchTab();
  }

  tab(id: string): Promise<Tab> {
    return this.site.browser.attach(this.target(id).targetId).catch(asClosedTab);
  }

  /** By the address that the browser lists, which needs no answer from the page. */
  refusal(id: string): Error | undefined {
    return this.site.reach.refusal(this.site.browser.addressOf(this.target(id)));
  }

  requireInReach(id: string): void {
    const refusal = this.refusal(id);
    if (refusal) throw refusal;
  }

  /** A page that is replaced while it is read is read again. */
  read<T>(tab: Tab, signal: AbortSignal, work: (pageView: PageView) => Promise<T>): Promise<T> {
    const attempt = (left: number): Promise<T> =>
      PageView.within(this.site, tab, work).catch((error: unknown) => {
        if (!(error instanceof CdpError)) throw error;
        if (!left || signal.aborted) throw Object.assign(controlGone(), { cause: error });
        return attempt(left - 1);
      });
    return untilAborted(attempt(READ_ATTEMPTS - 1), signal);
  }

  /** Never repeated. Once `work` has begun, a dialog or a new page is its outcome and not a failure. */
  async act<Aim>(
    tab: Tab,
    signal: AbortSignal,
    find: (pageView: PageView) => Promise<Aim>,
    work: (pageView: PageView, aim: Aim, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    let begun = false;
    // What a dialog cut short must not go on once it is answered.
    const over = new AbortController();
    const going = AbortSignal.any([signal, over.signal]);
    const run = async (pageView: PageView) => {
      await tab.setAwake(true);
      const aim = await find(pageView);
      going.throwIfAborted();
      begun = true;
      await work(pageView, aim, going);
    };
    try {
      await untilAborted(PageView.within(this.site, tab, run), signal);
    } catch (error) {
      over.abort();
      releaseInput(tab).catch(ignore);
      if (error instanceof CdpError && !begun) throw controlGone();
      if (!begun || !(error instanceof DialogOpen || error instanceof CdpError)) throw error;
    }
    await tab.guard.awaitVerdict(signal);
    await tab.settle(signal);
  }
}
