import { closeSync, fstatSync, openSync, readdirSync, writeSync } from 'node:fs';
import { lstat, open, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { AuditEntry, type AuditFilter, type AuditPage } from '../contract/index.ts';
import { makePrivateFolder } from '../base/home.ts';
import { parseJson, plural } from '../base/text.ts';
import { describeDiskError } from '../base/errno.ts';
import { DAY_MS } from '../base/limits.ts';

const FILE_NAME = /^(\d{4}-\d\d-\d\d)-(\d{4})\.jsonl$/;
const FIRST_BYTES = '{"v":1,"time":"';
const LINES_A_TURN = 2000;

/** One line for each call and decision, in a new file for each day, each run and each `maxFileBytes`. */
export class AuditLog {
  readonly folder: string;
  /** How many entries this run has had. */
  lines = 0;
  readonly #maxFileBytes: number;
  #file?: { descriptor: number; day: string; bytes: number };
  #lost = 0;
  #cause = '';
  /** The last write stopped inside a line. */
  #torn = false;

  constructor(home: string, maxFileBytes = 8 << 20) {
    this.folder = path.join(home, 'audit');
    this.#maxFileBytes = maxFileBytes;
  }

  /** Set while lines cannot be written. */
  get problem(): string | undefined {
    return this.#lost
      ? `${plural(this.#lost, 'line')} of the audit log could not be written. ${this.#cause}`
      : undefined;
  }

  /** Never fails the work that it notes. Lines that were lost are counted in the next one that is written. */
  write(entry: Omit<AuditEntry, 'v' | 'time'>): void {
    this.lines++;
    try {
      if (this.#lost) this.#append({ kind: 'decision', event: 'audit_gap', detail: this.problem });
      this.#lost = 0;
      this.#append(entry);
    } catch (error) {
      this.#lost++;
      this.#cause = describeDiskError(error);
    }
  }

  async page({ limit, ...filter }: AuditFilter & { limit: number }): Promise<AuditPage> {
    const entries = [];
    let damaged = 0;
    for await (const entry of this.read(filter, () => damaged++)) {
      if (entries.push(entry) > limit) break;
    }
    const unread = damaged ? `${plural(damaged, 'line')} of the audit log cannot be read.` : undefined;
    return {
      entries: entries.slice(0, limit),
      more: entries.length > limit,
      problem: this.problem ?? unread,
    };
  }

  /** The entries that fit, the latest first. */
  async *read(filter: AuditFilter, onDamage?: () => void): AsyncGenerator<AuditEntry> {
    const { from = -Infinity, to = Infinity } = filter;
    for (const name of (await readdir(this.folder).catch(() => [])).sort().reverse()) {
      const day = Date.parse(FILE_NAME.exec(name)?.[1] ?? '');
      if (!(day <= to && day + DAY_MS > from)) continue;
      const lines = (await readFile(path.join(this.folder, name), 'utf8').catch(() => '')).split('\n');
      for (const [index, line] of lines.filter(Boolean).reverse().entries()) {
        if (index % LINES_A_TURN === 0) await nextTurn();
        const entry = AuditEntry.safeParse(parseJson(line)).data;
        if (!entry) onDamage?.();
        else if (fits(entry, filter)) yield entry;
      }
    }
  }

  async bytes(): Promise<number> {
    return (await this.#files()).reduce((sum, { size }) => sum + size, 0);
  }

  async deleteBefore(cutOff: number): Promise<void> {
    for (const { file, mtimeMs } of await this.#files()) {
      if (mtimeMs >= cutOff) continue;
      // Other programs name their logs by the day too.
      const handle = await open(file);
      const { buffer, bytesRead } = await handle
        .read(Buffer.alloc(FIRST_BYTES.length))
        .finally(() => handle.close());
      if (FIRST_BYTES.startsWith(buffer.toString('latin1', 0, bytesRead))) await rm(file, { force: true });
    }
  }

  async #files(): Promise<{ file: string; size: number; mtimeMs: number }[]> {
    const files = [];
    for (const name of await readdir(this.folder).catch(() => [])) {
      const file = path.join(this.folder, name);
      const stats = FILE_NAME.test(name) ? await lstat(file).catch(() => undefined) : undefined;
      if (stats?.isFile()) files.push({ file, size: stats.size, mtimeMs: stats.mtimeMs });
    }
    return files;
  }

  close(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    this.#file = undefined;
  }

  #append(entry: Omit<AuditEntry, 'v' | 'time'>): void {
    const time = new Date().toISOString();
    const file = this.#fileFor(time.slice(0, 10));
    let bytes = Buffer.from(`${this.#torn ? '\n' : ''}${JSON.stringify({ v: 1, time, ...entry })}\n`);
    while (bytes.length) {
      const written = writeSync(file.descriptor, bytes);
      file.bytes += written;
      bytes = bytes.subarray(written);
      this.#torn = bytes.length > 0;
    }
  }

  #fileFor(day: string) {
    const file = this.#file;
    // A file that someone deleted would swallow every later line.
    if (file?.day === day && file.bytes < this.#maxFileBytes && fstatSync(file.descriptor).nlink > 0)
      return file;
    this.close();
    const numbers = readdirSync(makePrivateFolder(this.folder))
      .filter((name) => name.startsWith(day))
      .map((name) => Number(FILE_NAME.exec(name)?.[2] ?? 0));
    const name = `${day}-${String(Math.max(0, ...numbers) + 1).padStart(4, '0')}.jsonl`;
    return (this.#file = { descriptor: openSync(path.join(this.folder, name), 'ax', 0o600), day, bytes: 0 });
  }
}

function fits(
  entry: AuditEntry,
  { text = '', show = 'all', from = -Infinity, to = Infinity }: AuditFilter,
): boolean {
  const shown = {
    all: true,
    calls: entry.kind === 'call',
    failures: entry.kind === 'call' && entry.outcome !== 'ok',
    decisions: entry.kind === 'decision',
  };
  const time = Date.parse(entry.time);
  if (!shown[show] || time < from || time > to) return false;
  const { event, outcome, session, client, grant, app, detail } = entry;
  const searched = [event, outcome, session, client, grant, app, detail].join(' ').toLowerCase();
  return text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => searched.includes(word));
}
