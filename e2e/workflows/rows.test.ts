import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { windowsTitled } from '../rig/desktop.ts';
import { sharedHost } from './rig.ts';

const rig = sharedHost();

test('a row that Mousepad cannot save spoils no other, and is reviewed from the command line', async () => {
  const inHome = (name) => path.join(rig.desktop.home, name);
  const write = (second) => {
    const files = ['a.txt', second, 'c.txt', 'd.txt'];
    const lines = files.map((file, index) => `${index + 1},text ${index + 1},${inHome(file)}`);
    writeFileSync(inHome('rows.csv'), ['no,text,file', ...lines].join('\n'));
  };
  const each = (...more) =>
    rig.deskhand(
      'run',
      'linux/mousepad-write',
      '--each',
      inHome('rows.csv'),
      '--key',
      'no',
      '--json',
      ...more,
    );
  const results = () => parse(readFileSync(inHome('rows.results.csv')), { bom: true, columns: true });
  await rig.allow('linux/mousepad-write');
  write('no folder/b.txt');

  const { run } = JSON.parse((await each()).stdout);
  expect(results().map(({ status }) => status)).toEqual(['done', 'needs_review', 'done', 'done']);
  expect(results()[1].error).toMatch(/No such file|folder/i);
  expect(['a', 'c', 'd'].map((name) => readFileSync(inHome(`${name}.txt`), 'utf8'))).toEqual([
    'text 1',
    'text 3',
    'text 4',
  ]);
  await expect.poll(() => windowsTitled(rig.desktop, 'Mousepad|Save')).toEqual([]);

  const { stdout } = await rig.deskhand('review');
  expect(stdout).toMatch(
    new RegExp(`${run}.*"2": needs review.*text="text 2".*last step: .*picture: .*png`, 's'),
  );
  expect((await rig.deskhand('review', run, '--rerun', '2')).code).toBe(0);
  write('b.txt');
  expect((await each('--resume')).code).toBe(0);
  expect(readFileSync(inHome('b.txt'), 'utf8')).toBe('text 2');
}, 180_000);
