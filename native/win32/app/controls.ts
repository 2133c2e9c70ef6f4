import { searchTrait } from '../../faithful/search-fields.ts';
import { faithfulTrait } from '../../faithful/table.ts';
import { contains, familyOf, flatten, isOnScreen } from '../../port/index.ts';
import type {
  Control,
  ControlAction,
  ControlId,
  ControlNode,
  Point,
  Span,
  TablePage,
  Tree,
  TreeOptions,
  WindowInfo,
} from '../../port/index.ts';
import type { Scope } from '../api/com.ts';
import { user32 } from '../api/ffi.ts';
import { ifPresent } from '../msaa/accessible.ts';
import { isMsaaId, Msaa } from '../msaa/msaa.ts';
import { classOf, rootOf, threadStateOf, windowAt } from '../system/window-facts.ts';
import { locate } from '../system/window-list.ts';
import type { Client } from '../uia/client.ts';
import { Uia } from '../uia/uia.ts';
import { unlessFaulty, Visit } from '../uia/visit.ts';
import { cannot, stale, Walk, type Accessibility } from '../controls/accessibility.ts';
import { isListViewCell, ListView } from '../controls/list-view.ts';
import { isHiddenWindow } from '../controls/native-controls.ts';

const WHOLE_WINDOW: TreeOptions = { view: 'control', maxNodes: 3000 };
const GLANCE: TreeOptions = { view: 'control', maxNodes: 20 };

/** LibreOffice's dialogs and menus never answer a request for a whole subtree. */
const HANGS_UI_AUTOMATION = /^SAL(SUBFRAME|TMPSUBFRAME|MENU)$/;

/** For each window that has been read, whether MSAA had to serve. */
const servedByMsaa = new Map<number, boolean>();

/** Windows supplies a title bar for any window, whatever its application tells. */
const isBare = (root: ControlNode) =>
  !root.omitted && root.children.every(({ role }) => role === 'title bar');

/** Windows gives a native window's element the runtime id 42, then its handle. 0 for any other. */
function nativeWindowOf(id: ControlId): number {
  return Number(/^(?:42\.(-?\d+)$|msaa:(-?\d+)::)/.exec(id)?.slice(1).find(Boolean) ?? 0);
}

function traitsOf(control: Control): Partial<Control> {
  return { ...faithfulTrait('windows', control), ...searchTrait(control) };
}

function asWindow<Node extends Control>(node: Node, window: WindowInfo): Node {
  const role =
    window.kind === 'popup'
      ? node.role
      : window.kind === 'dialog' || node.role === 'dialog'
        ? 'dialog'
        : 'window';
  return { ...node, role, name: node.name || window.title, window: window.handle };
}

/** The controls of one window with its dialogs and popups, for one call. */
export class Controls {
  readonly #handle: number;
  readonly #uia?: Uia;
  readonly #msaa: Msaa;
  readonly #signal: AbortSignal;
  #family?: { window: WindowInfo; members: WindowInfo[] };

  constructor(window: number, client: Client | undefined, scope: Scope, signal: AbortSignal) {
    this.#handle = window;
    this.#signal = signal;
    this.#uia = client && new Uia(new Visit(client, scope, signal), window);
    this.#msaa = new Msaa(scope, signal);
  }

