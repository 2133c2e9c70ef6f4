import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from './secrets.ts';
import { quote } from './text.ts';

const hiding = (...values) => {
  const secrets = new Secrets();
  for (const value of values) secrets.addSecret(value);
  return secrets.hide;
};

test('no cutting, wrapping, trimming or escaping lets more than three letters of a secret out', () => {
  const unit = fc.constantFrom(...'ΑΒΓΔΕΖΗΘΑΒΓΔΕΖΗΘ \n\t"\\\u202e');
  const secret = fc.string({ unit, minLength: 1, maxLength: 300, size: 'max' });
  const shape = fc.constantFrom(
    (text) => text.trim(),
    (text) => text.replace(/\s+/g, ' '),
    (text) => text.replace(/(.{17})/g, '$1\n  '),
    (text) => JSON.stringify(quote(text, Infinity)),
    (text) => `"${text.replaceAll('"', '""')}"`,
    ...[40, 80, 200].map((length) => (text) => quote(text, length)),
    (text) => JSON.stringify(`found ${quote(text, 61)}`),
  );
  fc.assert(
    fc.property(secret, fc.nat(260), shape, (value, before, shaped) => {
      const left = hiding(value)(shaped(`${'-'.repeat(before)}${value}.`)).match(/[Α-Θ]/g) ?? [];
      expect(left.length).toBeLessThan(4);
    }),
    { numRuns: 1000 },
  );
});

test.each([
  ['one line of it', 'first line\nsecond line', 'saw "second line"', 'saw "[secret]"'],
  ['after a backslash', 'night-owl', 'CORP\\night-owl', 'CORP\\[secret]'],
  [
    'in an address',
    'a b&c/d',
    'https://x/?p=a+b%26c%2Fd&q=a%20b%26c%2Fd',
    'https://x/?p=[secret]&q=[secret]',
  ],
  ['as far as a field took it', 'correct horse battery', 'holds "correct hors"', 'holds "[secret]"'],
  [
    'not a word that it starts with',
    'password123',
    'the password field, Save as…',
    'the password field, Save as…',
  ],
])('hides a secret: %s', (_, secret, text, hidden) => {
  expect(hiding(secret)(text)).toBe(hidden);
});

test('finds each among secrets that start alike', () => {
  expect(hiding('ab', 'abcd', 'abce', 'b')('abcf abce abcd')).toBe('[secret]cf [secret] [secret]');
});
