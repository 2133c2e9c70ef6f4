import { appKey } from '../../authority/policy/rules.ts';
import {
  DeskhandError,
  type ControlId,
  type ControlNode,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { fitsStep, queryAll, type SelectorStep } from '../../selector/index.ts';
import { reachableBrowsers } from '../../session/browser/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { quote, windowLabel, word } from '../../base/text.ts';
import { isLastingAnchor, isWindowAnchor, type Anchor } from '../language/declarations.ts';
import { bindSelector, type BoundSelector } from '../language/bound-selector.ts';
import { capitalized } from '../language/selector-words.ts';
import { windowInWords, windowOffers } from './window-offers.ts';
import { fill, type Lookup } from '../language/template.ts';
import { attachBrowser, defaultBrowser, Tab } from './browser.ts';
import type { Surroundings } from './step-context.ts';
import type { OpenedDialogs } from './dialogs.ts';
import { NotMounted, RunError } from './errors.ts';
import { Watch } from './watch.ts';

/** An anchor with its params bound, and what it has resolved to. */
export interface BoundAnchor {
  name: string;
  type: Anchor['type'];
  parent?: string;
  app?: string;
  pid?: string;
  selector?: BoundSelector;
  orNew?: boolean;
  /** Its selector as the file has it. */
  written?: string;
  mounted: boolean;
  window?: WindowHandle;
  control?: ControlId;
  tab?: Tab;
}

/** After a launch, which windows count as the launched application's. */
interface LaunchFence {
  app: string;
  admits(window: WindowInfo): boolean;
}

export function bindAnchor(name: string, anchor: Anchor, lookup: Lookup): BoundAnchor {
  const { type, parent, process, pid, selector } = anchor;
  return {
    name,
    type,
    parent,
    orNew: anchor.or_new,
    mounted: false,
    written: selector,
    app: process === undefined ? undefined : appKey(fill(process, lookup)),
    pid: pid === undefined ? undefined : fill(pid, lookup),
    selector: selector === undefined ? undefined : bindSelector(selector, lookup),
  };
}

/** Whether the list of windows can answer this test. The others need the window's own control. */
const isListed = ({ attribute, values }: SelectorStep['predicates'][number]) =>
  attribute === 'name' ||
  (attribute === 'role' && values.every((role) => role === 'window' || role === 'dialog'));

/** The windows that fit by process and title, the topmost first, and main windows before their dialogs. */
export function windowsFitting(
  { app, pid, selector }: BoundAnchor,
  windows: readonly WindowInfo[],
): WindowInfo[] {
  const step = { climb: 0, predicates: selector?.steps[0]?.predicates.filter(isListed) ?? [] };
  return windows
    .filter(
      ({ process }) =>
        (app === undefined || process.app === app) && (pid === undefined || process.pid === Number(pid)),
    )
    .filter(({ kind, title }) =>
      fitsStep(step, { role: kind === 'dialog' ? kind : 'window', nativeRole: 'window', name: title }),
    )
    .sort((a, b) => Number(a.owner !== undefined) - Number(b.owner !== undefined));
}

function preferring<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** One flow's anchors. */
export class Anchors {
  fence?: LaunchFence;
  readonly #anchors = new Map<string, BoundAnchor>();
  readonly #around: Surroundings;
  readonly #dialogs: OpenedDialogs;

  /** A subflow shares the mounted windows of its `caller` that it declares under the same name. */
  constructor(
    declared: Record<string, Anchor>,
    lookup: Lookup,
    around: Surroundings,
    dialogs: OpenedDialogs,
    caller?: Anchors,
  ) {
    this.#around = around;
    this.#dialogs = dialogs;
    this.fence = caller?.fence;
    for (const [name, anchor] of Object.entries(declared)) {
      const shared = caller && caller.#anchors.get(name);
      const own = {
        ...bindAnchor(name, anchor, lookup),
        window: new Map(Object.entries(around.locked)).get(name),
      };
      this.#anchors.set(
        name,
        shared?.mounted && isLastingAnchor(shared) && isLastingAnchor(anchor) ? shared : own,
      );
    }
  }

  get(name: string): BoundAnchor {
    const anchor = this.#anchors.get(name);
    if (!anchor) throw new NotMounted(`scope '${name}' is not mounted: this workflow does not declare it.`);
    return anchor;
  }

  tabOf(scope: string): Tab {
    const { tab } = this.requireMounted(scope);
    if (!tab) throw new DeskhandError('invalid_request', `scope '${scope}' is not a tab.`);
    return tab;
  }

  requireMounted(name: string): BoundAnchor {
    const anchor = this.get(name);
    if (!anchor.mounted)
      throw new NotMounted(`scope '${name}' is not mounted.`, `Add it to a phase's "mount".`);
    return anchor;
  }

  async mount(call: Call, name: string, timeoutMs: number): Promise<void> {
    const anchor = this.get(name);
    if (anchor.mounted) return;
    if (anchor.type === 'Root') await this.awaitWindow(call, anchor, timeoutMs);
    if (anchor.type === 'Browser') anchor.window = await this.#browserFor(call, anchor);
    if (anchor.type === 'Tab' && anchor.parent) {
      await this.mount(call, anchor.parent, timeoutMs);
      const blank = !anchor.selector?.steps[0]?.predicates.length;
      anchor.tab = await Tab.mount(
        call,
        this.get(anchor.parent).window ?? 0,
        blank ? undefined : anchor.selector,
        anchor.orNew,
      );
      this.#dialogs.pageChanged(anchor.tab.window);
    }
    anchor.mounted = true;
  }

  async #browserFor(call: Call, anchor: BoundAnchor): Promise<WindowHandle> {
    const app = anchor.app ?? defaultBrowser();
    const open = await reachableBrowsers(call, app);
    if (!open.length) {
      const started = await attachBrowser(call, app);
      this.#around.started.add(started);
      return started;
    }
    const window = this.#meant(anchor, windowsFitting({ ...anchor, app: undefined }, open), () => true);
    if (window) return window.handle;
    throw new DeskhandError(
      'missing_window',
      `anchor '${anchor.name}': no open window of ${word(app)} fits it.`,
    );
  }

  async unmount(call: Call, name: string): Promise<void> {
    const anchor = this.get(name);
    if (isLastingAnchor(anchor)) return;
    const { tab } = anchor;
    Object.assign(anchor, { mounted: false, window: undefined, control: undefined, tab: undefined });
    if (tab) this.#dialogs.pageChanged(tab.window);
    await tab?.release(call);
  }

  /** The names of the anchors that hold a tab. */
  tabs(): string[] {
    return [...this.#anchors.values()].filter((anchor) => anchor.tab).map((anchor) => anchor.name);
  }

  awaitWindow(call: Call, anchor: BoundAnchor, timeoutMs: number): Promise<void> {
    return Watch.run(call, 'mount', anchor.name, async (watch) => {
      if (await watch.until(timeoutMs, () => this.windowOf(anchor, watch))) return;
      const { usable } = await watch.windows();
      const own = usable.filter(({ process }) => process.app === anchor.app);
      const open = (own.length ? own : usable)
        .slice(0, 8)
        .map(({ title, process }) => `${quote(title, 60)} (${word(process.app)})`);
      const expected = `a ${this.fence ? 'new ' : ''}window${anchor.app ? ` of ${word(anchor.app)}` : ''} that fits ${anchor.selector?.text ?? '*'}`;
      const error = new DeskhandError(
        'missing_window',
        `anchor '${anchor.name}': no window came within ${timeoutMs} ms`,
      );
      const found = open.join(', ') || 'no windows';
      const plain = {
        problem: `${capitalized(windowInWords(anchor))} ${this.fence ? 'did not open' : 'is not open'}.`,
        instead: open.length ? `these were open: ${found}` : undefined,
      };
      const lost = windowOffers(anchor, own.filter(this.fence?.admits ?? Boolean), this.#around);
      throw new RunError(error, { expected, found, plain, lost });
    });
  }

  /** The window that an anchor is in. Once found, it stays locked, whatever its title becomes. */
  async windowOf(anchor: BoundAnchor, watch: Watch): Promise<WindowHandle | undefined> {
    if (!isWindowAnchor(anchor)) return this.windowOf(this.get(anchor.parent ?? ''), watch);
    if (anchor.window !== undefined && anchor.type !== 'Session') return anchor.window;
    const { all, usable: shown } = await watch.windows();
    // The operator has allowed whichever window fits, so its title is compared, though it is not told.
    const usable = shown.map(
      (one) => (this.#around.mayAdopt(one) && all.find(({ handle }) => handle === one.handle)) || one,
    );
    if (all.some(({ handle }) => handle === anchor.window)) return anchor.window;
    const { fence } = this;
    const fenced = fence && (anchor.app ?? fence.app) === fence.app;
    const fitting = await this.#fitting(anchor, fenced ? usable.filter(fence.admits) : usable, all, watch);
    if (fenced) for (const { process } of fitting) this.#dialogs.pids.add(process.pid);
    const window = this.#meant(anchor, fitting, (one) =>
      watch.call.session.access.wouldAllow({ window: one, all }, 'see'),
    );
    if (!window) return undefined;
    this.#around.adopt(window);
    this.#dialogs.matchedWindow(window.handle);
    if (this.#isStartedNow(window)) this.#around.started.add(window.handle);
    watch.call.session.identities.set(window.handle, window.process);
    return (anchor.window = window.handle);
  }

  /** A window that the operator has left out of the grant counts only if no other fits, and so does a dialog. */
  async #fitting(anchor: BoundAnchor, windows: WindowInfo[], all: readonly WindowInfo[], watch: Watch) {
    const seen = (window: WindowInfo) => watch.call.session.access.wouldAllow({ window, all }, 'see');
    const [first] = anchor.selector?.steps ?? [];
    const fitting = [];
    for (const window of windowsFitting(anchor, windows)) {
      if (first && !first.predicates.every(isListed)) {
        this.#around.adopt(window);
        const view = seen(window) ? await watch.view(window.handle) : undefined;
        if (!view || !fitsStep(first, { ...view.tree.root, name: window.title })) continue;
      }
      fitting.push(window);
    }
    const granted = preferring(fitting, (window) => seen(window) || this.#around.mayAdopt(window));
    return preferring(granted, ({ owner }) => owner === undefined);
  }

  /** Which window is on top is chance, and it may be the person's. */
  #meant(anchor: BoundAnchor, fitting: WindowInfo[], isSeen: (window: WindowInfo) => boolean) {
    const own =
      fitting.find((window) => this.#isStartedNow(window)) ??
      fitting.find(({ handle }) => this.#around.started.has(handle));
    const nth = anchor.selector?.steps[0]?.nth;
    if (nth !== undefined) return fitting.at(nth);
    if (own || fitting.length < 2) return own ?? fitting[0];
    const listed = fitting
      .slice(0, 8)
      .map((window) => `\n  - ${windowLabel(window)}${isSeen(window) ? ` ${quote(window.title, 80)}` : ''}`);
    throw new DeskhandError(
      'ambiguous',
      `anchor '${anchor.name}' fits ${fitting.length} windows:${listed.join('')}`,
      {
        hint: 'Close the others, or narrow its selector, as in [name^=Invoice]. To take the topmost, add :first.',
      },
    );
  }

  #isStartedNow({ handle, process }: WindowInfo): boolean {
    return !this.#dialogs.before.has(handle) && this.#dialogs.pids.has(process.pid);
  }

  /** Like `nodeIn`, but only what the anchor has already resolved to. */
  cachedIn(anchor: BoundAnchor, tree: WindowTree): ControlNode | undefined {
    return isWindowAnchor(anchor) ? tree.root : tree.nodes().find(({ id }) => id === anchor.control);
  }

  /** The anchor's control in a tree of its window: the one found before, for as long as it lives. */
  nodeIn(anchor: BoundAnchor, tree: WindowTree): ControlNode | undefined {
    if (anchor.type === 'Tab') return anchor.tab?.pageIn(tree.root);
    const cached = this.cachedIn(anchor, tree);
    if (cached) return cached;
    const parent = this.nodeIn(this.get(anchor.parent ?? ''), tree);
    const [node] =
      parent && anchor.selector
        ? queryAll(parent, anchor.selector, { leading: 'scope', root: tree.root })
        : [];
    // A hidden control may be a stand-in for one that is about to show.
    if (node && !node.offscreen) anchor.control = node.id;
    return node;
  }
}
