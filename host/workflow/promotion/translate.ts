import type { z } from 'zod';
import { flatten, type Modifier, type Point, type Rect, type Role } from '../../contract/index.ts';
import { quoteValue } from '../../selector/index.ts';
import { chordLabel, type Chord } from '../../keys/chord.ts';
import { controlLabel, quote } from '../../base/text.ts';
import type { Action } from '../actions/index.ts';
import type { Condition } from '../format/conditions.ts';
import { formatChord } from '../language/keys.ts';
import { literal } from '../language/template.ts';
import type { Move } from './moves.ts';
import { always, inside, type Place } from './postconditions.ts';
import { freshName } from './wording.ts';

/** A step to be, with its `expect` where the action itself says what to expect. */
interface Draft {
  intent: string;
  action: z.input<typeof Action>;
  expect?: Condition;
  pixels?: true;
}

/** A click anywhere on one of these does the same. */
// prettier-ignore
const uniform = new Set<Role>([
  'button', 'check box', 'radio button', 'menu item', 'tab item', 'list item', 'data item', 'tree item', 'hyperlink', 'combo box',
]);
const selectable = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);
const windowActions = {
  activate: 'ActivateWindow',
  minimize: 'MinimizeWindow',
  maximize: 'MaximizeWindow',
  restore: 'RestoreWindow',
  close: 'CloseWindow',
} as const;

function shareOf({ x, y }: Point, box: Rect) {
  const percent = (offset: number, length: number) =>
    Math.max(0, Math.min(100, Number(((100 * (offset + 0.5)) / length).toFixed(2))));
  return { x_pct: percent(x - box.x, box.width), y_pct: percent(y - box.y, box.height) };
}

