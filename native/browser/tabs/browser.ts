import type { Protocol } from 'devtools-protocol';
import { DeskhandError, Listeners, type Point, type WindowInfo } from '../../port/index.ts';
import { ifRefused, ignore, type CdpEvent, type Connection } from '../connection/connection.ts';
import { Downloads } from './downloads.ts';
import { Guards } from './guards.ts';
import { fitsTitle, matchWindow, type PageGroup } from './match-window.ts';
import { addressOf, Tab } from './tab.ts';

export type Target = Protocol.Target.TargetInfo;

/** One browser's process: its pages, and which window shows each. */
export class Browser {
  readonly connection: Connection;
  readonly downloads: Downloads;
  readonly guards: Guards;
  readonly changes = new Listeners();
  /** Where the page lies in a window, as its own controls last showed, by the sizes of both. */
  readonly pageOffsets = new Map<string, Point>();
  readonly #attaching = new Map<string, Promise<Tab>>();
  readonly #tabs = new Map<string, Tab>();
  /** The address of the page that opened each tab, as it was then. */
  readonly #openers = new Map<string, string>();
  readonly #pages = new Map<string, Target>();
  readonly #urls = new Map<string, string>();
  readonly #groupOfWindow = new Map<number, string>();
  readonly #shownInWindow = new Map<number, Tab>();
  #usualProfile?: Promise<string | undefined>;

