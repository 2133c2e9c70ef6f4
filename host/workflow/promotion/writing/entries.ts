// Values that were typed or set, and keys that were pressed.
import { quote } from '../../../base/text.ts';
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { isSheetCell } from '../../../session/actions/aim.ts';
import { fieldKind } from '../../../session/actions/text/entered-text.ts';
import { isSameValue } from '../../../session/actions/text/same-value.ts';
import { truthOf } from '../../../session/actions/values/check-box.ts';
import type { Condition } from '../../format/conditions.ts';
import { formatChord } from '../../language/keys.ts';
import { literal } from '../../language/template.ts';
import { above, controlAfter, inTree, isByPixel, keysOf } from '../reading/move.ts';
import { editorIn } from '../reading/painted-labels.ts';
import { isRowPart } from '../reading/rows.ts';
import { headerOfCell } from '../wording/labels.ts';
import type { Value } from '../wording/values.ts';
import { chosenRow, editedCell, radio, tick } from './choices.ts';
import { always, type Aim, type Draft, type Drafted } from './draft.ts';
import { clickOnPlace, routeOf } from './pointing.ts';

const takesText = ({ role }: ControlNode) => ['edit', 'spinner', 'combo box'].includes(role);
const isPath = (text: string) => /^([a-z]:|~)?[\\/].*[^\\/]$/i.test(text);

export function setValue(aim: Aim): Draft[] {
  const { move, label } = aim;
  const { control, asked } = move;
  const { value = '', values } = asked;
  const cell = values ? undefined : editedCell(aim, value);
  if (cell) return [cell];
  const checked = truthOf(value);
  const row = control && isRowPart(control) && checked !== undefined && chosenRow(aim)?.cell;
  if (row)
    return [
      {
        intent: 'tick the row',
        action: { type: 'SetValue', ...row, value: String(checked) },
        expect: always,
      },
    ];
  const isBox = control?.checked !== undefined && checked !== undefined;
  const choice = isBox && (control.role === 'radio button' ? radio(aim) : tick(aim, checked));
  if (choice) return [choice];
  const element = { ...(aim.own ?? aim.whole), ...routeOf(move) };
  if (values) {
    const tokens = values.map((text, at) => aim.offer(text, 'option', { isOptional: at > 0 }));
    return [
      {
        intent: `choose in ${label}`,
        action: { type: 'SetValues', ...element, values: tokens },
        expect: always,
      },
    ];
  }
  if (control?.role === 'dialog')
    return [
      {
        intent: 'choose the file',
        action: { type: 'SetValue', ...element, value: aim.offer(value, 'file', { label: 'File' }) },
      },
    ];
  const isOption =
    control?.role !== 'edit' && control?.role !== 'spinner' && !control?.range && !isSheetCell(control);
  const token = value && aim.offer(value, isOption ? 'option' : isPath(value) ? 'file' : 'text');
  // The action itself fails unless the field ends up with the value.
  return [
    {
      intent: `${value ? 'set' : 'empty'} ${label}`,
      action: { type: 'SetValue', ...element, value: token },
      expect: always,
    },
  ];
}

/** What the field that is reached by so many Tabs is called. */
function labelsOfPiece(aim: Aim, piece: string, tabs: number): Partial<Value> {
  const { control, before, after, painted, asked } = aim.move;
  if (painted?.[tabs] ?? (asked.seen && !tabs)) return { label: painted?.[tabs] ?? asked.seen };
  if (control?.cell && isSheetCell(control)) {
    const cell = { ...control.cell, column: control.cell.column + tabs };
    return { label: headerOfCell(above(before, control)[0], cell) };
  }
  const field = tabs
    ? after && flatten(after).find((node) => node.value === piece && inTree(before, node)?.value !== piece)
    : control;
  const labels = aim.labels(field);
  if (field && labels.label && takesText(field)) return labels;
  return { label: asked.text?.includes('\t') ? `Column ${tabs + 1}` : '' };
}

/** A lesson does not keep a text that it could not see on the screen. */
function typeUnseen(aim: Aim): Draft {
  const text = aim.offer('', 'text', { label: aim.move.painted?.[0] ?? 'Hidden text', isSecret: true });
  return {
    intent: 'type the text that does not show',
    action: { type: 'TypeText', ...aim.whole, text },
    expect: always,
    doubts: ['What was typed here did not show, as a password does not. Each run must be given it.'],
  };
}

