import { intersection, messageOf, type ControlNode } from '../../port/index.ts';
import { ifRefused } from '../connection/connection.ts';
import { readByExamples, readWhole, type Spoken } from './ax-tree.ts';
import { describe } from './describe.ts';
import { nodesIn, SNAPSHOT_STYLES, type DomNode, type Snapshot } from './dom-snapshot.ts';
import { markRows } from './row-marks.ts';
import { elementCount } from '../scripts/in-page.ts';
import { untilFadedIn } from '../scripts/live.ts';
import { idOf, shifted, type PageView } from './page-view.ts';
import { TextFlow } from './text-flow.ts';
import type { PageFrame } from '../tabs/tab.ts';

const unspoken = new Set(['InlineTextBox', 'LineBreak', 'ListMarker']);
/** A closed drop-down shows this many options; `hidden` gives them all. */
const MAX_OPTIONS = 20;
/** A document with fewer elements is quickly read whole. */
const LARGE_DOCUMENT = 300;
/** One question costs the browser about as much as this many nodes of a whole tree. */
const NODES_A_QUESTION = 5;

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

type Holder = Pick<ControlNode, 'name' | 'children'>;

interface Reading {
  hidden: boolean;
  /** Settles once the page's place on the screen is known. */
  aligned?: Promise<unknown>;
  /** Otherwise it goes by whichever is less work. Both give the same. */
  way?: 'whole' | 'by examples';
}

