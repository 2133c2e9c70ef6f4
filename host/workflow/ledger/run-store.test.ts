import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readLedger } from './file-ledger.ts';
import { RunStore } from './run-store.ts';

test("a pipe in place of a run's files is not waited for", async () => {
  const home = mkdtempSync(path.join(tmpdir(), 'deskhand-runs-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const store = new RunStore(home);
  const folder = store.folder(store.newId());
  mkdirSync(folder, { recursive: true });
  execFileSync('mkfifo', ['run.json', 'journal.jsonl'], { cwd: folder });
  expect(store.all()).toEqual([]);
  expect((await readLedger(path.join(folder, 'journal.jsonl'))).flaw).toBe('is not a file');
});