export function typeText(aim: Aim): Draft[] {
  const { move, label } = aim;
  const { control, asked } = move;
  const { text: entered = '', replace } = asked;
  if (asked.withheld) return [typeUnseen(aim)];
  const now = controlAfter(move);
  if (asked.target && control && isRowPart(control) && !/[\t\n]./s.test(entered)) {
    const cell = editedCell(aim, replace ? entered.replace(/\n$/, '') : (now?.value ?? now?.name ?? entered));
    if (cell) return [cell];
  }
  // What went out as Tab or Enter is part of the step; only what lies between can be a param.
  const pieces = (now ?? control)?.multiline ? [entered] : entered.split(/(\r?\n|\t)/);
  const isInField = !!control && takesText(control);
  const isFormula = (piece: string) => !isInField && /^=./.test(piece);
  const doubts = pieces.some(isFormula)
    ? ['Its formula is the same in every run, however many lines there are.']
    : [];
  const tokens = pieces.map((piece, at) => {
    const tabs = pieces.slice(0, at).filter((key) => key === '\t').length;
    if (at % 2 || !piece.trim()) return piece;
    if (move.isFixed || isFormula(piece)) return literal(piece);
    return aim.offer(piece, isPath(piece) ? 'file' : 'text', labelsOfPiece(aim, piece, tabs));
  });
  const text = tokens.join('');
  if (isByPixel(move) && !(isInField && !control?.multiline)) {
    const selectAll: Draft = {
      intent: 'select what it holds',
      action: { type: 'PressKey', ...aim.whole, key: '{ctrl}a' },
      expect: always,
    };
    return [
      ...clickOnPlace(aim),
      ...(replace ? [selectAll] : []),
      { intent: 'type there', action: { type: 'TypeText', ...aim.whole, text } },
    ];
  }
  // A cell's editor and a paragraph are wherever the steps before have led.
  const isAimed = !!asked.target || (isInField && !aim.row && !control?.paragraph);
  const element = (isAimed && aim.own) || aim.whole;
  const intent = move.painted?.[0]
    ? `type ${quote(move.painted[0])}`
    : `type ${replace ? 'over' : 'into'} ${label}`;
  if (asked.keystrokes)
    return [
      {
        intent,
        action: {
          type: 'PressKey',
          ...element,
          key: `${replace ? '{ctrl}a' : ''}${text.replace(/\r?\n/g, '{enter}').replaceAll('\t', '{tab}')}`,
        },
      },
    ];
  const action = {
    type: 'TypeText',
    ...element,
    text,
    replace: replace || undefined,
    ...routeOf(move),
  } as const;
  return [
    {
      intent,
      action,
      doubts,
      expect: holding(aim, pieces[0] ?? '', tokens[0] ?? '') ?? (/\n$/.test(text) ? undefined : always),
    },
  ];
}

/** Typing is not read back by itself, so the step expects the field to show the value, if it did in the recording. */
function holding(aim: Aim, entered: string, token: string): Condition | undefined {
  const { move, place, wording } = aim;
  const editor = editorIn(move.after, move.control);
  const field: ControlNode | undefined = editor ?? controlAfter(move);
  const scope = place.nodeIn(move.after);
  const selector = editor
    ? scope && wording.selectors.of(scope, editor)
    : aim.row || field?.paragraph
      ? undefined
      : aim.own?.selector;
  if (!selector || field?.value === undefined || !entered.trim()) return undefined;
  const isWhole = !field.multiline && isSameValue(entered, field.value, fieldKind(field));
  if (!isWhole && !(field.valueCut ? move.step.effect === 'confirmed' : field.value.includes(entered)))
    return undefined;
  return {
    type: 'ElementHasText',
    scope: place.scope,
    selector,
    pattern: isWhole ? { same_value: token } : { contains: token },
  };
}

export function pressKeys(aim: Aim, previous?: Drafted): Draft[] {
  const { move } = aim;
  const keys = keysOf(move);
  const key = (move.asked.chords ?? []).map((chord) => formatChord(chord.modifiers, chord.key)).join('');
  // A person's click into a field is no step, so their key names the field.
  const isAimed =
    move.asked.target ?? (move.step.by === 'person' && move.control?.role === 'edit' && !aim.row);
  const field = controlAfter(previous?.move ?? move);
  // A field shows what the application has taken only once it has been left.
  const leaves = keys.join() === 'tab' && previous?.move.verb === 'type' && field?.id === move.control?.id;
  const held = controlAfter(move)?.value;
  const keeps =
    leaves &&
    field &&
    held !== undefined &&
    isSameValue(previous.move.asked.text ?? '', held, fieldKind(field));
  const characters = keys.filter((one) => /^(shift\+)?.$/u.test(one));
  return [
    {
      intent: `press ${keys.join(', ')}`,
      action: { type: 'PressKey', ...((isAimed && aim.own) || aim.whole), key },
      expect: keeps ? previous.expect : undefined,
      doubts: characters.length
        ? ['These characters were pressed as keys, so they are the same in every run.']
        : [],
    },
  ];
}
