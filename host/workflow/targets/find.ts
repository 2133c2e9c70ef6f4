import {
  DeskhandError,
  hasCode,
  type ControlNode,
  type Role,
  type WindowInfo,
} from '../../contract/index.ts';
import { fitsStep, queryAll, wantedName, type Selector } from '../../selector/index.ts';
import { requireNoPassword, type WindowReader } from '../../session/reading/window-reader.ts';
import { rowsNamed } from '../../session/targets/targets.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { controlLabel, plural } from '../../base/text.ts';
import { isWindowAnchor } from '../language/declarations.ts';
import { bindSelector, requireTelling, type BoundSelector } from '../language/bound-selector.ts';
import { mistake } from '../language/mistake.ts';
import { limits } from '../language/limits.ts';
import { addRowsOutOfView, partialTablesAround } from './all-rows.ts';
import type { BoundAnchor } from './anchors.ts';
import { noteNeighbours } from './neighbours.ts';
import type { StepContext } from './step-context.ts';
import type { WindowView, Watch } from './watch.ts';

export interface Query {
  anchor: BoundAnchor;
  selector: BoundSelector;
  /** `pointer` passes over the items of closed menus, which no scrolling can bring into view. */
  reach?: 'showing' | 'pointer' | 'all';
}

export interface Match {
  control: ControlNode;
  holder: WindowInfo;
}

const rowRoles: Role[] = ['data item', 'list item', 'tree item'];

export function queryOf(
  { anchors, variables }: StepContext,
  { scope, selector = '*' }: { scope: string; selector?: string },
): Query {
  return {
    anchor: anchors.requireMounted(scope),
    selector: requireTelling(bindSelector(selector, variables.lookup)),
  };
}

export const describeQuery = ({ anchor, selector }: Query): string => `${anchor.name}:${selector.text}`;

export const notFound = (query: Query): DeskhandError =>
  new DeskhandError('not_found', `Nothing fits ${describeQuery(query)}.`);

type Looking = Pick<WindowView, 'tree' | 'reader'>;

const MAX_LISTED = 8;

function searchIn({ anchors }: StepContext, { anchor, selector }: Query, tree: WindowTree): Match[] {
  const scope = anchors.nodeIn(anchor, tree);
  const found = scope ? queryAll(scope, selector, { leading: 'scope', root: tree.root }) : [];
  return found.map((control) => ({ control, holder: tree.holderOf(control) }));
}

/** The one control that an action means. A fixed selector means its first match; one with a value in it, its only one. */
export async function theMatchIn(
  context: StepContext,
  query: Query,
  looking: Looking,
): Promise<Match | undefined> {
  const [first] = await matchesIn(context, query, looking);
  if (!first || !query.selector.mustBeOne) return first;
  const { matches, whole } = await everyMatchIn(context, query, looking);
  // A command is often both a button and an item of a closed menu.
  const isInClosedMenu = ({ control }: Match) => control.offscreen && control.role === 'menu item';
  const rivals = matches.filter((match) => isInClosedMenu(first) || !isInClosedMenu(match));
  if (rivals.length > 1) throw ambiguous(describeQuery(query), rivals);
  if (whole || wantedName(query.selector) !== undefined) return first;
  throw new DeskhandError(
    'ambiguous',
    `${describeQuery(query)} may also fit rows or controls that cannot be read.`,
    {
      hint: 'Make it exact, with [name=…], or add :first.',
    },
  );
}

export function ambiguous(description: string, matches: Pick<Match, 'control'>[]): DeskhandError {
  const listed = matches.slice(0, MAX_LISTED).map(({ control }) => `\n  - ${controlLabel(control)}`);
  return new DeskhandError(
    'ambiguous',
    `${description} fits ${plural(matches.length, 'control')}:${listed.join('')}`,
    {
      hint: 'Make it exact, with [name=…], or add :first to take the first.',
    },
  );
}

