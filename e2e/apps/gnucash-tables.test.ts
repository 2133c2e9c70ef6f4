// GnuCash's accounts as a table, a search with two hits, and a description that it remembers.
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { step } from '../rig/workflows.ts';
import { runOn } from '../tables/rig.ts';
import { deskhand } from '../workflows/rig.ts';
import { bookWith, savedIn } from './gnucash-books.ts';
import { click, workplace } from './workplace.ts';

const place = workplace(
  async ({ desktop, write }) => desktop.launch('gnucash', [await write('books.gnucash', bookWith())]),
  { can: ['exec'] },
);
const run = (...steps) => runOn(place.host, { process: 'gnucash', selector: '[name$="- GnuCash"]' }, steps);
const at = (type, selector, more = {}) => step({ type, scope: 'app', selector: `>> ${selector}`, ...more });
const menu = (...path) => step({ type: 'Menu', scope: 'app', path });

test('the library saves every account as a sheet, with its empty cells', async () => {
  await place.turnTo('GnuCash Tip Of The Day');
  await place.steps(click('button[name=Close]'));
  const file = place.file('accounts.csv');
  const { code, stderr } = await deskhand(
    { DESKHAND_HOME: place.host.home },
    'run',
    'linux/gnucash-accounts',
    '--param',
    `file=${file}`,
  );
  expect(code, stderr).toBe(0);
  const [headers, ...rows] = parse(readFileSync(file), { bom: true });
  expect(headers).toEqual(['Account Name', 'Description', 'Total']);
  for (const name of ['Income', 'Sales', 'Services', 'Receivable'])
    expect(rows).toContainEqual([name, '', '$0.00']);
});

test('one of two hits is chosen, and neither an old description nor its price stays in a line', async () => {
  const customer = (name) => [
    menu('Business', 'Customer', 'New Customer'),
    at('SetValue', '[name=Identification] >> edit:nth(1)', { value: name }),
    at('Invoke', 'dialog[name^=New Customer] >> button[name=OK]'),
  ];
  const cell = '[name=Entries] >> edit';
  const enter = (value, key) => [at('SetValue', cell, { value }), at('PressKey', cell, { key })];
  const line = ([description, quantity, price], isKnown) => [
    at('PressKey', cell, { key: '{tab}' }),
    // After a description that it knows, GnuCash fills in the rest of that line, and goes to the quantity.
    ...(isKnown
      ? enter(description, '{tab}')
      : [...enter(description, '{tab}{tab}'), ...enter('Income:Sales', '{tab}')]),
    ...enter(quantity, '{tab}'),
    ...enter(price, '{enter}'),
  ];
  const lines = [
    ['Bolt M8', '2', '3.5'],
    ['bolt', '3', '1.25'],
    ['Bolt M8', '7', '4.1'],
  ];
  const { error } = await run(
    ...customer('Berg Trading'),
    ...customer('Berg'),
    menu('Business', 'Customer', 'New Invoice'),
    at('Invoke', 'dialog >> button[name=Select...]'),
    at('SetValue', 'dialog[name=Find Customer] >> edit', { value: 'Berg' }),
    at('Invoke', 'dialog >> button[name=Find]'),
    at('SelectRow', 'dialog[name=Find Customer] >> table', { column: 'Company', value: 'Berg' }),
    at('Invoke', 'dialog[name=Find Customer] >> button[name=Select]'),
    at('Invoke', 'dialog[name^=New Invoice] >> button[name=OK]'),
    ...lines.flatMap((cells, at) => line(cells, at === 2)),
    menu('File', 'Save'),
  );
  expect(error).toBeUndefined();
  const saved = () =>
    savedIn(place.file('books.gnucash')).invoices.map(({ customer, lines }) => [
      customer,
      ...lines.map(({ description, quantity, price }) => [description, quantity, price].map(String)).sort(),
    ]);
  await expect.poll(saved).toEqual([['Berg', ...lines.toSorted()]]);
}, 600_000);
