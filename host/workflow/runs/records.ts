// The values of one record, as a run is given them and as they may be kept.
import { quote } from '../../base/text.ts';
import type { DeskhandError } from '../../contract/index.ts';
import type { Item } from '../batch/rows.ts';
import type { Flow } from '../format/load.ts';
import type { Param } from '../language/declarations.ts';
import { limits } from '../language/limits.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { missingParams, requireParams } from '../language/variables.ts';

type Cells = Item['params'];

function only(cells: Cells, declared: readonly Param[], secret: boolean): Cells {
  const isSecret = (name: string) => declared.some((one) => one.secret && one.name === name);
  return Object.fromEntries(Object.entries(cells).filter(([name]) => isSecret(name) === secret));
}

export function withoutSecrets({ workflow }: Flow, { key, params, lines }: Item): Item {
  const open = lines?.map((line) => only(line, workflow.lines, false));
  return { key, params: only(params, workflow.params, false), ...(open && { lines: open }) };
}

/** The values that were `kept` of a record, with the secrets that it has `now`. */
export function withSecrets({ workflow }: Flow, kept: Omit<Item, 'key'>, now: Item): Item {
  return {
    key: now.key,
    params: { ...only(now.params, workflow.params, true), ...kept.params },
    lines: kept.lines?.map((line, at) => ({ ...only(now.lines?.[at] ?? {}, workflow.lines, true), ...line })),
  };
}

export function secretsOf({ workflow }: Flow, { params, lines = [] }: Item): string[] {
  const all = [only(params, workflow.params, true), ...lines.map((line) => only(line, workflow.lines, true))];
  return all.flatMap((cells) => Object.values(cells));
}

const missingIn = (declared: Param[], cells: Cells) =>
  missingParams({ params: declared }, Object.keys(cells))
    .map(({ name }) => quote(name))
    .join(', ');

/** Why a record of a sheet cannot be sent, if it has an empty cell that it needs. */
export function emptyCellIn(
  { workflow }: Flow,
  item: Item,
): { error: DeskhandError; line?: number } | undefined {
  const hint = 'Fill it in and resume. If it may be empty, give the param default: "".';
  const params = missingIn(workflow.params, item.params);
  if (params) return { error: mistake(`Its cell for ${params} is empty.`, hint) };
  for (const [index, cells] of (item.lines ?? []).entries()) {
    const names = missingIn(workflow.lines, cells);
    const row = item.sheetRows?.[index];
    const place = `its line ${index + 1}${row ? `, which is row ${row} of the sheet` : ''}`;
    if (names)
      return { error: mistake(`The cell for ${names} is empty in ${place}.`, hint), line: index + 1 };
  }
  return undefined;
}

/** For a record that is given by itself, and not by a sheet. */
export function requireWholeRecord({ workflow }: Flow, { params, lines = [] }: Item): void {
  requireParams(workflow, Object.keys(params));
  const names = workflow.lines.map(({ name }) => name);
  if (lines.length && !names.length) throw mistake('The workflow takes no lines.', 'Leave them out.');
  if (names.length && !lines.length) {
    throw mistake(
      `The workflow needs at least one line, with ${names.map((name) => quote(name)).join(', ')}.`,
      'Give it its lines, or run it for each record of a sheet.',
    );
  }
  if (lines.length > limits.tableRows)
    throw mistake(`A record is over the limit of ${limits.tableRows} lines.`);
  lines.forEach((cells, index) => {
    const unknown = Object.keys(cells).find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw mistake(
        `Line ${index + 1} has ${quote(unknown)}, which the workflow’s lines do not.`,
        suggest(unknown, names),
      );
    const missing = missingIn(workflow.lines, cells);
    if (missing) throw mistake(`Line ${index + 1} needs a value for ${missing}.`);
  });
}
