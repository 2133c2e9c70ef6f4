// Which record a control belongs to. Tables and virtual lists keep a row's controls and give them to another record.
import { flatten, type Control, type ControlNode, type Rect } from '../../../native/port/index.ts';

/** The texts of a control's row, as a session was shown them. */
export interface Row {
  texts: string[];
  /** Those that the window showed nowhere else. */
  unique: string[];
}

const MAX_TEXTS = 8;
/** A part of a window that is larger than this is a panel, and no row or card. */
const MAX_ROW_NODES = 60;
/** How far to either side a row's cells are looked for, where the tree has no node for the row. */
const MAX_NEIGHBOURS = 12;

const labelRoles = new Set(['text', 'data item', 'header item', 'hyperlink', 'list item', 'tree item']);

const isRow = ({ role, nativeRole }: Control) =>
  role === 'list item' || role === 'tree item' || /^(table )?row$/.test(nativeRole);

function sideBySide(one: Rect | undefined, other: Rect | undefined): boolean {
  if (!one || !other) return false;
  const shared = Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y);
  return shared > Math.min(one.height, other.height) / 2;
}

/** A spreadsheet's cell is named by its address, which is all that it ever stands for. */
function textOf({ role, name, cell, value, children }: ControlNode): string {
  const isLabel = labelRoles.has(role) || (role === 'group' && !children.length);
  return isLabel && !(cell && value !== undefined && value !== name) ? name.trim() : '';
}

/** The rows of one tree. Each is worked out when it is first asked for. */
export class Rows {
  readonly #places = new Map<Control, { node: ControlNode; parent: ControlNode; index: number }>();
  readonly #textCounts = new Map<string, number>();
  readonly #lookAlikes = new Map<string, ControlNode[]>();
  readonly #rank = new Map<Control, number>();
  readonly #sizes = new Map<ControlNode, number>();

  constructor(root: ControlNode) {
    const nodes = flatten(root);
    for (const parent of nodes) {
      parent.children.forEach((node, index) => this.#places.set(node, { node, parent, index }));
      const text = textOf(parent);
      const repeatsParent = text === this.#places.get(parent)?.parent.name.trim();
      if (text && !repeatsParent) this.#textCounts.set(text, (this.#textCounts.get(text) ?? 0) + 1);
      const alike = this.#lookAlikes.get(keyOf(parent)) ?? [];
      this.#lookAlikes.set(keyOf(parent), alike);
      this.#rank.set(parent, alike.push(parent) - 1);
    }
    for (const node of nodes.toReversed()) {
      const size = node.children.reduce((sum, child) => sum + (this.#sizes.get(child) ?? 1), 1);
      this.#sizes.set(node, size);
    }
  }

  of(control: Control): Row | undefined {
    const node = this.#places.get(control)?.node;
    if (!node || (!node.can.length && node.role !== 'data item')) return undefined;
    const parts = this.#partsAround(node).flatMap((part) => this.#shallow(part));
    const texts = [...new Set(parts.map(textOf))].filter((text) => text && text !== node.name.trim());
    if (!texts.length) return undefined;
    texts.length = Math.min(texts.length, MAX_TEXTS);
    return { texts, unique: texts.filter((text) => this.#textCounts.get(text) === 1) };
  }

  /** Whether the control's row shows another record than `then`. A status or an amount may change within a record. */
  showsAnother(control: Control, then: Row): boolean {
    const now = this.of(control)?.texts ?? [];
    const [first = '', second] = then.unique.length ? then.unique : then.texts;
    // A row's number may belong to its place and not to its record.
    const names = /^\d{1,3}\.?$/.test(first) && second ? [first, second] : [first];
    const hasMoved = (text: string) =>
      then.unique.includes(text) && /\p{L}/u.test(text) && this.#textCounts.has(text);
    return then.texts.some((text) => !now.includes(text) && (names.includes(text) || hasMoved(text)));
  }

  /** A part's own nodes, without the rows that are nested in it. */
  #shallow(part: ControlNode): ControlNode[] {
    const inner = part.children.slice(0, MAX_ROW_NODES).filter((child) => !isRow(child));
    return [part, ...inner.flatMap((child) => this.#shallow(child))];
  }

  #partsAround(node: ControlNode): ControlNode[] {
    const chain = this.#chainOf(node);
    const row = chain.slice(0, 4).find(isRow);
    if (row && !row.cell) return row === node && node.name ? [] : [row];
    const cell = chain.slice(0, 4).find((one) => one.cell || one.role === 'data item');
    if (cell) {
      return this.#neighbours(cell, (other) =>
        cell.cell ? other.cell?.row === cell.cell.row : sideBySide(cell.bounds, other.bounds),
      );
    }
    return this.#repeatedPart(node, chain);
  }

  /** With no table or list to go by, a row is the largest part around a control that holds no other like it. */
  #repeatedPart(node: ControlNode, chain: ControlNode[]): ControlNode[] {
    if (!node.name && node.role !== 'button' && node.role !== 'check box') return [];
    const [alike = [], rank = 0] = [this.#lookAlikes.get(keyOf(node)), this.#rank.get(node)];
    if (alike.length < 2) return [];
    // Two rows are built alike. A dialog's button and a tool bar's only share a name.
    const build = (way: ControlNode[]) => way.map(({ role, window }) => `${role} ${window}`).join();
    const others = [alike[rank - 1], alike[rank + 1]]
      .filter((other) => other !== undefined)
      .filter((other) => build(this.#chainOf(other)) === build(chain));
    const theirs = new Set(others.flatMap((other) => this.#chainOf(other)));
    const part = chain[chain.findIndex((one) => theirs.has(one)) - 1];
    if (!part || (this.#sizes.get(part) ?? 0) > MAX_ROW_NODES) return [];
    const saysMore = (one: ControlNode) =>
      flatten(one).some((inner) => ![node.name.trim(), ''].includes(textOf(inner)));
    if (saysMore(part)) return [part];
    const isStacked = !others.some((other) => sideBySide(other.bounds, node.bounds));
    const line = isStacked ? this.#neighbours(part, (other) => sideBySide(part.bounds, other.bounds)) : [];
    if (line.some(saysMore) || !node.name) return line;
    // A card's texts come before its button.
    const around = this.#neighbours(part, (other) => !theirs.has(other));
    return around.slice(0, around.indexOf(part)).slice(-3);
  }

  #neighbours(node: ControlNode, belongs: (other: ControlNode) => boolean): ControlNode[] {
    const { parent: { children } = { children: [node] }, index = 0 } = this.#places.get(node) ?? {};
    const reach = (direction: number) => {
      let end = index;
      for (let next = children[end + direction]; next && belongs(next); next = children[end + direction])
        if (Math.abs((end += direction) - index) === MAX_NEIGHBOURS) break;
      return end;
    };
    return children.slice(reach(-1), reach(1) + 1);
  }

  #chainOf(node: ControlNode): ControlNode[] {
    const chain = [node];
    for (let up = this.#places.get(node); up; up = this.#places.get(up.parent)) chain.push(up.parent);
    return chain;
  }
}

function keyOf({ role, name }: Control): string {
  return `${role}\n${name}`;
}
