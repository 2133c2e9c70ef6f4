import { flatten, intersection, type ControlNode, type Rect } from '../port/index.ts';
import type { Drawn, DrawnRequest } from '../x11/server/capturer.ts';
import type { Application } from './application.ts';
import { askEarly, type Foreknowledge } from './lookahead.ts';
import type { Stage } from './scene.ts';

/** A window's last raw tree, with what tells how it has changed since. */
export interface KeptTree {
  /** Absent while it is read. */
  root?: ControlNode;
  /** Of the application's news, when the reading began. */
  count: number;
  /** Of the server's record of drawing, at or before then. */
  mark?: number;
  /** The mark is from this very reading. */
  marked?: boolean;
  /** Objects that were read before that mark, and so may have been drawn on since. */
  readEarly?: string[];
  placing: string;
}

export type AskDrawn = (request: DrawnRequest) => Promise<Drawn>;

/** The parts of a window's last tree that are still true. */
export interface Unchanged extends Foreknowledge {
  /** A copy of this object's tree. */
  tree(path: string): ControlNode | undefined;
}

export interface Recollection {
  unchanged?: Unchanged;
  /** The application has drawn the text that it was given, and announced nothing else. */
  settled: boolean;
  keep(root: ControlNode): void;
}

/** How long a field is given to draw its new text. */
const DRAWS_TEXT_MS = 20;
const MAX_KEPT = 8;
/** A long list's items do not overlap, and to compare them all would cost more than it saves. */
const MAX_COVERS = 64;

/** Chromium's tree follows its picture by some time, and GTK 4 draws all of a window each time. */
export function drawsItsChanges({ top }: Stage): boolean {
  return top.app.toolkit === 'gtk3' || top.app.toolkit === 'qt';
}

/**
 * Toolkits do not announce every change, but they draw what shows. So a control is believed to be as it was only if
 * no event has named it, nothing has been drawn on it, and nothing has been done to its application but enter text.
 */
export async function recollect(stage: Stage, askDrawn: AskDrawn): Promise<Recollection> {
  const { top, window, projection } = stage;
  const { app } = top;
  const { news, trees } = app;
  const last = trees.get(window.handle);
  const placing = JSON.stringify([top.path, window.area, window.bounds, window.title, projection]);
  const next: KeptTree = { count: news.count, mark: last?.mark, placing };
  trees.delete(window.handle);
  trees.set(window.handle, next);
  for (const oldest of trees.keys()) if (trees.size > MAX_KEPT) trees.delete(oldest);
  const keep = (root: ControlNode) => void (next.root = copy(root));
  const { written } = news;
  // Older drawing would pass for that of the text.
  const holds = last?.placing === placing && news.since(last.count) && (!written || last.marked);
  const before = holds ? last.root : undefined;

  try {
    if (news.restless) return { keep, settled: false };
    const waitMs = before && written ? DRAWS_TEXT_MS : 0;
    const asking = Promise.all([
      askDrawn({ window: window.handle, since: last?.mark, waitMs }),
      waitMs || app.heardAll(top.signal),
    ]);
    // What an event has named must be read whatever was drawn, so the application can begin.
    next.readEarly = last && before && !waitMs ? news.since(last.count) : undefined;
    const early = askEarly(top, new Set(next.readEarly?.flatMap((path) => app.lineage(path))));
    const [{ mark, rects }] = await asking;
    Object.assign(next, { mark, marked: true });
    if (waitMs) await app.heardAll(top.signal);
    next.count = news.count;
    const named = last && news.since(last.count);
    if (!before || !rects || !named || news.restless || (written && !rects.length))
      return { keep, settled: false };
    const doubted = [...named, ...(last.readEarly ?? []), ...(written ? [written] : [])];
    const unchanged = unchangedIn(before, app, doubted, rects);
    return { keep, unchanged: unchanged && { ...unchanged, early }, settled: Boolean(written && unchanged) };
  } finally {
    if (news.written === written) news.written = undefined;
  }
}

function unchangedIn(
  root: ControlNode,
  app: Application,
  named: string[],
  drawn: Rect[],
): Omit<Unchanged, 'early'> | undefined {
  const pathOf = ({ id }: ControlNode) => id.slice(app.name.length);
  const nodes = new Map(flatten(root).map((node) => [pathOf(node), node]));
  const shownAs = (path: string) =>
    nodes.has(path) ? path : app.lineage(path).find((link) => nodes.has(link));
  const announced = new Set(named.map(shownAs));
  if (announced.has(undefined)) return undefined;

  const isTouched = (node: ControlNode | undefined) => {
    if (!node?.bounds || node.offscreen || announced.has(pathOf(node))) return true;
    const { bounds } = node;
    return drawn.some((rect) => intersection(rect, bounds));
  };
  // Qt gives a field the name of its label, and tells of neither link nor change.
  const touchedNames = new Set([...nodes.values()].filter(isTouched).map(({ name }) => name));
  const whole = new Map<string, ControlNode>();
  const check = (node: ControlNode, siblings: ControlNode[]): boolean => {
    const labels = app.traits.get(pathOf(node))?.labelPaths ?? [];
    // A tool tip changes unannounced and undrawn, and it is all that tells a control without a name.
    const goesByTip = node.name
      ? node.name === node.help
      : node.help || node.can.includes('invoke') || node.can.includes('toggle');
    const covers = node.children.filter((child) => !child.cell).slice(0, MAX_COVERS);
    const same =
      node.children.map((child) => check(child, covers)).every(Boolean) &&
      !goesByTip &&
      !mayBeCovered(node, siblings) &&
      !isTouched(node) &&
      !(node.name && touchedNames.has(node.name)) &&
      !labels.some((label) => isTouched(nodes.get(label)));
    if (same) whole.set(pathOf(node), node);
    return same;
  };
  check(root, []);
  return {
    tree(path) {
      const node = whole.get(path);
      return node && copy(node);
    },
    covers: (path) => whole.has(shownAs(path) ?? ''),
  };
}

/** As a row that has scrolled behind its table's header, which can change with nothing drawn. */
function mayBeCovered({ id, bounds }: ControlNode, siblings: ControlNode[]): boolean {
  return siblings.some(
    (other) => other.id !== id && bounds && other.bounds && intersection(bounds, other.bounds),
  );
}

function copy(node: ControlNode): ControlNode {
  return { ...node, children: node.children.map(copy) };
}
