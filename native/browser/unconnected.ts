import { setTimeout as pause } from 'node:timers/promises';
import {
  DeskhandError,
  flatten,
  hasCode,
  type Control,
  type ControlNode,
  type Reach,
  type WindowDriver,
  type WindowInfo,
} from '../port/index.ts';

/** Enough to find the pages, which lie near the root. */
const MAX_NODES = 2000;
/** A page that has just begun to load is not in the tree yet. */
const PAGE_WAIT_MS = 3000;
const POLL_MS = 100;
const MAX_REMEMBERED = 100;
/** Parts of the browser's own interface that it draws as pages. */
const OWN_INTERFACE = /^chrome:\/\/[\w-]+\.top-chrome\//;

/** The pages that each window showed when it was last read whole. Reading just those again is much quicker. */
const lastShown = new Map<number, { title: string; pages?: Control[] }>();

function pagesIn(node: ControlNode): ControlNode[] {
  if (node.role !== 'document') return node.children.flatMap(pagesIn);
  return OWN_INTERFACE.test(node.value ?? '') ? [] : [node];
}

const fingerprint = ({ value, bounds, offscreen }: Control) => JSON.stringify([value, bounds, offscreen]);

function unknownAddress(): DeskhandError {
  const message =
    'This browser does not tell which address it shows, and a local file would need the "exec" ability.';
  return new DeskhandError('permission_denied', message, {
    hint: 'Start a browser with launch, have the user start theirs with --force-renderer-accessibility, or ask for "exec".',
  });
}

/** A browser with no protocol connection, for a caller that may not reach every address. Its tree tells the address. */
export function unconnectedDriver(window: WindowInfo, native: WindowDriver, reach: Reach): WindowDriver {
  const refusalOf = ({ value }: Control) => (value ? reach.refusal(value) : undefined);

  async function stillShown(signal: AbortSignal): Promise<Control[] | undefined> {
    const known = lastShown.get(window.handle);
    if (known?.title !== window.title || !known.pages?.length) return undefined;
    try {
      const now = await Promise.all(known.pages.map(({ id }) => native.read(window, id, signal)));
      return now.map(fingerprint).join() === known.pages.map(fingerprint).join() ? now : undefined;
    } catch (error) {
      if (hasCode(error, 'stale_observation')) return undefined;
      throw error;
    }
  }

  /** Nothing, if the browser shows no controls at all. */
  async function readShown(signal: AbortSignal): Promise<Control[] | undefined> {
    const options = { view: 'raw', maxNodes: MAX_NODES, skipDocuments: true } as const;
    const { root, unavailable } = await native.tree(window, options, signal);
    const all = pagesIn(root).map(({ children: _children, ...page }) => page);
    const showing = all.filter(({ offscreen }) => !offscreen);
    const known = lastShown.get(window.handle);
    // A page's alert takes the page's place in the tree.
    const isAsking =
      !all.length && known?.title === window.title && flatten(root).some(({ role }) => role === 'dialog');
    const pages = isAsking ? known.pages : showing.length ? showing : all;
    if (lastShown.size >= MAX_REMEMBERED) lastShown.clear();
    lastShown.set(window.handle, { title: window.title, pages: unavailable ? undefined : pages });
    return lastShown.get(window.handle)?.pages;
  }

  /** Pixels show a page whether or not the tree does, so for them every page must be there, and be read afresh. */
  async function requireInReach(signal: AbortSignal, forPixels = false): Promise<Control[]> {
    // One that showed no controls at the last look has had its time.
    const known = lastShown.get(window.handle);
    const deadline = performance.now() + (known && !known.pages ? 0 : PAGE_WAIT_MS);
    for (;;) {
      const pages = (!forPixels && (await stillShown(signal))) || (await readShown(signal));
      const refusal = pages?.map(refusalOf).find(Boolean);
      if (refusal) throw refusal;
      if (pages?.every(({ value }) => value) && (pages.length || !forPixels)) return pages;
      if (performance.now() >= deadline) throw unknownAddress();
      await pause(POLL_MS, undefined, { signal });
    }
  }

  /** Checked afterwards too: the page may have been replaced meanwhile. */
  async function reading<T>(signal: AbortSignal, read: () => Promise<T>, forPixels = false): Promise<T> {
    await requireInReach(signal, forPixels);
    const result = await read();
    await requireInReach(signal, forPixels);
    return result;
  }

  /** Without the pages of other tabs that are out of reach, or whose address is not known. */
  function withinReach(node: ControlNode): ControlNode {
    if (node.role !== 'document') return { ...node, children: node.children.map(withinReach) };
    const isKept = node.value && (OWN_INTERFACE.test(node.value) || !refusalOf(node));
    return isKept ? node : { ...node, name: '', value: undefined, children: [] };
  }

  return {
    ...native,
    async tree(_window, options, signal) {
      const read = () => native.tree(window, options, signal);
      if (!(await stillShown(signal)) && !(await readShown(signal))) {
        // A tree without controls shows nothing of the page, and says how to get them.
        const bare = await read();
        if (bare.unavailable) return bare;
      }
      const tree = await reading(signal, read);
      return options.root ? tree : { ...tree, root: withinReach(tree.root) };
    },
    read: (_window, id, signal) => reading(signal, () => native.read(window, id, signal)),
    async focused(_window, signal) {
      const control = await reading(signal, () => native.focused(window, signal));
      const refusal =
        /^\s*javascript:/i.test(control?.value ?? '') && !control?.multiline && reach.refusal('javascript:');
      if (refusal) throw refusal;
      return control;
    },
    controlAt: (_window, point, signal) => reading(signal, () => native.controlAt(window, point, signal)),
    text: (_window, id, span, signal) => reading(signal, () => native.text(window, id, span, signal)),
    table: (_window, id, rows, signal) => reading(signal, () => native.table(window, id, rows, signal)),
    findItem: (_window, id, name, signal) => reading(signal, () => native.findItem(window, id, name, signal)),
    capture: (_window, signal) => reading(signal, () => native.capture(window, signal), true),
    async perform(_window, id, action, signal) {
      await requireInReach(signal);
      await native.perform(window, id, action, signal);
    },
    menu: (_window, path, signal) => native.menu(window, path, signal),
    post: (_window, events, signal) => native.post(window, events, signal),
  };
}
