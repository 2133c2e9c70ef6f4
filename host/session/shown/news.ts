// What has changed in a window, in the words and the order in which an agent is told.
import { flatten, type Control, type ControlId, type ControlNode } from '../../../native/port/index.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { appearance, changesBetween, onlyFocusChanged, type Changes } from './changes.ts';
import { isClockTick, reordered } from './differences.ts';
import { controlLine, outline } from './outline.ts';
import { comparablePages } from './page-news.ts';
import type { Refs } from './refs.ts';
import { withWholeSentences } from './sentences.ts';
import type { WindowTree } from './window-tree.ts';

export interface News {
  /** New dialogs and menus, with all that they hold. */
  dialogs: string[];
  /** The target first, then what there is to read, then the other controls, and last what is out of view. */
  others: string[];
}

interface Options {
  target?: ControlId;
  /** Leaves out what is expected while time passes. */
  late?: boolean;
}

type Change = Changes['changed'][number];

const MAX_NAMED = 5;
/** More controls than this that change in the same way are counted, not listed. */
const MAX_ALIKE = 6;
const MAX_IN_ORDER = 12;

export function newsBetween(before: ControlNode, tree: WindowTree, refs: Refs, options: Options = {}): News {
  const [old, current] = comparablePages(
    withWholeSentences(before),
    withWholeSentences(tree.root),
    refs,
    options.target,
  );
  const { added, removed, changed } = withoutRebuilt(changesBetween(old, current));
  const inTree = (node: ControlNode) => tree.find(node.id)?.control ?? node;
  const lineOf = (node: ControlNode) => controlLine(inTree(node), tree.holderOf(node), refs);
  const outlineOf = (top: ControlNode) =>
    outline(inTree(top), tree, refs).map((line) => line.replace(/^- /, '+ '));
  const changeLine = (change: Change) => `~ ${lineOf(change.now)}${howChanged(change)}`;
  const [dialogs, came] = partition(added, (top) => flatten(top).some(isDialogOrMenu));
  const [ofTarget, ofOthers] = partition(
    changed.filter((change) => isNews(change, options)),
    ({ now }) => now.id === options.target,
  );
  const [reworded, restated] = partition(ofOthers, ({ now }) => isForReading(now));
  const [messages, controls] = partition(came, isForReading);
  const [restatedUnseen, restatedInView] = partition(
    restated,
    ({ was, now }) => was.offscreen && now.offscreen,
  );
  const [cameUnseen, cameInView] = partition(controls, ({ offscreen }) => offscreen);
  const orders = reordered(old, current).map(({ now }) => `~ ${lineOf(now)} (new order: ${orderOf(now)})`);
  return {
    dialogs: dialogs.flatMap(outlineOf),
    others: [
      ...ofTarget.map(changeLine),
      ...reworded.map(changeLine),
      ...messages.flatMap(outlineOf),
      ...orders,
      ...goneLine(removed),
      ...withAlikeCounted(restatedInView, changeLine),
      ...cameInView.flatMap(outlineOf),
      ...firstOf([...restatedUnseen.map(changeLine), ...cameUnseen.flatMap(outlineOf)]),
    ],
  };
}

function partition<Item>(items: readonly Item[], isFirst: (item: Item) => boolean): [Item[], Item[]] {
  return [items.filter(isFirst), items.filter((item) => !isFirst(item))];
}

const isDialogOrMenu = ({ role, window }: Control) =>
  role === 'dialog' || role === 'menu' || (window !== undefined && role !== 'tool tip');

function isBlank({ role, name, value, can, children, cell, checked, focused }: ControlNode): boolean {
  if (name.trim() || value || children.length || focused) return false;
  return cell
    ? cell.column > 0 && checked === undefined
    : /^(text|image|separator)$/.test(role) && !can.length;
}

const isForReading = ({ role }: Control) => role === 'text' || role === 'status bar';

/** A label or a panel is disabled along with its fields. */
const isOnlyGreyed = ({ was, now }: Change) =>
  /^(text|pane|tool bar)$/.test(now.role) &&
  !now.can.includes('invoke') &&
  appearance({ ...was, enabled: now.enabled }) === appearance(now);

