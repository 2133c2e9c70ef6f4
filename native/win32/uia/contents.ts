// A control's text, and a table's cells.
import type { Control, Span, TablePage, TextPage } from '../../port/index.ts';
import type { Com } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { cannot } from '../controls/accessibility.ts';
import { passwordRefused } from '../controls/native-controls.ts';
import { lengthOf, pageOf, plainLines } from '../text.ts';
import { elementsOf, type Element } from './client.ts';
import { cached, describe, properties } from './control.ts';
import { isRow, stepper } from './rows.ts';
import { patternOf, unlessFaulty, type Visit } from './visit.ts';

/** Windows cuts the value of a native edit here, without saying so. */
const LONGEST_VALUE = 4096;
const ALL_TEXT = -1;
const MOST_ROWS_COUNTED = 5000;

async function selectionOf(pattern: Com<'IUIAutomationTextPattern'>): Promise<TextPage['selection']> {
  const ranges = await pattern.ask('GetSelection');
  if (!ranges?.call('get_Length')) return undefined;
  const selected = ranges.call('GetElement', 0);
  const before = await pattern.ask('get_DocumentRange');
  await before.ask(
    'MoveEndpointByRange',
    C.TextPatternRangeEndpoint_End,
    selected,
    C.TextPatternRangeEndpoint_Start,
  );
  const start = lengthOf(await before.ask('GetText', ALL_TEXT));
  return [start, start + lengthOf(await selected.ask('GetText', ALL_TEXT))];
}

/** A value is exact, where a text range may add a placeholder or a last line break. A web page's is its address. */
export async function readText(element: Element, control: Control, span: Span): Promise<TextPage> {
  if (control.password) throw passwordRefused();
  const value = cached(element, 'hasValue') ? String(cached(element, 'value') ?? '') : undefined;
  const pattern = cached(element, 'hasText') ? await patternOf(element, 'Text') : undefined;
  if (!pattern) return pageOf(value ?? control.value ?? control.name, span);
  const isWhole =
    value !== undefined && value.length < LONGEST_VALUE && !(control.role === 'document' && control.readOnly);
  const text = isWhole ? value : await (await pattern.ask('get_DocumentRange')).ask('GetText', ALL_TEXT);
  return { ...pageOf(text, span), selection: await unlessFaulty(selectionOf(pattern)) };
}

/** Where a cell has a value, its name is often only that of its column. */
function cellText(cell: Element): string {
  if (describe(cell).password) return '';
  return plainLines(String(cached(cell, cached(cell, 'hasValue') ? 'value' : 'name') ?? ''));
}

/** A virtual item answers nothing until it is made real. */
async function realized(visit: Visit, item: Element): Promise<Element> {
  await (await patternOf(item, 'VirtualizedItem'))?.ask('Realize');
  return visit.refresh(item);
}

/** A list's rows, or a tree's as far as it is unfolded. */
async function* rowsBelow(
  visit: Visit,
  parent: Element,
  isNested = false,
): AsyncGenerator<[Element, Control]> {
  const step = stepper(visit, 'control');
  for (let row = await step('first', parent); row; row = await step('next', row)) {
    const control = describe(row);
    if (isNested ? control.role !== 'tree item' : !isRow(control)) continue;
    yield [row, control];
    if (control.role === 'tree item' && control.expanded) yield* rowsBelow(visit, row, true);
  }
}

async function readPlainList(visit: Visit, element: Element, { start, count }: Span): Promise<TablePage> {
  const all: Control[] = [];
  // One more than was asked for, so that the total never passes for the end.
  const most = Math.max(MOST_ROWS_COUNTED, start + count + 1);
  for await (const [, control] of rowsBelow(visit, element)) if (all.push(control) >= most) break;
  const rows = all.slice(start, start + count);
  const folded = rows.flatMap(({ role, expanded }, at) =>
    role === 'tree item' && expanded === false ? { row: start + at, column: 0 } : [],
  );
  return {
    headers: [],
    rows: rows.map(({ name }) => [name]),
    totalRows: all.length,
    ...(folded.length && { folded }),
  };
}

export async function cellIn(
  visit: Visit,
  element: Element,
  { grid }: Control,
  { row, column }: NonNullable<Control['cell']>,
): Promise<Element | undefined> {
  if (grid) {
    const isInside = row < grid.rows && column < grid.columns;
    const cell = isInside ? await (await patternOf(element, 'Grid'))?.ask('GetItem', row, column) : undefined;
    return cell && realized(visit, cell);
  }
  let left = row;
  for await (const [found] of rowsBelow(visit, element)) if (!column && !left--) return found;
  return undefined;
}

export async function readTable(
  visit: Visit,
  element: Element,
  control: Control,
  span: Span,
): Promise<TablePage> {
  const grid = control.grid && (await patternOf(element, 'Grid'));
  if (!control.grid || !grid) {
    if (!['list', 'tree', 'table', 'data grid'].includes(control.role))
      throw cannot(control, 'be read as a table');
    return readPlainList(visit, element, span);
  }
  const headers: string[] = [];
  for (const header of elementsOf(
    await (await patternOf(element, 'Table'))?.ask('GetCurrentColumnHeaders'),
  )) {
    headers.push(describe(await visit.refresh(header)).name);
  }
  const rows: string[][] = [];
  for (let row = span.start; row < Math.min(span.start + span.count, control.grid.rows); row++) {
    const cells: string[] = [];
    for (let column = 0; column < control.grid.columns; column++) {
      const cell = await grid.ask('GetItem', row, column);
      cells.push(
        cell ? cellText((await unlessFaulty(visit.refresh(cell))) ?? (await realized(visit, cell))) : '',
      );
    }
    rows.push(cells);
  }
  return { headers, rows, totalRows: control.grid.rows };
}

/** An item container also knows the rows that it has not made yet. Only a plain search sees the cells. */
export async function findNamed(visit: Visit, element: Element, name: string): Promise<Element | undefined> {
  const container = await patternOf(element, 'ItemContainer');
  const item =
    container && (await unlessFaulty(container.ask('FindItemByProperty', null, properties.name, name)));
  if (item) return realized(visit, item);
  const condition = visit.automation.call('CreatePropertyCondition', properties.name, name);
  const found = await element.ask('FindFirst', C.TreeScope_Descendants, condition);
  return found && visit.refresh(found);
}
