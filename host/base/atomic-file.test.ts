import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writePrivateFile, writePrivateFileAsync } from './atomic-file.ts';

function scratch() {
  const folder = mkdtempSync(path.join(tmpdir(), 'deskhand-atomic-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { folder, file: path.join(folder, 'ours') };
}

describe.runIf(process.platform !== 'win32').each([writePrivateFile, writePrivateFileAsync])(
  '%o',
  (write) => {
    test('replaces a file with a private one, and leaves no draft', async () => {
      const { folder, file } = scratch();
      writeFileSync(file, 'old', { mode: 0o644 });
      const content = 'Zoë'.repeat(1e6);
      await write(file, content);
      expect(readFileSync(file, 'utf8') === content).toBe(true);
      expect(statSync(file).mode & 0o777).toBe(0o600);
      expect(readdirSync(folder)).toEqual(['ours']);
    });

    test('does not write through a link', async () => {
      const { folder, file } = scratch();
      const other = path.join(folder, 'theirs');
      writeFileSync(other, 'kept');
      symlinkSync(other, file);
      await write(file, 'new');
      expect([file, other].map((one) => readFileSync(one, 'utf8'))).toEqual(['new', 'kept']);
    });
  },
);
