import { expect } from 'vitest';
import { windowsTitled } from '../../rig/desktop.ts';
import { bookWith, savedIn, SLOW_PAYER } from '../gnucash-books.ts';
import { EMPTY_BOOKS } from '../homebank-books.ts';
import { click, dialogOpens, menu, press, set, type, waitFor } from '../workplace.ts';
import { promotedTask } from './rig.ts';

async function titled(desktop, launching, title) {
  const app = await launching;
  await expect.poll(() => windowsTitled(desktop, title), { timeout: 120_000 }).toHaveLength(1);
  return { ...app, window: (await windowsTitled(desktop, title))[0] };
}

const transactions = (...rows) => rows.map(([date, amount, payee]) => ({ date, amount, payee }));
/** HomeBank counts days from the year 1. */
const dayOf = (date) => Date.parse(`${date} UTC`) / 86_400_000 + 719_163;

promotedTask('HomeBank: an account and its transactions', {
  open: ({ desktop, write }) =>
    titled(desktop, desktop.launch('homebank', [write('books.xhb', EMPTY_BOOKS)]), 'books.xhb - '),
  async work({ steps }, { account_name: name, start_balance: balance, lines }) {
    await steps(menu('Manage', 'Accounts'), dialogOpens, click('dialog >> button[name=Add]'));
    await steps(set('dialog > dialog >> edit', name), click('dialog > dialog >> button[name=OK]'));
    await steps(set('spinner[name=Start balance:]', balance), click('dialog >> button[name=Close]'));
    await steps(menu('Transactions', 'Add'));
    for (const { date, amount, payee } of lines) {
      await steps(
        type(date, { selector: 'edit[name=Date:]', replace: true, route: 'foreground' }),
        press('tab'),
      );
      await steps(set('spinner[name=Amount:]', amount), set('edit[name=Payee:]', payee));
      await steps(click('dialog >> button[name=Add]'));
    }
    await steps(click('dialog >> button[name=Close]'), menu('File', 'Save'));
  },
  async saved({ read }, { account_name: name, start_balance: balance, lines }) {
    const books = read('books.xhb');
    const payee = (key) => new RegExp(`<pay key="${key}" name="(.*?)"`).exec(books())?.[1];
    const entered = () =>
      [...books().matchAll(/<ope date="(\d+)" amount="(.*?)".*payee="(\d+)"/g)].map(
        ([, day, amount, key]) => [Number(day), Number(amount), payee(key)],
      );
    await expect.poll(entered).toEqual(lines.map((one) => [dayOf(one.date), Number(one.amount), one.payee]));
    expect(books()).toContain(`name="${name}" initial="${Number(balance)}"`);
  },
  inspect: (text) => expect(text).not.toMatch(/\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b/),
  shown: {
    account_name: 'Wallet',
    start_balance: '100',
    lines: transactions(
      ['01/13/26', '-12.5', 'Baker'],
      ['02/01/26', '-40', 'Grocer'],
      ['03/31/26', '-7.25', 'Chandler'],
    ),
  },
  others: [
    { account_name: 'Purse', start_balance: '5', lines: transactions(['04/15/26', '-19.90', 'Zoë']) },
    {
      account_name: 'Till 2',
      start_balance: '0.50',
      lines: transactions(['05/02/26', '-300', 'Baker'], ['6/4/2026', '-1', 'Bak']),
    },
    {
      account_name: 'Add',
      start_balance: '2500',
      lines: transactions(...[1, 2, 3, 4].map((day) => [`07/0${day}/26`, `-${day}.10`, `Shop ${day}`])),
    },
  ],
});

const customers = ['Acme Ltd', 'Acme Ltd North', 'Baker', 'Zoë Berg'].map((name, index) =>
  SLOW_PAYER.slice(SLOW_PAYER.indexOf('<gnc:GncCustomer'))
    .replace('Slow', name)
    .replace('>900<', `>${901 + index}<`)
    .replace(/0012</, `01${index}0<`)
    .replace(/<cust:terms.*<\/cust:terms>/, ''),
);

