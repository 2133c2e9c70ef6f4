import path from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { DeskhandError, type FetchedFile, type Reach } from '../port/index.ts';
import type { Browser, Target } from './browser.ts';
import { ifRefused, ignore } from './connection.ts';
import type { Tab } from './tab.ts';

/** A download that begins this soon after an agent's action is taken to be its doing. */
const GUARD_MS = 5000;
const BEGIN_TIMEOUT_MS = 15_000;

type Setting = Pick<Protocol.Browser.SetDownloadBehaviorRequest, 'behavior' | 'downloadPath'>;

/** A profile has one setting for all downloads. This holds it while an agent acts, and then gives it back. */
export class Downloads {
  readonly #browser: Browser;
  /** Those that are held besides the browser's usual one. */
  readonly #profiles = new Set<string>();
  /** Those that refused the last setting, as older Electron and CEF applications do. The usual one is `undefined`. */
  readonly #refusing = new Set<string | undefined>();
  #guarded?: { tab: Tab; profile?: string; timer: NodeJS.Timeout };
  #fetching = false;

  constructor(browser: Browser) {
    this.#browser = browser;
    browser.connection.events.subscribe(({ method, params }) => {
      if (method !== 'Browser.downloadWillBegin' && method !== 'Page.downloadWillBegin') return;
      if (!this.#guarded || this.#fetching) return;
      const { tab, profile } = this.#guarded;
      const blocked = !this.#refusing.has(profile);
      // The browser's own event comes only once it has taken a setting.
      if (blocked !== (method === 'Browser.downloadWillBegin')) return;
      tab.unaskedDownload = { name: params.suggestedFilename, blocked };
      browser.changes.emit();
    });
  }

  /** Call before acting on `tab`. Gives its profile, unless that is the usual one. */
  async guard(tab: Tab): Promise<string | undefined> {
    const profile = await this.#browser.otherProfileOf(tab);
    const already =
      this.#guarded && (!profile || this.#profiles.has(profile)) && !this.#refusing.has(profile);
    if (profile) this.#profiles.add(profile);
    clearTimeout(this.#guarded?.timer);
    const timer = setTimeout(() => {
      this.#guarded = undefined;
      this.#apply().catch(ignore);
    }, GUARD_MS).unref();
    this.#guarded = { tab, profile, timer };
    if (!already) await this.#apply();
    return profile;
  }

  async fetch(
    tab: Tab,
    folder: string,
    reach: Reach,
    start: () => Promise<void>,
    signal: AbortSignal,
  ): Promise<FetchedFile> {
    if (this.#fetching) throw new DeskhandError('target_unavailable', 'Another download is under way.');
    const { connection } = this.#browser;
    const over = new AbortController();
    const waiting = AbortSignal.any([signal, over.signal]);
    const none = new DeskhandError('timeout', 'That control started no download.');
    const timer = setTimeout(() => over.abort(none), BEGIN_TIMEOUT_MS);
    let guid: string | undefined;
    this.#fetching = true;
    try {
      const profile = await this.guard(tab);
      await this.#set({ behavior: 'allowAndName', downloadPath: folder });
      if (this.#refusing.has(profile)) throw uncontrolled();
      const begun = connection.next(({ method, params }) => {
        if (method !== 'Browser.downloadWillBegin') return undefined;
        guid = params.guid;
        return params;
      }, waiting);
      const ended = connection.next(
        ({ method, params }) =>
          method === 'Browser.downloadProgress' && params.guid === guid && params.state !== 'inProgress'
            ? params.state
            : undefined,
        waiting,
      );
      await start();
      const { url, suggestedFilename, guid: name } = await begun;
      clearTimeout(timer);
      const refusal = url.startsWith('data:') ? undefined : reach.refusal(url);
      if (refusal) throw refusal;
      if ((await ended) !== 'completed') throw new DeskhandError('backend_error', 'The download failed.');
      return { url, suggestedName: suggestedFilename, file: path.join(folder, name) };
    } catch (error) {
      if (guid) await connection.send('Browser.cancelDownload', { guid }).catch(ignore);
      throw error;
    } finally {
      clearTimeout(timer);
      over.abort();
      this.#fetching = false;
      await this.#apply().catch(ignore);
    }
  }

  async #apply(): Promise<void> {
    if (this.#fetching) return;
    await this.#set({ behavior: this.#guarded ? 'deny' : 'default' });
  }

  async #set(setting: Setting): Promise<void> {
    const profiles = [...this.#profiles];
    if (setting.behavior === 'default') this.#profiles.clear();
    const offer = async (profile?: string) => {
      const taking = profile
        ? this.#setFor(profile, setting)
        : this.#browser.connection.send('Browser.setDownloadBehavior', { ...setting, eventsEnabled: true });
      if (await taking.catch(ifRefused)) this.#refusing.delete(profile);
      else this.#refusing.add(profile);
    };
    await Promise.all([undefined, ...profiles].map(offer));
  }

  /** The browser's command reaches no other profile. That of any page in one does, and takes the same settings. */
  async #setFor(profile: string, setting: Setting): Promise<boolean> {
    const setThrough = async ({ targetId }: Target) => {
      const tab = await this.#browser.attach(targetId);
      await tab.send('Page.setDownloadBehavior', setting as Protocol.Page.SetDownloadBehaviorRequest);
      return true;
    };
    for (const page of await this.#browser.targets()) {
      // A page that is closing refuses, and the next is asked.
      if (page.browserContextId === profile && (await setThrough(page).catch(ifRefused))) return true;
    }
    return false;
  }
}

function uncontrolled(): DeskhandError {
  return new DeskhandError('unsupported_action', 'This browser does not let Deskhand control downloads.', {
    hint: 'Ask the person to download the file.',
  });
}