  /** Downloads wait in `incoming` until they are whole. */
  constructor(connection: Connection, incoming: string) {
    this.connection = connection;
    this.downloads = new Downloads(this, incoming);
    this.guards = new Guards(this);
    connection.events.subscribe((event) => this.#hear(event));
    connection.send('Target.setDiscoverTargets', { discover: true }).catch(ignore);
  }

  /** Those that are attached to. */
  get tabs(): Tab[] {
    return [...this.#tabs.values()];
  }

  attached(targetId: string): Tab | undefined {
    return this.#tabs.get(targetId);
  }

  /** A page's main frame has the page's id. */
  isPage(frameId: string): boolean {
    return this.#pages.has(frameId);
  }

  openerOf(targetId: string): string | undefined {
    return this.#pages.get(targetId)?.openerId;
  }

  profileOf(targetId: string): string | undefined {
    return this.#pages.get(targetId)?.browserContextId;
  }

  /** Older browsers do not say which it is. */
  usualProfile(): Promise<string | undefined> {
    const ask = async () =>
      (await this.connection.send('Target.getBrowserContexts').catch(ifRefused))?.defaultBrowserContextId;
    return (this.#usualProfile ??= ask());
  }

  addressOf({ targetId, url }: Target): string {
    return addressOf(url, this.#openers.get(targetId));
  }

  async targets(): Promise<Target[]> {
    const { targetInfos } = await this.connection.send('Target.getTargets', {});
    const order = [...this.#urls.keys()];
    return targetInfos
      .filter(({ type, subtype, url }) => (type === 'page' && !subtype) || url.startsWith('devtools:'))
      .sort((a, b) => order.indexOf(a.targetId) - order.indexOf(b.targetId));
  }

  /** The tabs of a window, oldest first. None, for a window that shows no page. */
  async pagesOf(window: WindowInfo): Promise<Target[]> {
    const groups = new Map<string, PageGroup<Target>>();
    const pages = (await this.targets()).filter(({ url }) => !url.startsWith('devtools:'));
    for (const group of await Promise.all(pages.map((page) => this.#groupOf(page).catch(ifRefused)))) {
      if (!group) continue;
      groups.set(group.id, { ...group, pages: [...(groups.get(group.id)?.pages ?? []), ...group.pages] });
    }
    for (const [handle, id] of this.#groupOfWindow) {
      if (groups.has(id)) continue;
      this.#groupOfWindow.delete(handle);
      this.#shownInWindow.delete(handle);
    }
    const taken = [...this.#groupOfWindow.values()];
    const group =
      groups.get(this.#groupOfWindow.get(window.handle) ?? '') ??
      matchWindow(
        window,
        [...groups.values()].filter(({ id }) => !taken.includes(id)),
      );
    if (group) this.#groupOfWindow.set(window.handle, group.id);
    return group?.pages ?? [];
  }

  /** The protocol does not say which tab shows. Visibility does, unless the window is covered; then its title. */
  async showing(window: WindowInfo, pages: readonly Target[]): Promise<Tab> {
    const known = this.#shownInWindow.get(window.handle);
    const last = pages.find(({ targetId }) => targetId === known?.id);
    const titled = pages.filter(({ title }) => fitsTitle(window, title));
    const visibleAmong = async (some: readonly Target[]) => {
      const tabs = await Promise.all(some.map((page) => this.attach(page.targetId).catch(ifRefused)));
      const visible = await Promise.all(tabs.map(async (tab) => tab && !tab.awake && tab.isVisible()));
      return some[visible.indexOf(true)];
    };
    const page =
      pages.length === 1
        ? pages[0]
        : ((await visibleAmong(titled)) ??
          titled.find((one) => one === last) ??
          (await visibleAmong(pages.filter((one) => !titled.includes(one)))) ??
          (last && known?.dialog ? last : (titled[0] ?? last)));
    if (!page) {
      throw new DeskhandError('target_unavailable', 'It cannot be told which page this window shows.', {
        hint: 'Activate the window, and try again.',
      });
    }
    const tab = await this.attach(page.targetId).catch(ifRefused);
    if (tab) return this.noteShowing(window, tab);
    // It has closed since it was listed.
    const left = pages.filter((one) => one !== page);
    if (left.length) return this.showing(window, left);
    throw new DeskhandError('missing_window', "The window's last tab has closed.", {
      hint: 'Call list_windows.',
      facts: { nextTool: 'list_windows' },
    });
  }

  /** The profile of a tab, unless it is the browser's usual one: that of an incognito window, say. */
  async otherProfileOf({ id }: Tab): Promise<string | undefined> {
    const [own, usual] = [this.profileOf(id), await this.usualProfile()];
    return usual && own !== usual ? own : undefined;
  }

  noteShowing(window: WindowInfo, tab: Tab): Tab {
    const before = this.#shownInWindow.get(window.handle);
    if (before !== tab) before?.setAwake(false).catch(ignore);
    this.#shownInWindow.set(window.handle, tab);
    return tab;
  }

  attach(targetId: string): Promise<Tab> {
    const attach = async () => {
      const { sessionId } = await this.connection.send('Target.attachToTarget', { targetId, flatten: true });
      const tab = new Tab(this.connection, targetId, sessionId, this.#openers.get(targetId));
      tab.changes.subscribe(() => this.changes.emit());
      this.#tabs.set(targetId, tab);
      return tab;
    };
    const tab = this.#attaching.get(targetId) ?? attach();
    this.#attaching.set(targetId, tab);
    tab.catch(() => this.#attaching.delete(targetId));
    return tab;
  }

  async #groupOf(page: Target): Promise<PageGroup<Target>> {
    const { targetId } = page;
    const found = await this.connection.send('Browser.getWindowForTarget', { targetId }).catch(ifRefused);
    if (found) {
      const { left: x = 0, top: y = 0, width = 0, height = 0 } = found.bounds;
      return { id: String(found.windowId), bounds: { x, y, width, height }, pages: [page] };
    }
    // Electron has no such command, and no tabs: each page knows its own window.
    if ([...this.#groupOfWindow.values()].includes(targetId)) return { id: targetId, pages: [page] };
    const tab = await this.attach(targetId);
    const expression = '({ x: screenX, y: screenY, width: outerWidth, height: outerHeight })';
    const place = await tab
      .unlessDialog(() => tab.send('Runtime.evaluate', { expression, returnByValue: true }))
      .catch(ignore);
    return { id: targetId, bounds: place?.result.value, pages: [page] };
  }

  #hear(event: CdpEvent): void {
    for (const tab of this.#tabs.values()) tab.hear(event);
    if (event.sessionId) return this.guards.hear(event);
    if (event.method === 'Target.targetCreated' || event.method === 'Target.targetInfoChanged') {
      const { targetId, type, openerId = '' } = event.params.targetInfo;
      if (type === 'page') this.#pages.set(targetId, event.params.targetInfo);
      const opener = this.#urls.get(openerId);
      if (opener && !this.#openers.has(targetId)) this.#openers.set(targetId, opener);
      this.#urls.set(targetId, this.addressOf(event.params.targetInfo));
    } else if (event.method === 'Target.targetDestroyed') {
      for (const map of [this.#tabs, this.#attaching, this.#openers, this.#urls, this.#pages])
        map.delete(event.params.targetId);
    }
    this.guards.hear(event);
  }
}
