// A sheet's rows with one key are one record.
import { quote } from '../../base/text.ts';
import type { Param } from '../language/declarations.ts';
import { limits } from '../language/limits.ts';
import { mistake } from '../language/mistake.ts';
import { requireNoSubtotal, type Body } from './ambiguities.ts';
import { ChoiceNeeded } from './choice-needed.ts';
import { isFilled, type Line } from './table.ts';

type Rows = [first: Line, ...others: Line[]];

/** In the order of their first rows. `check` sees each row, with the first that had its key if it is not that. */
export function groupByKey(
  rows: readonly Line[],
  keyColumn: number,
  check: (line: Line, first: Line | undefined, keyOfRow: (row: number) => string | undefined) => void,
): Map<string, Rows> {
  const records = new Map<string, Rows>();
  const keys = new Map<number, string>();
  const keyOfRow = (row: number) => keys.get(row);
  for (const line of rows) {
    const key = line.cells[keyColumn]?.trim() ?? '';
    const record = records.get(key);
    keys.set(line.number, key);
    check(line, record?.[0], keyOfRow);
    if (record) record.push(line);
    else records.set(key, [line]);
  }
  return records;
}

/** `filling` is what each column fills. */
export function requireLineColumns(
  ofLines: Param[],
  filling: (Param | undefined)[],
  keyColumn: number,
): void {
  const key = ofLines.find((one) => one === filling[keyColumn]);
  if (key) {
    throw new ChoiceNeeded(
      'key',
      `The key column fills ${quote(key.name)}, which varies from line to line.`,
      'Give --key the column that all rows of one record share.',
    );
  }
  const unfilled = ofLines.filter((one) => !filling.includes(one));
  const lacking = unfilled.filter((one) => one.default === undefined || unfilled.length === ofLines.length);
  if (!lacking.length) return;
  throw new ChoiceNeeded(
    'columns',
    `The rows have no column for ${lacking.map(({ name }) => quote(name)).join(', ')} of each line.`,
    'Add it, or say which column that is with --column NAME=PARAM.',
  );
}

/** The cells that are `shared` must agree with the first row's, or be empty. */
export function requireOneRecord(
  body: Body,
  key: string,
  record: Rows,
  shared: { column: number; secret: boolean }[],
  varying: number[],
): void {
  const { unit, header } = body;
  const [first, ...others] = record;
  if (record.length > limits.tableRows)
    throw mistake(`The record ${quote(key)} is over the limit of ${limits.tableRows} lines.`, 'Split it up.');
  for (const line of others) {
    const textsOf = (column: number) => [first, line].map(({ cells }) => cells[column]?.trim() ?? '');
    const odd = shared.find(
      ({ column }) => isFilled(line.cells[column]) && new Set(textsOf(column)).size > 1,
    );
    if (!odd) continue;
    const shown = textsOf(odd.column).map((text) => (text ? quote(text, 80) : 'nothing'));
    throw mistake(
      `${unit}s ${first.number} and ${line.number} are both of ${quote(key)}, but disagree in the column ${quote(header.cells[odd.column]?.trim() ?? '')}${odd.secret ? '' : `: ${shown.join(' and ')}`}.`,
      'Make them agree, or fill it in only in the first. If they are two records, give each a key of its own.',
    );
  }
  requireNoSubtotal(body, record, varying);
}
