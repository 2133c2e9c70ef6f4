import { quote } from '../../base/text.ts';
import type { ExtractedTable } from '../../contract/index.ts';
import { limits } from './limits.ts';
import { mistake } from './mistake.ts';

/** What one `ExtractTable` read. */
interface Part {
  table: ExtractedTable;
  /** The step that stored it, so that another try of that step can take it back. */
  origin?: object;
  cost: number;
  /** How many rows the application said that there are, on this page and on others. */
  totalRows?: number;
}

/** A flow's tables. One that is extracted again gains the new rows, so that a loop can gather pages of results. */
export class Tables {
  readonly #parts = new Map<string, Part[]>();

  keys(): string[] {
    return [...this.#parts].flatMap(([key, parts]) => (parts.length ? [key] : []));
  }

  /** A copy: rows that are gathered later do not appear in it. */
  get(key: string): ExtractedTable | undefined {
    const parts = this.#parts.get(key) ?? [];
    return parts[0] && { headers: parts[0].table.headers, rows: parts.flatMap(({ table }) => table.rows) };
  }

  require(key: string): ExtractedTable {
    const table = this.get(key);
    if (table) return table;
    throw mistake(`No table ${quote(key)} has been extracted.`, 'Run an ExtractTable with that key first.');
  }

  /** Also fails while some of its pages have not been gathered. */
  requireWhole(key: string): ExtractedTable {
    const table = this.require(key);
    const totalRows = this.totalRows(key) ?? 0;
    if (table.rows.length >= totalRows) return table;
    throw mistake(
      `The table ${quote(key)} has ${table.rows.length} of the ${totalRows} rows that its application tells of.`,
      'Gather the others first: turn each page, and extract it with the same key.',
    );
  }

  totalRows(key: string): number | undefined {
    return this.#parts.get(key)?.at(-1)?.totalRows;
  }

  /** The rows that it gained last. */
  lastPart(key: string): ExtractedTable | undefined {
    return this.#parts.get(key)?.at(-1)?.table;
  }

  rowCount(key: string): number {
    return (this.#parts.get(key) ?? []).reduce((count, { table }) => count + table.rows.length, 0);
  }

  gather(key: string, table: ExtractedTable, origin?: object, totalRows?: number): void {
    const parts = this.#parts.get(key) ?? [];
    const headers = parts[0]?.table.headers;
    if (headers && JSON.stringify(headers) !== JSON.stringify(table.headers)) {
      throw mistake(
        `The table ${quote(key)} has the headers ${listed(headers)}, and the rows to be added have ${listed(table.headers)}.`,
        'Give them another key, or add "replace: true" to begin the table anew.',
      );
    }
    if (this.rowCount(key) + table.rows.length > limits.tableRows)
      throw mistake(`The table ${quote(key)} would be over the limit of ${limits.tableRows} rows.`);
    const part = { table, origin, totalRows, cost: costOf(table) };
    if (
      [...this.#parts.values()].flat().reduce((sum, { cost }) => sum + cost, part.cost) > limits.outputLength
    )
      throw mistake('The extracted tables are over the limit of 16 MB.');
    this.#parts.set(key, [...parts, part]);
  }

  replace(key: string, table: ExtractedTable, origin?: object, totalRows?: number): void {
    this.#parts.delete(key);
    this.gather(key, table, origin, totalRows);
  }

  takeBack(origin: object): void {
    for (const [key, parts] of this.#parts)
      this.#parts.set(
        key,
        parts.filter((part) => part.origin !== origin),
      );
  }
}

const listed = (headers: string[]) => headers.map((header) => quote(header)).join(', ');

/** A cell costs memory also when it is empty. */
const costOf = ({ rows }: ExtractedTable) => rows.flat().reduce((sum, cell) => sum + cell.length + 4, 0);
