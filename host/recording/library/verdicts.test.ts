import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import yazl from 'yazl';
import { everyday, mockHost, temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { download, importInto, rewriteLog, writeRecording } from '../../../e2e/rig/recordings.ts';
import { formWorkflow, submitSteps, workflowHost } from '../../../e2e/rig/workflows.ts';
import { sealLine } from '../chain.ts';
import { gapsInFilm } from '../video/gaps.ts';

const allow = [{ app: 'order-form', can: everyday, record: true }];
const customer = 'edit[name=Customer]';
const released = path.resolve('e2e/released/stored/home');
const RELEASED_ID = '2026-12-29T141035Z-dad0fe';

const list = ({ operator }) => operator.call('listRecordings', {});
const exported = async ({ operator }, id, format) =>
  download(operator, await operator.call('exportRecording', { id, format }));
const firstIn = (folder, sub) => path.join(folder, sub, readdirSync(path.join(folder, sub))[0]);

/** A host whose one recording, with video, is that of release 0.1.0. */
function hostWithVideo() {
  const home = temporaryHome();
  for (const part of ['recordings', 'audit'])
    cpSync(path.join(released, part), path.join(home, part), { recursive: true });
  return { ...mockHost({ home }), id: RELEASED_ID, folder: path.join(home, 'recordings', RELEASED_ID) };
}

/** Records one step, then lets `end` finish it. */
async function record(end) {
  const host = mockHost({ allow });
  const agent = await host.agent();
  await agent.ok('type', { window: host.window, selector: customer, text: 'Ada' });
  await end({ ...host, agent, sessionId: agent.session.id });
  await vi.waitUntil(() => !host.engine.recorder.library.live.size, 10_000);
  const [listed] = await list(host);
  return { ...host, listed, id: listed.id, folder: host.engine.recorder.library.folderOf(listed.id) };
}

function reseal(folder, change) {
  let head = '';
  rewriteLog(folder, (log) => {
    const lines = log
      .toString()
      .trim()
      .split('\n')
      .map((line) => ({ ...JSON.parse(line), hash: undefined }));
    return Buffer.concat(
      change(lines).map((line) => {
        const sealed = sealLine(head, line);
        head = sealed.hash;
        return sealed.bytes;
      }),
    );
  });
}

test.each([
  ['its video is swapped', (folder) => writeFileSync(firstIn(folder, 'video'), 'another')],
  ['a frame is swapped', (folder) => writeFileSync(firstIn(folder, 'frames'), 'another')],
  ['its frames are deleted', (folder) => rmSync(path.join(folder, 'frames'), { recursive: true })],
  ['its log is cut', (folder) => reseal(folder, (lines) => lines.slice(0, 3))],
  [
    'its whole chain is written anew',
    (folder) => reseal(folder, (lines) => lines.with(1, { ...lines[1], target: 'x' })),
  ],
])(
  'when %s, it is damaged in the list, the viewer, both exports and an import, and stays so',
  async (_, damage) => {
    const host = hostWithVideo();
    const { id, folder, home, operator } = host;
    expect((await list(host))[0].check).toBeUndefined();
    damage(folder);
    expect((await operator.call('verifyRecording', { id })).status).toBe('changed');
    expect((await operator.call('openRecording', { id })).outcome).toBe('damaged');
    expect(String(await exported(host, id, 'html'))).toContain('"outcome":"damaged"');

    const elsewhere = mockHost();
    expect((await importInto(elsewhere.operator, await exported(host, id, 'zip'))).verdict.status).toBe(
      'changed',
    );
    expect(await list(elsewhere)).toMatchObject([{ outcome: 'damaged' }]);

    await host.engine.close();
    rmSync(path.join(home, 'audit'), { recursive: true });
    cpSync(path.join(released, 'recordings', id), folder, { recursive: true });
    const later = mockHost({ home });
    expect(await list(later)).toMatchObject([{ outcome: 'damaged' }]);
    expect((await later.operator.call('verifyRecording', { id })).summary).toContain('An earlier check');
  },
);

test('a swapped video is not played, even before a check', async () => {
  const { operator, id, folder } = hostWithVideo();
  writeFileSync(firstIn(folder, 'video'), 'another');
  await expect(operator.call('recordingFile', { id, file: 'video/00001.webm' })).rejects.toThrow(
    'was changed',
  );
});

test('a log that is cut before its failure is changed, and without its last hash the check cannot tell', async () => {
  for (const hashKnown of [true, false]) {
    const { operator, id, folder, home } = await record(async ({ agent }) => {
      await agent.call('snapshot', { window: 1 });
      await agent.ok('release');
    });
    rewriteLog(folder, (log) => log.subarray(0, log.lastIndexOf('\n', log.indexOf('missing_window')) + 1));
    if (!hashKnown) rmSync(path.join(home, 'audit'), { recursive: true });
    expect(await operator.call('verifyRecording', { id })).toMatchObject(
      hashKnown
        ? { status: 'changed' }
        : { status: 'cut_short', summary: expect.stringContaining('cannot tell') },
    );
  }
});

async function zipOfFolder(folder) {
  const zip = new yazl.ZipFile();
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile()) zip.addBuffer(readFileSync(file), path.relative(folder, file));
  }
  zip.end();
  return buffer(zip.outputStream);
}

