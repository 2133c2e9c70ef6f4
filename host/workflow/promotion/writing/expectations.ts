// What a step must lead to. It is only ever something that would follow for other values and on another day too.
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { changesBetween } from '../../../session/shown/changes.ts';
import type { Condition } from '../../format/conditions.ts';
import { isField } from '../../targets/put-back.ts';
import { above, controlAfter, dialogsOnlyIn, inTree, showsIn, type Move } from '../reading/move.ts';
import { isRowPart } from '../reading/rows.ts';
import { byName } from '../wording/selectors.ts';
import { always, not, shows, type Aim, type Element } from './draft.ts';

const TELLS_OF_SUCCESS =
  /\b(saved|submitted|thank|success|added|created|placed|sent|posted|done|complete|received|recorded|updated|deleted|removed|booked|stored|written|confirm)/i;
const UNSAVED = /^\s*[*•]|\*\s*($|[-–—])/;

/** A dialog that only asks, and has nothing to fill in. */
export function isQuestion(dialog: ControlNode): boolean {
  const nodes = flatten(dialog).filter(({ offscreen }) => !offscreen);
  return !nodes.some(isField) && nodes.filter(({ role }) => role === 'button').length > 1;
}

/** A selector for a control of one tree, if it fits nothing in the other. */
function onlyIn(
  aim: Aim,
  node: ControlNode,
  root?: ControlNode,
  other?: ControlNode,
  test?: string,
): Element | undefined {
  const { places, selectors } = aim.wording;
  const isInScope = !!inTree(aim.place.nodeIn(root), node);
  const place = isInScope ? aim.place : places.windowOf(aim.move);
  const [here, there] = [place.nodeIn(root), place.nodeIn(other)];
  const selector = test ?? (here && selectors.of(here, node));
  if (
    !selector ||
    selector === '*' ||
    (there && selectors.matches(there, selector).some(({ offscreen }) => !offscreen))
  )
    return undefined;
  return { scope: place.scope, selector };
}

export function dialogOpened(aim: Aim): { dialog: ControlNode; shows: Condition } | undefined {
  const { before, after } = aim.move;
  // One that only shows progress may be gone before it is seen.
  const dialog = dialogsOnlyIn(after, before).find(
    (one) => !flatten(one).some(({ role }) => role === 'progress bar'),
  );
  const element = dialog && onlyIn(aim, dialog, after, before);
  return element && { dialog, shows: shows(element) };
}

export function dialogClosed(
  aim: Aim,
  { before, after }: Pick<Move, 'before' | 'after'> = aim.move,
): Condition | undefined {
  const [dialog] = dialogsOnlyIn(before, after);
  const element = dialog && onlyIn(aim, dialog, before, after);
  return element && not(shows(element));
}

/** A message that says that it has worked. Any other text may follow from the values. */
function message(aim: Aim): Condition | undefined {
  const { before, after } = aim.move;
  if (!before || !after) return undefined;
  const { added, changed } = changesBetween(before, after);
  const news = [
    ...added.flatMap(flatten),
    ...changed.filter(({ was, now }) => was.name !== now.name).map(({ now }) => now),
  ];
  for (const node of news) {
    if (
      !['text', 'status bar'].includes(node.role) ||
      node.offscreen ||
      !inTree(aim.place.nodeIn(after), node)
    )
      continue;
    const part = aim.wording.names.parts(node.name).find((one) => TELLS_OF_SUCCESS.test(one));
    const test = part && aim.wording.names.ofText(node.name, (one) => one === part);
    if (test && !above(after, node).some(isRowPart))
      return shows({ scope: aim.place.scope, selector: `>> ${byName(node.role, test)}` });
  }
  return undefined;
}

/** The title has lost the mark of unsaved work. */
function markGone(aim: Aim): Condition | undefined {
  const { before, after } = aim.move;
  const mark = before && after && UNSAVED.test(before.name) && /[*•]/.exec(before.name)?.[0];
  if (!mark || after?.name.includes(mark)) return undefined;
  return not({
    type: 'ElementFound',
    scope: aim.wording.places.windowOf(aim.move).scope,
    selector: `[name~="${mark}"]`,
  });
}

/** The form is empty again. */
function fieldEmptied(aim: Aim, entered: Move[]): Condition | undefined {
  const { before, after } = aim.move;
  const field = entered
    .map(({ control }) => inTree(before, control))
    .findLast((one) => one?.role === 'edit' && one.value && inTree(after, one)?.value === '');
  const element = field && aim.elementOf(field);
  return element && { type: 'ElementHasText', ...element, pattern: { exact: '' } };
}

function stored(aim: Aim, entered: Move[]): Condition | undefined {
  const { control, before, after } = aim.move;
  const hasGone = control && after && control.role === 'button' && !showsIn(after, control);
  const button = hasGone ? onlyIn(aim, control, before, after) : undefined;
  return (
    markGone(aim) ??
    message(aim) ??
    fieldEmptied(aim, entered) ??
    (button && !button.selector.includes(':nth') ? not(shows(button)) : undefined)
  );
}

/** `entered` is given for a step that commits. */
export function expectation(aim: Aim, entered?: Move[]): Condition {
  const { move } = aim;
  if (move.closed) return { type: 'WindowClosed', anchor: aim.wording.places.windowOf(move).scope };
  const [opened, closed] = [dialogOpened(aim)?.shows, dialogClosed(aim)];
  if (opened) return opened;
  const outcome = entered && (closed ? markGone(aim) : stored(aim, entered));
  if (closed && outcome) return { type: 'AllOf', conditions: [closed, outcome] };
  const turnsTo = move.control?.role === 'tab item' && controlAfter(move)?.selected && aim.own;
  return closed ?? outcome ?? (turnsTo ? { type: 'ElementSelected', ...turnsTo, state: true } : always);
}
