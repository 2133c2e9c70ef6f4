import { closeSync, fstatSync, openSync, readdirSync, writeSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import type { AuditEntry, AuditPage, AuditQuery } from '../contract/index.ts';
import { makePrivateFolder } from '../base/home.ts';
import { plural } from '../base/text.ts';
import { describeDiskError } from '../base/errno.ts';
import { DAY_MS } from '../base/limits.ts';
import { FILE_NAME, listAuditFiles } from './audit-files.ts';
import { AuditReader } from './audit-reader.ts';

export type AuditDraft = Omit<AuditEntry, 'v' | 'time'>;

const FIRST_BYTES = '{"v":1,"time":"';

/** One line for each call and decision, in a new file for each day, each run and each `maxFileBytes`. */
export class AuditLog {
  readonly folder: string;
  readonly reader: AuditReader;
  /** Who gave the operator command that is running. */
  decider?: string;
  /** How many entries this run has had. */
  lines = 0;
  readonly #maxFileBytes: number;
  readonly #seen = new Set<string>();
  readonly #tending = pLimit(1);
  #file?: { name: string; descriptor: number; day: string; bytes: number };
  #latest = '';
  #lost = 0;
  #cause = '';
  /** The last write stopped inside a line. */
  #torn = false;

  constructor(home: string, maxFileBytes = 8 << 20) {
    this.reader = new AuditReader(home);
    this.folder = this.reader.folder;
    this.#maxFileBytes = maxFileBytes;
  }

  /** Set while lines cannot be written. */
  get problem(): string | undefined {
    return this.#lost
      ? `${plural(this.#lost, 'line')} of the audit log could not be written. ${this.#cause}`
      : undefined;
  }

  /** Never fails the work that it notes. Lines that were lost are counted in the next one that is written. */
  write(entry: AuditDraft): void {
    this.lines++;
    try {
      if (this.#lost) this.#append({ kind: 'decision', event: 'audit_gap', detail: this.problem });
      this.#lost = 0;
      this.#leaveDeletedFile();
      this.#append(entry);
    } catch (error) {
      this.#lost++;
      this.#cause = describeDiskError(error);
    }
  }

  /** Notes a decision, as that of whoever's command is running. */
  note(event: string, detail: string, more: Partial<AuditDraft> = {}): void {
    this.write({ kind: 'decision', event, detail, by: this.decider, ...more });
  }

  /** What `command` decides before it first waits is put down to `by`. */
  attribute<Result>(by: string, command: () => Result): Result {
    this.decider = by;
    try {
      return command();
    } finally {
      // Stop tells of itself in a microtask, once all has been halted.
      queueMicrotask(() => this.decider === by && (this.decider = undefined));
    }
  }

  async page(query: AuditQuery): Promise<AuditPage> {
    await this.noteMissingFiles();
    const page = await this.reader.page(query);
    return { ...page, problem: this.problem ?? page.problem };
  }

  async bytes(): Promise<number> {
    return (await listAuditFiles(this.folder)).reduce((sum, { size }) => sum + size, 0);
  }

  /** The files of the days that were over by `cutOff`, the oldest first. */
  async filesBefore(cutOff: number): Promise<string[]> {
    const found = [];
    for (const { name, day } of (await listAuditFiles(this.folder)).reverse()) {
      if (!(day + DAY_MS <= cutOff)) continue;
      // Other programs name their logs by the day too.
      const handle = await open(path.join(this.folder, name));
      const { buffer, bytesRead } = await handle
        .read(Buffer.alloc(FIRST_BYTES.length))
        .finally(() => handle.close());
      if (FIRST_BYTES.startsWith(buffer.toString('latin1', 0, bytesRead))) found.push(name);
    }
    return found;
  }

  async deleteBefore(cutOff: number): Promise<void> {
    await this.#tending(async () => {
      for (const name of await this.filesBefore(cutOff)) {
        await rm(path.join(this.folder, name), { force: true });
        this.#seen.delete(name);
        this.note('audit_file_deleted', name, { by: 'retention' });
      }
    });
  }

  /** Notes each file that this run has seen, and that someone else has since deleted. */
  noteMissingFiles(): Promise<void> {
    return this.#tending(async () => {
      const expected = [...this.#seen];
      const present = new Set((await listAuditFiles(this.folder)).map(({ name }) => name));
      for (const name of present) this.#seen.add(name);
      for (const name of expected)
        if (!present.has(name) && this.#seen.delete(name)) this.write(missing(name));
    });
  }

  close(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    this.#file = undefined;
  }

  #append(entry: AuditDraft): void {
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

  /** It would swallow every later line. */
  #leaveDeletedFile(): void {
    const file = this.#file;
    if (!file || fstatSync(file.descriptor).nlink > 0) return;
    this.close();
    if (this.#seen.delete(file.name)) this.#append(missing(file.name));
  }

  #fileFor(day: string) {
    const file = this.#file;
    if (file?.day === day && file.bytes < this.#maxFileBytes) return file;
    this.close();
    const names = readdirSync(makePrivateFolder(this.folder)).filter((name) => FILE_NAME.test(name));
    // A name that was used is not used again, even if its file has gone.
    const numbers = [...names, this.#latest].flatMap((name) =>
      name.startsWith(day) ? Number(name.slice(11, 15)) : 0,
    );
    const name = `${day}-${String(Math.max(0, ...numbers) + 1).padStart(4, '0')}.jsonl`;
    const descriptor = openSync(path.join(this.folder, name), 'ax', 0o600);
    this.#seen.add((this.#latest = name));
    return (this.#file = { name, descriptor, day, bytes: 0 });
  }
}

function missing(file: string): AuditDraft {
  return {
    kind: 'decision',
    event: 'audit_file_missing',
    detail: `${file} was deleted, and not by Deskhand`,
  };
}
