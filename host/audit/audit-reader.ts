import path from 'node:path';
import { DAY_MS } from '../base/limits.ts';
import { parseJson, plural } from '../base/text.ts';
import {
  AuditEntry,
  MAX_AUDIT_PAGE,
  type AuditFilter,
  type AuditNames,
  type AuditPage,
  type AuditQuery,
} from '../contract/index.ts';
import { linesBackwards, listAuditFiles, piecesBackwards, type AuditFile } from './audit-files.ts';
import { appsOf, fits, sieveFor } from './audit-filter.ts';

/** A rule's row has the names that someone wrote, not those of a client or an application that came. */
const RULE_ROW = /"event":"policy_changed".*/g;
const NAMED_FIELD = /"(client|app|outcome)":("(?:[^"\\\n]|\\.)*")/g;
const MAX_NAMES = 1000;
/** How release 0.1.0 noted a recording's last hash. */
const HASH_IN_DETAIL = /^([\w-]+), last hash ([\da-f]{64})$/;

/** Searches the audit log from its end, a piece for each turn of the event loop. */
export class AuditReader {
  readonly folder: string;
  /** By file: the named fields in its first `size` bytes. */
  readonly #names = new Map<string, { size: number; fields: Set<string> }>();

  constructor(home: string) {
    this.folder = path.join(home, 'audit');
  }

  async page({ limit, before, after, withinMs = Infinity, ...filter }: AuditQuery): Promise<AuditPage> {
    const deadline = performance.now() + withinMs;
    const { from = -Infinity, to = Infinity } = filter;
    const all = await listAuditFiles(this.folder);
    const files = all.filter(({ day }) => day <= to && day + DAY_MS > from);
    const sieve = sieveFor(filter);
    const entries: AuditEntry[] = [];
    const problems = holesIn(files);
    let damaged = 0;
    const answer = (next?: AuditPage['next']): AuditPage => {
      const left = sizeOf(files.filter(({ name }) => next && name < next.file)) + (next?.offset ?? 0);
      if (damaged) problems.push(`${plural(damaged, 'line')} of the audit log cannot be read.`);
      const top = all[0] && { file: all[0].name, offset: all[0].size };
      const searched = 1 - left / (sizeOf(files) || 1);
      return { entries, top, next, searched, problem: problems.join(' ') || undefined };
    };

    for (const { name: file, size } of files) {
      if ((before && file > before.file) || (after && file < after.file)) continue;
      const start = file === after?.file ? after.offset : 0;
      const end = file === before?.file ? Math.min(size, before.offset) : size;
      try {
        for await (const { bytes, offset } of piecesBackwards(path.join(this.folder, file), start, end)) {
          let lineEnd = bytes.length;
          for (const line of sieve(bytes.toString()) ? linesBackwards(bytes) : []) {
            const entry = sieve(line.text) && AuditEntry.safeParse(parseJson(line.text)).data;
            if (entry === undefined) damaged++;
            if (entry && fits(entry, filter)) {
              if (entries.length === limit) return answer({ file, offset: offset + lineEnd });
              entries.push(entry);
            }
            lineEnd = line.start;
          }
          if (performance.now() > deadline) return answer({ file, offset });
        }
      } catch {
        problems.push(`The file ${file} cannot be read.`);
      }
    }
    return answer();
  }

  /** The entries that fit, the latest first. */
  async *read(filter: AuditFilter): AsyncGenerator<AuditEntry> {
    let before: AuditPage['next'];
    do {
      const page = await this.page({ ...filter, before, limit: MAX_AUDIT_PAGE, withinMs: 50 });
      yield* page.entries;
      before = page.next;
    } while (before);
  }

  async names(): Promise<AuditNames> {
    const all = new Set<string>();
    for (const { name, size } of await listAuditFiles(this.folder)) {
      const known = this.#names.get(name) ?? { size: 0, fields: new Set<string>() };
      for await (const { bytes } of piecesBackwards(path.join(this.folder, name), known.size, size))
        for (const field of new Set(bytes.toString().replace(RULE_ROW, '').match(NAMED_FIELD)))
          // A copy, or it would keep its whole piece in memory.
          if (known.fields.size < MAX_NAMES) known.fields.add(Buffer.from(field).toString());
      this.#names.set(name, { ...known, size });
      for (const field of known.fields) all.add(field);
    }
    const found = [...all].flatMap((field) => Object.entries<string>(Object(parseJson(`{${field}}`))));
    const of = (wanted: string) => found.flatMap(([name, value]) => (name === wanted && value) || []).sort();
    return { client: of('client'), app: of('app'), outcome: of('outcome') };
  }

  /** The decisions about a grant, the oldest first, led by the changes of rules that made it possible. */
  async explain(grant: string): Promise<AuditEntry[]> {
    const story: AuditEntry[] = [];
    for await (const entry of this.read({ grant, show: 'decisions' })) {
      story.unshift(entry);
      if (entry.event === 'granted') break;
    }
    const [first] = story;
    if (first?.event !== 'granted' || first.by !== BY_RULE) return story;
    const rules: AuditEntry[] = [];
    const earlier = this.read({ text: 'policy_changed', show: 'decisions', to: Date.parse(first.time) });
    for await (const entry of earlier) {
      const fitsApp = appsOf(entry).some((app) => app === '*' || appsOf(first).includes(app));
      if (fitsApp && (entry.client ?? first.client) === first.client && rules.unshift(entry) === 3) break;
    }
    return [...rules, ...story];
  }

  /** What was noted when that recording stopped, or was imported. */
  async lastHashOf(recording: string): Promise<string | undefined> {
    for await (const entry of this.read({ text: recording, show: 'decisions' })) {
      if (entry.recording === recording && entry.hash) return entry.hash;
      const [, id, hash] = HASH_IN_DETAIL.exec(entry.detail ?? '') ?? [];
      if (entry.event === 'recording_stopped' && id === recording) return hash;
    }
    return undefined;
  }
}

export const BY_RULE = 'a standing rule';

const sizeOf = (files: AuditFile[]) => files.reduce((sum, { size }) => sum + size, 0);

/** A day's files are numbered from 1, and retention deletes whole days. */
function holesIn(files: AuditFile[]): string[] {
  return files.flatMap(({ name }, index) => {
    const number = Number(name.slice(11, 15));
    const before = `${name.slice(0, 11)}${String(number - 1).padStart(4, '0')}.jsonl`;
    return number > 1 && files[index + 1]?.name !== before ? `The file ${before} is missing.` : [];
  });
}
