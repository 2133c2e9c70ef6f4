import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isInsertion } from './entered-text.ts';

const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '😀') });

test('text put in anywhere, or over the selection, is recognised', () => {
  fc.assert(
    fc.property(text, text, text, text, (head, selected, tail, typed) => {
      const start = [...head].length;
      const before = { text: head + selected + tail, selection: [start, start + [...selected].length] };
      return isInsertion(before, head + typed + tail, typed);
    }),
  );
});

test.each([
  ['it was there already', 'hello', 'hello', 'hello'],
  ['a key was dropped', '', 'helo', 'hello'],
  ['a key was doubled', '', 'helllo', 'hello'],
  ['the old text was damaged', 'abc', 'abxhello', 'hello'],
])('it is not when %s', (_why, before, after, typed) =>
  expect(isInsertion({ text: before }, after, typed)).toBe(false),
);
