import { DeskhandError, flatten, foldToView, isOnScreen, pickByLabel, pickOption } from '../port/index.ts';
import type {
  Control,
  ControlAction,
  ControlId,
  ControlNode,
  Frame,
  InputEvent,
  Point,
  Span,
  TablePage,
  TextPage,
  Tree,
  TreeOptions,
  WindowDriver,
  WindowInfo,
} from '../port/index.ts';
import { InputDevice } from './input-device.ts';
import type { MockControl, Rows } from './mock-control.ts';
import type { MockWindow } from './mock-window.ts';
import { productName } from '../port/order-form-spec.ts';
import { paint } from './paint.ts';
import type { Screen } from './screen.ts';

interface Placed {
  window: MockWindow;
  control: MockControl;
}

function describe({ window, control }: Placed, showing = window.showing().includes(control)): Control {
  return {
    ...control.describe(showing ? window.boundsOf(control) : undefined, window.focus === control),
    window: control === window.root ? window.handle : undefined,
    hidden: (!showing && window.hides(control)) || undefined,
  };
}

function unsupported(control: MockControl, what: string): DeskhandError {
  return new DeskhandError('unsupported_action', `${control.role} "${control.name}" cannot do "${what}".`);
}

function offered(control: MockControl): MockControl[] {
  return control.children.filter((child) => !child.hidden);
}

function rowsOf(control: MockControl): Rows {
  if (!control.rows) throw unsupported(control, 'rows');
  return control.rows;
}

function requireEnabled(control: MockControl): void {
  if (!control.enabled) throw new DeskhandError('invalid_target', `"${control.name}" is disabled.`);
}