async function openGnuCash({ desktop, agent, write, output }) {
  const book = write('books.gnucash', bookWith(customers.join('\n')));
  await output('rm', '-rf', `${book}.LCK`, `${desktop.home}/.local/share/gnucash/books`)();
  const app = await titled(desktop, desktop.launch('gnucash', [book]), 'Accounts - GnuCash');
  const tips = () => windowsTitled(desktop, 'Tip Of The Day');
  await expect.poll(tips).toHaveLength(1);
  await agent.ok('list_windows');
  await agent.ok('click', { window: (await tips())[0], selector: 'button[name=Close]' });
  await expect.poll(tips).toEqual([]);
  return app;
}

promotedTask('GnuCash: a customer, in a dialog whose title follows the name', {
  open: openGnuCash,
  work: ({ steps }, { company_name: company, address, phone }) =>
    steps(
      menu('Business', 'Customer', 'New Customer'),
      dialogOpens,
      set('edit[name=Company Name]', company),
      set('edit[name=Address]', address),
      set('edit[name=Phone]', phone),
      click('dialog >> button[name=OK]'),
      menu('File', 'Save'),
    ),
  saved: ({ output, file }, { company_name: company, address, phone }) =>
    expect
      .poll(output('zcat', '-f', file('books.gnucash')))
      .toMatch(new RegExp(`<cust:name>${company}<[^]*?<addr:addr1>${address}<[^]*?<addr:phone>${phone}<`)),
  shown: { company_name: 'Miller', address: 'Mill Road', phone: '555 0100' },
  others: [
    { company_name: 'Zoë Ltd', address: '1 Quay', phone: '0171' },
    { company_name: 'OK', address: 'New Customer', phone: '2' },
    { company_name: 'Harbour Stores', address: 'Pier 9', phone: '555 0199' },
  ],
});

const entries = (...rows) =>
  rows.map(([description, account, quantity, price]) => ({
    description,
    income_account: `Income:${account}`,
    quantity,
    unit_price: price,
  }));

promotedTask('GnuCash: an invoice with its lines', {
  open: openGnuCash,
  async work({ steps }, { invoice_id: invoice, company, lines }) {
    await steps(menu('Business', 'Customer', 'New Invoice'), dialogOpens);
    await steps(
      set('[name=Invoice Information] >> edit:nth(0)', invoice),
      click('button[name=Select...]:nth(0)'),
    );
    await steps(set('dialog[name=Find Customer] >> edit', company), click('dialog >> button[name=Find]'));
    await steps(
      click(`table > [name=${company}]`),
      click('dialog[name=Find Customer] >> button[name=Select]'),
    );
    await steps(click('dialog[name^=New Invoice] >> button[name=OK]'), waitFor('[name=Subtotal:]'));
    for (const line of lines) {
      await steps(
        press('tab'),
        type(line.description),
        press('tab tab'),
        type(line.income_account),
        press('tab'),
      );
      await steps(type(line.quantity), press('tab'), type(line.unit_price), menu('Actions', 'Enter'));
    }
    await steps(
      menu('Edit', 'Post Invoice'),
      dialogOpens,
      click('dialog >> button[name=OK]'),
      menu('File', 'Save'),
    );
  },
  saved: ({ file }, { invoice_id: invoice, company, lines }) =>
    expect
      .poll(() => savedIn(file('books.gnucash')))
      .toMatchObject({
        postings: 1,
        strayLines: 0,
        invoices: [
          {
            invoice,
            customer: company,
            lines: lines.map((line) => ({
              description: line.description,
              account: line.income_account,
              quantity: Number(line.quantity),
              price: Number(line.unit_price),
            })),
          },
        ],
      }),
  shown: {
    invoice_id: '1001',
    company: 'Baker',
    lines: entries(['Bolts, large', 'Sales', '2', '7.25'], ['Fitting', 'Services', '1.5', '80']),
  },
  others: [
    { invoice_id: '1002', company: 'Acme Ltd', lines: entries(['Tape', 'Sales', '1', '3.10']) },
    {
      invoice_id: 'R-7',
      company: 'Zoë Berg',
      lines: entries(
        ['Advice', 'Services', '3', '95'],
        ['Nuts', 'Sales', '40', '0.05'],
        ['Oil', 'Sales', '1', '12'],
      ),
    },
    {
      invoice_id: '0042',
      company: 'Acme Ltd North',
      lines: entries(['Rope', 'Sales', '10', '2'], ['Splicing', 'Services', '0.5', '60']),
    },
  ],
});