test('an export carries the last hash, so a copy that is cut afterwards is changed', async () => {
  const [host, second, third] = [hostWithVideo(), mockHost(), mockHost()];
  const { id } = await importInto(second.operator, await exported(host, host.id, 'zip'));
  const copy = second.engine.recorder.library.folderOf(id);
  reseal(copy, (lines) => lines.slice(0, 3));
  expect((await importInto(third.operator, await zipOfFolder(copy))).verdict.status).toBe('changed');
});

test('a copy that was exported while it ran is not called damaged once the original has ended', async () => {
  let zip;
  const host = await record(async ({ agent, operator }) => {
    zip = await exported({ operator }, (await list({ operator }))[0].id, 'zip');
    await agent.ok('release');
  });
  expect((await importInto(host.operator, zip)).verdict.status).toBe('cut_short');
});

test('a recording has the pauses of its own agent only', async () => {
  const { operator, id } = await record(async ({ agent, operator, engine, sessionId }) => {
    engine.authority.holds.pause('another');
    for (const command of ['pauseSession', 'continueSession']) await operator.call(command, { sessionId });
    await agent.ok('release');
  });
  const { rows } = await operator.call('openRecording', { id });
  expect(rows.filter(({ verb }) => verb === 'paused')).toHaveLength(1);
});

test('a file that the log does not name is reported and is no damage, in a folder and in a zip', async () => {
  const host = hostWithVideo();
  for (const name of ['Thumbs.db', 'frames/.DS_Store']) writeFileSync(path.join(host.folder, name), 'x');
  const expected = { status: 'intact', strays: expect.arrayContaining(['Thumbs.db', 'frames/.DS_Store']) };
  expect(await host.operator.call('verifyRecording', { id: host.id })).toMatchObject(expected);
  expect(await list(host)).toMatchObject([
    { outcome: 'completed', check: { verdict: { status: 'intact' } } },
  ]);
  expect((await importInto(mockHost().operator, await zipOfFolder(host.folder))).verdict).toMatchObject(
    expected,
  );
});

test('what is asked for twice is done, and noted, once', async () => {
  const host = hostWithVideo();
  const { operator, home } = mockHost();
  const zips = [await exported(host, host.id, 'zip'), await exported(host, host.id, 'zip')];
  const [{ id }, again] = await Promise.all(zips.map((zip) => importInto(operator, zip)));
  expect([again.id, (await list({ operator })).length]).toEqual([id, 1]);
  const twice = (name, input) => Promise.all([1, 2].map(() => operator.call(name, { id, ...input })));
  await twice('promoteRecording', {});
  expect(readdirSync(path.join(home, 'workflows'))).toHaveLength(1);
  await twice('pinRecording', { pinned: true });
  await twice('pinRecording', { pinned: false });
  await twice('deleteRecording', {});
  expect((await operator.call('readAudit', { limit: 9 })).entries.map(({ event }) => event)).toEqual(
    ['deleted', 'unpinned', 'pinned', 'imported'].map((what) => `recording_${what}`),
  );
});

