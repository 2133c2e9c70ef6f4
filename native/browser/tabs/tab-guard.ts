import { setTimeout as pause } from 'node:timers/promises';
import { Listeners, untilAborted, type PageRules } from '../../port/index.ts';
import type { Protocol } from 'devtools-protocol';
import { ifRefused, ignore, type CdpEvent, type Send } from '../connection/connection.ts';
import { blockDownloads } from '../scripts/in-page.ts';
import type { Tab } from './tab.ts';

/** A page that is busy, has crashed or shows a dialog does not answer. It takes the commands in order when it does. */
const ANSWER_TIMEOUT_MS = 1000;
const NAVIGATION_START_MS = 500;
const BLOCKER = 'deskhandBlockedDownload';

export function isConfining({ state, confined }: PageRules): boolean {
  return state === 'held' && confined;
}

/** The part of a guard that lives in one tab, and in each of its frames' processes. */
export class TabGuard {
  /** A navigation of this tab, or of one that it opened, was stopped. */
  readonly refusals = new Listeners<Error>();
  /** The next picker is an upload's. */
  expectsPicker = false;
  /** The browser refuses the download setting, so downloads are stopped where they begin. */
  blocksDownloads = false;
  readonly #tab: Tab;
  readonly #sessions: ReadonlyMap<string, Send>;
  /** Each frame, with why it last navigated. */
  readonly #frames = new Map<string, string | undefined>();
  readonly #blockers = new WeakMap<Send, Promise<{ identifier: string } | undefined>>();
  /** The page has asked for a navigation, which the browser has not begun in this tab. */
  #requested = false;
  #settings = { holdsPickers: false, confined: false };

  constructor(tab: Tab, sessions: ReadonlyMap<string, Send>) {
    this.#tab = tab;
    this.#sessions = sessions;
  }

  hasFrame(id: string): boolean {
    return id === this.#tab.id || this.#frames.has(id);
  }

  whyNavigating(frameId: string): string | undefined {
    return this.#frames.get(frameId);
  }

  /** Waits for what the page has said so far. False if it did not answer. */
  catchUp(): Promise<boolean> {
    return this.#inEverySession((send) => this.#listFrames(send));
  }

  /** After an action under origins: waits for a navigation that it asked for to begin, or to be refused. */
  async awaitVerdict(signal: AbortSignal): Promise<void> {
    if (!this.#settings.confined) return;
    await this.catchUp();
    const deadline = performance.now() + NAVIGATION_START_MS;
    while (this.#requested && performance.now() < deadline) await pause(10, undefined, { signal });
    this.#requested = false;
  }

  async follow(rules: PageRules | undefined): Promise<void> {
    const settings = { holdsPickers: rules?.state === 'held', confined: !!rules && isConfining(rules) };
    if (
      settings.holdsPickers === this.#settings.holdsPickers &&
      settings.confined === this.#settings.confined
    )
      return;
    this.#settings = settings;
    if (!settings.holdsPickers) this.#tab.blocked = undefined;
    await this.#inEverySession((send) => this.#set(send));
  }

  async blockDownloads(on: boolean): Promise<void> {
    if (on === this.blocksDownloads) return;
    this.blocksDownloads = on;
    await this.#inEverySession((send) => this.#setBlocker(send));
  }

  /** For each process that the tab comes to have. */
  adopt(send: Send): void {
    if (this.#settings.holdsPickers) this.#set(send).catch(ignore);
    if (this.blocksDownloads) this.#setBlocker(send).catch(ignore);
  }

  refuseNavigation(refusal: Error): void {
    this.#tab.note(`Navigation blocked: ${refusal.message}`);
    this.#requested = false;
    this.refusals.emit(refusal);
  }

  noteBlockedDownload(): void {
    this.#tab.note('Download blocked: this browser does not let Deskhand take one, so the person must');
  }

  hear({ method, params }: CdpEvent): void {
    if (method === 'Page.frameRequestedNavigation' || method === 'Page.windowOpen') this.#requested = true;
    else if (method === 'Page.frameStartedLoading' && params.frameId === this.#tab.id)
      this.#requested = false;
    if (method === 'Page.frameAttached' && !this.#frames.has(params.frameId))
      this.#frames.set(params.frameId, undefined);
    else if (method === 'Page.frameRequestedNavigation' && params.disposition === 'currentTab')
      this.#frames.set(params.frameId, params.reason);
    else if (method === 'Page.frameDetached' && params.reason === 'remove')
      this.#frames.delete(params.frameId);
    else if (method === 'Page.fileChooserOpened' && !this.expectsPicker)
      this.#tab.note("File picker blocked: choosing a file needs the browser tool's upload action");
    else if (method === 'Runtime.bindingCalled' && params.name === BLOCKER) this.noteBlockedDownload();
  }

  #set(send: Send): Promise<unknown> {
    const { holdsPickers, confined } = this.#settings;
    return Promise.all([
      send('Page.setInterceptFileChooserDialog', { enabled: holdsPickers }),
      // Another origin's service worker would take a navigation, and its form, before the request is seen.
      send('Network.setBypassServiceWorker', { bypass: confined }),
      this.#listFrames(send),
    ]);
  }

  async #listFrames(send: Send): Promise<string[]> {
    const idsOf = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] => [
      frame.id,
      ...childFrames.flatMap(idsOf),
    ];
    const ids = idsOf((await send('Page.getFrameTree')).frameTree);
    for (const id of ids) if (!this.#frames.has(id)) this.#frames.set(id, undefined);
    return ids;
  }

  async #setBlocker(send: Send): Promise<void> {
    const on = this.blocksDownloads;
    const source = `(${blockDownloads.toString()})(${on}, '${BLOCKER}')`;
    const earlier = this.#blockers.get(send);
    if (on) {
      send('Runtime.enable').catch(ignore);
      send('Runtime.addBinding', { name: BLOCKER, executionContextName: BLOCKER }).catch(ignore);
      this.#blockers.set(
        send,
        send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: BLOCKER }).catch(ignore),
      );
    } else {
      const script = await earlier;
      if (script) await send('Page.removeScriptToEvaluateOnNewDocument', script).catch(ifRefused);
    }
    for (const frameId of await this.#listFrames(send)) {
      const world = await send('Page.createIsolatedWorld', { frameId, worldName: BLOCKER }).catch(ifRefused);
      if (world)
        await send('Runtime.evaluate', { expression: source, contextId: world.executionContextId }).catch(
          ifRefused,
        );
    }
  }

  #inEverySession(work: (send: Send) => Promise<unknown>): Promise<boolean> {
    const all = Promise.allSettled([...this.#sessions.values()].map(work));
    const answered = untilAborted(
      this.#tab.unlessDialog(() => all),
      AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    );
    return answered.then(
      () => true,
      () => false,
    );
  }
}
