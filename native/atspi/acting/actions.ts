import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, pickOption, type ControlAction, type InputEvent } from '../../port/index.ts';
import { atMost } from '../../port/at-most.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { isGrid, readRange } from '../reading/describe.ts';
import { turnBranchInQt } from './qt-branches.ts';
import { cellText, Grid, range } from '../reading/grid.ts';
import { hidesItself } from '../reading/hiding.ts';
import { clickAction, expandAction, isItem } from '../reading/meanings.ts';
import { bringTabsForward, isHiddenOnItsTab } from './tabs.ts';
import type { Reading } from '../reading/read-control.ts';
import { Sheet } from '../reading/sheet.ts';
import { goToCell, scroll, scrollIntoView, type Poster } from './scrolling.ts';
import { focusKeepingCaret, insertText, selectText, setText } from '../reading/text.ts';

const QT_ANIMATION_MS = 1000;
const LOOK_AGAIN_MS = 4;

const verbs: Record<ControlAction['type'], string> = {
  invoke: 'be pressed',
  toggle: 'be toggled',
  select: 'be selected',
  focus: 'take the focus',
  leave: 'be left',
  scrollIntoView: 'be scrolled into view',
  expand: 'be expanded or collapsed',
  setText: 'take text',
  insertText: 'take text',
  setRange: 'take a number',
  choose: 'choose an option',
  selectText: 'have text selected',
  selectCells: 'have cells selected',
  scroll: 'be scrolled',
  scrollTo: 'be scrolled',
};

export async function perform(target: Reading, action: ControlAction, poster: Poster): Promise<void> {
  const { role, name, enabled } = target.control;
  const what = name ? `The ${role} ${JSON.stringify(name)}` : `The ${role}`;
  if (!enabled && action.type !== 'scrollIntoView')
    throw new DeskhandError('unsupported_action', `${what} is disabled.`);
  if ('text' in action && /[\0\p{Cs}]/u.test(action.text)) {
    throw new DeskhandError(
      'invalid_request',
      'The text holds a NUL or half a character, which no control takes.',
    );
  }
  if (target.control.hidden || (await isHiddenOnItsTab(target))) {
    throw new DeskhandError('not_found', `${what} is hidden by the application.`, {
      hint: 'Do first what shows it.',
    });
  }
  if (await attempt(target, action, poster)) return;
  throw new DeskhandError(
    'unsupported_action',
    `${what} cannot ${verbs[action.type]} through accessibility.`,
    {
      hint: 'Use the pointer or the keyboard.',
    },
  );
}

async function attempt(target: Reading, action: ControlAction, poster: Poster): Promise<boolean> {
  const { node, control, stableFacts } = target;
  const { can } = control;
  switch (action.type) {
    case 'invoke':
      return can.includes('invoke') ? click(target) : can.includes('select') && select(target);
    case 'toggle':
      return can.includes('toggle') && click(target);
    case 'select':
      return can.includes('select') && select(target);
    case 'focus':
      if (!can.includes('focus')) return false;
      if (control.focused) return true;
      return action.keepCaret && control.value && can.includes('text')
        ? focusKeepingCaret(node)
        : node.act('Component', 'GrabFocus');
    case 'leave':
    case 'scrollTo':
      return false;
    case 'expand':
      if (!can.includes('expand')) return turnBranchInQt(target, action.expanded, poster);
      return Boolean(control.expanded) === action.expanded || doAction(node, expandAction(stableFacts));
    case 'setText':
      return can.includes('text') && setText(node, action.text);
    case 'insertText':
      return can.includes('text') && insertText(node, action.text, control.value === '');
    case 'setRange':
      return can.includes('range') && setRange(node, action.value);
    case 'choose':
      return choose(target, action, poster);
    case 'selectText':
      return stableFacts.interfaces.includes('Text') && selectText(node, action.start, action.end);
    case 'selectCells':
      return !!control.grid && !!Sheet.of(await Grid.of(node)) && goToCell(target.match, action.address);
    case 'scroll':
      return scroll(target, action.dx, action.dy, poster);
    case 'scrollIntoView':
      if (control.offscreen && (await bringTabsForward(target)))
        return scrollIntoView(target, poster).then(() => true);
      return (await scrollIntoView(target, poster)) || !control.offscreen;
  }
}

export async function doAction(node: Accessible, index: number | undefined): Promise<boolean> {
  return index !== undefined && node.act('Action', 'DoAction', 'i', index);
}

async function click({ node, control, stableFacts }: Reading): Promise<boolean> {
  const index = clickAction(control.role, stableFacts);
  if (!(await doAction(node, index))) return false;
  if (node.app.toolkit === 'qt' && stableFacts.actions[index ?? 0] === 'press') {
    // Qt holds a button down for 100 ms before it clicks; a second press meanwhile would be lost.
    await whileQt(node, async () => (await node.states().catch(ifUnanswered))?.has('pressed'));
  }
  return true;
}

async function setRange(node: Accessible, value: number): Promise<boolean> {
  const { min, max } = await readRange(node);
  if (value >= min && value <= max) return node.setValue(value);
  throw new DeskhandError('invalid_request', `${value} is outside the control's range, ${min} to ${max}.`);
}

