import { existsSync, lstatSync, mkdirSync, promises, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import yazl from 'yazl';
import { mockHost, temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { download, importInto, writeRecording } from '../../../e2e/rig/recordings.ts';
import { workflowHost } from '../../../e2e/rig/workflows.ts';
import { screenshotsFolder, verifyRecording } from '../index.ts';
import { MEGABYTE, pastRetention } from './retention.ts';
import { DAY_MS } from '../../base/limits.ts';

/** The zip writer refuses bad names, so each goes in under a stand-in of its length, which is then overwritten. */
async function zipOf(entries) {
  const zip = new yazl.ZipFile();
  const standIn = (name, index) => String(index).padEnd(name.length, '~');
  entries.forEach(([name, content = '{}\n', options = {}], index) =>
    zip.addBuffer(Buffer.from(content), standIn(name, index), options),
  );
  zip.end();
  const text = (await buffer(zip.outputStream)).toString('latin1');
  return Buffer.from(
    entries.reduce((all, [name], index) => all.replaceAll(standIn(name, index), name), text),
    'latin1',
  );
}

function age(file, ms) {
  const then = new Date(Date.now() - ms);
  utimesSync(file, then, then);
}

function recordedDaysAgo(days, folder) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - days * DAY_MS });
  return writeRecording(folder, { steps: 1 }).finally(() => vi.useRealTimers());
}

test('a long recording is listed from its first and last lines, as a whole reading would list it', async () => {
  const { operator, home } = mockHost();
  await writeRecording(path.join(home, 'recordings', 'long'), { steps: 300, pictures: 2 });
  const [listed] = await operator.call('listRecordings', {});
  const { header, outcome, apps } = await operator.call('openRecording', { id: 'long' });
  expect(listed).toMatchObject({ header, outcome, apps, steps: 300 });
  expect(listed.bytes).toBeGreaterThan(300_000);
});

describe('export and import', () => {
  test('a zip from one console verifies in another, with the same last hash', async () => {
    const [here, there] = [mockHost(), mockHost()];
    const folder = await writeRecording(path.join(here.home, 'recordings', 'one'));
    await here.operator.call('pinRecording', { id: 'one', pinned: true });
    const zip = await download(
      here.operator,
      await here.operator.call('exportRecording', { id: 'one', format: 'zip' }),
    );
    const { verdict } = await importInto(there.operator, zip);
    expect(verdict).toEqual(await verifyRecording(folder));
    expect(verdict.status).toBe('intact');
    expect(await there.operator.call('listRecordings', {})).toMatchObject([
      { steps: 3, importedAt: expect.any(Number), pinned: false },
    ]);
  });

  test.each([
    '../escaped.txt',
    '../../escaped.txt',
    '/escaped.txt',
    'frames/../../escaped.txt',
    '..\\escaped.txt',
    'C:/escaped.txt',
    'elsewhere',
    'trajectory.jsonl',
  ])('an archive that also holds %s is refused, and leaves nothing', async (name) => {
    const { operator, home } = mockHost();
    await expect(importInto(operator, await zipOf([['trajectory.jsonl'], [name]]))).rejects.toThrow(
      'cannot be imported',
    );
    expect(readdirSync(home, { recursive: true }).sort()).toEqual(['audited.json', 'policy.yaml', 'uploads']);
  });

  test('a link in an archive becomes a plain file', async () => {
    const { operator, home } = mockHost();
    const { id, verdict } = await importInto(
      operator,
      await zipOf([['trajectory.jsonl', '../../policy.yaml', { mode: 0o120777 }]]),
    );
    expect(lstatSync(path.join(home, 'recordings', id, 'trajectory.jsonl')).isFile()).toBe(true);
    expect(verdict.status).toBe('unreadable');
  });

  test('what is no zip, no recording or too large is refused with its cause', async () => {
    const { operator } = mockHost();
    await operator.call('saveRetention', { max_age_days: 1, max_size_mb: 1, audit_days: 1 });
    await expect(importInto(operator, Buffer.from('hello'))).rejects.toThrow('not a whole zip');
    await expect(importInto(operator, await zipOf([['holiday.jpg']]))).rejects.toThrow('no trajectory.jsonl');
    await expect(
      importInto(operator, await zipOf([['trajectory.jsonl', Buffer.alloc(2 * MEGABYTE)]])),
    ).rejects.toThrow('larger than the limit');
  });

  test('no id or file name leads out of a recording', async () => {
    const { operator, home } = mockHost();
    await writeRecording(path.join(home, 'recordings', 'one'));
    await expect(
      operator.call('recordingFile', { id: 'one', file: '../../policy.yaml' }),
    ).rejects.toMatchObject({ code: 'invalid_request' });
    await expect(operator.call('deleteRecording', { id: '..' })).rejects.toMatchObject({
      code: 'invalid_request',
    });
  });
});