/** The raw tree of a page, with its frames in their places. One that is out of reach is only named as such. */
export async function readPage(pageView: PageView, { hidden, aligned, way }: Reading): Promise<ControlNode> {
  await pageView.call(await pageView.document(pageView.frames[0]), untilFadedIn);
  const snapshots = new Map<string, Promise<Snapshot>>();
  const focus = await pageView.deepest().catch(() => undefined);

  /** Frames of one process share a snapshot. */
  async function nodesOf(frame: PageFrame): Promise<DomNode[]> {
    const snapshot =
      snapshots.get(frame.sessionId) ??
      frame.send('DOMSnapshot.captureSnapshot', { computedStyles: SNAPSHOT_STYLES });
    snapshots.set(frame.sessionId, snapshot);
    return nodesIn(await snapshot, frame.id, pageView.view.ratio);
  }

  async function readFrame(frame: PageFrame): Promise<ControlNode> {
    const { origin, clip } = await pageView.placement(frame);
    const refusal = pageView.refusal(frame);
    if (refusal) {
      await aligned;
      const place = { bounds: clip && pageView.toScreen(clip), offscreen: !clip, enabled: false };
      return madeUp(idOf(frame, 'withheld'), 'pane', `Withheld frame: ${messageOf(refusal)}`, place);
    }
    const inner = pageView.frames.filter(({ parent }) => parent === frame);
    const focused = focus?.frame === frame ? focus.backendNodeId : undefined;
    const readOwn = async () => {
      const size = await pageView.call(await pageView.document(frame), elementCount);
      const isLarge = way ? way === 'by examples' : size >= LARGE_DOCUMENT;
      if (isLarge) {
        const nodes = await nodesOf(frame);
        const top = await readByExamples(
          frame,
          nodes,
          focused,
          way ? Infinity : nodes.length / NODES_A_QUESTION,
        );
        if (top || way) return { nodes, top };
        snapshots.delete(frame.sessionId);
      }
      const taken = nodesOf(frame);
      return { top: await readWhole(frame, taken), nodes: await taken };
    };
    const readInner = async (one: PageFrame) =>
      [(await pageView.placement(one)).owner, await readFrame(one).catch(ifRefused)] as const;
    const [{ nodes, top }, framed] = await Promise.all([
      readOwn(),
      Promise.all(inner.map(readInner)).then((entries) => new Map(entries)),
      aligned,
    ]);
    const flow = new TextFlow();
    const controls = new Map<DomNode, ControlNode>();
    const toScreen = pageView.screenMapping();

    function convertBelow({ children }: Spoken, around: Holder): void {
      for (const child of children) {
        flow.pass(child.ax.role?.value);
        convert(child, around);
        flow.pass(child.ax.role?.value);
      }
    }

    function convert(spoken: Spoken, around: Holder): void {
      const { ax, dom } = spoken;
      if (unspoken.has(ax.role?.value) || dom?.tag === '::marker') return;
      // An editor keeps the focus in a field that nobody sees.
      if (ax.ignored || !dom || (dom.hiding && dom.backendId !== focused))
        return convertBelow(spoken, around);
      const document = framed.get(dom.backendId);
      if (document) return void around.children.push(document);
      const { tag, attributes, clickable, box, block } = dom;
      const area = tag === '#document' ? clip : box && shifted(box, origin);
      const inBox = dom.clip === undefined || !!(box && dom.clip && intersection(box, dom.clip));
      const id = idOf(frame, dom.backendId);
      const text = ax.role?.value === 'StaticText' ? String(ax.name?.value ?? '') : undefined;
      const continues = text === undefined ? undefined : flow.add({ id, text, block, box });
      if (text !== undefined && (!text.trim() || text.trim() === around.name)) return;
      const control = describe(ax, {
        id,
        bounds: area && toScreen(area),
        offscreen: !(area && clip && inBox && intersection(area, clip)),
        focused: dom.backendId === focused,
        tag,
        attributes,
        clickable,
        scrolls: false,
        text: attributes.role === 'spinbutton' ? (dom.typed ?? textIn(dom)) : undefined,
      });
      if (continues) control.continues = continues;
      const closed = tag === 'INPUT' || tag === 'TEXTAREA' || control.can.includes('text');
      if (!closed) convertBelow(spoken, control);
      finish(control, dom, hidden);
      controls.set(dom, control);
      around.children.push(control);
    }

    const tops: ControlNode[] = [];
    if (top) convert(top, { name: '', children: tops });
    markRows(nodes, controls);
    const [root = madeUp(idOf(frame, 'empty'), 'document', '')] = tops;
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

const textIn = ({ data, drawn, children }: DomNode): string =>
  data === undefined ? children.map(textIn).join('') : drawn;

function finish(node: ControlNode, { tag, attributes, backendId }: DomNode, hidden: boolean): void {
  const onlyNames = ({ role, name }: ControlNode) => role === 'text' && (!name || name === node.name);
  if (node.children.some(onlyNames)) node.children = node.children.filter((child) => !onlyNames(child));
  // Only its look says what it is for, as an icon's does.
  const isBareStop = node.role === 'group' && attributes.tabindex === '0' && !node.children.length;
  if (isBareStop && !node.can.includes('invoke')) node.can.unshift('invoke');
  if (node.nativeRole === 'row')
    for (const cell of partsOf(node, ({ role }) => role !== 'group')) cell.inRow = backendId;
  if (node.role === 'combo box' && tag === 'SELECT') {
    const options = partsOf(node, (part) => part.role === 'list item');
    node.children = hidden ? options : options.slice(0, MAX_OPTIONS);
    node.omitted = options.length - node.children.length || undefined;
  }
  if (node.role !== 'table' && node.role !== 'data grid') return;
  const rows = partsOf(node, (part) => part.nativeRole === 'row');
  const body = rows.filter((row) => row.children.some((cell) => cell.nativeRole !== 'columnheader'));
  const told = Number(attributes['aria-rowcount']) - (rows.length - body.length);
  node.grid = { rows: told > 0 ? told : body.length, columns: rows[0]?.children.length ?? 0 };
  if (told > body.length) node.omitted = told - body.length;
}

function partsOf(node: ControlNode, wanted: (part: ControlNode) => boolean): ControlNode[] {
  return node.children.flatMap((child) => (wanted(child) ? child : partsOf(child, wanted)));
}
