import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { replaceFile } from './replace-file.ts';

let folder = '';
const at = (...names) => path.join(folder, ...names);
const read = (name) => fs.readFileSync(at(name), 'utf8');
beforeEach(() => void (folder = fs.mkdtempSync(path.join(tmpdir(), 'deskhand-replace-'))));
afterEach(() => fs.rmSync(folder, { recursive: true, force: true }));

test('a read-only file is refused and left as it is', () => {
  fs.writeFileSync(at('a'), 'old', { mode: 0o444 });
  expect(() => replaceFile(at('a'), 'new')).toThrow(/read-only/);
  expect(read('a')).toBe('old');
});

test.each(['new, and longer', 'n'])('the other name of a hard link has %j too', (content) => {
  fs.writeFileSync(at('a'), 'old');
  fs.linkSync(at('a'), at('b'));
  replaceFile(at('a'), content);
  expect([read('a'), read('b')]).toEqual([content, content]);
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('links, owner and mode stay', () => {
    fs.writeFileSync(at('real'), 'old');
    fs.chmodSync(at('real'), 0o664);
    if (process.getuid?.() === 0) fs.chownSync(at('real'), 1234, 1235);
    const { mode, uid, gid } = fs.statSync(at('real'));
    fs.symlinkSync('real', at('middle'));
    fs.symlinkSync('middle', at('link'));
    replaceFile(at('link'), 'new');
    expect(fs.readlinkSync(at('link'))).toBe('middle');
    expect(read('real')).toBe('new');
    expect(fs.statSync(at('real'))).toMatchObject({ mode, uid, gid });
    expect(fs.readdirSync(folder).sort()).toEqual(['link', 'middle', 'real']);
  });

  test('a link to a file that is not there yet stays, and the new file is private', () => {
    fs.symlinkSync('real', at('link'));
    replaceFile(at('link'), 'new');
    expect(read('real')).toBe('new');
    expect(fs.statSync(at('real')).mode & 0o777).toBe(0o600);
  });

  test.each([1, 2])('a write that runs out of room leaves the old content, with %i names', (names) => {
    fs.writeFileSync(at('a'), 'old');
    if (names === 2) fs.linkSync(at('a'), at('b'));
    const contents = `require('./replace-file.ts').replaceFile(${JSON.stringify(at('a'))}, 'x'.repeat(9000))`;
    const stdin = { contents, resolveDir: import.meta.dirname };
    buildSync({ stdin, bundle: true, platform: 'node', outfile: at('write.cjs') });
    const { stderr } = spawnSync('prlimit', ['--fsize=4096', process.execPath, at('write.cjs')]);
    expect(String(stderr)).toContain('EFBIG');
    expect(read('a')).toBe('old');
  });
});
