import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { DeskhandError, untilAborted, type HeldFile, type PageRules } from '../../port/index.ts';
import type { Browser } from './browser.ts';
import { ifRefused, ignore, type CdpEvent } from '../connection/connection.ts';
import { holdFile } from './held-file.ts';
import { ANSWER_TIMEOUT_MS } from './navigations.ts';
import type { Tab } from './tab.ts';

type Setting = Pick<Protocol.Browser.SetDownloadBehaviorRequest, 'behavior' | 'downloadPath'>;

interface Transfer {
  guid: string;
  /** Nothing, if it failed or was cancelled. */
  file: Promise<HeldFile | undefined>;
}

/**
 * A profile has one setting for all downloads. While any page is guarded, it sends them to a private folder,
 * from which none leaves unless the host keeps it.
 */
export class Downloads {
  readonly #browser: Browser;
  readonly #folder: string;
  /** The profiles that were set through a page of theirs. */
  readonly #setByPage = new Set<string | undefined>();
  readonly #underWay = new Map<string, (completed: boolean) => void>();
  #diverting = false;
  #expected?: { rules: PageRules; begin(transfer: Transfer): void };

  constructor(browser: Browser, folder: string) {
    this.#browser = browser;
    this.#folder = folder;
    browser.connection.events.subscribe((event) => this.#hear(event));
  }

  /** Diverts the downloads of these tabs' profiles, and gives the others back. Gives the tabs where that is refused. */
  async divert(tabs: readonly Tab[]): Promise<Tab[]> {
    if (!tabs.length && !this.#diverting) return [];
    const [usual, diverted]: [Setting, Setting] = [
      { behavior: 'default' },
      { behavior: 'allowAndName', downloadPath: this.#folder },
    ];
    const browser = this.#browser;
    if (tabs.length) {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      this.#diverting = true;
    }
    const [taken, usualProfile] = await Promise.all([
      browser.connection
        .send('Browser.setDownloadBehavior', { ...(tabs.length ? diverted : usual), eventsEnabled: true })
        .catch(ifRefused),
      browser.usualProfile(),
    ]);
    const others = tabs.filter(
      (tab) => !taken || !usualProfile || browser.profileOf(tab.id) !== usualProfile,
    );
    const wanted = new Set(others.map((tab) => browser.profileOf(tab.id)));
    for (const profile of this.#setByPage) if (!wanted.has(profile)) await this.#setFor(profile, usual);
    this.#setByPage.clear();
    for (const profile of wanted) if (await this.#setFor(profile, diverted)) this.#setByPage.add(profile);
    this.#diverting = tabs.length > 0;
    return others.filter((tab) => !this.#setByPage.has(browser.profileOf(tab.id)));
  }

  /** The file that `start` sets off in a guarded tab. */
  async fetch(tab: Tab, start: () => Promise<void>, signal: AbortSignal): Promise<HeldFile> {
    const rules = this.#browser.guards.rulesOf(tab.id);
    if (!rules || tab.guard.blocksDownloads) throw uncontrolled();
    if (this.#expected) throw new DeskhandError('target_unavailable', 'Another download is under way.');
    let transfer: Transfer | undefined;
    let timer: NodeJS.Timeout | undefined;
    const begun = new Promise<Transfer | undefined>((resolve) => {
      this.#expected = { rules, begin: (one) => resolve((transfer = one)) };
      timer = setTimeout(() => resolve(undefined), ANSWER_TIMEOUT_MS);
    });
    const expected = this.#expected;
    let stop = ignore as () => void;
    const refused = new Promise<Error>((resolve) => (stop = tab.guard.refusals.subscribe(resolve)));
    try {
      await start();
      const coming = await untilAborted(Promise.race([begun, refused]), signal);
      if (coming instanceof Error) throw coming;
      if (!coming) throw noneBegun();
      const file = await untilAborted(coming.file, signal);
      if (!file) throw new DeskhandError('backend_error', 'The download failed.');
      return file;
    } catch (error) {
      if (transfer) this.#drop(transfer);
      throw error;
    } finally {
      stop();
      clearTimeout(timer);
      if (this.#expected === expected) this.#expected = undefined;
    }
  }

  #hear({ method, params }: CdpEvent): void {
    // A browser that refuses its own command tells only its pages.
    if (method === 'Browser.downloadWillBegin' || method === 'Page.downloadWillBegin') {
      if (this.#diverting && !this.#underWay.has(params.guid)) this.#begin(params);
    } else if (method === 'Browser.downloadProgress' || method === 'Page.downloadProgress') {
      if (params.state !== 'inProgress') this.#underWay.get(params.guid)?.(params.state === 'completed');
    }
  }

  #begin({
    guid,
    url,
    frameId,
    suggestedFilename: suggestedName,
  }: Protocol.Browser.DownloadWillBeginEvent): void {
    const { guards } = this.#browser;
    const place = path.join(this.#folder, path.basename(guid));
    const file = new Promise<boolean>((resolve) => this.#underWay.set(guid, resolve))
      .then((completed) =>
        completed ? holdFile(place, { url, suggestedName }) : rm(place, { force: true }).then(ignore),
      )
      .catch(ignore)
      .finally(() => this.#underWay.delete(guid));
    const own = guards.holderOf(frameId);
    const rules = own?.rules ?? guards.latest;
    if (own && own.rules === this.#expected?.rules) {
      this.#expected.begin({ guid, file });
      this.#expected = undefined;
    } else if (!rules || own?.tab?.guard.blocksDownloads) {
      this.#drop({ guid, file });
    } else {
      own?.tab?.note(`Download blocked until the operator approves it: ${suggestedName}`);
      rules.downloading({ url, suggestedName, file, own: !!own, cancel: () => this.#drop({ guid, file }) });
    }
  }

  #drop({ guid, file }: Transfer): void {
    this.#browser.connection.send('Browser.cancelDownload', { guid }).catch(ignore);
    file.then((held) => held?.discard()).catch(ignore);
  }

  /** The browser's command reaches no other profile. That of any page in one does, and takes the same settings. */
  async #setFor(profile: string | undefined, setting: Setting): Promise<boolean> {
    const setThrough = async (targetId: string) => {
      const tab = await this.#browser.attach(targetId);
      await tab.send('Page.setDownloadBehavior', setting as Protocol.Page.SetDownloadBehaviorRequest);
      return true;
    };
    for (const { targetId, browserContextId } of await this.#browser.targets()) {
      // A page that is closing refuses, and the next is asked.
      if (browserContextId === profile && (await setThrough(targetId).catch(ifRefused))) return true;
    }
    return false;
  }
}

function noneBegun(): DeskhandError {
  return new DeskhandError(
    'timeout',
    `That control started no download within ${ANSWER_TIMEOUT_MS / 1000} s.`,
    {
      hint: 'If one comes later, the operator is asked about it, and a later reply names the file.',
    },
  );
}

function uncontrolled(): DeskhandError {
  return new DeskhandError('unsupported_action', 'This browser does not let Deskhand take a download.', {
    hint: 'Ask the person to take over and download the file.',
  });
}
