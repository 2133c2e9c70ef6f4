import { expect, test } from 'vitest';
import { showsAnotherNumber } from './spin-box.ts';

test.each([
  ['21%', -2.2498, true],
  ['50 %', 0.5, true],
  ['19.90', 19.9, false],
  ['1.234,50 €', 1234.5, false],
  ['1,234', 1234, false],
  ['-0.556 in', -0.55556, false],
  ['Auto', 0, false],
])('%s for %d is another number: %s', (text, kept, expected) => {
  expect(showsAnotherNumber(text, kept)).toBe(expected);
});
