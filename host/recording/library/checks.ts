import { rmSync } from 'node:fs';
import path from 'node:path';
import type { AuditReader } from '../../audit/audit-reader.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { makePrivateFolder } from '../../base/home.ts';
import type { RecordingSummary } from '../../contract/index.ts';
import { VERDICT_FILE } from '../files.ts';
import { readCheckRecord, verifyRecording, type CheckRecord } from '../verify.ts';
import { logOf } from './summary.ts';

/** The last check of each recording in a home. They are kept apart from the recordings that they judge. */
export class Checks {
  readonly #folder: string;
  readonly #audit: AuditReader;
  /** A full disk must not hide damage. */
  readonly #unsaved = new Map<string, CheckRecord>();

  constructor(home: string, audit: AuditReader) {
    this.#folder = path.join(home, 'verdicts');
    this.#audit = audit;
  }

  last(id: string): CheckRecord | undefined {
    return this.#unsaved.get(id) ?? readCheckRecord(this.#fileOf(id));
  }

  /** Checks `folder` against all that this home knows of the recording `id`. */
  async examine(id: string, folder: string, earlier?: CheckRecord): Promise<CheckRecord> {
    const { stamp } = logOf(folder);
    const carried = readCheckRecord(path.join(folder, VERDICT_FILE));
    // A copy that was exported while it was being recorded never had the hash that came later.
    const original = carried?.last_hash && carried.id;
    const noted =
      (await this.#audit.lastHashOf(id)) ?? (original ? await this.#audit.lastHashOf(original) : undefined);
    const verdict = await verifyRecording(folder, noted, earlier);
    const whole = verdict.status === 'intact' ? verdict.head : undefined;
    const last_hash = noted ?? earlier?.last_hash ?? carried?.last_hash ?? whole;
    return { version: 1, id: carried?.id ?? id, at: Date.now(), last_hash, verdict, stamp };
  }

  keep(id: string, record: CheckRecord): void {
    try {
      makePrivateFolder(this.#folder);
      writePrivateFile(this.#fileOf(id), JSON.stringify(record));
      this.#unsaved.delete(id);
    } catch {
      this.#unsaved.set(id, record);
    }
  }

  forget(id: string): void {
    rmSync(this.#fileOf(id), { force: true });
  }

  #fileOf(id: string): string {
    return path.join(this.#folder, `${id}.json`);
  }
}

/** Damage always holds. Any other verdict holds only for the log that was checked. */
export function withCheck<Summary extends RecordingSummary>(
  summary: Summary,
  record: CheckRecord | undefined,
  stamp = record?.stamp,
): Summary {
  if (!record || (record.verdict.status !== 'changed' && record.stamp !== stamp)) return summary;
  const { at, verdict } = record;
  const damaged = verdict.status === 'changed' || verdict.status === 'unreadable';
  return { ...summary, check: { at, verdict }, outcome: damaged ? 'damaged' : summary.outcome };
}
