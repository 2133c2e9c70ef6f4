// Two readings of a browser's window, as they are compared for an agent's news.
import { flatten, isPageControl, type ControlId, type ControlNode } from '../../../native/port/index.ts';
import { index } from './changes.ts';
import { optionsText, rowFrom } from './page-lines.ts';
import type { Refs } from './refs.ts';

const MAX_REMEMBERED = 8;

/** For each session, by its refs: the window as it was before each modal dialog took the page out of the tree. */
const behindDialogs = new WeakMap<Refs, Map<ControlId, ControlNode>>();

export function comparablePages(
  before: ControlNode,
  after: ControlNode,
  refs: Refs,
  target?: ControlId,
): [ControlNode, ControlNode] {
  if (
    ![before, after].some(
      (root) => isPageControl(root.id) || root.children.some(({ id }) => isPageControl(id)),
    )
  )
    return [before, after];
  const now = index(after);
  const old = withPageBehind(before, now, refs);
  const wasScrolledTo = !!target && flatten(old).some(({ id, offscreen }) => id === target && offscreen);
  const withoutNoise = (node: ControlNode): ControlNode => {
    const { name, offscreen } = now.get(node.id) ?? node;
    if (!node.children.length && !wasScrolledTo && isPageControl(node.id)) return node;
    const children = node.children.map(withoutNoise);
    // A browser's tab is named after its page, and then for its memory.
    if (!isPageControl(node.id))
      return { ...node, children, name: node.role === 'tab item' ? name : node.name };
    // What else moved as the target was brought into view is no news.
    return { ...node, children, offscreen: wasScrolledTo && node.id !== target ? offscreen : node.offscreen };
  };
  return [byLines(withoutNoise(old)), byLines(after)];
}

/** A page that comes back from behind a dialog is not new. Only what has changed in it is. */
function withPageBehind(
  before: ControlNode,
  now: ReadonlyMap<ControlId, ControlNode>,
  refs: Refs,
): ControlNode {
  const remembered = behindDialogs.get(refs) ?? new Map<ControlId, ControlNode>();
  behindDialogs.set(refs, remembered);
  const isDialog = ({ id, role }: ControlNode) => role === 'dialog' && isPageControl(id);
  const closed = flatten(before).find(
    (node) => isDialog(node) && !now.has(node.id) && remembered.has(node.id),
  );
  const behind = closed && remembered.get(closed.id);
  const old = behind ? { ...behind, children: [...behind.children, closed] } : before;

  const opened = [...now.values()].find((node) => isDialog(node) && !index(old).has(node.id));
  if (!opened) return old;
  const inPage = flatten(old).filter(({ id }) => isPageControl(id));
  if (inPage.filter(({ id }) => now.has(id)).length > inPage.length / 2) return old;
  remembered.delete(opened.id);
  remembered.set(opened.id, behind ?? before);
  for (const id of [...remembered.keys()].slice(0, -MAX_REMEMBERED)) remembered.delete(id);
  return old;
}

/** A row comes and goes with its first part, a message without its region, and an option with its drop-down. */
function byLines(node: ControlNode): ControlNode {
  if (!node.children.length) return node;
  const parts = optionsText(node) ? [] : node.children.map(byLines);
  const children: ControlNode[] = [];
  for (let at = 0, part = parts[0]; part; part = parts[++at]) {
    const rest = rowFrom(parts, at)?.slice(1) ?? [];
    const isRegion = part.role === 'status bar' && isPageControl(part.id) && !part.name;
    if (rest.length) children.push({ ...part, children: [...part.children, ...rest] });
    else children.push(...(isRegion ? part.children : [part]));
    at += rest.length;
  }
  return { ...node, children };
}
