import { ifRefused } from '../connection/connection.ts';
import type { PageFrame } from '../tabs/tab.ts';
import type { AxNode } from './describe.ts';
import type { DomNode } from './dom-snapshot.ts';
import { descriptionOf, groupsAlike, namings } from './like-nodes.ts';

/** What the browser's accessibility says of a node of the document, and of those below it. */
export interface Spoken {
  ax: AxNode;
  dom: DomNode | undefined;
  children: Spoken[];
}

/** The document and the browser's whole tree of it. Both are asked for at once, so that they are of one moment. */
export async function readWhole(frame: PageFrame, taken: Promise<DomNode[]>): Promise<Spoken | undefined> {
  const [nodes, { nodes: told }] = await Promise.all([
    taken,
    frame.send('Accessibility.getFullAXTree', { frameId: frame.id }),
  ]);
  const unspoken = new Map(nodes.map((node) => [node.backendId, node]));
  const spoken = new Map<string, Spoken>();
  for (const ax of told)
    spoken.set(ax.nodeId, { ax, dom: unspoken.get(ax.backendDOMNodeId ?? 0), children: [] });
  for (const { backendDOMNodeId = 0 } of told) unspoken.delete(backendDOMNodeId);
  for (const one of spoken.values()) {
    one.children = (one.ax.childIds ?? []).flatMap((id) => spoken.get(id) ?? []);
    // A text that was replaced between the two answers, as a clock's is, stands where the old one did.
    const fresh = one.children.find(
      ({ ax, dom }) => !dom && ax.backendDOMNodeId && ax.role?.value === 'StaticText',
    );
    if (fresh)
      fresh.dom = one.dom?.children.find((old) => old.data?.trim() && old.box && unspoken.has(old.backendId));
  }
  return spoken.get(told[0]?.nodeId ?? '');
}

/**
 * Asks about the first and the last of each group of like nodes. If the two agree, and their names follow from their
 * own words, the others are the same; if not, each is asked about. It gives nothing if that takes more questions than
 * `budget`, if the browser's tree is not in the document's order, or if an element has gone since `nodes` were read.
 */
export async function readByExamples(
  frame: PageFrame,
  nodes: readonly DomNode[],
  focused: number | undefined,
  budget: number,
): Promise<Spoken | undefined> {
  const byBackendId = new Map(nodes.map((node) => [node.backendId, node]));
  const groups = groupsAlike(nodes, byBackendId.get(focused ?? 0));
  const told = new Map<DomNode, AxNode | undefined>();
  const gone: DomNode[] = [];
  const ask = async (asked: DomNode[]) => {
    if (told.size + asked.length > budget) return false;
    const answer = async (node: DomNode) => {
      const request = { backendNodeId: node.backendId, fetchRelatives: false };
      const [ax] =
        (await frame.send('Accessibility.getPartialAXTree', request).catch(ifRefused))?.nodes ?? [];
      told.set(node, ax);
      if (await hasGone(frame, node, ax)) gone.push(node);
    };
    await Promise.all(asked.map(answer));
    // A clock replaces its text too often to be caught twice. It said what was read.
    const isText = ({ data }: DomNode) => data !== undefined;
    for (const text of gone.filter(isText)) told.set(text, textAsRead(text));
    return gone.every(isText);
  };
  const examplesOf = (group: DomNode[]) => group.filter((_, at) => !at || at === group.length - 1);
  if (!(await ask(groups.flatMap(examplesOf)))) return undefined;
  const copiers = groups.map((group) => copierFor(examplesOf(group), told));
  if (!(await ask(groups.flatMap((group, at) => (copiers[at] ? [] : group.slice(1, -1)))))) return undefined;
  if (![...told].every(([node, ax]) => keepsOrder(node, ax, byBackendId))) return undefined;

  const spoken = new Array<Spoken | undefined>(nodes.length);
  groups.forEach((group, at) => {
    for (const dom of group) {
      const ax = told.get(dom) ?? copiers[at]?.(dom) ?? IGNORED;
      spoken[dom.index] = { ax: isSpace(dom) ? SPACE : ax, dom, children: [] };
    }
  });
  for (const one of spoken) if (one?.dom?.parent) spoken[one.dom.parent.index]?.children.push(one);
  return spoken[0];
}