  /** The interface that an id came from. */
  source(id: ControlId): Accessibility {
    if (isMsaaId(id)) return this.#msaa;
    if (!this.#uia) throw stale();
    return this.#uia;
  }

  async tree(options: TreeOptions = WHOLE_WINDOW): Promise<Tree> {
    this.#family = undefined;
    const { window } = this.#members();
    const walk = this.#walk(options);
    const top = options.root === undefined ? window : this.#windowWithId(options.root);
    const root = top
      ? await this.#windowTree(top, walk)
      : await this.source(options.root ?? '').subtree(options.root ?? '', walk);
    for (const node of flatten(root)) Object.assign(this.#shown(node), traitsOf(node));
    for (const node of flatten(root)) await this.#markListView(node);
    const unavailable =
      top === window && isBare(root) && isOnScreen(window)
        ? 'This window tells Windows nothing of its controls. A Java application needs its own bridge, and a web view may answer at a second look; otherwise work from the image.'
        : undefined;
    return { root, truncated: walk.truncated, unavailable };
  }

  async read(id: ControlId): Promise<Control> {
    if (isListViewCell(id)) {
      const cell = await ListView.useCell(id, this.#signal, (list, place) => list.cell(place));
      if (!cell) throw stale();
      return cell;
    }
    return this.#markListView(this.#shown(this.#marked(await this.source(id).read(id))));
  }

  async table(id: ControlId, rows: Span): Promise<TablePage> {
    const window = await this.#listViewOf(id);
    return window
      ? ListView.use(window, this.#signal, (list) => list.page(rows))
      : this.source(id).table(id, rows);
  }

  async findItem(id: ControlId, name: string): Promise<Control | undefined> {
    const window = await this.#listViewOf(id);
    return window
      ? ListView.use(window, this.#signal, (list) => list.find(name))
      : this.source(id).findItem(id, name);
  }

  async cellAt(id: ControlId, place: NonNullable<Control['cell']>): Promise<Control | undefined> {
    const window = await this.#listViewOf(id);
    return window
      ? ListView.use(window, this.#signal, (list) => list.cell(place))
      : this.source(id).cellAt?.(id, place);
  }

  /** Checks that it can be done, and gives the function that does it. */
  async prepare(id: ControlId, action: ControlAction): Promise<() => Promise<unknown>> {
    if (!isListViewCell(id)) return this.source(id).prepare(id, action);
    if (action.type !== 'scrollIntoView')
      throw cannot(await this.read(id), 'be worked through accessibility');
    return () => ListView.useCell(id, this.#signal, (list, { row }) => list.show(row));
  }

  /** The native list view that this control is, where accessibility does not offer it as a grid. Otherwise 0. */
  async #listViewOf(id: ControlId): Promise<number> {
    const window = nativeWindowOf(id);
    return ListView.isAt(window) && !(await this.source(id).read(id)).grid ? window : 0;
  }

  async #markListView(control: Control & Partial<ControlNode>): Promise<Control> {
    const window = nativeWindowOf(control.id);
    if (control.grid || !ListView.isAt(window)) return control;
    control.grid = await ListView.use(window, this.#signal, (list) => list.size());
    if (control.role === 'list') return control;
    return Object.assign(
      control,
      { role: 'table' },
      control.children && { omitted: control.grid.rows || undefined },
    );
  }

  async focused(): Promise<Control | undefined> {
    const { members } = this.#members();
    const front = members.find(({ handle }) => handle === rootOf(user32.GetForegroundWindow()));
    const { hwndFocus } = threadStateOf(front?.handle ?? this.#handle);
    const owner = members.find(({ handle }) => handle === rootOf(hwndFocus));
    const window = owner ?? front;
    const control =
      window && (await (await this.#sourceOf(window)).focused(owner ? hwndFocus : 0, front !== undefined));
    return control && this.#marked(control);
  }

  async controlAt(point: Point): Promise<Control | undefined> {
    const window = this.#members().members.find(
      (member) => isOnScreen(member) && contains(member.bounds, point),
    );
    if (!window) return undefined;
    const hit = windowAt(point) === window.handle && (await (await this.#sourceOf(window)).hitTest?.(point));
    if (hit) return this.#marked(hit);
    const area = ({ bounds }: Control) => (bounds ? bounds.width * bounds.height : 0);
    const under = flatten(await this.#ownTree(window, this.#walk(WHOLE_WINDOW))).filter(
      ({ bounds }) => bounds && contains(bounds, point),
    );
    const deepest = under.reverse().sort((a, b) => area(a) - area(b))[0];
    return deepest && this.read(deepest.id);
  }

  #members() {
    if (!this.#family) {
      const { window, all } = locate(this.#handle);
      this.#family = { window, members: familyOf(window, all) };
    }
    return this.#family;
  }

  #walk(options: TreeOptions): Walk {
    return new Walk(
      options,
      this.#members().members.map(({ handle }) => handle),
    );
  }

  #windowWithId(id: ControlId): WindowInfo | undefined {
    const handle = nativeWindowOf(id);
    if (!handle || rootOf(handle) !== handle) return undefined;
    return this.#members().members.find((member) => member.handle === handle);
  }

  /** In a minimised window nothing has a place, so only a native control can be known to be hidden. */
  #shown(control: Control): Control {
    if (!control.hidden || !user32.IsIconic(this.#handle)) return control;
    return Object.assign(control, { hidden: isHiddenWindow(nativeWindowOf(control.id)) || undefined });
  }

  /** A window must read the same by itself as it does in a tree. */
  #marked(control: Control): Control {
    const window = this.#windowWithId(control.id);
    return window ? asWindow(control, window) : { ...control, ...traitsOf(control) };
  }

  async #sourceOf(window: WindowInfo): Promise<Accessibility> {
    if (!servedByMsaa.has(window.handle)) await this.#ownTree(window, this.#walk(GLANCE));
    return (!servedByMsaa.get(window.handle) && this.#uia) || this.#msaa;
  }

  async #windowTree(window: WindowInfo, walk: Walk): Promise<ControlNode> {
    const root = asWindow(await this.#ownTree(window, walk), window);
    for (const owned of this.#members().members.toReversed()) {
      if (owned.owner !== window.handle || !isOnScreen(owned)) continue;
      if (!walk.hasRoom()) root.omitted = (root.omitted ?? 0) + 1;
      else {
        try {
          root.children.push(await this.#windowTree(owned, walk));
        } catch (error) {
          // Tool tips and menus come and go while they are being read.
          if (user32.IsWindowVisible(owned.handle) && owned.kind !== 'popup') throw error;
        }
      }
    }
    return root;
  }

  async #ownTree({ handle }: WindowInfo, walk: Walk): Promise<ControlNode> {
    const before = walk.count;
    const uia = HANGS_UI_AUTOMATION.test(classOf(handle)) ? undefined : this.#uia;
    const modern = uia && (await unlessFaulty(uia.windowTree(handle, walk)));
    servedByMsaa.set(handle, !modern);
    if (modern && !isBare(modern)) return modern;
    if (!modern) {
      walk.rewind(before);
      return this.#msaa.windowTree(handle, walk);
    }
    const older = await ifPresent(this.#msaa.windowTree(handle, walk));
    if (!older || isBare(older)) return modern;
    servedByMsaa.set(handle, true);
    return older;
  }
}
