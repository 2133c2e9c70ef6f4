import { expect, test } from 'vitest';
import { Variables } from './variables.ts';

const variables = (outputs?) =>
  new Variables({ workflow: { params: [], outputs }, folder: '/flows' }, {}, {});
const page = (...rows) => ({ headers: ['Item', 'Count'], rows });

test('a table gathers its pages, and another try takes back its own', () => {
  const run = variables();
  const tried = {};
  run.tables.gather('orders', page(['a', '1'], ['a', '1']));
  run.tables.gather('orders', page(['half read', '']), tried);
  run.takeBack(tried);
  run.tables.gather('orders', page(['b', '007']));
  expect(run.results).toEqual({ orders: page(['a', '1'], ['a', '1'], ['b', '007']) });
  expect(run.outputCount('orders')).toBe(3);
});

test('rows under other headers, or past the limit, are refused and change nothing', () => {
  const { tables } = variables();
  tables.gather('orders', page(['a', '1']));
  expect(() => tables.gather('orders', { headers: ['Count', 'Item'], rows: [] })).toThrow(/has the headers/);
  expect(() => tables.gather('orders', page(...Array(20_000).fill(['a', '1'])))).toThrow(/20000 rows/);
  expect(tables.get('orders')).toEqual(page(['a', '1']));
});

test('results come back whole through JSON, and leave out a table that is no output', () => {
  const first = variables([{ name: 'orders' }, { name: 'total' }]);
  first.tables.gather('orders', page(['a', '']));
  first.tables.gather('scratch', page());
  first.append('total', '3');
  const second = variables();
  second.addResults(JSON.parse(JSON.stringify(first.results)));
  expect(second.results).toEqual({ total: '3', orders: page(['a', '']) });
});
