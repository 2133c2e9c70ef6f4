import { expect, test } from 'vitest';
import { correctedBy } from './corrections.ts';

const account = (value) => ({ id: 'account', role: 'combo box', value });
const balance = (value) => ({ id: 'balance', role: 'edit', value });
const note = (value) => ({ id: 'note', role: 'edit', value });
const option = (id) => ({ id, role: 'radio button' });
const showing = (state) => () => state;

test('a field that still holds its slip is corrected, with other fields between', () => {
  const form = [balance('1O'), note('Rent'), account('Bank')];
  expect(correctedBy(balance('10'), form, showing({ value: '1O' }), showing({}))).toEqual([form[0]]);
});

test('a choice that is changed at once is corrected', () => {
  expect(correctedBy(account('Bank'), [account('Cash')], showing({}), showing({}))).toHaveLength(1);
  expect(correctedBy(option('b'), [option('a')], showing({}), showing({ checked: false }))).toHaveLength(1);
  expect(correctedBy(option('b'), [option('a')], showing({}), showing({ checked: true }))).toEqual([]);
});

test('a second record in the same fields takes nothing from the first', () => {
  const form = [account('Cash'), balance('10')];
  expect(correctedBy(account('Bank'), form, showing({ value: 'Cash' }), showing({}))).toEqual([]);
  expect(
    correctedBy(balance('20'), [...form, account('Bank')], showing({ value: '0' }), showing({})),
  ).toEqual([]);
  expect(
    correctedBy(option('b'), [option('a'), balance('10')], showing({}), showing({ checked: false })),
  ).toEqual([]);
});
