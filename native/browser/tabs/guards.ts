import pLimit from 'p-limit';
import type { PageRules } from '../../port/index.ts';
import type { Browser, Target } from './browser.ts';
import { ifRefused, ignore, type CdpEvent } from '../connection/connection.ts';
import { RequestGuard } from './request-guard.ts';
import { isConfining } from './tab-guard.ts';
import type { Tab } from './tab.ts';

export interface Guarded {
  tab: Tab;
  rules: PageRules;
}

/** A tab with no opener, as from a middle click, is taken to be an agent's if it comes this soon after its action. */
const ADOPT_MS = 10_000;
/** News of a tab's download can come after the news that it has closed. */
const CLOSED_TAB_MS = 2000;
const NEW_TAB_PAGE = /^\w+:\/\/(newtab|new-tab-page)/;

/** Which rules hold in which tabs of one browser. Keeps the browser's settings in step with them. */
export class Guards {
  readonly #browser: Browser;
  readonly #requests: RequestGuard;
  readonly #byTab = new Map<string, PageRules>();
  /** The tabs that a page opened, and in which no action has been taken. */
  readonly #adopted = new Set<string>();
  /** The one that acted last comes last. */
  readonly #following = new Map<PageRules, { actedAt: number; stop(): void }>();
  readonly #inTurn = pLimit(1);
  #pausesNewTabs = false;

  constructor(browser: Browser) {
    this.#browser = browser;
    this.#requests = new RequestGuard(browser);
    browser.connection.closes.subscribe(() => this.#following.forEach(({ stop }) => stop()));
  }

  /** The rules in force that were last acted under. */
  get latest(): PageRules | undefined {
    return [...this.#following.keys()].findLast(isInForce);
  }

  /** The tabs in which rules are in force. */
  get all(): Guarded[] {
    return [...this.#byTab].flatMap(([id, rules]) => {
      const tab = this.#browser.attached(id);
      return tab && isInForce(rules) ? { tab, rules } : [];
    });
  }

  rulesOf(tabId: string): PageRules | undefined {
    const rules = this.#byTab.get(tabId);
    return rules && isInForce(rules) ? rules : undefined;
  }

  wasAdopted(tabId: string): boolean {
    return this.#adopted.has(tabId);
  }

  /** A tab that opens only to download may not be attached to yet, or may have closed already. */
  holderOf(frameId: string): { rules: PageRules; tab?: Tab } | undefined {
    const rules = this.rulesOf(frameId);
    if (rules) return { rules, tab: this.#browser.attached(frameId) };
    return this.all.find(({ tab }) => tab.guard.hasFrame(frameId));
  }

  /** Call before each action: another client of a port may have changed the settings. */
  async add(tabId: string, rules: PageRules): Promise<void> {
    const stop =
      this.#following.get(rules)?.stop ?? rules.changes.subscribe(() => void this.apply().catch(ignore));
    this.#following.delete(rules);
    this.#following.set(rules, { actedAt: performance.now(), stop });
    this.#byTab.set(tabId, rules);
    this.#adopted.delete(tabId);
    await this.apply();
  }

  async untilAnswered(rules: PageRules, signal: AbortSignal): Promise<void> {
    for (const { tab } of this.all.filter((one) => one.rules === rules && !one.tab.dialog)) {
      await tab.guard.catchUp();
      await tab.navigations.untilAnswered(signal);
    }
  }

  /** Gives the browser back as it was. */
  async close(): Promise<void> {
    this.#byTab.clear();
    await this.apply();
  }

  /** One at a time, each by the rules as they are at its turn. */
  apply(): Promise<void> {
    return this.#inTurn(() => this.#apply());
  }

  hear({ method, params, sessionId }: CdpEvent): void {
    if (method === 'Fetch.requestPaused') this.#requests.judge(params).catch(ignore);
    else if (method === 'Page.frameStartedNavigating') this.#requests.judgeStart(params);
    else if (method === 'Target.targetCreated') this.#adopt(params.targetInfo);
    else if (method === 'Target.attachedToTarget' && !sessionId && params.waitingForDebugger)
      this.#resume(params.sessionId, params.targetInfo).catch(ignore);
    else if (method === 'Target.targetDestroyed' && this.#following.size) {
      const forget = () => [this.#byTab, this.#adopted].forEach((known) => known.delete(params.targetId));
      setTimeout(forget, CLOSED_TAB_MS).unref();
      // A setting that was made through that page has gone with it.
      this.apply().catch(ignore);
    }
  }

  #adopt({ type, subtype, targetId, openerId, url }: Target): void {
    if (type !== 'page' || subtype || this.#byTab.has(targetId)) return;
    const isMaker = ([rules, { actedAt }]: [PageRules, { actedAt: number }]) =>
      isInForce(rules) &&
      performance.now() - actedAt < ADOPT_MS &&
      // Under origins an agent has no way to the browser's own keys, so this is the person's ctrl+t.
      !(rules.confined && NEW_TAB_PAGE.test(url));
    const rules = openerId ? this.rulesOf(openerId) : [...this.#following].findLast(isMaker)?.[0];
    if (!rules) return;
    this.#byTab.set(targetId, rules);
    this.#adopted.add(targetId);
    this.apply().catch(ignore);
  }

  /** A new tab waits for its guard, since a service worker could answer its first request unseen. */
  async #resume(sessionId: string, target: Target): Promise<void> {
    const { connection } = this.#browser;
    try {
      this.#adopt(target);
      const rules = this.rulesOf(target.targetId);
      if (rules) void (await this.#browser.attach(target.targetId)).guard.follow(rules);
    } finally {
      await connection.session(sessionId)('Runtime.runIfWaitingForDebugger');
      await connection.send('Target.detachFromTarget', { sessionId });
    }
  }

  async #apply(): Promise<void> {
    const browser = this.#browser;
    for (const [id, rules] of this.#byTab) if (rules.state === 'ended') this.#byTab.delete(id);
    for (const [rules, { stop }] of this.#following) {
      if (![...this.#byTab.values()].includes(rules) && this.#following.delete(rules)) stop();
    }
    await Promise.all([...this.#byTab.keys()].map((id) => browser.attach(id).catch(ifRefused)));
    const guarded = this.all;
    const refusing = await browser.downloads.divert(guarded.map(({ tab }) => tab));
    const confined = guarded.some(({ rules }) => isConfining(rules));
    await Promise.all([
      this.#requests.watch({ requests: confined, responses: refusing.length > 0 }),
      this.#pauseNewTabs(confined),
      ...browser.tabs.flatMap((tab) => [
        tab.guard.follow(this.rulesOf(tab.id)),
        tab.guard.blockDownloads(refusing.includes(tab)),
      ]),
    ]);
  }

  async #pauseNewTabs(on: boolean): Promise<void> {
    if (on === this.#pausesNewTabs) return;
    this.#pausesNewTabs = on;
    const setting = { autoAttach: on, waitForDebuggerOnStart: on, flatten: true };
    await this.#browser.connection
      .send('Target.setAutoAttach', { ...setting, ...(on && { filter: [{ type: 'page' }] }) })
      .catch(ifRefused);
  }
}

function isInForce({ state }: PageRules): boolean {
  return state === 'held' || state === 'leaving';
}