/** Each match once, also those that do not show now. `whole` is false if a part of the window could not be read. */
export async function everyMatchIn(context: StepContext, query: Query, { reader }: Looking) {
  const tree = await reader.tree({ hidden: true });
  const controlsOf = (matches: Match[]) => matches.map(({ control }) => control);
  let whole = !tree.truncated;
  const found = searchIn(context, query, tree);
  const tables = found.length
    ? partialTablesAround(controlsOf(found), tree)
    : tree.nodes().filter(({ grid, omitted }) => grid && omitted && mayBeRow(query.selector));
  for (const table of tables) whole = (await addRowsOutOfView(table, tree, reader)) && whole;
  const matches = new Map(searchIn(context, query, tree).map((match) => [match.control.id, match]));
  return { matches: [...matches.values()], whole };
}

/** An anchor whose selector has a value in it must be one control too, when it is found. */
async function requireOneScope(context: StepContext, anchor: BoundAnchor, looking: Looking): Promise<void> {
  const { anchors } = context;
  const { selector, parent = '' } = anchor;
  if (isWindowAnchor(anchor) || anchor.type === 'Tab' || anchors.cachedIn(anchor, looking.tree)) return;
  if (selector) requireTelling(selector);
  if (selector?.mustBeOne) await theMatchIn(context, { anchor: anchors.get(parent), selector }, looking);
  else await requireOneScope(context, anchors.get(parent), looking);
}

/** What is showing comes first; then closed menus and other tabs; then rows that a long list has left out. */
export async function matchesIn(context: StepContext, query: Query, looking: Looking): Promise<Match[]> {
  await requireOneScope(context, query.anchor, looking);
  const matches = await matchesByReach(context, query, looking);
  const found = matches[0]?.control;
  if (found) context.tally.dialogs.matched(found, looking.tree.root);
  if (found && !query.selector.mustBeOne) noteNeighbours(context, query.selector, found, looking.tree.root);
  return matches;
}

async function matchesByReach(
  context: StepContext,
  query: Query,
  { tree, reader }: Looking,
): Promise<Match[]> {
  const { selector, reach = 'all' } = query;
  const search = (within: WindowTree) => searchIn(context, query, within);
  const reachable = ({ control }: Match) =>
    reach !== 'pointer' || !control.offscreen || control.role !== 'menu item';
  const showing = search(tree).filter(reachable);
  if (showing.length || reach === 'showing' || tree.unavailable) return showing;
  const whole = await reader.tree({ hidden: true });
  const hidden = search(whole).filter(reachable);
  const name = wantedName(selector);
  if (hidden.length || name === undefined || !mayBeRow(selector)) return hidden;
  const rows = await rowsNamed(reader, whole, name).catch((error: unknown) => {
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

/** No `view` means that the anchor's window is not there. */
export async function look(
  context: StepContext,
  query: Query,
  watch: Watch,
  find = matchesIn,
): Promise<{ matches: Match[]; view?: WindowView }> {
  const window = await context.anchors.windowOf(query.anchor, watch);
  const view = window === undefined ? undefined : await watch.view(window);
  if (!view) return { matches: [] };
  context.tally.window = window;
  try {
    return { view, matches: await find(context, query, view) };
  } catch (error) {
    if (hasCode(error, 'missing_window', 'stale_observation')) return { matches: [] };
    throw error;
  }
}

/** Like `look`, for an action: no more than the one match that it means. */
export function lookForOne(context: StepContext, query: Query, watch: Watch): ReturnType<typeof look> {
  return look(context, query, watch, async (...args) => [(await theMatchIn(...args)) ?? []].flat());
}

/** Its whole value, or its name where it has none, with one kind of line break. */
export async function textOf(match: Match, reader: WindowReader): Promise<string> {
  const { control } = match;
  requireNoPassword(control);
  const preview = control.value ?? (control.can.includes('text') ? '' : control.name);
  const { text, total = 0 } = control.valueCut
    ? await reader.text(match, { start: 0, count: limits.valueLength })
    : { text: preview };
  if (total > limits.valueLength)
    throw mistake(`${controlLabel(control)} holds more than the limit of ${limits.valueLength} characters.`);
  return text.replace(/\r\n?/g, '\n');
}
