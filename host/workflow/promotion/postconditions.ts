import { flatten, type ControlNode } from '../../contract/index.ts';
import { changesBetween } from '../../session/shown/changes.ts';
import type { Condition } from '../format/conditions.ts';
import { literal } from '../language/template.ts';
import { windowsIn, type Move } from './moves.ts';
import type { Wording } from './wording.ts';

/** How a step's selectors are written: under which anchor, and inside which dialog of it. */
export interface Place {
  scope: string;
  /** Empty, or the selector of the dialog that the step was bound to. */
  within: string;
  wording: Wording;
}

export const always: Condition = { type: 'Always' };

export const inside = ({ within }: Place, selector: string): string =>
  !within ? selector : selector === '*' ? within : `${within} ${selector}`;

const found = (place: Place, selector: string): Condition => ({
  type: 'ElementVisible',
  scope: place.scope,
  selector: inside(place, selector),
});
const gone = (place: Place, selector: string): Condition => ({
  type: 'Not',
  condition: found(place, selector),
});

/** A dialog with no steady name goes by how deep it lies. */
function dialogSelector({ wording }: Place, root: ControlNode, dialog: ControlNode): string {
  const depth = windowsIn(root).filter(
    (outer) => outer.role === 'dialog' && flatten(outer).includes(dialog),
  ).length;
  return wording.byName(dialog) ?? Array<string>(Math.max(1, depth)).fill('>> [role=dialog]').join(' ');
}

function dialogsOnlyIn(root: ControlNode, other: ControlNode): ControlNode[] {
  const ids = new Set(windowsIn(other).map(({ id }) => id));
  return windowsIn(root).filter(({ id, role }) => role === 'dialog' && !ids.has(id));
}

/**
 * Where a dialog's button raised a question whose answer closed both, as in replacing a file. Another run may not
 * be asked, so the first step passes either way and the second runs only if it is.
 */
export function optionalQuestion(
  place: Place,
  move: Move,
  next?: Move,
): { asked: Condition; done: Condition } | undefined {
  if (!move.before || !move.after || !next) return undefined;
  const [question] = dialogsOnlyIn(move.after, move.before);
  if (
    !question ||
    !flatten(question).some(({ id, role }) => id === next.step.control?.id && role === 'button')
  )
    return undefined;
  const asked = found(place, dialogSelector(place, move.after, question));
  if (place.within) return next.closed ? { asked, done: gone(place, '*') } : undefined;
  const [outer] = next.after ? dialogsOnlyIn(move.before, next.after) : [];
  return outer && { asked, done: gone(place, dialogSelector(place, move.before, outer)) };
}

/** The most telling thing that the step changed, of those that another run would change too. */
export function postcondition(place: Place, { step, before, after, closed }: Move): Condition {
  const { scope, wording } = place;
  if (closed) return place.within ? gone(place, '*') : { type: 'WindowClosed', anchor: scope };
  if (!before || !after) return always;
  const [opened] = dialogsOnlyIn(after, before);
  if (opened) return found(place, dialogSelector(place, after, opened));
  const [dismissed] = dialogsOnlyIn(before, after);
  if (dismissed) return gone(place, dialogSelector(place, before, dismissed));

  const { added, removed, changed } = changesBetween(before, after);
  const element = (node: ControlNode) => ({
    scope,
    selector: inside(place, wording.best(after, node.id) ?? '*'),
  });
  const own = changed.find(({ now }) => now.id === step.control?.id);
  if (own && typeof own.now.checked === 'boolean' && own.now.checked !== own.was.checked) {
    return { type: 'ElementChecked', ...element(own.now), state: own.now.checked };
  }
  if (own?.now.selected && !own.was.selected && own.now.role !== 'menu item')
    return { type: 'ElementSelected', ...element(own.now), state: true };

  const passing = ['tool tip', 'progress bar', 'scroll bar', 'status bar', 'window'];
  const renamed = changed.filter(({ was, now }) => was.name !== now.name).map(({ now }) => now);
  const news = [...added.filter(({ role }) => !passing.includes(role)).flatMap(flatten), ...renamed];
  for (const node of news.filter(
    ({ role, offscreen, cell }) => !passing.includes(role) && !offscreen && !cell,
  )) {
    const selector = wording.byName(node);
    if (selector) return found(place, selector);
  }
  const valued = changed.find(
    ({ was, now }) => was.value !== now.value && !now.valueCut && !passing.includes(now.role),
  );
  // Once a param has been typed, any value may follow from it.
  if (valued && (!wording.params.length || !valued.now.value)) {
    return {
      type: 'ElementHasText',
      ...element(valued.now),
      pattern: { exact: literal(valued.now.value ?? '') },
    };
  }
  const vanished = removed.find(({ id }) => id === step.control?.id);
  const selector = vanished && wording.byName(vanished);
  return selector ? gone(place, selector) : always;
}
