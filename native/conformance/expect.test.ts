import { expect, test } from 'vitest';
import { expect as shipped } from './expect.ts';

test.each([
  ['toBe', 1, 1, '1'],
  ['toEqual', { a: [1] }, { a: [1] }, { a: [1], b: 2 }],
  ['toEqual', shipped.arrayContaining([2]), [1, 2], [1]],
  ['toMatchObject', { a: [{ b: 1 }] }, { a: [{ b: 1, c: 2 }] }, { a: [{ b: 1 }, { b: 1 }] }],
  ['toMatchObject', { a: false }, { a: false }, undefined],
  ['toBeDefined', undefined, 0, undefined],
  ['toBeUndefined', undefined, undefined, null],
  ['toBeOneOf', [1, 2], 2, 3],
  ['toContain', 'b', 'abc', ['abc']],
  ['toContainEqual', shipped.objectContaining({ a: 1 }), [{ a: 1, b: 2 }], [{ a: 2 }]],
  ['toMatch', /n/, 'n', undefined],
  ['toThrow', /disabled/, new Error('It is disabled.'), new Error('It is gone.')],
  ['toBeGreaterThan', 1, 2, 1],
  ['toBeGreaterThanOrEqual', 1, 1, undefined],
  ['toBeLessThan', 1, 0, 1],
  ['toBeLessThanOrEqual', 1, 1, 2],
])('%s %j tells a right value from a wrong one', (name, expected, right, wrong) => {
  shipped(right)[name](expected);
  shipped(wrong).not[name](expected);
  expect(() => shipped(wrong)[name](expected)).toThrow(name);
  expect(() => shipped(right).not[name](expected)).toThrow(`not ${name}`);
});

test('a call that succeeds is no rejection', async () => {
  await expect(shipped(Promise.resolve(1)).rejects.toBe(1)).rejects.toThrow('did not fail');
});

test('polling ends when the value comes, and fails when it does not', async () => {
  let looks = 0;
  await shipped.poll(() => ++looks, { timeout: 20_000, interval: 1 }).toBe(3);
  expect(looks).toBe(3);
  await expect(shipped.poll(() => 0, { timeout: 5, interval: 1 }).toBe(1)).rejects.toThrow('0 toBe 1');
});
