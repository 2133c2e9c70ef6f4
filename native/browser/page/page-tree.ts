import type { Protocol } from 'devtools-protocol';
import { intersection, messageOf, type ControlNode, type Rect } from '../../port/index.ts';
import { ifRefused } from '../connection/connection.ts';
import { describe, type AxNode, type Facts } from './describe.ts';
import { HIDING_STYLES, hidingOf, type Hiding } from '../scripts/hiding.ts';
import { idOf, shifted, type PageView } from './page-view.ts';
import { TextFlow } from './text-flow.ts';
import type { PageFrame } from '../tabs/tab.ts';

type Snapshot = Protocol.DOMSnapshot.CaptureSnapshotResponse;
type Laid = Pick<Facts, 'tag' | 'attributes' | 'clickable'> & { box?: Rect; hidden: boolean; block?: number };

const unspoken = new Set(['InlineTextBox', 'LineBreak', 'ListMarker']);
/** A closed drop-down shows this many options; `hidden` gives them all. */
const MAX_OPTIONS = 20;

/** A control that stands for something of the driver's own. */
export function madeUp(id: string, role: ControlNode['role'], name: string, more: Partial<ControlNode> = {}) {
  const states = { enabled: true, focused: false, offscreen: false };
  return {
    id,
    role,
    nativeRole: role,
    name,
    ...states,
    can: [],
    children: [],
    ...more,
  } satisfies ControlNode;
}

/** The raw tree of a page, with its frames in their places. One that is out of reach is only named as such. */
export async function readPage(pageView: PageView, hidden: boolean): Promise<ControlNode> {
  const snapshots = new Map<string, Promise<Snapshot>>();
  const focus = await pageView.deepest().catch(() => undefined);
  const focusedId = focus && idOf(focus.frame, focus.backendNodeId);

  async function readFrame(frame: PageFrame): Promise<ControlNode> {
    const { origin, clip } = await pageView.placement(frame);
    const refusal = pageView.refusal(frame);
    if (refusal) {
      const place = { bounds: clip && pageView.toScreen(clip), offscreen: !clip, enabled: false };
      return madeUp(idOf(frame, 'withheld'), 'pane', `Withheld frame: ${messageOf(refusal)}`, place);
    }
    const snapshot =
      snapshots.get(frame.sessionId) ??
      frame.send('DOMSnapshot.captureSnapshot', { computedStyles: [...HIDING_STYLES, 'display'] });
    snapshots.set(frame.sessionId, snapshot);
    const inner = pageView.frames.filter(({ parent }) => parent === frame);
    const [{ nodes }, layout, framed] = await Promise.all([
      frame.send('Accessibility.getFullAXTree', { frameId: frame.id }),
      snapshot.then((taken) => layoutOf(taken, frame.id, pageView.view.ratio)),
      Promise.all(
        inner.map(
          async (one) =>
            [(await pageView.placement(one)).owner, await readFrame(one).catch(ifRefused)] as const,
        ),
      ).then((entries) => new Map(entries)),
    ]);
    const byId = new Map(nodes.map((node) => [node.nodeId, node]));
    const flow = new TextFlow();
    const below = (node: AxNode) =>
      (node.childIds ?? []).flatMap((id) => {
        const child = byId.get(id);
        flow.pass(child?.role?.value);
        const converted = convert(child);
        flow.pass(child?.role?.value);
        return converted;
      });

    function convert(node: AxNode | undefined): ControlNode[] {
      if (!node || unspoken.has(node.role?.value)) return [];
      const { backendDOMNodeId: backendId = 0 } = node;
      const laid = layout.get(backendId);
      // An editor keeps the focus in a field that nobody sees.
      if (node.ignored || !laid || (laid.hidden && idOf(frame, backendId) !== focusedId)) return below(node);
      const document = framed.get(backendId);
      if (document) return [document];
      const { box, hidden: _hidden, block, ...facts } = laid;
      const area = laid.tag === '#document' ? clip : box && shifted(box, origin);
      const id = idOf(frame, backendId);
      const offscreen = !(area && clip && intersection(area, clip));
      const place = { id, bounds: area && pageView.toScreen(area), offscreen, focused: id === focusedId };
      const control = describe(node, { ...facts, ...place, scrolls: false });
      if (control.nativeRole === 'StaticText')
        control.continues = flow.add({ id, text: String(node.name?.value ?? ''), block, box });
      const closed = ['INPUT', 'TEXTAREA'].includes(laid.tag) || control.can.includes('text');
      return [finish({ ...control, children: closed ? [] : below(node) }, laid, hidden)];
    }

    const [root = madeUp(idOf(frame, 'empty'), 'document', '')] = convert(nodes[0]);
    return { ...root, value: frame.address };
  }

  const page = await readFrame(pageView.frames[0]);
  await pageView.requireUnchanged();
  const note = pageView.tab.blocked;
  if (!note) return page;
  return {
    ...page,
    children: [madeUp(idOf(pageView.frames[0], 'blocked'), 'status bar', note), ...page.children],
  };
}