export class MockDriver implements WindowDriver {
  readonly route = 'semantic';
  readonly #screen: Screen;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  async tree(info: WindowInfo, options: TreeOptions, signal: AbortSignal): Promise<Tree> {
    const top = await this.#reach(info, signal);
    const start = options.root ? this.#locate(top, options.root) : { window: top, control: top.root };
    if (top.unavailable) {
      return { root: { ...describe(start), children: [] }, truncated: false, unavailable: top.unavailable };
    }
    const read = ({ window, control }: Placed, showing: boolean): ControlNode => {
      const closed = options.hidden && control.expanded === false ? offered(control) : [];
      const owned = control === window.root ? window.owned : [];
      const children = [
        ...control.showing.map((child) => read({ window, control: child }, showing)),
        ...closed.map((child) => read({ window, control: child }, false)),
        ...owned.map((other) => read({ window: other, control: other.root }, true)),
      ];
      const omitted = (control.rows && control.rows.count - children.length) || undefined;
      return { ...describe({ window, control }, showing), children, omitted };
    };
    const root = foldToView(read(start, !describe(start).offscreen), options.view);
    const nodes = flatten(root);
    const dropped = new Set(nodes.slice(Math.max(1, options.maxNodes)));
    for (const node of nodes) {
      const kept = node.children.filter((child) => !dropped.has(child));
      if (kept.length === node.children.length) continue;
      node.omitted = (node.omitted ?? 0) + node.children.length - kept.length;
      node.children = kept;
    }
    return { root, truncated: dropped.size > 0 };
  }

  async read(info: WindowInfo, id: ControlId, signal: AbortSignal): Promise<Control> {
    return describe(this.#locate(await this.#reach(info, signal), id));
  }

  async focused(info: WindowInfo, signal: AbortSignal): Promise<Control | undefined> {
    const top = await this.#reach(info, signal);
    const window = top.family.findLast((member) => member.modal || member === this.#screen.active) ?? top;
    return window.focus && !top.unavailable ? describe({ window, control: window.focus }) : undefined;
  }

  async controlAt(info: WindowInfo, point: Point, signal: AbortSignal): Promise<Control | undefined> {
    const top = await this.#reach(info, signal);
    for (const window of top.unavailable ? [] : top.family.reverse()) {
      const control = window.controlAt(point);
      if (control) return describe({ window, control });
    }
    return undefined;
  }

  async text(info: WindowInfo, id: ControlId, span: Span, signal: AbortSignal): Promise<TextPage> {
    const { control } = this.#locate(await this.#reach(info, signal), id);
    if (control.password) throw new DeskhandError('hard_denied', 'Password fields are never read.');
    const characters = [...(control.text ?? control.name)];
    return {
      text: characters.slice(span.start, span.start + span.count).join(''),
      total: characters.length,
      selection: control.buffer?.selection,
    };
  }

  async table(info: WindowInfo, id: ControlId, span: Span, signal: AbortSignal): Promise<TablePage> {
    const totalRows = rowsOf(this.#locate(await this.#reach(info, signal), id).control).count;
    const length = Math.max(0, Math.min(span.count, totalRows - span.start));
    const rows = Array.from({ length }, (_, offset) => [productName(span.start + offset)]);
    return { headers: ['Product'], rows, totalRows };
  }

  async findItem(info: WindowInfo, id: ControlId, name: string, signal: AbortSignal) {
    const { window, control } = this.#locate(await this.#reach(info, signal), id);
    const row = rowsOf(control).named(name);
    return row && describe({ window, control: row });
  }

  async perform(info: WindowInfo, id: ControlId, action: ControlAction, signal: AbortSignal): Promise<void> {
    const placed = this.#locate(await this.#reach(info, signal), id);
    const { window, control } = placed;
    const effect = this.#effectOf(placed, action);
    if (action.type !== 'scrollIntoView') requireEnabled(control);
    if (!effect) throw unsupported(control, action.type);
    window.log.push({ kind: 'action', control: control.name, action });
    effect();
    window.changed(control.buffer || control.range ? 'value' : 'state');
  }

  async menu(info: WindowInfo, path: readonly string[], signal: AbortSignal): Promise<void> {
    const window = await this.#reach(info, signal);
    const bar = window.all().find((control) => control.role === 'menu bar' && !control.hidden);
    if (!bar) throw new DeskhandError('not_found', 'This window has no menu bar.');
    let item = bar;
    for (const label of path) {
      item = pickByLabel(offered(item), label, item.name ? `the menu "${item.name}"` : 'the menu bar');
      requireEnabled(item);
    }
    if (!item.onInvoke) throw new DeskhandError('invalid_target', `"${item.name}" is a menu, not a command.`);
    window.log.push({ kind: 'menu', path });
    window.closePopups();
    window.activateControl(item);
  }

  async capture(info: WindowInfo, signal: AbortSignal): Promise<Frame> {
    await this.#screen.reach(signal);
    const window = this.#screen.find(info.handle);
    if (!isOnScreen(window.info)) throw new DeskhandError('target_minimized', 'The window is minimised.');
    const source = { ...window.bounds };
    const { width, height } = source;
    return {
      width,
      height,
      source,
      pixels: paint(window),
      method: 'mock',
      maybeCovered: false,
      redactions: [],
    };
  }

  async post(info: WindowInfo, events: readonly InputEvent[], signal: AbortSignal): Promise<void> {
    const device = new InputDevice(this.#screen, await this.#reach(info, signal));
    for (const event of events) device.deliver(event);
  }

  #effectOf({ window, control }: Placed, action: ControlAction): (() => void) | undefined {
    const { buffer, range, rows, cell } = control;
    switch (action.type) {
      case 'invoke':
      case 'toggle':
      case 'select':
        return control.capabilities().includes(action.type)
          ? () => window.activateControl(control)
          : undefined;
      case 'focus':
        return control.focusable ? () => window.focusOn(control) : undefined;
      case 'leave':
      case 'scrollTo':
      case 'selectCells':
        return undefined;
      case 'selectText':
        return buffer && (() => buffer.select(action.start, action.end));
      case 'expand':
        return control.expanded === undefined ? undefined : () => window.expand(control, action.expanded);
      case 'setText':
        return buffer && (() => buffer.replace(action.text));
      case 'insertText':
        return buffer && (() => buffer.insert(action.text));
      case 'setRange':
        return (
          range && (() => (control.value = String(Math.max(range.min, Math.min(range.max, action.value)))))
        );
      case 'scroll':
        return rows && (() => rows.scrollBy(action.dy));
      case 'scrollIntoView': {
        const table = window.all().find((other) => cell && other.rows?.made.get(cell.row) === control);
        return () => cell && table?.rows?.scrollTo(cell.row);
      }
      case 'choose': {
        if (!rows && control.role !== 'combo box') return undefined;
        const row = rows?.named(action.option);
        const option = row ?? pickOption(offered(control), action.option, `"${control.name}"`);
        return () => window.activateControl(option);
      }
    }
  }

  async #reach(info: WindowInfo, signal: AbortSignal): Promise<MockWindow> {
    await this.#screen.reach(signal, info.process.pid);
    return this.#screen.find(info.handle);
  }

  #locate(top: MockWindow, id: ControlId): Placed {
    // A popup comes before its owner, which also holds its items.
    for (const window of top.family.reverse()) {
      const control = window.all().find((candidate) => candidate.id === id);
      if (control) return { window, control };
    }
    throw new DeskhandError('stale_observation', 'That control is gone.');
  }
}
