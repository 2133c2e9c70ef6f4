import {
  DeskhandError,
  hasCode,
  type ControlNode,
  type Role,
  type WindowInfo,
} from '../../contract/index.ts';
import {
  bestSelector,
  fitsStep,
  nearestMatches,
  queryAll,
  wantedName,
  type Selector,
} from '../../selector/index.ts';
import { Eyes, requireNoPassword } from '../../session/eyes.ts';
import { rowsNamed } from '../../session/targets.ts';
import type { WindowTree } from '../../session/window-tree.ts';
import { bindSelector } from '../language/bound-selector.ts';
import { limits } from '../limits.ts';
import type { BoundAnchor } from './anchors.ts';
import type { Context } from './context.ts';
import { isFinal } from './errors.ts';
import type { Sight, Watch } from './watch.ts';

export interface Query {
  anchor: BoundAnchor;
  selector: Selector;
  /** `pointer` passes over the items of closed menus, which no scrolling can bring into view. */
  reach?: 'showing' | 'pointer' | 'all';
}

export interface Match {
  control: ControlNode;
  holder: WindowInfo;
}

const rowRoles: Role[] = ['data item', 'list item', 'tree item'];

export function queryOf(
  { anchors, variables }: Context,
  { scope, selector = '*' }: { scope: string; selector?: string },
): Query {
  return { anchor: anchors.requireMounted(scope), selector: bindSelector(selector, variables.lookup) };
}

export const describeQuery = ({ anchor, selector }: Query): string => `${anchor.name}:${selector.text}`;

export const notFound = (query: Query): DeskhandError =>
  new DeskhandError('not_found', `Nothing fits ${describeQuery(query)}.`);

/** What is showing comes first; then closed menus and other tabs; then rows that a long list has left out. */
export async function matchesIn(
  { anchors }: Context,
  query: Query,
  { tree, eyes }: Pick<Sight, 'tree' | 'eyes'>,
): Promise<Match[]> {
  const { anchor, selector, reach = 'all' } = query;
  const search = (within: WindowTree) => {
    const scope = anchors.nodeIn(anchor, within);
    const found = scope ? queryAll(scope, selector, { leading: 'scope', root: within.root }) : [];
    return found.map((control) => ({ control, holder: within.holderOf(control) }));
  };
  const reachable = ({ control }: Match) =>
    reach !== 'pointer' || !control.offscreen || control.role !== 'menu item';
  const showing = search(tree).filter(reachable);
  if (showing.length || reach === 'showing' || tree.unavailable) return showing;
  const whole = await eyes.tree({ hidden: true });
  const hidden = search(whole).filter(reachable);
  const name = wantedName(selector);
  if (hidden.length || name === undefined || !mayBeRow(selector)) return hidden;
  const rows = await rowsNamed(eyes, whole, name).catch((error: unknown) => {
    if (hasCode(error, 'unsupported_action')) return [];
    throw error;
  });
  for (const { control, list } of rows)
    whole
      .nodes()
      .find(({ id }) => id === list)
      ?.children.push({ ...control, children: [] });
  return search(whole).map((match) => ({
    ...match,
    holder: rows.find(({ control }) => control.id === match.control.id)?.holder ?? match.holder,
  }));
}

function mayBeRow(selector: Selector): boolean {
  const predicates = selector.steps.at(-1)?.predicates.filter(({ attribute }) => attribute === 'role') ?? [];
  return rowRoles.some((role) => fitsStep({ predicates, climb: 0 }, { role, nativeRole: 'table cell' }));
}

/** No `sight` means that the anchor's window is not there. */
export async function look(
  context: Context,
  query: Query,
  watch: Watch,
): Promise<{ matches: Match[]; sight?: Sight }> {
  const window = await context.anchors.windowOf(query.anchor, watch);
  const sight = window === undefined ? undefined : await watch.sight(window);
  if (!sight) return { matches: [] };
  context.tally.window = window;
  try {
    return { sight, matches: await matchesIn(context, query, sight) };
  } catch (error) {
    if (hasCode(error, 'missing_window', 'stale_observation')) return { matches: [] };
    throw error;
  }
}

/** The first match without its children, which often spares reading the tree. `eyes` is absent if the window is. */
export async function lookFirst(
  context: Context,
  query: Query,
  watch: Watch,
): Promise<{ match?: Match; eyes?: Eyes; unavailable?: string }> {
  const { anchors, around, tally } = context;
  const window = await anchors.windowOf(query.anchor, watch);
  const step = window === undefined ? undefined : await watch.stepOn(window);
  if (window === undefined || !step) return {};
  tally.window = window;
  const recalled = await around.layouts.recall(step, anchors, query);
  if (recalled) return { match: recalled.placed, eyes: new Eyes(step) };
  const { matches, sight } = await look(context, query, watch);
  if (sight) around.layouts.remember(window, sight.tree);
  return { match: matches[0], eyes: sight?.eyes, unavailable: sight?.tree.unavailable };
}

/** Selectors for the controls most like the one that was wanted. It is only advice, so it does not fail. */
export async function nearestTo(context: Context, query: Query, watch: Watch): Promise<string[]> {
  try {
    const root = (await look(context, { ...query, reach: 'showing' }, watch)).sight?.tree.root;
    return root ? nearestMatches(root, query.selector).map((node) => bestSelector(root, node)) : [];
  } catch (error) {
    if (isFinal(error)) throw error;
    return [];
  }
}

/** Its whole value, or its name where it has none, with one kind of line break. */
export async function textOf(match: Match, eyes: Eyes): Promise<string> {
  const { control } = match;
  requireNoPassword(control);
  const preview = control.value ?? (control.can.includes('text') ? '' : control.name);
  const text = control.valueCut
    ? (await eyes.text(match, { start: 0, count: limits.valueLength })).text
    : preview;
  return text.replace(/\r\n?/g, '\n');
}
