import {
  contains,
  DeskhandError,
  flatten,
  foldToView,
  isPageControl,
  PAGE_CONTROL_PREFIX,
  plainLabel,
  type Control,
  type ControlId,
  type ControlNode,
  type Tree,
  type TreeOptions,
  type WindowDriver,
} from '../port/index.ts';
import { textOf } from './scripts/fields.ts';
import { perform, requireNoSecret } from './page/page-actions.ts';
import { captureWindow } from './page/page-capture.ts';
import { dialogTree, workDialog } from './page/page-dialog.ts';
import { PageInput } from './page/page-input.ts';
import { PageTable } from './page/page-tables.ts';
import { madeUp, readPage } from './page/page-tree.ts';
import type { Handle, PageView } from './page/page-view.ts';
import { DialogOpen, type PageFrame } from './tabs/tab.ts';
import { tabsOf } from './tab-commands.ts';
import type { WindowPages } from './window-pages.ts';

/** The page through the DevTools protocol; the browser's own controls through the desktop's driver. */
export function browserDriver(pages: WindowPages, native: WindowDriver): WindowDriver {
  const { site } = pages;
  const { window, reach } = site;
  const frameId = `${PAGE_CONTROL_PREFIX}window:${window.handle}`;
  const bareWindow = (children: ControlNode[]) =>
    madeUp(frameId, 'window', window.title, { bounds: window.bounds, window: window.handle, children });

  /** The open dialog, if the page that shows it is in reach. */
  async function openDialog(): Promise<ControlNode | undefined> {
    const tab = await pages.showing();
    if (tab.dialog) pages.requireInReach(tab.id);
    return dialogTree(site, tab);
  }

  async function inView<T>(
    signal: AbortSignal,
    work: (pageView: PageView) => Promise<T>,
    blocked?: (dialog: ControlNode) => T | Promise<T>,
  ) {
    try {
      return await pages.read(await pages.showing(), signal, work);
    } catch (error) {
      const dialog = error instanceof DialogOpen && (await openDialog());
      if (dialog && blocked) return blocked(dialog);
      throw error;
    }
  }

  function partOf(dialog: ControlNode, id: ControlId): ControlNode {
    const part = flatten(bareWindow([dialog])).find((node) => node.id === id);
    if (!part) throw new DialogOpen();
    return part;
  }

  function onNode<T>(
    id: ControlId,
    signal: AbortSignal,
    work: (pageView: PageView, handle: Handle) => Promise<T>,
    blocked?: (part: ControlNode) => T,
  ) {
    return inView(
      signal,
      async (pageView) => work(pageView, await pageView.resolve(id)),
      blocked && ((dialog) => blocked(partOf(dialog, id))),
    );
  }

  function onTable<T>(id: ControlId, signal: AbortSignal, work: (table: PageTable) => Promise<T>) {
    return onNode(id, signal, async (pageView, handle) => work(await PageTable.at(pageView, handle)));
  }

  /** The browser's own controls show the page's title and address, so they are in reach only while it is. */
  async function ownControls(signal: AbortSignal): Promise<WindowDriver> {
    if (reach.pageOnly) {
      throw new DeskhandError(
        'permission_denied',
        "A grant for origins does not cover the browser's own controls.",
        {
          hint: 'Use the browser tool for tabs and addresses.',
        },
      );
    }
    await inView(
      signal,
      () => Promise.resolve(),
      () => undefined,
    );
    return native;
  }

  async function tree(options: TreeOptions, signal: AbortSignal): Promise<Tree> {
    const { root: wanted, view, hidden = false, maxNodes } = options;
    if (wanted && !isPageControl(wanted)) {
      const part = await (await ownControls(signal)).tree(window, options, signal);
      if (part.root.window !== window.handle) return { ...part, root: withoutPages(part.root) };
    }
    let announced: Tree['announced'];
    const whole = await inView(
      signal,
      async (pageView) => {
        const readOwn = async () => {
          const own = await native.tree(window, { view: 'raw', maxNodes, skipDocuments: true }, signal);
          pageView.alignWith(flatten(own.root));
          return own;
        };
        const aligned = reach.pageOnly ? undefined : readOwn();
        const [own, page] = await Promise.all([aligned, readPage(pageView, { hidden, aligned })]);
        const inReach = (frame: PageFrame) => !pageView.refusal(frame);
        announced = await pageView.tab.announcements.upToNow(pageView.frames, inReach);
        if (!own) return bareWindow([page]);
        const { children, ...frame } = withoutPages(own.root);
        const windows = children.filter((child) => child.window !== undefined);
        return {
          ...frame,
          children: [...windows, page, ...children.filter((child) => !windows.includes(child))],
        };
      },
      (dialog) => bareWindow([dialog]),
    );
    const root = wanted ? flatten(whole).find(({ id }) => id === wanted) : whole;
    if (!root) throw new DeskhandError('stale_observation', 'That control is not in the page now.');
    return { ...cutTo(withoutBlanks(foldToView(root, view)), maxNodes), announced };
  }

  /** The browser's own control that has the keyboard. What is typed in the address bar can be a script. */
  async function ownFocus(signal: AbortSignal): Promise<Control | undefined> {
    const control = reach.pageOnly || !window.active ? undefined : await native.focused(window, signal);
    if (!control?.bounds || control.role === 'document') return undefined;
    const refusal = /^\s*javascript:/i.test(control.value ?? '') && reach.refusal('javascript:');
    if (refusal) throw refusal;
    return control;
  }

  return {
    route: 'browser',
    tabs: tabsOf(pages),
    tree: (_window, options, signal) => tree(options, signal),
    async read(_window, id, signal) {
      if (id === frameId) return bareWindow([]);
      if (!isPageControl(id)) return (await ownControls(signal)).read(window, id, signal);
      return onNode(
        id,
        signal,
        (pageView, handle) => pageView.control(handle),
        (part): Control => part,
      );
    },
    focused: (_window, signal) =>
      inView<Control | undefined>(
        signal,
        async (pageView) => {
          const own = await ownFocus(signal);
          const area = own?.bounds;
          return area && area.y < pageView.viewport.y ? own : pageView.control(await pageView.deepest());
        },
        (dialog) => dialog.children.find(({ role }) => role === 'edit' || role === 'button'),
      ),
    controlAt: (_window, point, signal) =>
      inView(signal, async (pageView) =>
        contains(pageView.viewport, point)
          ? pageView.control(await pageView.deepest(pageView.toPage(point)))
          : (await ownControls(signal)).controlAt(window, point, signal),
      ),
    async text(_window, id, span, signal) {
      if (!isPageControl(id)) return (await ownControls(signal)).text(window, id, span, signal);
      const read = async (pageView: PageView, handle: Handle) => {
        requireNoSecret(await pageView.facts(handle));
        return pageView.call(handle, textOf, span);
      };
      return onNode(id, signal, read, ({ value, name }) => {
        const characters = [...(value ?? name)];
        return {
          text: characters.slice(span.start, span.start + span.count).join(''),
          total: characters.length,
        };
      });
    },
    async table(_window, id, rows, signal) {
      if (!isPageControl(id)) return (await ownControls(signal)).table(window, id, rows, signal);
      return onTable(id, signal, (table) => table.page(rows));
    },
    cellAt: async (_window, id, place, signal) =>
      isPageControl(id) ? onTable(id, signal, (table) => table.cell(place)) : undefined,
    drawn: (_window, id, withRows, signal) => onTable(id, signal, (table) => table.drawn(withRows)),
    async findItem(_window, id, name, signal) {
      if (!isPageControl(id)) return (await ownControls(signal)).findItem(window, id, name, signal);
      const { root } = await tree({ root: id, view: 'control', hidden: true, maxNodes: Infinity }, signal);
      return flatten(root).find((node) => node !== root && plainLabel(node.name) === plainLabel(name));
    },
    async perform(_window, id, action, signal) {
      if (!isPageControl(id)) return (await ownControls(signal)).perform(window, id, action, signal);
      const [tab, dialog] = [await pages.showing(), await openDialog()];
      if (dialog) return workDialog(site, tab, partOf(dialog, id), action);
      await pages.act(
        tab,
        signal,
        (pageView) => pageView.resolve(id),
        (pageView, handle, going) => perform(pageView, handle, action, going),
      );
    },
    menu: async (_window, path, signal) => (await ownControls(signal)).menu(window, path, signal),
    capture(_window, signal) {
      const whole = () => native.capture(window, signal);
      return inView(signal, (pageView) => captureWindow(pageView, whole), reach.pageOnly ? undefined : whole);
    },
    async post(_window, events, signal) {
      const prepare = (pageView: PageView) => Promise.resolve(new PageInput(pageView));
      await pages.act(await pages.showing(), signal, prepare, (_pageView, input, going) =>
        input.post(events, going),
      );
    },
  };
}

/** The desktop's own view of a page knows nothing of origins, and would show every control twice. */
function withoutPages(node: ControlNode): ControlNode {
  return { ...node, children: node.children.filter(({ role }) => role !== 'document').map(withoutPages) };
}

/** A browser paints nothing between its own controls, so no picture need be taken to see. Its dialogs may. */
function withoutBlanks(node: ControlNode): ControlNode {
  const isOwn = ({ id, window }: ControlNode) => !isPageControl(id) && window === undefined;
  const children = node.children.map((child) => (isOwn(child) ? withoutBlanks(child) : child));
  return { ...node, blanks: undefined, children };
}

function cutTo(root: ControlNode, maxNodes: number): Tree {
  if (flatten(root).length <= maxNodes) return { root, truncated: false };
  let left = maxNodes;
  let truncated = false;
  const cut = (node: ControlNode): ControlNode => {
    left--;
    const children = node.children.flatMap((child) => (left > 0 ? cut(child) : []));
    const omitted = node.children.length - children.length;
    truncated ||= omitted > 0;
    return { ...node, children, omitted: (node.omitted ?? 0) + omitted || undefined };
  };
  return { root: cut(root), truncated };
}
