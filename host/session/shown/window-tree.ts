import {
  flatten,
  MAX_TREE_DEPTH,
  type Control,
  type ControlId,
  type ControlNode,
  type Tree,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { markLabels } from './field-labels.ts';
import { Rows, type Row } from './rows.ts';
import { markSentences } from './sentences.ts';

/** A control with the top-level window, dialog or popup that it is in. */
export interface Placed {
  control: Control;
  holder: WindowInfo;
}

/** A key that no copy of a control takes along. A WeakMap with thousands of young keys would slow each collection. */
const TREE = Symbol('tree');

/** The tree that a control was read as a part of. One that was read alone has none. */
export function treeOf(control: Control & { [TREE]?: WindowTree }): WindowTree | undefined {
  return control[TREE];
}

/** A window's tree, without what the application hides or what is in protected windows, and indexed. */
export class WindowTree {
  readonly root: ControlNode;
  readonly truncated: boolean;
  /** The application was too slow to tell all of it. */
  readonly slow: boolean;
  readonly unavailable?: string;
  readonly #top: WindowInfo;
  readonly #places = new Map<ControlId, { control: ControlNode; holder: WindowInfo }>();

  #rows?: Rows;

  /** `top` holds the root; `family` may be shown; the rest of `all` is cut out. */
  constructor(tree: Tree, top: WindowInfo, family: readonly WindowInfo[], all: readonly WindowInfo[]) {
    const withheld = new Set(all.map((window) => window.handle));
    for (const member of family) withheld.delete(member.handle);
    let tooDeep = false;
    const place = (node: ControlNode, outer: WindowInfo, depth = 0): ControlNode => {
      tooDeep ||= depth === MAX_TREE_DEPTH && node.children.length > 0;
      const holder = family.find((member) => member.handle === node.window) ?? outer;
      const children = node.children.filter(
        (child) =>
          depth < MAX_TREE_DEPTH &&
          !child.hidden &&
          (child.window === undefined || !withheld.has(child.window)),
      );
      const control = {
        ...withoutSecret(node),
        children: children.map((child) => place(child, holder, depth + 1)),
      };
      markSentences(control);
      this.#places.set(node.id, { control, holder });
      Object.defineProperty(control, TREE, { value: this });
      return control;
    };
    this.#top = top;
    this.root = place(tree.root, top);
    const places = [...this.#places.values()];
    for (const holder of new Set(places.map((one) => one.holder)))
      markLabels(places.filter((one) => one.holder === holder).map(({ control }) => control));
    this.slow = !!tree.slow;
    this.truncated = tree.truncated || tooDeep;
    this.unavailable = tree.unavailable;
  }

  nodes(): ControlNode[] {
    return flatten(this.root);
  }

  find(id: ControlId): (Placed & { control: ControlNode }) | undefined {
    return this.#places.get(id);
  }

  rowOf(id: ControlId): Row | undefined {
    const control = this.find(id)?.control;
    return control && (this.#rows ??= new Rows(this.root)).of(control);
  }

  /** Whether this control's row has been given to another record than the one that it showed. */
  showsAnother(id: ControlId, then: Row): boolean {
    const control = this.find(id)?.control;
    return !!control && (this.#rows ??= new Rows(this.root)).showsAnother(control, then);
  }

  holderOf(control: Control): WindowInfo {
    return this.#places.get(control.id)?.holder ?? this.#top;
  }
}

/** Drivers never read a password; this holds even if one did. */
export function withoutSecret<Kind extends Control>(control: Kind): Kind {
  return control.password
    ? { ...control, value: undefined, valueCut: undefined, valueShown: undefined }
    : control;
}