async function select(target: Reading): Promise<boolean> {
  const { node, control, ancestors } = target;
  const [parent] = ancestors;
  if (!isItem(control.role)) return control.checked === true || click(target);
  if (parent && control.cell) return selectCell(parent, node, control.cell.row);
  return parent !== undefined && selectChild(parent, node);
}

async function selectChild(parent: Accessible, child: Accessible): Promise<boolean> {
  const index = clickAction('list item', await child.stableFacts());
  if (index !== undefined) return doAction(child, index);
  if (!(await parent.stableFacts()).interfaces.includes('Selection')) return false;
  return parent.act(
    'Selection',
    'SelectChild',
    'i',
    await child.ask<number>('Accessible', 'GetIndexInParent'),
  );
}

/** As a click does, unless it `adds`, it leaves no other row selected. */
async function selectCell(table: Accessible, cell: Accessible, row: number, adds = false): Promise<boolean> {
  const isSelected = async () => (await cell.states()).has('selected');
  if (!(await isSelected())) await table.act('Table', 'AddRowSelection', 'i', row);
  // A Qt view that selects single cells refuses a whole row.
  if (cell.app.toolkit === 'qt' && !(await isSelected())) {
    const toggle = (await cell.stableFacts()).actions.indexOf('toggle');
    if (toggle >= 0) await doAction(cell, toggle);
  }
  if (!(await isSelected())) return false;
  if (adds) return true;
  const rows = (await table.ask<number[]>('Table', 'GetSelectedRows').catch(ifUnanswered)) ?? [];
  for (const other of rows) if (other !== row) await table.act('Table', 'RemoveRowSelection', 'i', other);
  return true;
}

async function optionsOf(list: Accessible): Promise<{ node: Accessible; name: string; index: number }[]> {
  const grid = isGrid(list, await list.stableFacts()) ? await Grid.of(list) : undefined;
  const nodes = grid
    ? await Promise.all(range(0, grid.rows).map((row) => grid.cell(row, 0)))
    : await list.children();
  const isOffered = async (node: Accessible) => !!grid || !(await hidesItself(node, await node.states()));
  const named = nodes.map(async (node, index) =>
    node && (await isOffered(node)) ? [{ node, index, name: await cellText(node) }] : [],
  );
  return (await Promise.all(named)).flat();
}

async function choose(
  target: Reading,
  { option: label, adds }: { option: string; adds?: boolean },
  poster: Poster,
): Promise<boolean> {
  const { node, control, stableFacts } = target;
  const isCombo = control.role === 'combo box';
  if (!isCombo && !['list', 'table', 'tree', 'tab'].includes(control.role)) return false;
  let list: Accessible | undefined = isCombo ? undefined : node;
  for (const child of isCombo ? await node.children() : []) {
    if (/menu|list/.test((await child.stableFacts()).role)) list ??= child;
  }
  if (!list) return false;
  const option = pickOption(
    await optionsOf(list),
    label,
    control.name ? JSON.stringify(control.name) : `the ${control.role}`,
  );
  if (!(await option.node.states()).usable) {
    throw new DeskhandError('unsupported_action', `The option ${JSON.stringify(option.name)} is disabled.`);
  }
  // Chromium turns an option over, so that the chosen one would leave its box empty.
  if (isCombo && node.app.toolkit === 'chromium' && (await option.node.states()).has('selected')) return true;
  if (!isCombo)
    return isGrid(node, stableFacts)
      ? selectCell(node, option.node, option.index, adds)
      : selectChild(node, option.node);
  if (node.app.toolkit === 'gtk3') return node.act('Selection', 'SelectChild', 'i', option.index);
  if (node.app.toolkit !== 'qt') return selectChild(list, option.node);
  return !node.app.dropsPosts && chooseInQt(target, option, poster);
}

/** Selecting a row of its list does not move a Qt combo box: only Enter or a click in the open list does. */
async function chooseInQt(
  { node, stableFacts, match }: Reading,
  option: { node: Accessible; index: number },
  poster: Poster,
): Promise<boolean> {
  const press = (key: string) =>
    poster.post(
      match,
      [true, false].map((down): InputEvent => ({ type: 'key', key, down })),
    );
  const isOpen = () => poster.hasOpenPopup(match);
  if (!(await isOpen())) await doAction(node, expandAction(stableFacts));
  await whileQt(node, async () => !(await isOpen()));
  // Keys go to the open list; without one they would go to whatever has the focus.
  for (let steps = 0; await isOpen(); steps++) {
    if ((await option.node.states()).has('selected')) return press('enter').then(() => true);
    if (steps > option.index) return press('escape').then(() => false);
    await press(steps ? 'down' : 'home');
  }
  return false;
}

/** Qt animates some actions, and sends no event when it has finished. */
function whileQt(node: Accessible, busy: () => Promise<boolean | undefined>): Promise<void> {
  return atMost(QT_ANIMATION_MS, node.signal, async (signal) => {
    while (await busy()) await pause(LOOK_AGAIN_MS, null, { signal });
  });
}
