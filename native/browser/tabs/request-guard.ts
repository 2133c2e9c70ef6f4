import type { Protocol } from 'devtools-protocol';
import { DeskhandError, type PageRules } from '../../port/index.ts';
import type { Browser } from './browser.ts';
import { ignore, refusedAs } from '../connection/connection.ts';
import { isConfining } from './tab-guard.ts';
import type { Tab } from './tab.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

/** Why a frame navigates, where that is not just its page embedding something. */
const LEAVES = new Set(['formSubmissionGet', 'formSubmissionPost', 'anchorClick', 'metaTagRefresh']);
/** What a browser shows, and does not save. */
const SHOWN_TYPE =
  /^\s*(text\/(html|plain|xml|css|javascript)|image\/(png|jpeg|gif|webp|avif|svg\+xml)|application\/(xhtml\+xml|xml|json))\s*(;|$)/i;

/** Sees every document that the browser asks for, before the request goes out, and at each redirect. */
export class RequestGuard {
  readonly #browser: Browser;
  #watching = '';

  constructor(browser: Browser) {
    this.#browser = browser;
  }

  /** `responses` is for a browser whose downloads can be stopped in no other way. */
  async watch({ requests, responses }: { requests: boolean; responses: boolean }): Promise<void> {
    const stages = [
      ...(requests ? (['Request'] as const) : []),
      ...(responses ? (['Response'] as const) : []),
    ];
    if (stages.join() === this.#watching) return;
    const { send } = this.#browser.connection;
    const patterns = stages.map((requestStage) => ({ resourceType: 'Document' as const, requestStage }));
    await (stages.length
      ? send('Fetch.enable', { patterns }).catch(refusedAs(unguardable))
      : send('Fetch.disable'));
    this.#watching = stages.join();
  }

  async judge(paused: Paused): Promise<void> {
    const { requestId, responseStatusCode, responseErrorReason } = paused;
    const { send } = this.#browser.connection;
    const isResponse = responseStatusCode !== undefined || responseErrorReason !== undefined;
    const stopped = await (isResponse ? this.#stopsDownload(paused) : this.#stopsNavigation(paused)).catch(
      () => true,
    );
    // This reason leaves the page as it is, where any other would show an error page.
    if (stopped) await send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    else await send('Fetch.continueRequest', { requestId });
  }

  /** A page that was fetched ahead, or kept in the history, comes with no request that could be refused. */
  judgeStart({ frameId, url }: Protocol.Page.FrameStartedNavigatingEvent): void {
    const [tab, rules] = [this.#browser.attached(frameId), this.#browser.guards.rulesOf(frameId)];
    const refusal = rules && isConfining(rules) && /^https?:/.test(url) && rules.refusal(url);
    if (!tab || !refusal) return;
    tab.send('Page.stopLoading').catch(ignore);
    this.#refuse(tab, rules, refusal);
  }

  #refuse(tab: Tab, rules: PageRules, refusal: Error): void {
    tab.guard.refuseNavigation(refusal);
    this.#browser.attached(this.#browser.openerOf(tab.id) ?? '')?.guard.refuseNavigation(refusal);
    rules.keptFromLeaving(refusal);
    if (this.#browser.guards.wasAdopted(tab.id)) this.#closeIfBlank(tab).catch(ignore);
  }

  /** A tab that was opened only for that address would stay blank, and in front. */
  async #closeIfBlank(tab: Tab): Promise<void> {
    const { url } = (await tab.send('Page.getFrameTree')).frameTree.frame;
    if (/^(about:blank|:)?$/.test(url))
      await this.#browser.connection.send('Target.closeTarget', { targetId: tab.id });
  }

  async #stopsNavigation({ frameId, request }: Paused): Promise<boolean> {
    const browser = this.#browser;
    const { guards } = browser;
    if (!browser.isPage(frameId)) await browser.targets();
    if (browser.isPage(frameId)) {
      const rules = guards.rulesOf(frameId);
      const refusal = rules && isConfining(rules) && rules.refusal(request.url);
      if (!refusal) return false;
      this.#refuse(await browser.attach(frameId), rules, refusal);
      return true;
    }
    const objecting = guards.all.filter(({ rules }) => isConfining(rules) && rules.refusal(request.url));
    // A page tells of its frames, and of why they navigate, by a slower way than its requests take.
    const heard = await Promise.all(objecting.map(({ tab }) => tab.guard.catchUp()));
    const holder = objecting.find(({ tab }) => tab.guard.hasFrame(frameId));
    const sends = request.method !== 'GET';
    if (!holder) return sends && heard.includes(false);
    const { tab, rules } = holder;
    const { Origin, Referer } = request.headers;
    const from = Origin ?? Referer ?? '';
    // What an embedded page of another origin does within its own frame is one of the page's own requests.
    if (/^https?:/.test(from) && rules.refusal(from)) return false;
    const refusal =
      (sends || LEAVES.has(tab.guard.whyNavigating(frameId) ?? '')) && rules.refusal(request.url);
    if (refusal) this.#refuse(tab, rules, refusal);
    return !!refusal;
  }

  async #stopsDownload({ frameId, request, responseStatusCode: status = 0, responseHeaders = [] }: Paused) {
    const header = (wanted: string) =>
      responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value;
    const type = header('content-type') ?? (/^https?:/.test(request.url) ? '' : 'text/html');
    const isSaved =
      !/^\s*(inline|filename|$)/i.test(header('content-disposition') ?? '') || !SHOWN_TYPE.test(type);
    if (status < 200 || status >= 300 || status === 204 || !isSaved) return false;
    const browser = this.#browser;
    const blocking = browser.guards.all.filter(({ tab }) => tab.guard.blocksDownloads);
    // A tab that has only just opened is not known to block yet.
    if (browser.isPage(frameId) && !browser.guards.rulesOf(frameId)) return false;
    await Promise.all(blocking.map(({ tab }) => tab.guard.catchUp().catch(ignore)));
    const { tab } = blocking.find((one) => one.tab.guard.hasFrame(frameId)) ?? blocking[0] ?? {};
    tab?.guard.noteBlockedDownload();
    return !!tab;
  }
}

function unguardable(): DeskhandError {
  const message =
    'This browser lets Deskhand guard neither its addresses nor its downloads, so its pages can only be read.';
  return new DeskhandError('unsupported_action', message, { hint: 'Start a browser with launch.' });
}