describe('"completed" means that the agent ended its task', () => {
  test.each([
    ['completed', 'task', ({ agent }) => agent.ok('release')],
    ['disconnected', 'disconnected', ({ agent }) => agent.close()],
    ['unfinished', 'operator', ({ operator, sessionId }) => operator.call('stopRecording', { sessionId })],
    ['unfinished', 'host', ({ engine }) => engine.close()],
  ])('%s, when ended by: %s', async (outcome, ending, end) => {
    const { listed, operator, id } = await record(end);
    expect(listed).toMatchObject({ outcome, ending });
    const { rows } = await operator.call('openRecording', { id });
    const { entries } = await operator.call('readAudit', { text: 'released', limit: 9 });
    expect([rows.some(({ verb }) => verb === 'released'), entries.length > 0]).toEqual(
      Array(2).fill(ending === 'task'),
    );
  });

  test('also for a workflow, and for what release 0.1.0 recorded', async () => {
    const host = workflowHost({ allow });
    await host.run(formWorkflow(submitSteps('form')));
    await expect.poll(() => list(host)).toMatchObject([{ outcome: 'completed' }]);

    const old = await record(({ agent }) => agent.close());
    reseal(old.folder, (lines) =>
      lines.map((line) => ({
        ...line,
        verb: line.verb?.replace('disconnected', 'released'),
        tally: line.tally && { ...line.tally, ending: undefined },
      })),
    );
    expect(await list(old)).toMatchObject([{ outcome: 'disconnected' }]);
  });
});

test('a list in a hurry says what a thorough one does, but for sizes', async () => {
  const host = mockHost();
  const first = await writeRecording(path.join(host.home, 'recordings', 'a'), { ending: 'disconnected' });
  for (let n = 0; n < 20; n++) cpSync(first, `${first}${n}`, { recursive: true });
  const find = async (thorough) =>
    (await host.operator.call('listRecordings', { thorough })).find(({ id }) => id === 'a');
  const [hurried, thorough] = [await find(false), await find(true)];
  expect([hurried.bytes, thorough.bytes > 0]).toEqual([undefined, true]);
  expect({ ...hurried, bytes: thorough.bytes }).toEqual(thorough);
});

describe('gaps in the film', () => {
  test('are the times before, between and after segments, and the stalls inside them', () => {
    const stall = { from: 3000, to: 4000 };
    const segments = [
      { at: 1000, durationMs: 4000, stalls: [stall] },
      { at: 5100, durationMs: 900 },
      { at: 8000, durationMs: 1000 },
    ];
    expect(gapsInFilm(segments, { from: 0, to: 9200 })).toEqual([
      { from: 0, to: 1000 },
      stall,
      { from: 6000, to: 8000 },
    ]);
  });

  test('mark a step that was taken while the encoder lagged', async () => {
    const {
      agent: connect,
      engine,
      operator,
      window,
    } = mockHost({ allow: [{ app: 'order-form', can: [...everyday, 'record'] }] });
    let [frames, held] = [0, Promise.resolve()];
    const open = (file) => (
      writeFileSync(file, 'film'),
      { add: () => (frames++, held), finish: async () => undefined }
    );
    engine.recorder.encoders.unshift({ check: async () => undefined, open });
    const agent = await connect();
    await agent.ok('recording', { action: 'start', window, video: true });
    const moreFrames = (count, from = frames) => vi.waitUntil(() => frames >= from + count, 20_000);
    await moreFrames(2);
    let goOn;
    held = new Promise((resolve) => (goOn = resolve));
    await moreFrames(1);
    await agent.ok('type', { window, selector: customer, text: 'Ada' });
    await new Promise((resolve) => setTimeout(resolve, 1000));
    goOn();
    await moreFrames(8);
    await agent.ok('recording', { action: 'stop' });
    const [{ id }] = await list({ operator });
    const { rows } = await operator.call('openRecording', { id });
    expect(rows.filter(({ unfilmed }) => unfilmed).map(({ verb }) => verb)).toEqual(['type']);
  });
});