function finish(node: ControlNode, { tag, attributes }: Laid, hidden: boolean): ControlNode {
  const onlyNames = ({ role, name }: ControlNode) => role === 'text' && (!name || name === node.name);
  const children = node.children.filter((child) => !onlyNames(child));
  // Only its look says what it is for, as an icon's does.
  const isBareStop = node.role === 'group' && attributes.tabindex === '0' && !children.length;
  if (isBareStop && !node.can.includes('invoke')) return { ...node, children, can: ['invoke', ...node.can] };
  if (node.role === 'combo box' && tag === 'SELECT') {
    const options = partsOf(node, (part) => part.role === 'list item');
    const shown = hidden ? options : options.slice(0, MAX_OPTIONS);
    return { ...node, children: shown, omitted: options.length - shown.length || undefined };
  }
  if (node.role !== 'table' && node.role !== 'data grid') return { ...node, children };
  const rows = partsOf(node, (part) => part.nativeRole === 'row');
  const body = rows.filter((row) => row.children.some((cell) => cell.nativeRole !== 'columnheader'));
  const told = Number(attributes['aria-rowcount']) - (rows.length - body.length);
  return {
    ...node,
    children,
    grid: { rows: told > 0 ? told : body.length, columns: rows[0]?.children.length ?? 0 },
  };
}

function partsOf(node: ControlNode, wanted: (part: ControlNode) => boolean): ControlNode[] {
  return node.children.flatMap((child) => (wanted(child) ? child : partsOf(child, wanted)));
}

/** By backend node id. A snapshot's boxes are in device pixels of the whole document. */
function layoutOf({ documents, strings }: Snapshot, frameId: string, ratio: number): Map<number, Laid> {
  const document = documents.find((one) => strings[one.frameId] === frameId);
  if (!document) return new Map();
  const { nodes, layout, scrollOffsetX = 0, scrollOffsetY = 0 } = document;
  const boxes = new Map(layout.nodeIndex.map((node, index) => [node, layout.bounds[index]]));
  const styles = new Map(layout.nodeIndex.map((node, index) => [node, layout.styles[index]]));
  // A parent comes before its children.
  const hidings: Hiding[] = [];
  const blocks: (number | undefined)[] = [];
  const clickable = new Set(nodes.isClickable?.index);
  const text = (index: number | undefined) => strings[index ?? -1] ?? '';
  return new Map(
    nodes.backendNodeId?.map((backendId, index) => {
      const pairs = nodes.attributes?.[index] ?? [];
      const attributes: Record<string, string> = {};
      for (let at = 0; at < pairs.length; at += 2) attributes[text(pairs[at])] = text(pairs[at + 1]);
      const [x = 0, y = 0, width = 0, height = 0] = boxes.get(index) ?? [];
      const box = {
        x: (x - scrollOffsetX) / ratio,
        y: (y - scrollOffsetY) / ratio,
        width: width / ratio,
        height: height / ratio,
      };
      const tag = text(nodes.nodeName?.[index]);
      const reacts = clickable.has(index) && !['LABEL', 'BODY', 'HTML'].includes(tag);
      const around = hidings[nodes.parentIndex?.[index] ?? -1];
      const own = tag.startsWith('#') ? undefined : styles.get(index)?.map(text);
      hidings[index] = own
        ? hidingOf({ tag, kind: attributes.role ?? attributes.type, styles: own, width, height }, around)
        : around;
      blocks[index] = own && own.at(-1) !== 'inline' ? index : blocks[nodes.parentIndex?.[index] ?? -1];
      const place = {
        box: boxes.has(index) ? box : undefined,
        hidden: !!hidings[index],
        block: blocks[index],
      };
      return [backendId, { tag, attributes, clickable: reacts, ...place }];
    }),
  );
}
