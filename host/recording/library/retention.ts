import { lstat, readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { Retention, type ListedRecording, type RetentionLosses } from '../../contract/index.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { decodeText } from '../../base/decode-text.ts';
import { readPlainFile } from '../../base/plain-file.ts';
import { replaceFile } from '../../base/replace-file.ts';
import { parseJson } from '../../base/text.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { type ClockWatch } from './clock-watch.ts';
import type { Library } from './library.ts';
import { DAY_MS } from '../../base/limits.ts';

export const MEGABYTE = 1_000_000;
const SCREENSHOTS_FOLDER = 'screenshots';
export const UPLOADS_FOLDER = 'uploads';
const LOOSE_FILES_MS = 30 * 60_000;

/** The home may be a folder that the user has files in, so only these names are Deskhand's to delete. */
const looseFiles = {
  [SCREENSHOTS_FOLDER]:
    /^(screenshot|ui-control|windows-computer-use)-[\da-f]{32}\.(png|jpe?g|bmp|webp|tiff)$/,
  [UPLOADS_FOLDER]: /^deskhand-[\da-f-]{36}(\.unpacked)?$/,
};

/** In version 2, a limit may be left out. */
const RetentionFile = Retention.extend({ version: z.literal([1, 2]) });
const fileIn = (home: string) => path.join(home, 'retention.json');

/** With a broken file the limits are unknown, so `problem` tells the caller to delete nothing. */
export function loadRetention(home: string): Retention & { problem?: string } {
  const file = fileIn(home);
  let stored;
  try {
    const bytes = readPlainFile(file, 1);
    if (!bytes) return {};
    stored = RetentionFile.safeParse(parseJson(decodeText(bytes))).data;
  } catch {
    // Said below.
  }
  if (!stored) return { problem: `${file} cannot be read. Nothing is deleted until you save new limits.` };
  const { version, ...limits } = stored;
  return limits;
}

export function saveRetention(home: string, limits: Retention): void {
  replaceFile(fileIn(home), `${JSON.stringify({ version: 2, ...limits }, null, 2)}\n`);
}

type Candidate = Pick<ListedRecording, 'id' | 'bytes' | 'pinned' | 'outcome' | 'startedAt' | 'importedAt'>;

/** The date that the list shows. A file's own time changes when it is copied or restored. */
const keptSince = ({ importedAt, startedAt }: Candidate) => importedAt ?? startedAt;

/** The recordings to delete: those too old, then the oldest until the rest fit. Pinned ones stand outside. */
export function pastRetention<One extends Candidate>(
  recordings: readonly One[],
  limits: Retention,
  now = -Infinity,
): One[] {
  const { max_age_days = Infinity, max_size_mb = Infinity } = limits;
  let bytes = 0;
  return recordings
    .filter(({ pinned }) => !pinned)
    .sort((a, b) => keptSince(b) - keptSince(a))
    .filter((recording, index) => {
      bytes += recording.bytes ?? 0;
      if (recording.outcome === 'recording') return false;
      // The latest stays even if it is over the limit by itself, so that it can be looked at and pinned.
      const tooLarge = index > 0 && bytes > max_size_mb * MEGABYTE;
      return tooLarge || now - keptSince(recording) > max_age_days * DAY_MS;
    });
}

/** Deletes what was last changed before `cutOff` in `folder`. Links are removed, never followed. */
async function deleteOlderThan(folder: string, names: RegExp, cutOff: number): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (!names.test(name)) continue;
    const file = path.join(folder, name);
    const stats = await lstat(file).catch(() => undefined);
    if (stats && stats.mtimeMs < cutOff) await rm(file, { recursive: true, force: true });
  }
}

/** Where a tool set keeps a screenshot that it answers with by path. Each goes after 30 minutes. */
export function screenshotsFolder(home: string): string {
  return makePrivateFolder(path.join(home, SCREENSHOTS_FOLDER));
}

export async function lossesUnder(
  limits: Retention,
  { library, audit }: { library: Library; audit: AuditLog },
): Promise<RetentionLosses> {
  const { max_age_days, max_size_mb, audit_days } = limits;
  const now = Date.now();
  return {
    recordings: max_age_days || max_size_mb ? pastRetention(await library.list(true), limits, now) : [],
    auditFiles: audit_days ? await audit.filesBefore(now - audit_days * DAY_MS) : [],
  };
}

/** Deletes old loose files and, if `stores` is given, what the limits no longer keep in them. */
export async function applyRetention(
  home: string,
  stores: { library: Library; audit: AuditLog; clock: ClockWatch } | undefined,
  onDeleted: (id: string) => void,
): Promise<void> {
  for (const [folder, names] of Object.entries(looseFiles))
    await deleteOlderThan(path.join(home, folder), names, Date.now() - LOOSE_FILES_MS);
  if (!stores) return;
  const limits = loadRetention(home);
  const { max_age_days, max_size_mb, audit_days } = limits;
  if (!max_age_days && !audit_days) stores.clock.believe();
  if (!max_age_days && !max_size_mb && !audit_days) return;
  const now = stores.clock.now();
  stores.clock.save();
  if (audit_days && now !== undefined) await stores.audit.deleteBefore(now - audit_days * DAY_MS);
  for (const { id } of pastRetention(await stores.library.list(true), limits, now))
    if (await stores.library.delete(id)) onDeleted(id);
}
