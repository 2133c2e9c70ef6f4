// The parts of a window of which its tree tells nothing, and in which the application may paint what it likes.
import {
  intersection,
  isOnScreen,
  type ControlNode,
  type Rect,
  type Role,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { grown } from '../../vision/grey.ts';
import type { WindowTree } from './window-tree.ts';

interface Blank {
  box: Rect;
  /** It is there to be drawn in, whether or not anything has been. */
  isCanvas?: boolean;
}

export interface UntoldArea extends Blank {
  holder: WindowInfo;
  /** Controls and windows that lie over it. */
  covered: Rect[];
}

// prettier-ignore
const containers = new Set<Role>([
  'window', 'dialog', 'pane', 'group', 'custom', 'tab', 'tool bar', 'status bar',
]);
const MIN_SIZE = { width: 16, height: 12 };
const MAX_AREAS = 200;
const CELL = 8;
/** A smaller hole among the controls is only the room that a layout leaves. */
const MIN_HOLE_SHARE = 0.25;
const TITLE_HEIGHT = 24;

/** `family` is topmost first. A window behind a modal dialog cannot be worked, and is left out. */
export function untoldAreas(tree: WindowTree, family: readonly WindowInfo[]): UntoldArea[] {
  const shown = family.filter(isOnScreen);
  const showing = tree.nodes().filter(({ offscreen, window }) => !offscreen || window !== undefined);
  return shown.flatMap((holder, level) => {
    const above = shown.slice(0, level);
    const isBlocked = above.some(({ modal, owner }) => modal && owner === holder.handle);
    if (holder.kind === 'popup' || holder.splash || isBlocked) return [];
    const own = showing.filter((node) => tree.holderOf(node).handle === holder.handle);
    if (!own.length) return [];
    const controls = own.flatMap((node) => toldPart(node) ?? []);
    const pages = own.flatMap(({ role, bounds, shown = bounds }) => (role === 'document' && shown) || []);
    const blanks = [
      ...own.flatMap(blanksOf).filter(({ box }) => !pages.some((page) => intersection(page, box))),
      ...own.flatMap((node) => (isCanvas(node) && node.bounds ? { box: node.bounds, isCanvas: true } : [])),
    ];
    const hole = largestHole(holder.bounds, [...controls, ...blanks.map(({ box }) => box)]);
    const covers = [...controls.filter((box) => !pages.includes(box)), ...above.map(({ frame }) => frame)];
    return withoutInner([...blanks, ...(hole ? [{ box: hole }] : [])], holder.bounds).map((blank) => ({
      ...blank,
      holder,
      covered: covers.flatMap((cover) => intersection(cover, blank.box) ?? []),
    }));
  });
}

function blanksOf(node: ControlNode): Blank[] {
  const own = isBlank(node) && node.bounds ? [{ box: node.bounds, role: node.role }] : [];
  return [...(node.blanks ?? []), ...own].map(({ box, role }) => ({ box, isCanvas: role === 'custom' }));
}

const isCanvas = ({ nativeRole, children }: ControlNode) => /^canvas$/i.test(nativeRole) && !children.length;

function isBlank({ role, name, value, children, window, unlisted }: ControlNode): boolean {
  return !!unlisted || (containers.has(role) && window === undefined && !children.length && !name && !value);
}

/** What the tree accounts for. A group's name is its title, along its top. */
function toldPart(node: ControlNode): Rect | undefined {
  const { role, name, bounds, shown = bounds, window, children } = node;
  if (!shown || window !== undefined || isBlank(node) || isCanvas(node)) return undefined;
  if (!containers.has(role) || !children.length) return shown;
  return name ? { ...shown, height: Math.min(shown.height, TITLE_HEIGHT) } : undefined;
}

/** Cut to the window, and without those that are too small or lie within another. */
function withoutInner(blanks: readonly Blank[], window: Rect): Blank[] {
  const size = (box?: Rect) => (box ? box.width * box.height : 0);
  const inWindow = blanks.flatMap((blank) => {
    const box = intersection(blank.box, window);
    return box && box.width >= MIN_SIZE.width && box.height >= MIN_SIZE.height ? { ...blank, box } : [];
  });
  const kept: Blank[] = [];
  for (const blank of inWindow.sort((a, b) => size(b.box) - size(a.box)).slice(0, MAX_AREAS)) {
    if (!kept.some(({ box }) => size(intersection(box, blank.box)) > size(blank.box) / 2)) kept.push(blank);
  }
  return kept;
}

/** The largest rectangle that none of `taken` touches, if that is a good part of the window. */
function largestHole(window: Rect, taken: readonly Rect[]): Rect | undefined {
  if (!taken.length) return window;
  const [columns, rows] = [Math.floor(window.width / CELL), Math.floor(window.height / CELL)];
  const isTaken = new Uint8Array(columns * rows);
  for (const box of taken.flatMap((one) => intersection(one, window) ?? [])) {
    const [left, top] = [Math.floor((box.x - window.x) / CELL), Math.floor((box.y - window.y) / CELL)];
    const right = Math.min(columns, Math.ceil((box.x + box.width - window.x) / CELL));
    const bottom = Math.min(rows, Math.ceil((box.y + box.height - window.y) / CELL));
    for (let row = top; row < bottom; row++) isTaken.fill(1, row * columns + left, row * columns + right);
  }
  let best = { x: 0, y: 0, width: 0, height: 0 };
  const freeAbove = new Uint16Array(columns + 1);
  for (let row = 0; row < rows; row++) {
    const open: { x: number; height: number }[] = [];
    for (let column = 0; column <= columns; column++) {
      const isFree = column < columns && !isTaken[row * columns + column];
      const height = (freeAbove[column] = isFree ? (freeAbove[column] ?? 0) + 1 : 0);
      let x = column;
      for (let last = open.at(-1); last && last.height >= height; last = open.at(-1)) {
        open.pop();
        x = last.x;
        if ((column - x) * last.height > best.width * best.height)
          best = { x, y: row + 1 - last.height, width: column - x, height: last.height };
      }
      open.push({ x, height });
    }
  }
  if (best.width * best.height < MIN_HOLE_SHARE * columns * rows) return undefined;
  const { x, y, width, height } = best;
  // The cells along its edge are partly free.
  return grown(
    { x: window.x + x * CELL, y: window.y + y * CELL, width: width * CELL, height: height * CELL },
    CELL,
  );
}
