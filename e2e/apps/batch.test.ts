// A sheet goes into a real application on a bad day, and is judged by the file that the application saved.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from '../rig/agent.ts';
import { workbookOf } from '../rig/workbooks.ts';
import { deskhand } from '../workflows/rig.ts';
import { startDesktop } from './workplace.ts';

const BOOKS = `<?xml version="1.0"?>
<homebank v="1.4" d="050600">
<properties title="Books" curr="1"/>
<cur key="1" flags="0" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="." gchar="," frac="2" rate="0" mdate="0"/>
<account key="1" pos="1" type="1" curr="1" name="Wallet" initial="0" minimum="0" maximum="0"/>
</homebank>
`;
const ROWS = Number(process.env.DESKHAND_BATCH_ROWS ?? 200);
/** 1 January 2026, as a spreadsheet and as HomeBank count days. */
const [SHEET_DAY, BOOKS_DAY] = [46_023, 739_617];
const payees = ['Baker', 'Bak', 'Chandler', 'Zoë Ltd'];
const share = (part) => Math.floor(ROWS * part);

const spoiled = new Map([
  [share(0.05), { amount: 'twelve' }],
  [share(0.2), { date: 'soon' }],
  [share(0.4), { payee: '' }],
  [share(0.4) + 1, { amount: '4 or 5' }],
  [ROWS - 1, { amount: '' }],
]);
const all = Array.from({ length: ROWS }, (_, at) => ({
  ref: String(at + 1).padStart(4, '0'),
  day: at,
  payee: payees[at % payees.length],
  amount: -(at + 1.25),
}));
const good = all.filter((_, at) => !spoiled.has(at));

function sheetRow({ ref, day, payee, amount }, at) {
  const cells = {
    ref: { value: Number(ref), format: '0000' },
    date: { value: SHEET_DAY + day, format: 'mm/dd/yy' },
    payee,
    amount: { value: amount, format: '0.00', formula: `-(A${at + 3}+0.25)` },
  };
  return Object.values({ ...cells, ...spoiled.get(at) });
}

function savedIn(file) {
  const text = readFileSync(file, 'utf8');
  const names = new Map(
    [...text.matchAll(/<pay key="(\d+)" name="(.*?)"/g)].map(([, key, name]) => [key, name]),
  );
  const transactions = [...text.matchAll(/<ope .*/g)].map(([line]) => {
    const field = (name) => new RegExp(` ${name}="(.*?)"`).exec(line)?.[1];
    const [day, amount] = [Number(field('date')) - BOOKS_DAY, Number(field('amount'))];
    return { ref: field('wording'), day, payee: names.get(field('payee')), amount };
  });
  return transactions.sort((a, b) => String(a.ref).localeCompare(b.ref));
}

test('a workbook goes into HomeBank exactly once, through bad rows, two kills and a Stop', async () => {
  const desktop = await startDesktop();
  const [books, sheet, workflow] = ['books.xhb', 'may.xlsx', 'homebank.yaml'].map((name) =>
    path.join(desktop.home, name),
  );
  writeFileSync(books, BOOKS);
  writeFileSync(
    sheet,
    await workbookOf({ May: [['Spending'], ['Ref', 'Date', 'Payee', 'Amount'], ...all.map(sheetRow)] }),
  );
  copyFileSync(path.join(import.meta.dirname, 'homebank.yaml'), workflow);
  await desktop.launch('homebank', [books]);
  const allow = [{ app: '*', can: ['see', 'act', 'input', 'window', 'exec'], actions_per_minute: 6000 }];
  let host = await serveHost({ env: desktop.env, allow });
  onTestFinished(() => host.close().then(() => desktop.close()));
  const command = (...args) => deskhand({ DESKHAND_HOME: host.home }, ...args);
  const enter = (...more) => command('run', workflow, '--each', sheet, '--key', 'Ref', '--verbose', ...more);

  /** Lets the batch go on until that row comes to that step. */
  async function interrupt(row, intent, act, ...flags) {
    const running = enter(...flags);
    let isThere = false;
    for await (const line of createInterface({ input: running.child.stderr })) {
      isThere ||= line.startsWith(`item: "${all[row].ref}"`);
      if (isThere && line.includes(intent)) break;
    }
    running.child.stderr.resume();
    if (!isThere) expect.fail((await running).stderr.slice(-3000));
    await act();
    expect((await running).code).toBe(1);
  }
  const kill = async () => {
    await host.close('SIGKILL');
    host = await serveHost({ env: desktop.env });
  };
  await interrupt(share(0.3), 'enter the payee', kill);
  await interrupt(share(0.55), 'close the form', kill, '--resume');
  await interrupt(share(0.8), 'enter the amount', () => command('stop'), '--resume');
  const attached = await attachToHost(host.home);
  await attached.operator.call('resume', {}).finally(attached.close);
  await enter('--resume');
  // What a killed row had added is saved by the next one, and only then can verify find it.
  await enter('--resume');

  const { run, rows } = JSON.parse((await command('review', '--json')).stdout);
  const inBooks = new Set(savedIn(books).map(({ ref }) => ref));
  for (const { key } of rows) {
    expect(inBooks.has(key), `verify has missed ${key}`).toBe(false);
    await command('review', run, good.some(({ ref }) => ref === key) ? '--rerun' : '--skip', key);
  }
  await enter('--resume');

  expect(savedIn(books)).toEqual(good);
  const results = parse(readFileSync(path.join(desktop.home, 'may.results.csv')), {
    columns: true,
    bom: true,
  });
  const done = results.filter(({ status }) => status === 'done');
  expect(done.map(({ Ref, verified }) => `${Ref} ${verified}`)).toEqual(good.map(({ ref }) => `${ref} yes`));
  expect(results.filter((row) => !done.includes(row)).map(({ once_sent: once }) => once)).toEqual(
    Array(5).fill('no'),
  );
}, 3_600_000);
