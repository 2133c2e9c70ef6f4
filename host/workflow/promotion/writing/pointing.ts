// Clicks, drags and scrolling.
import { quote } from '../../../base/text.ts';
import {
  contains,
  flatten,
  type ControlNode,
  type Point,
  type Rect,
  type Role,
} from '../../../contract/index.ts';
import { controlAfter, isByPixel, showsIn, type Move } from '../reading/move.ts';
import { chosenRow, drawnOption, radio, tick } from './choices.ts';
import { always, type Aim, type Draft, type Element } from './draft.ts';

/** A click anywhere on one of these does the same. */
// prettier-ignore
const uniform = new Set<Role>([
  'button', 'check box', 'radio button', 'menu item', 'tab item', 'list item', 'data item', 'tree item', 'hyperlink', 'combo box',
]);
const selectable = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);
const FRAGILE = 'It aims at a place, not a control, so another size or layout of the window can break it.';

/** A route that was asked for is kept: the usual one may be what had not worked. */
export function routeOf({ asked: { route } }: Move): { route?: 'semantic' | 'foreground' } {
  return route === 'semantic' || route === 'foreground' ? { route } : {};
}

function mannerOf({ asked: { button = 'left', count = 1, modifiers } }: Move) {
  const kind = count === 2 ? 'double' : count === 3 ? 'triple' : button;
  return {
    kind,
    modifiers: modifiers?.length ? modifiers : undefined,
    verb: kind === 'left' ? 'click' : `${kind}-click`,
  } as const;
}

function shareOf({ x, y }: Point, box: Rect) {
  const percent = (offset: number, length: number) =>
    Math.max(0, Math.min(100, Number(((100 * (offset + 0.5)) / length).toFixed(2))));
  return { x_pct: percent(x - box.x, box.width), y_pct: percent(y - box.y, box.height) };
}

/** The innermost control that holds all these points: it moves least when the window's size changes. */
function frameOf(aim: Aim, points: Point[]): { element: Element; box: Rect } | undefined {
  const holds = ({ bounds, offscreen }: ControlNode) =>
    !offscreen && !!bounds && points.every((point) => contains(bounds, point));
  const { control, step } = aim.move;
  const node =
    control && aim.own && holds(control) ? control : aim.scope && flatten(aim.scope).findLast(holds);
  const element = node === control ? aim.own : aim.elementOf(node);
  const box = (element && node?.bounds) ?? step.window?.bounds;
  return box && { element: element ?? aim.whole, box };
}

/** A click that no control stands for. */
export function clickOnPlace(aim: Aim): Draft[] {
  const { move } = aim;
  const { kind, modifiers, verb } = mannerOf(move);
  const { seen, target } = move.asked;
  const { point } = move.step;
  if (seen && !modifiers) {
    // OCR takes a caret or a border for a mark, which the next picture will not have.
    const words = seen.replace(/^[\s|[\]]+|[\s|[\]]+$/g, '') || seen;
    const isItem =
      !!point &&
      !!aim.scope &&
      flatten(aim.scope).some(({ unlisted, bounds }) => unlisted && bounds && contains(bounds, point));
    const action = {
      type: 'ClickText',
      scope: aim.place.scope,
      text: isItem ? aim.offer(words, 'option', { label: 'Item' }) : aim.wording.values.mention(words),
      kind,
      nth: target?.nth,
    } as const;
    return [
      {
        intent: `${verb} ${isItem ? 'the item' : `the text ${quote(words, 80)}`}`,
        action,
        pixels: true,
        doubts: ['It finds its text in the picture, and fails if that shows twice.'],
      },
    ];
  }
  const frame = point && frameOf(aim, [point]);
  if (!frame) return [];
  const action = {
    type: 'ClickAt',
    ...frame.element,
    ...shareOf(point, frame.box),
    kind,
    modifiers,
  } as const;
  return [{ intent: `${verb} a place in ${aim.label}`, action, pixels: true, doubts: [FRAGILE] }];
}

