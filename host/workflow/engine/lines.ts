import { quote } from '../../base/text.ts';
import type { ExtractedTable } from '../../contract/index.ts';
import type { Phase } from '../format/schema.ts';
import { cellsReadBy } from '../format/uses.ts';
import { LINES } from '../language/declarations.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { plainName } from '../language/spelling.ts';
import { bindLine, type Cells } from '../language/variables.ts';
import type { Context } from './context.ts';

/** What a phase with `for_each` goes through. It fails unless each line has every cell that the phase reads. */
export function linesFor({ flow, variables, lines, call }: Context, phase: Phase): Cells[] {
  const { for_each: key = LINES } = phase;
  const read = [...cellsReadBy(phase)];
  if (key !== LINES) {
    // A dry run has opened nothing, so there may have been no table to read.
    const isUnread = call.session.context.restrictions.dryRun && !variables.tables.get(key);
    return isUnread ? [] : rowsAsLines(key, variables.tables.requireWhole(key), read);
  }
  return lines.map((given, index) => {
    const cells = bindLine(flow.workflow, given, variables.known);
    const unset = read.find((name) => cells(name) === undefined);
    if (unset === undefined) return cells;
    throw mistake(
      `{line.${unset}} has no value in line ${index + 1}.`,
      'Its default holds a token that has no value. Give the line a value of its own.',
    );
  });
}

function rowsAsLines(key: string, table: ExtractedTable, read: string[]): Cells[] {
  const columns = new Map(read.map((name) => [name, columnOf(key, table.headers, name)]));
  return table.rows.map((row) => (name) => row[columns.get(name) ?? table.headers.indexOf(name)]);
}

/** As a sheet's columns fill params: `order_no` is "Order No", unless another header is that too. */
function columnOf(key: string, headers: string[], name: string): number {
  const alike = headers.filter((header) => plainName(header) === plainName(name));
  const [header, another] = alike.includes(name) ? [name] : alike;
  if (header !== undefined && another === undefined) return headers.indexOf(header);
  throw header === undefined
    ? mistake(`The table ${quote(key)} has no column ${quote(name)}.`, suggest(name, headers))
    : mistake(
        `In the table ${quote(key)}, ${quote(name)} fits both ${quote(header)} and ${quote(another ?? '')}.`,
        'Write the header exactly.',
      );
}
