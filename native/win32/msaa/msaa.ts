import { flatten, foldToView } from '../../port/index.ts';
import type { Control, ControlAction, ControlId, ControlNode, Span, TablePage } from '../../port/index.ts';
import type { Scope } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { cannot, requireWorkable, stale, Walk, type Accessibility } from '../controls/accessibility.ts';
import { editTraits, passwordRefused, replaceSelection } from '../controls/native-controls.ts';
import { rootOf } from '../system/window-facts.ts';
import { pageOf } from '../text.ts';
import {
  childCountOf,
  childrenOf,
  clientOf,
  describe,
  handleOf,
  ifPresent,
  type Accessible,
} from './accessible.ts';

/** Each property is a call of its own, so long lists are cut short. */
const MOST_CHILDREN = 200;
const MOST_SEARCHED = 1000;
const DEEPEST = 40;

export const isMsaaId = (id: ControlId): boolean => id.startsWith('msaa:');

/** The older accessibility interface, for one call. It serves where UI Automation gives nothing. */
export class Msaa implements Accessibility {
  readonly #scope: Scope;
  readonly #signal: AbortSignal;

  constructor(scope: Scope, signal: AbortSignal) {
    this.#scope = scope;
    this.#signal = signal;
  }

  async windowTree(window: number, walk: Walk) {
    const client = await clientOf(this.#scope, window);
    return foldToView(await this.#node(client, await describe(client), walk, 0), walk.options.view);
  }

  async subtree(id: ControlId, walk: Walk) {
    const { accessible, control } = await this.#live(id);
    return foldToView(await this.#node(accessible, control, walk, 0), walk.options.view);
  }

  async read(id: ControlId) {
    return (await this.#live(id)).control;
  }

  async focused(focus: number): Promise<Control | undefined> {
    if (!focus) return undefined;
    const nodes = flatten(
      await this.windowTree(focus, new Walk({ view: 'raw', maxNodes: MOST_SEARCHED }, [])),
    );
    const node = nodes.findLast(({ focused }) => focused) ?? nodes[0];
    return node && this.read(node.id);
  }

  async text(id: ControlId, span: Span) {
    const { accessible, control } = await this.#live(id);
    if (control.password) throw passwordRefused();
    return pageOf(
      control.value === undefined
        ? control.name
        : await accessible.object.ask('get_accValue', accessible.child),
      span,
    );
  }

  async table(id: ControlId, { start, count }: Span): Promise<TablePage> {
    const { accessible, control } = await this.#live(id);
    if (control.role !== 'list' && control.role !== 'tree') throw cannot(control, 'be read as a table');
    const totalRows = await childCountOf(accessible);
    const rows: string[][] = [];
    for (const row of await childrenOf(accessible, start, Math.min(count, totalRows - start)))
      rows.push([await this.#nameOf(row)]);
    return { headers: [], rows, totalRows };
  }

  async findItem(id: ControlId, name: string) {
    const { accessible } = await this.#live(id);
    const total = await childCountOf(accessible);
    for (let start = 0; start < total; start += MOST_CHILDREN) {
      for (const row of await childrenOf(accessible, start, Math.min(MOST_CHILDREN, total - start))) {
        if ((await this.#nameOf(row)) === name) return describe(row);
      }
    }
    return undefined;
  }

  async prepare(id: ControlId, action: ControlAction): Promise<() => Promise<unknown>> {
    const { accessible, control } = await this.#live(id);
    const { object, child } = accessible;
    const edit = handleOf(accessible);
    // A control behind a modal dialog need not say that it is disabled.
    const enabled = control.enabled && user32.IsWindowEnabled(rootOf(accessible.window)) !== 0;
    requireWorkable({ ...control, enabled }, action);
    const clicks = action.type === 'invoke' || action.type === 'select';
    if (clicks && control.selected !== undefined)
      return () => object.ask('accSelect', C.SELFLAG_TAKESELECTION, child);
    if ((clicks || action.type === 'toggle') && control.can.some((can) => can === action.type)) {
      return () => object.ask('accDoDefaultAction', child);
    }
    if (action.type === 'focus' && control.can.includes('focus'))
      return () => object.ask('accSelect', C.SELFLAG_TAKEFOCUS, child);
    if ((action.type === 'setText' || action.type === 'insertText') && editTraits(edit)) {
      return () => replaceSelection(edit, action.text, { all: action.type === 'setText' });
    }
    if (action.type === 'setText' && control.can.includes('text'))
      return () => object.ask('put_accValue', child, action.text);
    throw cannot(control, 'do that through MSAA');
  }

  async setValue(id: ControlId, text: string) {
    const { object, child } = (await this.#live(id)).accessible;
    await object.ask('put_accValue', child, text);
  }

  async #nameOf({ object, child }: Accessible): Promise<string> {
    this.#signal.throwIfAborted();
    return (await ifPresent(object.ask('get_accName', child))) ?? '';
  }

  async #node(accessible: Accessible, control: Control, walk: Walk, depth: number): Promise<ControlNode> {
    walk.take(control.id);
    const total = await childCountOf(accessible);
    const read = depth < DEEPEST ? Math.min(total, MOST_CHILDREN) : 0;
    const node: ControlNode = { ...control, children: [], omitted: total - read || undefined };
    for (const [index, child] of (await childrenOf(accessible, 0, read)).entries()) {
      this.#signal.throwIfAborted();
      const described = walk.windows.has(handleOf(child)) ? undefined : await ifPresent(describe(child));
      if (!described || (described.offscreen && !walk.options.hidden)) continue;
      if (!walk.hasRoom()) return { ...node, omitted: total - index };
      if (walk.take(described.id)) node.children.push(await this.#node(child, described, walk, depth + 1));
    }
    return node;
  }

  async #live(id: ControlId): Promise<{ accessible: Accessible; control: Control }> {
    const [, window = '', path = ''] = id.split(':');
    if (!user32.IsWindow(Number(window) || 0)) throw stale();
    let accessible = await ifPresent(clientOf(this.#scope, Number(window)));
    for (const index of path.split('.').filter(Boolean)) {
      accessible &&= (await childrenOf(accessible, Number(index), 1))[0];
    }
    const control = accessible && (await ifPresent(describe(accessible)));
    if (!accessible || control?.id !== id) throw stale();
    return { accessible, control };
  }
}