function clickOn(aim: Aim, element: Element, label = aim.label): Draft {
  const { move } = aim;
  const { kind, modifiers, verb } = mannerOf(move);
  const intent = `${verb} ${label}`;
  if (modifiers || (kind !== 'left' && kind !== 'double'))
    return { intent, action: { type: 'ClickAt', ...element, x_pct: 50, y_pct: 50, kind, modifiers } };
  if (kind === 'double') return { intent, action: { type: 'DoubleClick', ...element } };
  const role = move.control?.role ?? 'custom';
  const isAside = role === 'edit' || undefined;
  if (move.verb === 'click' && move.step.route === 'foreground')
    return { intent, action: { type: 'Click', ...element }, isAside };
  if (isAside || move.verb === 'focus')
    return { intent: `go to ${label}`, action: { type: 'Focus', ...element }, isAside: true };
  const type =
    move.verb === 'select' || (move.verb === 'click' && selectable.has(role) && !aim.row)
      ? 'Select'
      : 'Invoke';
  return { intent, action: { type, ...element, ...routeOf(move) } };
}

export function click(aim: Aim, previous?: Aim): Draft[] {
  const { move } = aim;
  const { control, asked } = move;
  const { kind, modifiers } = mannerOf(move);
  const isPlain = kind === 'left' && !modifiers && move.verb !== 'focus';
  if (!control || (isByPixel(move) && !uniform.has(control.role))) return clickOnPlace(aim);
  if (asked.selectText && aim.own) {
    const action = {
      type: 'SelectText',
      ...aim.own,
      text: aim.wording.values.mention(asked.selectText),
    } as const;
    return [{ intent: `select a part of ${aim.label}`, action, expect: always }];
  }
  const row = chosenRow(aim);
  if (row?.select && (isPlain || !row.cell)) return [row.select];
  // With Ctrl or Shift, it adds to the rows that are selected.
  if (row?.cell)
    return [
      ...(row.select && !modifiers ? [{ ...row.select, expect: always }] : []),
      clickOn(aim, row.cell, 'the row'),
    ];
  const checked = controlAfter(move)?.checked;
  const isDrawnOption =
    control.role === 'text' &&
    previous?.move.verb === 'click' &&
    !showsIn(previous.move.before, control) &&
    !showsIn(move.after, control);
  const choice = !isPlain
    ? undefined
    : control.role === 'radio button'
      ? radio(aim)
      : control.role === 'check box' && typeof checked === 'boolean'
        ? tick(aim, checked)
        : isDrawnOption
          ? drawnOption(aim, previous)
          : undefined;
  if (choice) return [choice];
  if (!aim.own) return clickOnPlace(aim);
  const doubts =
    aim.row?.own && !aim.own.selector.includes('{param.') && aim.row.cells.length > 1
      ? ['Nothing in its row tells it from the others, so every run takes the row in this place.']
      : [];
  return [{ ...clickOn(aim, aim.own), doubts }];
}

export function drag(aim: Aim): Draft[] {
  const { points = [], button, modifiers } = aim.move.asked;
  const frame = frameOf(aim, points);
  if (!frame || points.length < 2) return [];
  const path = points.map((point) => shareOf(point, frame.box));
  const action = {
    type: 'Drag',
    ...frame.element,
    path,
    button,
    modifiers: modifiers?.length ? modifiers : undefined,
  } as const;
  return [{ intent: `drag in ${aim.label}`, action, pixels: true, doubts: [FRAGILE] }];
}

export function scroll(aim: Aim): Draft[] {
  const { dx, dy } = aim.move.asked;
  const element = aim.own ?? aim.whole;
  const action =
    dx || dy
      ? ({ type: 'Scroll', ...element, dx: dx || undefined, dy: dy || undefined } as const)
      : ({ type: 'ScrollIntoView', ...element } as const);
  return [{ intent: `scroll ${aim.label}`, action, expect: always, isAside: true }];
}

export function hover(aim: Aim): Draft[] {
  return aim.own
    ? [
        {
          intent: `point at ${aim.label}`,
          action: { type: 'Hover', ...aim.own },
          expect: always,
          isAside: true,
        },
      ]
    : [];
}
