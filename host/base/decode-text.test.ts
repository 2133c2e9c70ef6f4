import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from './decode-text.ts';

test('any text comes back from each encoding that a byte order mark names, whichever is asked for', () =>
  fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme' }),
      fc.constantFrom('utf-8', 'windows-1252'),
      (text, encoding) => {
        const marked = (name) => Buffer.from(`\uFEFF${text}`, name);
        for (const bytes of [marked('utf8'), marked('utf16le'), marked('utf16le').swap16()])
          expect(decodeText(bytes, { encoding })).toBe(text);
      },
    ),
  ));

test('a named encoding is read as the standard has it', () => {
  expect(decodeText(Uint8Array.of(0x92, 0x80, 0x96, 0xfc), { encoding: 'windows-1252' })).toBe('’€–ü');
  expect(decodeText(Uint8Array.of(0x93, 0xfa), { encoding: 'Shift_JIS' })).toBe('日');
  expect(() => decodeText(Uint8Array.of(65), { encoding: 'ansi' })).toThrow(/no encoding called "ansi"/);
});

test('a bad byte fails with its line, and a real replacement character does not', () => {
  expect(() => decodeText(Buffer.from('a\r\nb\nMüller', 'latin1'))).toThrow(/Line 3 .* not UTF-8/);
  expect(() => decodeText(Buffer.from('\uFEFFab', 'utf16le').subarray(0, 5))).toThrow(/not UTF-16LE/);
  expect(decodeText(Buffer.from('\uFFFD'))).toBe('\uFFFD');
});
