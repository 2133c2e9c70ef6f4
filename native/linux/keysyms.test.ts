import { expect, test } from 'vitest';
import { textOf } from './keysyms.ts';

const plain = { shift: false, thirdLevel: false, capsLock: false, numLock: false, group: 0 };
const row = (...characters) => characters.map((character) => character.codePointAt(0));
const [Q, TWO, PAD_SEVEN, DEAD_ACUTE] = [row(...'qQwW@Q'), row(...'2"'), [0xff95, 0xffb7], [0xfe51]];

test.for([
  [Q, {}, 'q'],
  [Q, { shift: true }, 'Q'],
  [Q, { capsLock: true }, 'Q'],
  [Q, { capsLock: true, shift: true }, 'q'],
  [Q, { group: 1 }, 'w'],
  [Q, { thirdLevel: true }, '@'],
  [row('é'), { shift: true }, 'É'],
  [TWO, { capsLock: true }, '2'],
  [TWO, { shift: true }, '"'],
  [PAD_SEVEN, { numLock: true }, '7'],
  [PAD_SEVEN, {}, ''],
  [DEAD_ACUTE, {}, ''],
])('the keysyms %j with %j type %j', ([keysyms, state, text]) => {
  expect(textOf(keysyms, { ...plain, ...state })).toBe(text);
});
