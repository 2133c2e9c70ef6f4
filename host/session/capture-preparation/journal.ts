import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { DeskhandError, messageOf } from '../../contract/index.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';

const Identity = z.object({ handle: z.int(), pid: z.int(), started: z.string() });
export type Identity = z.infer<typeof Identity>;

/** All that a later host needs to put a window back. Its field names are public. */
export const Journal = z.object({
  version: z.literal(1),
  preparation_id: z.string(),
  phase: z.enum(['pending_promotion', 'active', 'restore_pending', 'cleanup_unknown', 'restored', 'refused']),
  /** Milliseconds since the epoch. */
  deadline_ms: z.number(),
  capture_revoked: z.boolean(),
  cleanup_verified: z.boolean(),
  failure: z.string().optional(),
  journal_path: z.string(),
  /** `above` is what lay over the window, topmost first. */
  original: z.object({ window: Identity, foreground: z.boolean(), above: z.array(Identity) }),
  affected_readback: z
    .object({ exists: z.boolean(), foreground: z.boolean(), windows_above: z.int() })
    .optional(),
  last_mutation: z.enum(['promote', 'restore']).optional(),
  /** A change that has been written down, and not yet read back. */
  pending_sequence: z.int().optional(),
  last_completed_sequence: z.int(),
});
export type Journal = z.infer<typeof Journal>;

export function isSettled({ phase }: Journal): boolean {
  return phase === 'restored' || phase === 'refused';
}

export function journalFolder(home: string): string {
  return path.join(home, 'capture-preparations');
}

/** Wherever the journal is kept, a copy stays in the home until it is settled: that is where a new host looks. */
function openCopy(home: string, id: string): string {
  return path.join(journalFolder(home), 'open', `${id}.json`);
}

export function writeJournal(home: string, journal: Journal): void {
  const copy = openCopy(home, journal.preparation_id);
  const text = `${JSON.stringify(journal, undefined, 2)}\n`;
  try {
    makePrivateFolder(path.dirname(copy));
    if (isSettled(journal)) rmSync(copy, { force: true });
    else writePrivateFile(copy, text);
    mkdirSync(path.dirname(journal.journal_path), { recursive: true });
    writePrivateFile(journal.journal_path, text);
  } catch (error) {
    throw new DeskhandError(
      'backend_error',
      `The journal ${journal.journal_path} cannot be written: ${messageOf(error)}`,
    );
  }
}

/** The preparations that an earlier host left unsettled. A file that is no journal is set aside. */
export function openJournals(home: string): Journal[] {
  const folder = path.dirname(openCopy(home, ''));
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    try {
      return Journal.parse(JSON.parse(readFileSync(file, 'utf8')));
    } catch {
      renameSync(file, `${file}.unreadable`);
      return [];
    }
  });
}
