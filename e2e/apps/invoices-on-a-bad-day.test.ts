import { expect, test } from 'vitest';
import { clerk, spoiled } from './gnucash-clerk.ts';

/** At least 8. */
const COUNT = Number(process.env.DESKHAND_INVOICES ?? 50);
const customers = ['Acme Ltd', 'Acme', 'Baker & Sons', 'Zoë GmbH', 'Baker', 'Chandler', '007 Supplies'];
const descriptions = ['Bolts, large', 'Bolts', 'Fitting', 'fitting, night', '3" nails'];
const lineCounts = [2, 3, 1, 2, 2, 3, 2, 1, 4, 1, 2, 5, 1, 2, 6, 1, 1, 7, 2, 1, 8, 1, 2, 1, 3];

const all = Array.from({ length: COUNT }, (_, at) => ({
  invoice: String(at + 1).padStart(4, '0'),
  customer: customers[at % customers.length],
  date: new Date(Date.UTC(2026, 0, 1 + at * 3)).toISOString().slice(0, 10),
  lines: Array.from({ length: lineCounts[at % lineCounts.length] }, (_, line) => ({
    description: descriptions[(at + line) % descriptions.length],
    account: line % 2 ? 'Income:Services' : 'Income:Sales',
    quantity: 1 + ((at + line) % 4),
    price: (((at * 7919 + line * 40_321) % 150_000) + 5) / 100,
  })),
}));

/** The first invoice with two lines or more, from that share of the way on. */
const withLines = (share) => all.slice(Math.floor(COUNT * share)).find(({ lines }) => lines.length > 1);
const [unknown, killedInHead, killedInLine, shortened, stopped] = [0.125, 0.375, 0.5, 0.625, 0.75].map(
  withLines,
);

test('a workbook of invoices goes into GnuCash exactly once, through two bad lines, two kills and a Stop', async () => {
  const { write, enter, interrupt, command, saved, results, toReview, expectBook } = await clerk();
  const bad = new Map([
    [unknown, spoiled(unknown, 2, { account: 'Income:Gifts' })],
    [shortened, spoiled(shortened, shortened.lines.length, { account: 'Income:S' })],
  ]);
  await write(all.map((one) => bad.get(one) ?? one));
  const item = ({ invoice }) => `item: "${invoice}"`;
  await interrupt('kill', [item(killedInHead), 'take that customer']);
  await interrupt('kill', [item(killedInLine), 'phase: lines, line 1/', 'save the book'], '--resume');
  await interrupt('stop', [item(stopped), 'phase: lines, line 2/', 'enter the quantity'], '--resume');
  await enter('--resume');

  // The clerk mends the two lines, and looks in the book to see how far each invoice came.
  await write(all);
  const { run, rows } = await toReview();
  const troubled = [unknown, killedInHead, killedInLine, shortened, stopped];
  expect
    .soft(
      rows.map(({ key }) => key),
      JSON.stringify(rows),
    )
    .toEqual(troubled.map(({ invoice }) => invoice));
  for (const { key, lines } of rows) {
    const has = saved().invoices.find(({ invoice }) => invoice === key)?.lines.length;
    const place =
      has === undefined
        ? ['check', '--line', '1']
        : has < lines.length
          ? ['lines', '--line', `${has + 1}`]
          : ['add up'];
    expect(await command('review', run, '--rerun', key, '--from', ...place)).toMatchObject({ code: 0 });
  }
  const { code, stderr } = await enter('--resume');

  expect.soft(code, stderr + JSON.stringify(results().filter(({ error }) => error))).toBe(0);
  expectBook(all);
  expect(results().map(({ status, verified, lines }) => `${status} ${verified} ${lines}`)).toEqual(
    all.map(({ lines }) => `done yes ${lines.length}`),
  );
}, 7_200_000);
