// Programs that keep what they are given apart from their widgets. Each is judged by what it saved or printed.
import { describe, expect, test } from 'vitest';
import { EMPTY_BOOKS } from './homebank-books.ts';
import { click, dialogOpens, menu, set, waitFor, workplace } from './workplace.ts';

describe('HomeBank', () => {
  const place = workplace(async (place) =>
    place.desktop.launch('homebank', [await place.write('books.xhb', EMPTY_BOOKS)]),
  );

  test('an account and three transactions are in the saved file', async () => {
    await place.turnTo('books.xhb - Books - HomeBank');
    await place.steps(menu('Manage', 'Accounts'), dialogOpens, click('dialog >> button[name=Add]'));
    await place.steps(set('dialog > dialog >> edit', 'Wallet'), click('dialog > dialog >> button[name=OK]'));
    await place.confirmed('set_value', { selector: 'spinner[name=Start balance:]', value: '100' });
    await place.steps(click('dialog >> button[name=Close]'), menu('Transactions', 'Add'));
    const entries = [
      ['01/15/26', '-12.5', 'Baker'],
      ['2/3/2026', '-40', 'Bak'],
      ['03/31/26', '-7.25', 'Chandler'],
    ];
    for (const [date, amount, payee] of entries) {
      await place.confirmed('set_value', { selector: 'spinner[name=Amount:]', value: amount });
      await place.confirmed('set_value', { selector: 'edit[name=Payee:]', value: payee });
      // The date comes last, so that nothing but its own edit leaves the field.
      await place.agent.ok('set_value', { window: place.window, selector: 'edit[name=Date:]', value: date });
      await place.steps(click('dialog >> button[name=Add]'));
    }
    await place.steps(click('dialog >> button[name=Close]'), menu('File', 'Save'));
    // Dates are days since the year 1.
    await expect
      .poll(async () => (await place.read('books.xhb')()).match(/(?<=<ope ).*payee="\d"/g))
      .toEqual([
        'date="739631" amount="-12.5" account="1" payee="1"',
        'date="739650" amount="-40" account="1" payee="2"',
        'date="739706" amount="-7.25" account="1" payee="3"',
      ]);
    expect(await place.read('books.xhb')()).toMatch(
      /name="Wallet" initial="100"[^]*"Baker"[^]*"Bak"[^]*"Chandler"/,
    );
    const rows = (await place.ok('snapshot')).text.split('\n').filter((line) => line.includes('tree item'));
    expect(rows.filter((row) => row.includes('"Wallet"'))).toEqual([
      expect.stringMatching(/"Wallet" \S+( \| "\$ [\d.]+" \S+){4}$/),
    ]);
  });
});

describe('DB Browser for SQLite', () => {
  const parts =
    "create table parts(name text, qty integer); insert into parts values ('Nut', 30), ('Bolt', 12);";
  const place = workplace(async ({ desktop, file }) => {
    await desktop.run('sqlite3', file('stock.db'), parts);
    return desktop.launch('sqlitebrowser', ['-t', 'parts', file('stock.db')]);
  });

  test('cells are edited, by their place and by themselves, and written', async () => {
    await place.steps(waitFor('[name=Bolt]'));
    const ref = /ref=(e\d+)] \[rows=2]/.exec((await place.ok('find', { selector: 'table' })).text)[1];
    await place.confirmed('set_value', { ref, row: 'Bolt', column: 'qty', value: '70' });
    await place.confirmed('type', { selector: '[role=data item][name=Nut]', text: 's, small' });
    await place.steps(menu('File', 'Write Changes'));
    await expect
      .poll(place.output('sqlite3', place.file('stock.db'), 'select * from parts'))
      .toBe('Nuts, small|30\nBolt|70\n');
  });
});

describe("zenity's check list", () => {
  const place = workplace();

  test('the row that is named is ticked', async () => {
    const rows = ['Cook', 'Mate', 'Pilot'].flatMap((name) => ['FALSE', name]);
    const list = ['--list', '--checklist', '--height=300', '--column=On', '--column=Name', ...rows];
    const app = await place.borrow(place.desktop.launch('zenity', list));
    expect((await place.call('set_value', { selector: '[name=Pilot]', value: 'true' })).field('effect')).toBe(
      'confirmed',
    );
    await place.steps(click('button[name=OK]'));
    await expect.poll(app.output).toBe('Pilot\n');
  });
});
