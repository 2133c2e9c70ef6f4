import {
  flatten,
  MAX_TREE_DEPTH,
  type Control,
  type ControlId,
  type ControlNode,
  type Tree,
  type WindowInfo,
} from '../../../native/port/index.ts';

/** A control with the top-level window, dialog or popup that it is in. */
export interface Placed {
  control: Control;
  holder: WindowInfo;
}

/** A window's tree, without what the application hides or what is in protected windows, and indexed. */
export class WindowTree {
  readonly root: ControlNode;
  readonly truncated: boolean;
  readonly unavailable?: string;
  readonly #top: WindowInfo;
  readonly #places = new Map<ControlId, { control: ControlNode; holder: WindowInfo }>();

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
      this.#places.set(node.id, { control, holder });
      return control;
    };
    this.#top = top;
    this.root = place(tree.root, top);
    this.truncated = tree.truncated || tooDeep;
    this.unavailable = tree.unavailable;
  }

  nodes(): ControlNode[] {
    return flatten(this.root);
  }

  find(id: ControlId): Placed | undefined {
    return this.#places.get(id);
  }

  holderOf(control: Control): WindowInfo {
    return this.#places.get(control.id)?.holder ?? this.#top;
  }
}

/** Drivers never read a password; this holds even if one did. */
export function withoutSecret<Kind extends Control>(control: Kind): Kind {
  return control.password ? { ...control, value: undefined, valueCut: undefined } : control;
}