/** The workflow step that does what a recorded one did, or nothing for one that a replay is better without. */
export function translate(place: Place, move: Move, outputs: string[]): Draft | undefined {
  const { step, asked, before, after } = move;
  const { scope, wording } = place;
  const { control } = step;
  const named = control?.name
    ? wording.selector(`>> [role=${quoteValue(control.role)}][name=${quoteValue(control.name)}]`)
    : undefined;
  const tree = before ?? after;
  const own = (control && tree && wording.best(tree, control.id)) || named;
  const element = { scope, selector: inside(place, own ?? '*') };
  const whole = { scope, selector: inside(place, '*') };
  const label = control ? controlLabel(control) : 'the window';
  const now = after && flatten(after).find(({ id }) => id === control?.id);
  const target = (asked.target ?? {}) as object;
  const byPixel = 'pixel' in target || 'screen' in target;
  const box = (own && control?.bounds) || tree?.bounds || step.window?.bounds;
  const modifiers = (asked.modifiers as Modifier[] | undefined)?.length
    ? (asked.modifiers as Modifier[])
    : undefined;

  switch (step.verb) {
    case 'hover':
      return own
        ? { intent: `point at ${label}`, action: { type: 'Hover', ...element }, expect: always }
        : undefined;
    case 'click': {
      const { button = 'left', count = 1 } = asked as {
        button?: 'left' | 'right' | 'middle';
        count?: number;
      };
      const kind = count === 2 ? 'double' : count === 3 ? 'triple' : button;
      const verb = kind === 'left' ? 'click' : `${kind}-click`;
      const intent = `${verb} ${label}`;
      const seen = typeof asked.seen === 'string' ? asked.seen : undefined;
      if (!own || ((byPixel || seen) && !(control && uniform.has(control.role)))) {
        if (seen && !modifiers) {
          const { nth } = target as { nth?: number };
          const action = { type: 'ClickText', scope, text: literal(seen), kind, nth } as const;
          return { intent: `${verb} the text ${quote(seen, 80)}`, action };
        }
        const at = step.point && box && shareOf(step.point, box);
        return (
          at && { intent, action: { type: 'ClickAt', ...element, ...at, kind, modifiers }, pixels: true }
        );
      }
      if (modifiers || (kind !== 'left' && kind !== 'double'))
        return { intent, action: { type: 'ClickAt', ...element, x_pct: 50, y_pct: 50, kind, modifiers } };
      if (kind === 'double') return { intent, action: { type: 'DoubleClick', ...element } };
      if (step.route !== 'semantic') return { intent, action: { type: 'Click', ...element } };
      if (control?.role === 'check box' && typeof now?.checked === 'boolean') {
        return {
          intent: `${now.checked ? 'check' : 'uncheck'} ${label}`,
          action: { type: 'SetToggle', ...element, state: now.checked },
        };
      }
      const type =
        control?.role === 'edit' ? 'Focus' : control && selectable.has(control.role) ? 'Select' : 'Invoke';
      return { intent, action: { type, ...element } };
    }
    case 'invoke':
    case 'select':
    case 'focus':
      return {
        intent: `${step.verb} ${label}`,
        action: {
          type: ({ invoke: 'Invoke', select: 'Select', focus: 'Focus' } as const)[step.verb],
          ...element,
        },
      };
    case 'expand':
    case 'collapse':
      return {
        intent: `${step.verb} ${label}`,
        action: { type: 'ExpandCollapse', ...element, state: step.verb },
      };
    case 'type':
    case 'set_value': {
      if (typeof now?.checked === 'boolean' && step.verb === 'set_value') {
        const expect: Condition = { type: 'ElementChecked', ...element, state: now.checked };
        return {
          intent: `${now.checked ? 'check' : 'uncheck'} ${label}`,
          action: { type: 'SetToggle', ...element, state: now.checked },
          expect,
        };
      }
      const entered = String(asked.text ?? asked.value ?? '');
      // What went out as Tab or Enter is part of the step; only what lies between can be a param.
      const isMultiline = !!(now ?? (before && flatten(before).find(({ id }) => id === control?.id)))
        ?.multiline;
      const pieces = step.verb === 'type' && !isMultiline ? entered.split(/(\r?\n|\t)/) : [entered];
      const text = pieces
        .map((piece, index) =>
          index % 2 || !piece ? piece : wording.offer(piece, index ? '' : (control?.name ?? '')),
        )
        .join('');
      const replaces = step.verb === 'set_value' || asked.replace === true;
      if (replaces && pieces.length > 1) {
        const key = `{ctrl}a${text.replace(/\r?\n/g, '{enter}').replaceAll('\t', '{tab}')}`;
        return { intent: `type over ${label}`, action: { type: 'PressKey', ...element, key } };
      }
      // A number or an option may be shown in another spelling than it was given in.
      const shows =
        step.effect === 'confirmed' &&
        pieces.length === 1 &&
        (!now || now.valueCut || (replaces ? now.value === entered : now.value?.includes(entered)));
      const expect: Condition | undefined =
        own && shows
          ? { type: 'ElementHasText', ...element, pattern: replaces ? { exact: text } : { contains: text } }
          : undefined;
      if (replaces)
        return { intent: `set ${label}`, action: { type: 'SetValue', ...element, value: text }, expect };
      return {
        intent: `type into ${label}`,
        action: { type: 'TypeText', ...(asked.target || control?.role === 'edit' ? element : whole), text },
        expect,
      };
    }
    case 'press': {
      const chords = (asked.chords ?? []) as Chord[];
      const key = chords.map((chord) => formatChord(chord.modifiers, chord.key)).join('');
      const aim = asked.target && own ? element : whole;
      return {
        intent: `press ${chords.map(chordLabel).join(', ')}`,
        action: { type: 'PressKey', ...aim, key },
      };
    }
    case 'scroll': {
      const { dx, dy } = asked as { dx?: number; dy?: number };
      const action =
        dx || dy
          ? ({ type: 'Scroll', ...element, dx: dx || undefined, dy: dy || undefined } as const)
          : ({ type: 'ScrollIntoView', ...element } as const);
      return { intent: `scroll ${label}`, action, expect: always };
    }
    case 'drag': {
      const frame = tree?.bounds ?? step.window?.bounds;
      const path = frame && (asked.points as Point[] | undefined)?.map((point) => shareOf(point, frame));
      const button = asked.button as 'left' | undefined;
      return (
        path && {
          intent: `drag ${label}`,
          action: { type: 'Drag', ...whole, path, button, modifiers },
          pixels: true,
        }
      );
    }
    case 'menu': {
      const path = asked.path as string[];
      return {
        intent: `choose ${path.join(' > ')}`,
        action: { type: 'Menu', scope, path: path.map(literal) },
      };
    }
    case 'window': {
      const type = Object.entries(windowActions).find(([name]) => name === asked.action)?.[1];
      if (type === 'CloseWindow' && place.within)
        return { intent: 'close the dialog', action: { type: 'DismissDialog', scope } };
      return (
        type && {
          intent: `${String(asked.action)} the window`,
          action: { type, scope },
          expect: type === 'CloseWindow' ? undefined : always,
        }
      );
    }
    case 'read_text': {
      if (!own) return undefined;
      outputs.push(freshName(control?.name ?? '', 'result', outputs));
      return {
        intent: `read ${label}`,
        action: { type: 'Extract', ...element, key: outputs.at(-1) ?? '' },
        expect: always,
      };
    }
    default:
      return waitOf(place, asked as { selector?: string; text?: string; state?: string });
  }
}

/** A wait by selector is kept. One by text is not: which control will hold the text is not known. */
function waitOf(
  place: Place,
  { selector, state = 'visible' }: { selector?: string; state?: string },
): Draft | undefined {
  if (!selector) return undefined;
  const element = {
    scope: place.scope,
    selector: inside(place, place.wording.selector(/^\s*>/.test(selector) ? selector : `>> ${selector}`)),
  };
  const conditions: Record<string, Condition> = {
    gone: { type: 'Not', condition: { type: 'ElementVisible', ...element } },
    enabled: { type: 'ElementEnabled', ...element },
    disabled: { type: 'Not', condition: { type: 'ElementEnabled', ...element } },
    checked: { type: 'ElementChecked', ...element, state: true },
    unchecked: { type: 'ElementChecked', ...element, state: false },
    selected: { type: 'ElementSelected', ...element, state: true },
  };
  return {
    intent: `wait until ${quote(selector)} is ${state}`,
    action: { type: 'NoOp' },
    expect: conditions[state] ?? { type: 'ElementVisible', ...element },
  };
}
