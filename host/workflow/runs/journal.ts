import { appendFileSync, closeSync, fdatasyncSync, mkdirSync, openSync, writeSync } from 'node:fs';
import path from 'node:path';
import { DeskhandError, type ItemRecord, type ItemStatus } from '../../contract/index.ts';
import { readPlainFile } from '../../base/plain-file.ts';
import type { Item } from '../batch/rows.ts';

/** Version 2 added the entries `taken` and `wrote`, and `params` in `began`. */
export const RUN_FORMAT_VERSION = 2;

/** The most that a string can hold. */
export const MAX_RUN_FILE_MB = 511;

type Entry =
  /** The items of this sitting. A resume writes another; what has happened to a key stays. */
  | { kind: 'plan'; version: number; items: Item[]; changed?: string[] }
  /** What another run of the same rows has done. */
  | { kind: 'taken'; item: ItemRecord }
  | { kind: 'began'; key: string; params?: Item['params'] }
  | { kind: 'wrote'; key: string; file: string }
  /** Written, and on the disk, before the input goes out. */
  | { kind: 'input'; key: string; once: boolean }
  | { kind: 'ended'; item: ItemRecord };

const cutOff = (sent: boolean) =>
  new DeskhandError(
    'completion_unknown',
    `The host ended while this was running, ${sent ? 'after input may have gone out' : 'before any input'}.`,
    {
      inputSent: sent ? 'unknown' : 'no',
    },
  ).toJSON();

export function countsOf(items: readonly ItemRecord[]): Record<ItemStatus, number> {
  const counts = { pending: 0, running: 0, done: 0, failed: 0, needs_review: 0 };
  for (const { status } of items) counts[status]++;
  return counts;
}

/** What has happened to each item of a run: an append-only file that a crash at any moment leaves true. */
export class Journal {
  readonly #file: string;
  readonly #records = new Map<string, ItemRecord>();
  readonly #writers = new Map<string, string>();
  #planned: ItemRecord[] = [];
  #descriptor?: number;

  /** Reads what is there. An item that was running is taken to have been cut off. */
  constructor(folder: string) {
    this.#file = path.join(folder, 'journal.jsonl');
    for (const entry of this.#read()) this.#apply(entry);
    for (const item of this.#records.values()) {
      if (item.status !== 'running') continue;
      const sent = item.failure?.inputSent === 'unknown';
      Object.assign(item, { status: sent ? 'needs_review' : 'failed', failure: cutOff(sent) });
    }
  }

  /** The items of the latest plan. */
  get items(): readonly ItemRecord[] {
    return this.#planned;
  }

  /** Also knows keys that the latest plan no longer has. */
  record(key: string): ItemRecord | undefined {
    return this.#records.get(key);
  }

  get records(): ItemRecord[] {
    return [...this.#records.values()];
  }

  /** The key of the row that wrote the file whose path has this hash. */
  writerOf(file: string): string | undefined {
    return this.#writers.get(file);
  }

  write(entry: Entry): void {
    if (this.#descriptor === undefined) {
      mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
      // Ends a line that a crash left half written.
      appendFileSync(this.#file, '\n', { mode: 0o600 });
      this.#descriptor = openSync(this.#file, 'a');
    }
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    for (let written = 0; written < line.length;) written += writeSync(this.#descriptor, line, written);
    if (entry.kind === 'input') fdatasyncSync(this.#descriptor);
    this.#apply(entry);
  }

  close(): void {
    if (this.#descriptor === undefined) return;
    fdatasyncSync(this.#descriptor);
    closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #apply(entry: Entry): void {
    if (entry.kind === 'plan') {
      if (entry.version > RUN_FORMAT_VERSION)
        throw new DeskhandError('unsupported', `${this.#file} is from a newer Deskhand.`);
      const changed = new Set(entry.changed);
      this.#planned = entry.items.map(({ key, params }) => {
        const item = this.#records.get(key) ?? { key, status: 'pending', params, outputs: {} };
        if (item.status === 'pending' || item.status === 'failed') item.params = params;
        item.changed = changed.has(key) || undefined;
        this.#records.set(key, item);
        return item;
      });
      return;
    }
    if (entry.kind === 'taken') return void this.#records.set(entry.item.key, { ...entry.item });
    if (entry.kind === 'wrote') return void this.#writers.set(entry.file, entry.key);
    const item = this.#records.get(entry.kind === 'ended' ? entry.item.key : entry.key);
    if (!item) return;
    if (entry.kind === 'began')
      Object.assign(item, {
        status: 'running',
        failure: undefined,
        changed: undefined,
        outputs: {},
        params: entry.params ?? item.params,
      });
    else if (entry.kind === 'input')
      Object.assign(item, { failure: cutOff(true), spent: item.spent || entry.once });
    else Object.assign(item, { failure: undefined, spent: undefined }, entry.item);
  }

  #read(): Entry[] {
    const text = readPlainFile(this.#file, MAX_RUN_FILE_MB)?.toString() ?? '';
    return text.split('\n').flatMap((line) => {
      try {
        return line ? [JSON.parse(line) as Entry] : [];
      } catch {
        // Half a line: what it announced never began.
        return [];
      }
    });
  }
}
