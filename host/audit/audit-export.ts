import { AuditEntry } from '../contract/index.ts';

const columns = AuditEntry.keyof().options.filter((column) => column !== 'v');

/** Quoted, and kept from starting a formula in a spreadsheet. */
function csvCell(value: unknown = ''): string {
  const text = String(value).replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

export async function* formatAudit(
  entries: AsyncIterable<AuditEntry>,
  format: 'jsonl' | 'csv',
): AsyncGenerator<Buffer> {
  // The byte order mark makes Excel read UTF-8.
  if (format === 'csv') yield Buffer.from(`\ufeff${columns.join(',')}\r\n`);
  for await (const entry of entries) {
    const row = () => columns.map((column) => csvCell(entry[column])).join(',');
    yield Buffer.from(format === 'csv' ? `${row()}\r\n` : `${JSON.stringify(entry)}\n`);
  }
}
