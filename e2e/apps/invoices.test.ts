// Invoices with lines go into GnuCash by the library's workflow, and are judged by the book that it saved.
import { expect, test } from 'vitest';
import { SLOW_PAYER } from './gnucash-books.ts';
import { clerk, spoiled } from './gnucash-clerk.ts';

const line = (description, quantity, price, account = 'Income:Sales') => ({
  description,
  account,
  quantity,
  price,
});
const invoice = (number, customer, ...lines) => ({ invoice: number, customer, date: '2026-05-04', lines });

test('invoices that fail halfway go on, with their own prices and customers, and leave nothing stray', async () => {
  const invoices = [
    invoice('1', 'Acme Ltd', line('Bolts, large', 2, 7.25), line('Fitting', 1.5, 1200.5, 'Income:Services')),
    // GnuCash knows this description with another price, and would complete the next. The search has two hits.
    invoice('10', 'Acme', line('Bolts, large', 3, 9), line('bolts', 1, 0.4)),
    invoice('11', 'Acme', line('Nuts & <washers>', 4, 0.15), line('Nuts & <washers>', 4, 0.15)),
    invoice('12', 'Zoë’s', line('Tape', 1, 3)),
  ];
  const { write, enter, command, results, saved, toReview, expectBook } = await clerk();
  await write([
    invoices[0],
    spoiled(invoices[1], 1, { account: 'Income:Sal' }),
    spoiled(invoices[2], 2, { account: 'Income:Gifts' }),
    spoiled(invoices[3], 1, { quantity: 'one' }),
  ]);
  await enter();
  expect(results()).toMatchObject([
    { status: 'done', verified: 'yes', error: '' },
    { status: 'needs_review', stopped_in: 'lines', stopped_at_line: '1', checkpoint: 'invoice' },
    {
      status: 'needs_review',
      stopped_at_line: '2',
      application_said: expect.stringContaining('does not exist'),
    },
    { status: 'failed' },
  ]);
  expect(saved().invoices.map(({ lines }) => lines.length)).toEqual([2, 0, 1]);

  await write(invoices);
  const { run } = await toReview();
  await command('review', run, '--rerun', '10');
  await command('review', run, '--rerun', '11', '--from', 'lines', '--line', '2');
  const { code, stderr } = await enter('--resume');
  expect(code, stderr).toBe(0);
  expectBook(invoices);

  // A number that the book has is not entered again, even by a new batch.
  await write([spoiled(invoices[3], 1, { price: 4 })]);
  await enter('--restart');
  expect(results()).toMatchObject([{ status: 'needs_review', once_sent: 'no' }]);
  expectBook(invoices);
}, 1_200_000);

test('an invoice is due by its customer’s terms, or else on its date', async () => {
  const invoices = [
    { ...invoice('1', 'Slow', line('Tape', 1, 3)), due: '2026-06-03' },
    invoice('2', 'Quick', line('Tape', 2, 3), line('Returned', -1, 3)),
  ];
  const { write, enter, expectBook } = await clerk(SLOW_PAYER);
  await write(invoices);
  const { code, stdout } = await enter();
  expect(code, stdout.slice(-3000)).toBe(0);
  expectBook(invoices);
}, 600_000);
