import type { Protocol } from 'devtools-protocol';
import { intersection, type Rect } from '../../port/index.ts';
import { HIDING_STYLES, hidingOf, type Hiding } from '../scripts/hiding.ts';

export type Snapshot = Protocol.DOMSnapshot.CaptureSnapshotResponse;

export const SNAPSHOT_STYLES = [...HIDING_STYLES, 'display', 'white-space-collapse'];

interface Styles extends Record<'visibility' | 'overflow' | 'position' | 'display' | 'whiteSpace', string> {
  /** As `SNAPSHOT_STYLES` lists them. */
  all: string[];
  /** The same for styles that differ at most in opacity and place. */
  kind: number;
}

/** A node of a document as it is laid out, with shadow roots and slots flattened. */
export interface DomNode {
  /** Its place in the document's order. */
  index: number;
  backendId: number;
  parent?: DomNode;
  children: DomNode[];
  tag: string;
  attributes: Record<string, string>;
  /** A text's, as it is written. */
  data?: string;
  /** What it draws itself: a text after `text-transform`, or generated content. */
  drawn: string;
  /** What a field holds. */
  typed?: string;
  clickable: boolean;
  /** Absent where it is not laid out. */
  box?: Rect;
  styles?: Styles;
  hiding: Hiding;
  /** The element in whose lines it is laid out. */
  block?: number;
  /** What the boxes that scroll or cut it let show: absent for no limit, and `null` for nothing. */
  clip?: Rect | null;
}

type Clip = DomNode['clip'];

const MAX_RECENT_STYLES = 8;
const NO_ATTRIBUTES: Record<string, string> = Object.freeze({});

/** One frame's nodes, each after its parent. A snapshot's boxes are in device pixels of the whole document. */
export function nodesIn({ documents, strings }: Snapshot, frameId: string, ratio: number): DomNode[] {
  const document = documents.find((one) => strings[one.frameId] === frameId);
  if (!document) return [];
  const { nodes, layout, scrollOffsetX = 0, scrollOffsetY = 0 } = document;
  const text = (index: number | undefined) =>
    index === undefined || index < 0 ? '' : (strings[index] ?? '');
  const all: DomNode[] = [];
  for (const [index, backendId] of (nodes.backendNodeId ?? []).entries()) {
    const pairs = nodes.attributes?.[index] ?? [];
    const attributes = pairs.length ? {} : NO_ATTRIBUTES;
    for (let at = 0; at < pairs.length; at += 2) attributes[text(pairs[at])] = text(pairs[at + 1]);
    const parent = index ? all[nodes.parentIndex?.[index] ?? 0] : undefined;
    const tag = text(nodes.nodeName?.[index]);
    const node: DomNode = {
      index,
      backendId,
      parent,
      children: [],
      tag,
      attributes,
      data: tag === '#text' ? text(nodes.nodeValue?.[index]) : undefined,
      drawn: '',
      typed: undefined,
      clickable: false,
      box: undefined,
      styles: undefined,
      hiding: undefined,
      block: undefined,
      clip: undefined,
    };
    all.push(node);
    parent?.children.push(node);
  }
  for (const node of (nodes.isClickable?.index ?? []).flatMap((index) => all[index] ?? []))
    node.clickable = !['LABEL', 'BODY', 'HTML'].includes(node.tag);
  nodes.inputValue?.index.forEach((index, at) => {
    if (all[index]) all[index].typed = text(nodes.inputValue?.value[at]);
  });

  const stylesOf = sharedStyles(text);
  layout.nodeIndex.forEach((index, at) => {
    const node = all[index];
    if (!node) return;
    const bounds = layout.bounds[at] ?? [];
    node.box = {
      x: ((bounds[0] ?? 0) - scrollOffsetX) / ratio,
      y: ((bounds[1] ?? 0) - scrollOffsetY) / ratio,
      width: (bounds[2] ?? 0) / ratio,
      height: (bounds[3] ?? 0) / ratio,
    };
    node.drawn += text(layout.text[at]);
    node.styles = stylesOf(layout.styles[at] ?? []);
  });
  inherit(all);
  return all;
}

/** Most nodes have the styles of one just before them. */
function sharedStyles(text: (index: number) => string): (indexes: number[]) => Styles {
  const recent: { indexes: number[]; styles: Styles }[] = [];
  const kinds = new Map<string, number>();
  return (indexes) => {
    for (const known of recent)
      if (known.indexes.length === indexes.length && known.indexes.every((one, at) => one === indexes[at]))
        return known.styles;
    const all = indexes.map(text);
    const [visibility = '', , overflow = '', position = '', , , display = '', whiteSpace = ''] = all;
    const key = [visibility, overflow, position, display, whiteSpace].join();
    const kind = kinds.get(key) ?? kinds.size;
    kinds.set(key, kind);
    const styles = { all, kind, visibility, overflow, position, display, whiteSpace };
    if (recent.unshift({ indexes, styles }) > MAX_RECENT_STYLES) recent.pop();
    return styles;
  };
}

/** Hands down what each node has from those around it. */
function inherit(all: readonly DomNode[]): void {
  /** For each node, the clips of its children: those in the flow, and those that are placed absolutely. */
  const [flowClips, placedClips] = [new Array<Clip>(all.length), new Array<Clip>(all.length)];
  for (const node of all) {
    const { parent, tag, attributes, box, styles } = node;
    const inFlow = parent && flowClips[parent.index];
    const placed = parent && placedClips[parent.index];
    if (tag.startsWith('#') || !box || !styles) {
      node.hiding = parent?.hiding;
      node.block = parent?.block;
      node.clip = flowClips[node.index] = inFlow;
      placedClips[node.index] = placed;
      continue;
    }
    const { position, overflow, display } = styles;
    const kind = attributes.role ?? attributes.type;
    node.hiding = hidingOf(
      { tag, kind, styles: styles.all, width: box.width, height: box.height },
      parent?.hiding,
    );
    node.block = display === 'inline' ? parent?.block : node.index;
    node.clip = position === 'fixed' ? undefined : position === 'absolute' ? placed : inFlow;
    const cuts = overflow !== 'visible' && display !== 'inline' && tag !== 'HTML' && tag !== 'BODY';
    const own = cuts ? node.clip !== null && intersection(box, node.clip ?? box) : node.clip;
    const clip = cuts ? own || null : node.clip;
    flowClips[node.index] = clip;
    placedClips[node.index] = position === 'static' ? placed : clip;
  }
}
