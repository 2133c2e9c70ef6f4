import type { Protocol } from 'devtools-protocol';
import { intersection, type Rect } from '../../port/index.ts';
import { HIDING_STYLES, hidingOf, type Hiding } from '../scripts/hiding.ts';

export type Snapshot = Protocol.DOMSnapshot.CaptureSnapshotResponse;

export const SNAPSHOT_STYLES = [...HIDING_STYLES, 'display', 'white-space-collapse'];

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
  styles?: { visibility: string; overflow: string; position: string; display: string; whiteSpace: string };
  hiding: Hiding;
  /** The element in whose lines it is laid out. */
  block?: number;
  /** What the boxes that scroll or cut it let show: absent for no limit, and `null` for nothing. */
  clip?: Rect | null;
}

type Clip = DomNode['clip'];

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

  const looks = new Array<string[] | undefined>(all.length);
  layout.nodeIndex.forEach((index, at) => {
    const node = all[index];
    if (!node) return;
    const [x = 0, y = 0, width = 0, height = 0] = layout.bounds[at] ?? [];
    node.box = {
      x: (x - scrollOffsetX) / ratio,
      y: (y - scrollOffsetY) / ratio,
      width: width / ratio,
      height: height / ratio,
    };
    node.drawn += text(layout.text[at]);
    const styles = (layout.styles[at] ?? []).map(text);
    const [visibility = '', , overflow = '', position = '', , , display = '', whiteSpace = ''] = styles;
    node.styles = { visibility, overflow, position, display, whiteSpace };
    if (!node.tag.startsWith('#')) looks[index] = styles;
  });
  inherit(all, looks);
  return all;
}

/** Hands down what each node has from those around it. */
function inherit(all: readonly DomNode[], looks: readonly (string[] | undefined)[]): void {
  /** For each node, the clips of its children: those in the flow, and those that are placed absolutely. */
  const inner: [Clip, Clip][] = [];
  for (const node of all) {
    const { parent, tag, attributes, box, styles } = node;
    const [inFlow, placed] = (parent && inner[parent.index]) ?? [];
    const look = looks[node.index];
    if (!look || !box || !styles) {
      [node.hiding, node.block, node.clip] = [parent?.hiding, parent?.block, inFlow];
      inner.push([inFlow, placed]);
      continue;
    }
    const { position, overflow, display } = styles;
    const kind = attributes.role ?? attributes.type;
    node.hiding = hidingOf({ tag, kind, styles: look, width: box.width, height: box.height }, parent?.hiding);
    node.block = display === 'inline' ? parent?.block : node.index;
    node.clip = position === 'fixed' ? undefined : position === 'absolute' ? placed : inFlow;
    const cuts = overflow !== 'visible' && display !== 'inline' && tag !== 'HTML' && tag !== 'BODY';
    const own = cuts ? node.clip !== null && intersection(box, node.clip ?? box) : node.clip;
    const clip = cuts ? own || null : node.clip;
    inner.push([clip, position === 'static' ? placed : clip]);
  }
}
