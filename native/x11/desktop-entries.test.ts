import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { desktopEntries, parseEntry, splitCommand, withArguments, withOwnFields } from './desktop-entries.ts';

test('only the main group counts, and no translation', () => {
  const text = '[Desktop Entry]\nName[de]=Maus\nName = A\\sB\n# Exec=no\nExec=a\n[Desktop Action x]\nExec=b';
  expect(Object.fromEntries(parseEntry(text))).toEqual({ Name: 'A B', Exec: 'a' });
});

test('quoted words come back as they were', () => {
  const quote = (word) => `"${word.replace(/["`$\\]/g, '\\$&')}"`;
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      expect(splitCommand(words.map(quote).join(' '))).toEqual(words);
    }),
  );
});

test('arguments stay whole words, and never enter one of the entry’s own', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (args) => {
      expect(withArguments(['a', '%i', '%U', '-z', '5%%'], args)).toEqual(['a', ...args, '-z', '5%']);
      expect(withArguments(['sh', '-c', 'edit %f'], args)).toEqual(['sh', '-c', 'edit ', ...args]);
    }),
  );
});

test('an entry’s name, icon and file fill their codes, so that no option takes the document for its value', () => {
  const keys = new Map([
    ['Name', '100%f Paint'],
    ['Icon', 'brush'],
  ]);
  const command = withOwnFields(
    ['paint', '-title', '%c', '%i', '--from=%k', '%%c', '%f'],
    keys,
    '/p.desktop',
  );
  expect(withArguments(command, ['a.png']).join('|')).toBe(
    'paint|-title|100%f Paint|--icon|brush|--from=/p.desktop|%c|a.png',
  );
});

test('an entry whose TryExec is missing, or that lies in a relative folder, is not installed', async () => {
  const base = await mkdtemp(path.join(tmpdir(), 'deskhand-entries-'));
  onTestFinished(() => rm(base, { recursive: true }));
  await mkdir(path.join(base, 'applications'));
  for (const [name, needed] of [
    ['here', process.execPath],
    ['gone', path.join(base, 'gone')],
  ]) {
    const entry = `[Desktop Entry]\nType=Application\nTryExec=${needed}\nExec="${process.execPath}"`;
    await writeFile(path.join(base, 'applications', `${name}.desktop`), entry);
  }
  const idsIn = async (XDG_DATA_DIRS) =>
    (await desktopEntries({ HOME: base, XDG_DATA_DIRS })).map(({ id }) => id);
  expect(await idsIn(base)).toEqual(['here.desktop']);
  expect(await idsIn(path.relative('.', base))).toEqual([]);
});