function isNews(change: Change, { late }: Options): boolean {
  // Where the focus went says where it was lost.
  if (isOnlyGreyed(change) || (isBlank(change.was) && isBlank(change.now))) return false;
  if (onlyFocusChanged(change)) return change.now.focused && !late;
  return !late || !(isClockTick({ slot: '', ...change }) || change.now.role === 'progress bar');
}

/** A text that was made anew just as it was is no news. A control is, since it has a new ref. */
function withoutRebuilt({ added, removed, changed }: Changes): Changes {
  const looks = (node: ControlNode) =>
    node.can.length || node.children.length ? node.id : JSON.stringify([appearance(node), node.bounds]);
  const unlike = (tops: ControlNode[], others: ControlNode[]) => {
    const twins = new Set(others.map(looks));
    return tops.filter((top) => !twins.has(looks(top)) && !isBlank(top) && !top.labels);
  };
  return { added: unlike(added, removed), removed: unlike(removed, added), changed };
}

const stateWords: ((control: Control) => string)[] = [
  ({ enabled }) => (enabled ? 'enabled' : 'disabled'),
  ({ checked }) => (checked === 'mixed' ? 'mixed' : checked ? 'checked' : 'unchecked'),
  ({ selected }) => (selected ? 'selected' : 'unselected'),
  ({ expanded }) => (expanded ? 'expanded' : 'collapsed'),
  ({ readOnly }) => (readOnly ? 'readonly' : 'writable'),
  ({ offscreen }) => (offscreen ? 'offscreen' : 'showing'),
  ({ grid }) => `rows=${grid?.rows ?? 0}`,
];

function statesChanged({ was, now }: Change): string[] {
  return stateWords.flatMap((word) => (word(was) === word(now) ? [] : `${word(was)} → ${word(now)}`));
}

/** The line has the new name and value already, so only the old ones are added. */
function howChanged(change: Change): string {
  const { was, now } = change;
  const valueOf = ({ valueShown, value }: Control) => valueShown ?? value ?? '';
  const valueChanged = !now.password && valueOf(was) !== valueOf(now);
  const texts = [was.name !== now.name && was.name, valueChanged && valueOf(was)];
  const earlier = [...new Set(texts)].flatMap((text) => (text === false ? [] : `was ${quote(text, 60)}`));
  const parts = [...earlier, ...statesChanged(change)];
  return parts.length ? ` (${parts.join(', ')})` : '';
}

function withAlikeCounted(changes: readonly Change[], lineOf: (change: Change) => string): string[] {
  const kindOf = (change: Change) => {
    const { was, now } = change;
    const isOnlyState = was.name === now.name && was.value === now.value && !now.focused;
    const cameIntoView = was.offscreen && !now.offscreen && !!now.name;
    return isOnlyState && !cameIntoView ? `${now.role}: ${statesChanged(change).join(', ')}` : now.id;
  };
  const kinds = new Map<string, Change[]>();
  for (const change of changes) {
    const alike = kinds.get(kindOf(change)) ?? [];
    kinds.set(kindOf(change), alike);
    alike.push(change);
  }
  return [...kinds].flatMap(([kind, alike]) =>
    alike.length > MAX_ALIKE
      ? [...alike.slice(0, 2).map(lineOf), `~ ${alike.length - 2} more of ${kind}`]
      : alike.map(lineOf),
  );
}

function firstOf(outOfView: readonly string[]): string[] {
  const more = outOfView.length - MAX_NAMED;
  return more > 1
    ? [...outOfView.slice(0, MAX_NAMED), `(${more} more lines of what is out of view)`]
    : [...outOfView];
}

function goneLine(tops: readonly ControlNode[]): string[] {
  // A nameless container is in the tree only while it has the focus.
  const removed = tops.filter(({ role, name, focused }) => name || !focused || !/^(group|pane)$/.test(role));
  const more = removed.length > MAX_NAMED ? ` and ${removed.length - MAX_NAMED} more` : '';
  return removed.length ? [`gone: ${removed.slice(0, MAX_NAMED).map(controlLabel).join(', ')}${more}`] : [];
}

function orderOf({ children }: ControlNode): string {
  const names = children.slice(0, MAX_IN_ORDER).map((child) => {
    const named = flatten(child).find(({ name }) => name);
    return named ? quote(named.name, 40) : child.role;
  });
  return names.join(', ') + (children.length > MAX_IN_ORDER ? ', …' : '');
}
