import { expect, test } from 'vitest';
import { ordinaryName } from './saving.ts';

test.each([
  ['report.pdf', 'report.pdf'],
  ['console.txt', 'console.txt'],
  ['NUL', '_NUL'],
  ['con.tar.gz', '_con.tar.gz'],
  ['COM1 .txt', '_COM1 .txt'],
  ['setup.exe.', 'setup.exe_'],
  ['a.txt:stream', 'a.txt_stream'],
  ['..', '_'],
  ['', 'download'],
])('a download called %j is kept as %j', (suggested, kept) => expect(ordinaryName(suggested)).toBe(kept));