describe('retention', () => {
  test('deletes old recordings, audit files and screenshots, and keeps pinned and recent ones', async () => {
    const { operator, home, engine } = mockHost();
    for (const id of ['old', 'pinned', 'recent']) {
      const folder = await recordedDaysAgo(id === 'recent' ? 6 : 8, path.join(home, 'recordings', id));
      // As after a restore from a backup.
      age(path.join(folder, 'trajectory.jsonl'), id === 'recent' ? 400 * DAY_MS : 0);
    }
    await operator.call('pinRecording', { id: 'pinned', pinned: true });
    await expect(operator.call('deleteRecording', { id: 'pinned' })).rejects.toThrow('Unpin');
    for (const minutes of [29, 31]) {
      const file = path.join(screenshotsFolder(home), `screenshot-${String(minutes).repeat(16)}.png`);
      writeFileSync(file, '');
      age(file, minutes * 60_000);
    }
    engine.recorder.audit.write({ kind: 'decision', event: 'resumed' });
    const oldAudit = path.join(home, 'audit', '2001-01-01-0001.jsonl');
    writeFileSync(oldAudit, '');

    const preview = await operator.call('previewRetention', { max_age_days: 7, audit_days: 90 });
    expect(preview).toMatchObject({ recordings: [{ id: 'old' }], auditFiles: ['2001-01-01-0001.jsonl'] });
    expect(readdirSync(path.join(home, 'recordings'))).toHaveLength(3);
    await operator.call('saveRetention', { max_age_days: 7, max_size_mb: 100, audit_days: 90 });
    expect(readdirSync(path.join(home, 'recordings')).sort()).toEqual(['pinned', 'recent']);
    expect(readdirSync(screenshotsFolder(home))).toEqual([`screenshot-${'29'.repeat(16)}.png`]);
    expect(existsSync(oldAudit)).toBe(false);
    expect((await operator.call('readAudit', { text: 'recording_deleted', limit: 5 })).entries).toMatchObject(
      [{ detail: 'old, by retention' }],
    );
    expect((await operator.call('readAudit', { text: 'audit_file', limit: 5 })).entries).toMatchObject([
      { event: 'audit_file_deleted', detail: '2001-01-01-0001.jsonl' },
    ]);
  });

  const limits = { max_age_days: 30, max_size_mb: 100, audit_days: 30 };

  async function homeWithOldFiles(days, home = temporaryHome()) {
    const log = path.join(
      await recordedDaysAgo(days, path.join(home, 'recordings', 'old')),
      'trajectory.jsonl',
    );
    const day = new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);
    const audit = path.join(home, 'audit', `${day}-0001.jsonl`);
    mkdirSync(path.dirname(audit), { recursive: true });
    writeFileSync(audit, '{"v":1,"time":"2001-01-01T00:00:00.000Z","kind":"decision","event":"resumed"}\n');
    for (const file of [log, audit]) age(file, days * DAY_MS);
    return { home, kept: () => [log, audit].map(existsSync) };
  }

  test('deletes no recording or audit file until a limit is set, and then only by that limit', async () => {
    const { home, kept } = await homeWithOldFiles(4000);
    const { operator, engine } = mockHost({ home });
    await engine.recorder.tidy(true);
    expect([kept(), await operator.call('readRetention', {})]).toEqual([[true, true], {}]);
    await operator.call('saveRetention', { audit_days: 30 });
    expect(kept()).toEqual([true, false]);
  });

  test.each([
    ['while the host runs', false],
    ['between two runs', true],
  ])('believes no clock that leaps ahead %s, until the operator does', async (_, restarts) => {
    const { home, kept } = await homeWithOldFiles(1);
    const first = mockHost({ home });
    await first.operator.call('saveRetention', limits);
    onTestFinished(() => void vi.useRealTimers());
    const tidyOn = async (days) => {
      vi.useFakeTimers({ toFake: ['Date'], now: vi.getRealSystemTime() + days * DAY_MS });
      const host = restarts ? mockHost({ home }) : first;
      await host.engine.recorder.tidy(true);
      return host.operator;
    };
    expect((await tidyOn(730)).state.storage.clockDoubt).toMatch(/clock has gone from/);
    await tidyOn(730);
    expect((await tidyOn(0)).state.storage.clockDoubt).toBeUndefined();
    const operator = await tidyOn(730);
    expect(kept()).toEqual([true, true]);
    await operator.call('saveRetention', limits);
    expect(kept()).toEqual([false, false]);
  });

  test('deletes only what Deskhand wrote, in a home that has the user’s own files', async () => {
    const { home, kept } = await homeWithOldFiles(400);
    const theirs = [
      'screenshots/holiday.png',
      'screenshots/2019/a.png',
      'uploads/0b7e7dee-87b4-4c5d-9c0e-2f3a1d6e8c11',
      'audit/2023.xlsx',
      'audit/2001-01-02-0001.jsonl',
      'recordings/concert/video/00001.webm',
      'recordings/robot/trajectory.jsonl',
      'recordings/old/my notes.txt',
      ...Array.from({ length: 501 }, (_, n) => `runs/trial-${n}/run.json`),
    ].map((name) => path.join(home, name));
    for (const file of theirs) {
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, '{"endedAt":1}\n');
      for (const aged of [file, path.dirname(file)]) age(aged, 400 * DAY_MS);
    }
    const { operator, run } = workflowHost({ home });
    await operator.call('saveRetention', limits);
    await run({ name: 'nothing', phases: [{ name: 'rest', steps: [] }] });
    await expect(operator.call('deleteRecording', { id: 'concert' })).rejects.toThrow(/no recording/);
    expect([kept(), theirs.filter((file) => !existsSync(file))]).toEqual([[false, false], []]);
    expect(await operator.call('listRecordings', {})).toEqual([]);
  });

  test('deletes nothing while its file is broken', async () => {
    const { operator, home, engine } = mockHost();
    await recordedDaysAgo(400, path.join(home, 'recordings', 'old'));
    writeFileSync(path.join(home, 'retention.json'), '{"version":1,"max_age_days":9999,');
    await engine.recorder.tidy(true);
    expect(readdirSync(path.join(home, 'recordings'))).toEqual(['old']);
    expect((await operator.call('readRetention', {})).problem).toContain('cannot be read');
  });

  test('by size, only the oldest go, and no more of them than must', () => {
    const entry = fc.record({ bytes: fc.nat(3 * MEGABYTE), pinned: fc.boolean() });
    fc.assert(
      fc.property(fc.array(entry), (entries) => {
        const all = entries.map((one, index) => ({
          ...one,
          id: String(index),
          outcome: 'completed',
          startedAt: -index,
        }));
        const gone = pastRetention(all, { max_age_days: 1, max_size_mb: 5, audit_days: 1 }, 0).map(
          ({ id }) => id,
        );
        const loose = all.filter(({ pinned }) => !pinned);
        const kept = loose.length - gone.length;
        const sizeOfFirst = (count) => loose.slice(0, count).reduce((sum, { bytes }) => sum + bytes, 0);
        expect(gone).toEqual(loose.slice(kept).map(({ id }) => id));
        expect(sizeOfFirst(kept)).toBeLessThanOrEqual(5 * MEGABYTE);
        if (gone.length) expect(sizeOfFirst(kept + 1)).toBeGreaterThan(5 * MEGABYTE);
      }),
    );
  });
});

test('the console is warned before the disk is full', async () => {
  const { operator, engine } = mockHost();
  const leave = async (bavail) => {
    vi.spyOn(promises, 'statfs').mockResolvedValue({ bavail, blocks: 100_000, bsize: MEGABYTE });
    syncBuiltinESMExports();
    await engine.recorder.tidy(false);
    return operator.state.storage.spaceLeft;
  };
  onTestFinished(() => (vi.restoreAllMocks(), syncBuiltinESMExports()));
  expect([await leave(5000), await leave(1500), await leave(5000)]).toEqual([
    undefined,
    1500 * MEGABYTE,
    undefined,
  ]);
});
