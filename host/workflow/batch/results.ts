import { stringify } from 'csv-stringify/sync';
import type { ItemRecord } from '../../contract/index.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';

const CHANGED = 'changed: The row was entered with other values, and was not sent again.';

/** One line a row, for a spreadsheet. A cell that would be read as a formula is kept as text. */
export function writeResults(file: string, keyColumn: string, items: readonly ItemRecord[]): void {
  const outputs = [...new Set(items.flatMap((item) => Object.keys(item.outputs)))];
  const lines = items.map(({ key, status, failure, changed, outputs: own }) => [
    key,
    status,
    failure?.intent ?? '',
    failure ? `${failure.code}: ${failure.message.replace(/\s*\n\s*/g, '; ')}` : changed ? CHANGED : '',
    ...outputs.map((name) => [own[name] ?? ''].flat().join('\n')),
  ]);
  const header = [keyColumn, 'status', 'failed_step', 'error', ...outputs];
  writePrivateFile(file, stringify([header, ...lines], { escape_formulas: true }));
}
