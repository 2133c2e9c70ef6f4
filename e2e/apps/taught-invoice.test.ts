import { expect } from 'vitest';
import { windowsTitled } from '../rig/desktop.ts';
import { taughtTask } from '../teaching/taught-task.ts';
import { bookWith, savedIn, SLOW_PAYER } from './gnucash-books.ts';

const invoice = (id, ...lines) => ({
  invoice_id: id,
  company: 'Slow',
  lines: lines.map(([description, account, quantity, price]) => ({
    description,
    income_account: account,
    quantity,
    unit_price: price,
  })),
});

taughtTask('GnuCash: an invoice, whose lines are typed into a grid that it paints itself', {
  app: 'gnucash',
  async open({ desktop, write }) {
    const book = write('books.gnucash', bookWith(SLOW_PAYER));
    await desktop.run('rm', '-rf', `${book}.LCK`, `${desktop.home}/.local/share/gnucash/books`);
    const app = await desktop.launch('gnucash', [book]);
    const [main, tips] = ['Accounts - GnuCash', 'Tip Of The Day'].map(
      (title) => () => windowsTitled(desktop, title),
    );
    for (const windows of [main, tips]) await expect.poll(windows, { timeout: 120_000 }).toHaveLength(1);
    await desktop.run('xdotool', 'windowactivate', '--sync', `${(await tips())[0]}`, 'key', 'alt+F4');
    await expect.poll(tips).toEqual([]);
    return { ...app, window: (await main())[0] };
  },
  async show({ click, placeOf, press, type, mistype, visit }, { invoice_id: id, company, lines }) {
    for (const label of ['Business', 'Customer', 'New Invoice...']) await click(`menu item[name=${label}]`);
    await click('edit[name=Invoice ID]');
    await mistype(id);
    await click('button[name=Select...]');
    await click('dialog[name=Find Customer] >> edit');
    await type(company);
    for (const selector of ['button[name=Find]', `table > [name=${company}]`, 'button[name=Select]'])
      await click(`dialog[name=Find Customer] >> ${selector}`);
    await click('dialog[name^=New Invoice] >> button[name=OK]');
    await placeOf('[name=Subtotal:]');
    await visit();
    for (const line of lines) {
      await press('Tab');
      await mistype(line.description);
      await press('Tab', 'Tab');
      for (const value of [line.income_account, line.quantity]) {
        await type(value);
        await press('Tab');
      }
      await type(line.unit_price);
      for (const label of ['Actions', 'Enter']) await click(`menu item[name=${label}]`);
    }
    for (const label of ['Edit', 'Post Invoice']) await click(`menu item[name=${label}]`);
    await click('dialog >> button[name=OK]');
    await press('ctrl+s');
  },
  steps: () => expect.arrayContaining(['Type "Bolts, large" (fragile)', 'Choose "Edit" > "Post Invoice"']),
  saved: ({ file }, { invoice_id: id, lines }) =>
    expect
      .poll(() => savedIn(file('books.gnucash')))
      .toMatchObject({
        postings: 1,
        strayLines: 0,
        invoices: [
          {
            invoice: id,
            lines: lines.map(({ description, income_account: account, quantity, unit_price: price }) => ({
              description,
              account: `Income:${account}`,
              quantity: Number(quantity),
              price: Number(price),
            })),
          },
        ],
      }),
  shown: invoice('1001', ['Bolts, large', 'Sales', '2', '7.25'], ['Fitting', 'Services', '1.5', '80']),
  others: [
    invoice('1002', ['Tape', 'Sales', '1', '3.10']),
    invoice(
      'R-7',
      ['Advice', 'Services', '3', '95'],
      ['Nuts', 'Sales', '40', '0.05'],
      ['Oil', 'Sales', '1', '12'],
    ),
    invoice('0042', ['Rope', 'Sales', '10', '2'], ['Splicing', 'Services', '0.5', '60']),
  ],
});
