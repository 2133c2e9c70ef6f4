import type { ExtractedTable } from '../../contract/index.ts';
import { limits } from './limits.ts';
import { mistake } from './mistake.ts';
import { Tables } from './tables.ts';

interface Stored {
  value: string;
  /** The step that stored it, so that another try of that step can take it back. */
  origin?: object;
}

/** A value costs memory also when it is empty. */
const costOf = (value: string) => value.length + 16;

/** What a phase did to one variable. With `adds`, it holds only what is new, so that a long loop stays small. */
export type Change = { key: string; adds?: boolean; hidesSecret?: boolean } & (
  | { of: 'local'; value?: string }
  | { of: 'output'; values: string[]; lapsed?: boolean }
  | { of: 'table'; table: ExtractedTable; totalRows?: number }
);

/** One flow's locals, outputs and tables. */
export class Store {
  readonly locals = new Map<string, string>();
  readonly outputs = new Map<string, Stored[]>();
  /** Keys whose last `Extract` found nothing. What they held before is another record's. */
  readonly lapsed = new Set<string>();
  readonly tables = new Tables();
  /** Keys that an earlier try left with a secret in them, and that were therefore not kept as they were. */
  readonly withheld = new Set<string>();
  #length = 0;
  /** How things stood at the last `takeChanges`. */
  #taken = {
    locals: new Map<string, string>(),
    counts: new Map<string, number>(),
    lapsed: new Set<string>(),
  };
  readonly #takenTables = new Map<string, { last?: ExtractedTable; rows: string[][] }>();

  append(key: string, value: string, origin?: object): void {
    this.#length += costOf(value);
    if (this.#length > limits.outputLength) throw mistake('The outputs are over the limit of 16 MB.');
    const values = this.outputs.get(key) ?? [];
    values.push({ value, origin });
    this.outputs.set(key, values);
    this.lapsed.delete(key);
  }

  takeBack(origin: object): void {
    this.tables.takeBack(origin);
    for (const [key, values] of this.outputs) {
      for (const stored of values) if (stored.origin === origin) this.#length -= costOf(stored.value);
      this.outputs.set(
        key,
        values.filter((stored) => stored.origin !== origin),
      );
    }
  }

  counts(): Map<string, number> {
    return new Map([...this.outputs].map(([key, { length }]) => [key, length]));
  }

  /** What has changed since the last call. Only between two phases, when no step can take anything back. */
  takeChanges(holdsSecret: (text: string) => boolean): Change[] {
    const { locals, counts, lapsed } = this.#taken;
    const changes: Change[] = [];
    for (const key of new Set([...locals.keys(), ...this.locals.keys()])) {
      const [old, value] = [locals.get(key), this.locals.get(key)];
      if (old === value) continue;
      if (value && holdsSecret(value)) changes.push({ of: 'local', key, hidesSecret: true });
      else if (old && value?.startsWith(old))
        changes.push({ of: 'local', key, value: value.slice(old.length), adds: true });
      else changes.push({ of: 'local', key, value });
    }
    for (const key of new Set([...this.outputs.keys(), ...this.lapsed])) {
      const values = (this.outputs.get(key) ?? []).slice(counts.get(key)).map(({ value }) => value);
      if (!values.length && lapsed.has(key) === this.lapsed.has(key)) continue;
      const hidesSecret = values.some(holdsSecret) || undefined;
      changes.push({ of: 'output', key, values, lapsed: this.lapsed.has(key) || undefined, hidesSecret });
    }
    this.#taken = { locals: new Map(this.locals), counts: this.counts(), lapsed: new Set(this.lapsed) };
    return [...changes, ...this.tables.keys().flatMap((key) => this.#takeTable(key, holdsSecret) ?? [])];
  }

  #takeTable(key: string, holdsSecret: (text: string) => boolean): Change | undefined {
    const [old, last] = [this.#takenTables.get(key), this.tables.lastPart(key)];
    if (old?.last === last) return undefined;
    const { headers = [], rows = [] } = this.tables.get(key) ?? {};
    this.#takenTables.set(key, { last, rows });
    const adds = !!old?.rows.length && old.rows.at(-1) === rows[old.rows.length - 1];
    const table = { headers, rows: adds ? rows.slice(old.rows.length) : rows };
    const hidesSecret = [headers, ...table.rows].some((cells) => cells.some(holdsSecret)) || undefined;
    return { of: 'table', key, table, totalRows: this.tables.totalRows(key), adds, hidesSecret };
  }

  /** Does again what an earlier try did. */
  restore(changes: readonly Change[]): void {
    for (const change of changes) {
      const { key, adds, hidesSecret } = change;
      if (change.of === 'output') {
        for (const value of change.values) this.append(key, value);
        if (change.lapsed) this.lapsed.add(key);
      } else if (change.of === 'table')
        this.tables[adds ? 'gather' : 'replace'](key, change.table, undefined, change.totalRows);
      else if (change.value === undefined) this.locals.delete(key);
      else this.locals.set(key, (adds ? this.locals.get(key) : '') + change.value);
      if (hidesSecret) this.withheld.add(key);
      else if (change.of !== 'output' && !adds && !this.outputs.has(key)) this.withheld.delete(key);
    }
    const table = this.tables.keys().find((key) => this.withheld.has(key));
    if (table !== undefined) this.requireKept(table);
    this.takeChanges(() => false);
  }

  requireKept(key: string): void {
    if (!this.withheld.has(key)) return;
    throw mistake(
      `What an earlier try read into "${key}" held a secret, so it was not kept.`,
      'Have it go on from the phase that reads it, or from an earlier one.',
    );
  }
}
