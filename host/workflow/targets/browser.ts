import which from 'which';
import {
  browserApps,
  DeskhandError,
  flatten,
  isPageControl,
  type ControlNode,
  type Navigation,
  type TabInfo,
  type WindowHandle,
} from '../../contract/index.ts';
import { fitsStep, type Selector } from '../../selector/index.ts';
import {
  closeTab,
  ensureBrowser,
  listTabs,
  navigate,
  openTab,
  runPageScript,
  selectTab,
  waitForTab,
} from '../../session/browser/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { quote } from '../../base/text.ts';

const TAB_TIMEOUT_MS = 30_000;

/** What a Browser anchor with no `process` means: Edge, as the format has it, or else the browser that is there. */
export function defaultBrowser(): string {
  if (process.platform === 'win32') return 'msedge';
  return browserApps.find((app) => which.sync(app, { nothrow: true })) ?? 'msedge';
}

function notInDryRun<T>(made: T | undefined, what: string): T {
  if (made !== undefined) return made;
  throw new DeskhandError('missing_window', `A dry run opens no ${what}, so the run cannot go on.`);
}

export async function attachBrowser(call: Call, app: string): Promise<WindowHandle> {
  return notInDryRun(await ensureBrowser(call, app), 'browser').handle;
}

/** The tab of a mounted Tab anchor. */
export class Tab {
  readonly #at: { window: WindowHandle; tab: string };
  readonly #opened: boolean;

  private constructor(window: WindowHandle, tab: string, opened: boolean) {
    this.#at = { window, tab };
    this.#opened = opened;
  }

  /** A blank tab; with a selector, the tab that fits its first step. Either then shows. */
  static async mount(
    call: Call,
    window: WindowHandle,
    selector: Selector | undefined,
    orNew = false,
  ): Promise<Tab> {
    const [wanted] = selector?.steps ?? [];
    const open = async () => notInDryRun((await openTab(call, { window })).tab, 'tab').id;
    if (!selector || !wanted) return new Tab(window, await open(), true);
    const fits = ({ title: name, url }: TabInfo) => fitsStep(wanted, { name, url });
    if (orNew && !(await listTabs(call, window)).some(fits)) return new Tab(window, await open(), false);
    await waitForTab(call, {
      window,
      fits,
      description: quote(selector.text),
      timeoutMs: TAB_TIMEOUT_MS,
    });
    const fitting = (await listTabs(call, window)).filter((tab) => !tab.withheld && fits(tab));
    if (fitting.length > 1 && wanted.nth === undefined) {
      const listed = fitting
        .slice(0, 8)
        .map(({ title, url }) => `\n  - ${quote(title, 80)} at ${quote(url)}`);
      throw new DeskhandError(
        'ambiguous',
        `${quote(selector.text)} fits ${fitting.length} tabs:${listed.join('')}`,
        {
          hint: 'Close the others, or narrow it. To take the first, add :first.',
        },
      );
    }
    const meant = fitting.at(wanted.nth ?? 0);
    if (!meant) throw new DeskhandError('not_found', `No tab fits ${quote(selector.text)}.`);
    const { id, showing } = meant;
    if (!showing) await selectTab(call, { window, tab: id });
    return new Tab(window, id, false);
  }

  get window(): WindowHandle {
    return this.#at.window;
  }

  /** The page's own node in the tree of the browser's window, if the tab is showing. */
  pageIn(root: ControlNode): ControlNode | undefined {
    return flatten(root).find(({ id, role }) => role === 'document' && isPageControl(id, this.#at.tab));
  }

  async describe(call: Call): Promise<{ title: string; url: string }> {
    const tab = (await listTabs(call, this.#at.window)).find(({ id }) => id === this.#at.tab);
    if (tab) return tab;
    throw new DeskhandError('not_found', 'The tab has closed.');
  }

  async navigate(call: Call, to: Navigation): Promise<void> {
    await navigate(call, { ...this.#at, to });
  }

  async evaluate(call: Call, script: string): Promise<string> {
    return (await runPageScript(call, { ...this.#at, script })).result ?? '';
  }

  /** At unmount: closes the tab if the anchor opened it. */
  async release(call: Call): Promise<void> {
    if (!this.#opened) return;
    const tabs = await listTabs(call, this.#at.window);
    if (tabs.some(({ id, withheld }) => id === this.#at.tab && !withheld)) await closeTab(call, this.#at);
  }
}