async function hasGone(frame: PageFrame, node: DomNode, ax: AxNode | undefined): Promise<boolean> {
  const isUnrendered = !ax || ax.ignoredReasons?.some(({ name }) => name === 'notRendered');
  if (!isUnrendered || !node.box?.width) return false;
  return !(await frame.send('DOM.getContentQuads', { backendNodeId: node.backendId }).catch(ifRefused))?.quads
    .length;
}

function textAsRead(text: DomNode): AxNode {
  for (let above = text.parent; above; above = above.parent)
    if (above.attributes['aria-hidden'] === 'true' || 'inert' in above.attributes) return IGNORED;
  return { ...SPACE, name: { type: 'computedString', value: namings.words(text) } };
}

const IGNORED: AxNode = { nodeId: '', ignored: true };
/** Whether the browser tells of it depends on its neighbours. It only ever parts two words. */
const SPACE: AxNode = {
  nodeId: '',
  ignored: false,
  role: { type: 'internalRole', value: 'StaticText' },
  name: { type: 'computedString', value: ' ' },
};

const isSpace = ({ data, box }: DomNode) => data !== undefined && !!box && !data.trim();

function copierFor(
  examples: readonly DomNode[],
  told: ReadonlyMap<DomNode, AxNode | undefined>,
): ((node: DomNode) => AxNode) | undefined {
  const answers = examples.map((node) => ({ node, ax: told.get(node) ?? IGNORED }));
  const [{ ax: model } = { ax: IGNORED }] = answers;
  const isSilent = ({ node, ax }: (typeof answers)[number]) =>
    ax.ignored || isSpace(node) || node.tag === '::marker';
  if (answers.every(isSilent)) return () => IGNORED;
  const kindOf = ({ ignored, role, properties = [] }: AxNode) =>
    JSON.stringify([ignored, role, properties.filter(({ name }) => name !== 'url')]);
  if (answers.some(({ ax }) => ax.value || kindOf(ax) !== kindOf(model))) return undefined;
  const isSame = (ours: string, theirs: unknown) => ours.trim() === String(theirs ?? '').trim();
  const source = model.name?.sources?.find(({ value, superseded }) => value?.value && !superseded);
  const nameOf =
    namings[isSame('', model.name?.value) ? 'none' : source?.attribute === 'title' ? 'title' : 'words'];
  const follows = ({ node, ax }: (typeof answers)[number]) =>
    isSame(nameOf(node), ax.name?.value) && isSame(descriptionOf(node, nameOf(node)), ax.description?.value);
  if (!answers.every(follows)) return undefined;
  return (node) => {
    const name = nameOf(node);
    return {
      nodeId: '',
      ignored: false,
      role: model.role,
      properties: model.properties,
      name: { type: 'computedString', value: name },
      description: { type: 'computedString', value: descriptionOf(node, name) },
    };
  };
}

/** Whether a node's children are below it in the document, and in its order. `aria-owns` and image maps move them. */
function keepsOrder(
  node: DomNode,
  ax: AxNode | undefined,
  byBackendId: ReadonlyMap<number, DomNode>,
): boolean {
  if (!ax?.childIds?.length) return true;
  // Older browsers number their accessibility nodes apart.
  if (ax.nodeId !== String(node.backendId)) return false;
  let last = node.index;
  for (const id of ax.childIds) {
    const child = byBackendId.get(Number(id));
    if (!child || child.tag.startsWith('::')) continue;
    let above = child.parent;
    while (above && above !== node) above = above.parent;
    if (!above || child.index < last) return false;
    last = child.index;
  }
  return true;
}
