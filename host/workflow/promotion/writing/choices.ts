// Ticks, options and rows. Each is a param, since another run would choose another.
import { controlLabel, quote } from '../../../base/text.ts';
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { Neighbours, textOf } from '../../../session/shown/field-labels.ts';
import { literal } from '../../language/template.ts';
import { above, controlAfter } from '../reading/move.ts';
import { isRowPart, rowAround } from '../reading/rows.ts';
import { below, byName } from '../wording/selectors.ts';
import { always, type Aim, type Draft, type Element } from './draft.ts';

const isRadio = ({ role }: ControlNode) => role === 'radio button';

export function tick(aim: Aim, isTicked: boolean): Draft | undefined {
  const { own, label, row, move } = aim;
  if (!own) return undefined;
  // In a row, the choice is which row. A tool bar's button only looks like a tick.
  if (
    move.control?.role !== 'check box' ||
    row?.cells.some(({ header }) => header) ||
    own.selector.includes('{param.')
  )
    return {
      intent: `${isTicked ? 'tick' : 'untick'} ${label}`,
      action: { type: 'SetToggle', ...own, state: isTicked },
      expect: always,
    };
  return {
    intent: `set ${label}`,
    action: { type: 'SetValue', ...own, value: aim.offer(String(isTicked), 'tick') },
    expect: always,
  };
}

/** The control of this role and name within `holder`, with the name as a param. */
function namedByParam(aim: Aim, holder: ControlNode | undefined, token: () => string): Element | undefined {
  const {
    scope,
    move: { control },
  } = aim;
  const within = aim.elementOf(holder);
  if (!scope || !control?.name || !within) return undefined;
  const selector = below(within.selector, `>> ${byName(control.role, { operator: '=', text: token() })}`);
  const [only, other] = aim.wording.selectors.matches(scope, selector);
  return only === control && !other ? { ...within, selector } : undefined;
}

export function radio(aim: Aim): Draft | undefined {
  const { control } = aim.move;
  const holder = above(aim.scope, control).find((node) => flatten(node).filter(isRadio).length > 1);
  if (!control || !holder) return undefined;
  const label = questionOf(aim, holder, control);
  const element = namedByParam(aim, holder, () => aim.offer(control.name, 'option', { label }));
  const chosen = element ?? aim.own;
  return (
    chosen && {
      intent: label ? `choose ${quote(label)}` : 'choose an option',
      action: { type: 'Select', ...chosen },
      expect: controlAfter(aim.move)?.checked
        ? { type: 'ElementSelected', ...chosen, state: true }
        : undefined,
      doubts: element
        ? []
        : [`Every run chooses ${controlLabel(control)}, since its name does not tell it from the others.`],
    }
  );
}

/** What a set of radio buttons is called: by its frame if that holds nothing else, or by the text before its first. */
function questionOf(aim: Aim, holder: ControlNode, chosen: ControlNode): string {
  const { group } = aim.labels();
  const nodes = flatten(holder);
  if (
    holder.role === 'group' &&
    holder.name &&
    nodes.every(({ can, role }) => role === 'radio button' || !can.includes('text') || role === 'text')
  )
    return group;
  const siblings = above(holder, chosen)[0]?.children ?? [];
  const before = siblings.slice(0, siblings.indexOf(chosen));
  const first = before.slice(before.findLastIndex((node) => !isRadio(node)) + 1)[0] ?? chosen;
  const beside = first.bounds && new Neighbours(flatten(aim.scope ?? holder)).labelOf(first.bounds);
  return beside ? textOf(beside) : group;
}

/** An entry of a list that a page draws by itself, with no role. */
export function drawnOption(aim: Aim, opener: Aim): Draft | undefined {
  const { control } = aim.move;
  const holder = above(aim.scope, control).find(
    (node) => flatten(node).filter(({ role }) => role === control?.role).length > 1,
  );
  const element =
    control && namedByParam(aim, holder, () => aim.offer(control.name, 'option', opener.labels()));
  return (
    element && { intent: `choose in ${opener.label}`, action: { type: 'Invoke', ...element }, expect: always }
  );
}

/** The steps that bring a clicked row into view and select it, and the cell for a click that does more than that. */
export function chosenRow(aim: Aim): { select?: Draft; cell?: Element } | undefined {
  const { row, move } = aim;
  const key = aim.keyOfRow(row?.own);
  const table = aim.elementOf(row?.table);
  const inner =
    move.control &&
    [move.control, ...above(aim.scope, move.control)].find(
      (node) => isRowPart(node) || node.can.includes('invoke'),
    );
  if (!row || !key || !table || !inner || !isRowPart(inner)) return undefined;
  const value = aim.offerKey(key);
  const named = flatten(key.node).find(({ name }) => name.trim() === key.text);
  const selector = named && below(table.selector, `>> ${byName(named.role, { operator: '=', text: value })}`);
  // Some rows are only opened by a click, and are never selected.
  const selects = rowAround(move.after, move.control)?.isSelected !== false || !selector;
  const intent = `choose the row${key.header ? ` by its ${quote(key.header)}` : ''}`;
  const action = { type: 'SelectRow', ...table, column: key.column && literal(key.column), value } as const;
  return {
    select: selects ? { intent, action } : undefined,
    cell: selector ? { ...table, selector } : undefined,
  };
}

/** A cell that is edited goes by its column, and by another cell of its row. */
export function editedCell(aim: Aim, value: string): Draft | undefined {
  const {
    row,
    move: { asked, control },
  } = aim;
  // A row that was out of view is in no tree.
  const grids =
    asked.row !== undefined && aim.scope
      ? flatten(aim.scope).filter(({ grid, role }) => grid ?? role === 'data grid')
      : [];
  const table = aim.elementOf(
    row?.table ??
      grids.find(
        ({ id }) => id === above(aim.move.after, control).find(({ role }) => !/item$/.test(role))?.id,
      ) ??
      grids[0],
  );
  const column = row?.own?.column ?? asked.column?.toString();
  if (!table || !column || !control || !isRowPart(control)) return undefined;
  const others = row?.cells.filter((cell) => cell !== row.own && /\p{L}/u.test(cell.text));
  const isTick = /^(true|false)$/i.test(value);
  const key =
    typeof asked.row === 'string'
      ? (row?.cells.find(({ text }) => text === asked.row) ?? {
          text: asked.row,
          header: row?.cells[0]?.header,
        })
      : asked.row === undefined
        ? aim.keyOfRow(isTick ? row?.own : others?.find(({ isUnique }) => isUnique))
        : undefined;
  const address = key ? { row: aim.offerKey(key) } : { row_number: String(asked.row ?? row?.number) };
  const label = key === row?.own ? `New ${column}` : column;
  return {
    intent: `set ${quote(column)} of the row`,
    action: {
      type: 'SetValue',
      ...table,
      ...address,
      column: literal(column),
      value: isTick || !value ? value : aim.offer(value, 'text', { label }),
    },
    expect: always,
  };
}
