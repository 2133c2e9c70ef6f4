import { expect, test } from 'vitest';
import { PassingMessages } from './passing-messages.ts';

test.each([
  [['Not booked', ''], 1000, ['Not booked']],
  [['Not booked'], 1000, []],
  [['Not booked', ''], 50, []],
  [['Ready.', 'Ready..', 'Ready 3'], 1000, []],
])('a label that goes through %j at steps of %d ms has passed %j', (texts, step, expected) => {
  const messages = new PassingMessages();
  messages.watch('label', 1, 'Ready');
  texts.forEach((text, index) => messages.renamed('label', text, index * step));
  expect(messages.in([1]).map(({ text }) => text)).toEqual(expected);
  expect(messages.in([2])).toEqual([]);
});
