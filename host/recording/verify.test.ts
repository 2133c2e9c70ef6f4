import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cli } from '../../e2e/rig/agent.ts';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { rewriteLog, writeRecording } from '../../e2e/rig/recordings.ts';
import { DeskhandError, TrajectoryLine } from '../contract/index.ts';
import { promote } from '../workflow/promotion/promote.ts';
import { sealLine } from './chain.ts';
import { Trajectory, verifyRecording } from './index.ts';

async function sample() {
  const folder = await writeRecording(temporaryHome());
  const log = readFileSync(path.join(folder, 'trajectory.jsonl'));
  const lines = log.toString().split(/(?<=\n)/);
  const statusWith = async (content, head?) => {
    rewriteLog(folder, () => content);
    return (await verifyRecording(folder, head)).status;
  };
  return { folder, log, lines, statusWith };
}

const deskhand = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [cli, 'trajectory', ...args], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );

test('any changed byte of the log is found', async () => {
  const { log, statusWith } = await sample();
  await fc.assert(
    fc.asyncProperty(fc.nat(log.length - 1), fc.integer({ min: 1, max: 255 }), async (at, flip) => {
      const changed = Buffer.from(log);
      changed[at] ^= flip;
      expect(['changed', 'unreadable']).toContain(await statusWith(changed));
    }),
    {
      numRuns: 40,
      examples: [
        [log.length - 1, 42],
        [0, 1],
      ],
    },
  );
});

test('a log cut off anywhere after its first line is cut short, not changed', async () => {
  const { log, lines, statusWith } = await sample();
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: lines[0].length, max: log.length - 1 }), async (length) => {
      expect(await statusWith(log.subarray(0, length))).toBe('cut_short');
    }),
    { numRuns: 40, examples: [[log.length - 1]] },
  );
});

test('lines that are removed, swapped or added are found', async () => {
  const { folder, lines, statusWith } = await sample();
  const { head } = await verifyRecording(folder);
  const extra = sealLine(head, { kind: 'state', at: 1, state: 'active' }).bytes;
  expect(await statusWith(lines.toSpliced(2, 1).join(''))).toBe('changed');
  expect(await statusWith(lines.toSpliced(1, 2, lines[2], lines[1]).join(''))).toBe('changed');
  expect(await statusWith(lines.join('') + extra)).toBe('changed');
  expect(await statusWith(`${lines.join('')}{`)).toBe('changed');
  expect(await statusWith(lines.slice(0, -1).join(''), head)).toBe('changed');
  expect(await statusWith(lines.join(''), head)).toBe('intact');
});

test.each(['frames', 'trees'])(
  'a file in %s that is changed, missing or a link is named',
  async (subfolder) => {
    const { folder } = await sample();
    const [first, second, third] = readdirSync(path.join(folder, subfolder)).map((name) =>
      path.join(folder, subfolder, name),
    );
    writeFileSync(first, 'other');
    rmSync(second);
    rmSync(third);
    symlinkSync(first, third);
    const { status, problems } = await verifyRecording(folder);
    expect(status).toBe('changed');
    expect(problems.map((problem) => problem.replace(/^\S+ /, '')).sort()).toEqual([
      'is missing.',
      'is not a plain file.',
      'was changed after it was recorded.',
    ]);
  },
);

test('evidence that a crash kept from following is marked missing', async () => {
  const { folder, lines } = await sample();
  rewriteLog(folder, () => lines.slice(0, 2).join(''));
  expect((await Trajectory.read(folder)).step(1).after.missing).toContain('The host ended');
  expect((await verifyRecording(folder)).problems).toEqual(['The frames and trees of 1 step are missing.']);
});

test('a damaged, newer or foreign log is explained, and what can be read is shown', async () => {
  const { folder, lines } = await sample();
  const viewWith = async (content) => {
    rewriteLog(folder, () => content);
    const { outcome, problems, rows } = (await Trajectory.read(folder)).view('r');
    expect(outcome).toBe('damaged');
    return [problems[0], rows.length];
  };
  expect(await viewWith(lines.with(3, 'rubbish\n').join(''))).toEqual([expect.stringContaining('Line 4'), 2]);
  expect(await viewWith(lines.join('').replace('"version":1', '"version":3'))).toEqual([
    expect.stringContaining('newer Deskhand'),
    3,
  ]);
  expect(await viewWith('{"ts":1,"event":"click"}\n')).toEqual([
    expect.stringContaining('another format'),
    0,
  ]);
  expect(await viewWith('')).toEqual([expect.stringContaining('not a Deskhand recording'), 0]);
});

/** The verdict on a log whose chain holds, after the field at `at` was given `value`. */
function statusAfterEdit(records, at, value) {
  const [{ format, version }] = records;
  if (format !== 'deskhand-trajectory' || (typeof version === 'number' && version > 2)) return 'unreadable';
  const numbers = records.filter(({ kind }) => kind === 'step').map(({ n }) => n);
  const namesAnotherFile = ['sha256', 'tree'].includes(at.at(-1)) && typeof value === 'string';
  const isWellFormed = TrajectoryLine.safeParse(records[at[0]]).success;
  return isWellFormed && !namesAnotherFile && new Set(numbers).size === numbers.length ? 'intact' : 'changed';
}

test('any value in any field of a well-sealed log is shown, verified and promoted, or plainly refused', async () => {
  const { folder, lines } = await sample();
  const places = (value, at = []) => [
    at,
    ...(value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => places(value[key], [...at, key]))
      : []),
  ];
  const read = () => lines.map((line) => ({ ...JSON.parse(line), hash: undefined }));
  const fields = places(read()).filter((at) => at.length > 1);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), async (at, value) => {
      const records = read();
      at.slice(0, -1).reduce((inner, key) => inner[key], records)[at.at(-1)] = value;
      let head = '';
      const sealed = records.map((record) => {
        const line = sealLine(head, record);
        head = line.hash;
        return line.bytes;
      });
      rewriteLog(folder, () => Buffer.concat(sealed));
      const trajectory = await Trajectory.read(folder);
      expect(trajectory.view('r').rows.length).toBeGreaterThanOrEqual(trajectory.unreadable ? 0 : 2);
      expect(trajectory.changes.join()).not.toMatch(/changed/);
      expect((await verifyRecording(folder)).status).toBe(statusAfterEdit(records, at, value));
      await promote(trajectory).catch((error) => expect(error).toBeInstanceOf(DeskhandError));
    }),
  );
});

test('the command exits 0 when intact or cut short, 1 when changed and 2 on misuse', async () => {
  const { folder, log } = await sample();
  expect(await deskhand('verify', folder)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('intact: 3 steps'),
  });
  const output = path.join(temporaryHome(), 'run.zip');
  expect(await deskhand('export', folder, '-o', output)).toMatchObject({ code: 0 });
  expect(readFileSync(output, 'latin1')).toMatch(/^PK/);
  expect(await deskhand('export', folder, '-o', output)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  });
  rewriteLog(folder, () => log.subarray(0, -10));
  expect(await deskhand('verify', folder)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('cannot tell'),
  });
  rewriteLog(folder, () => log.toString().replace('Item 1', 'Item 7'));
  expect(await deskhand('verify', folder)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Line 4'),
  });
  expect(await deskhand('verify', path.join(folder, 'absent'))).toMatchObject({ code: 2 });
});
