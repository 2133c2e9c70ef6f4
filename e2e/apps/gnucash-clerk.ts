import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from '../rig/agent.ts';
import { workbookOf } from '../rig/workbooks.ts';
import { deskhand } from '../workflows/rig.ts';
import { bookWith, savedIn } from './gnucash-books.ts';
import { startDesktop } from './workplace.ts';

const HEADER = ['Invoice', 'Customer', 'Date', 'Description', 'Account', 'Quantity', 'Price'];
/** 1 January 1970, as a spreadsheet counts days. */
const SHEET_EPOCH = 25_569;

/** An invoice's own cells are merged, repeated, or left empty after its first row, by turns. */
function sheetOf(invoices) {
  const [rows, merges] = [[['Invoices'], HEADER], []];
  invoices.forEach(({ invoice, customer, date, lines }, at) => {
    const own = [
      invoice,
      customer,
      { value: SHEET_EPOCH + Date.parse(date) / 86_400_000, format: 'mm/dd/yyyy' },
    ];
    const later = [['', '', ''], own, [invoice, '', '']][at % 3];
    if (at % 3 === 0 && lines.length > 1)
      merges.push(
        ...[...'ABC'].map((column) => `${column}${rows.length + 1}:${column}${rows.length + lines.length}`),
      );
    lines.forEach(({ description, account, quantity, price }, line) =>
      rows.push([
        ...(line ? later : own),
        description,
        account,
        quantity,
        { value: price, format: '#,##0.00' },
      ]),
    );
  });
  return workbookOf({ May: { rows, merges } });
}

/** Somebody with GnuCash open on a new book, who enters sheets with the library's workflow. */
export async function clerk(inBook?) {
  const desktop = await startDesktop();
  const [book, sheet, results] = ['books.gnucash', 'may.xlsx', 'may.results.csv'].map((name) =>
    path.join(desktop.home, name),
  );
  writeFileSync(book, bookWith(inBook));
  await desktop.launch('gnucash', [book]);
  const allow = [{ app: 'gnucash', can: ['see', 'act', 'input'], actions_per_minute: 6000 }];
  let host = await serveHost({ env: desktop.env, allow });
  onTestFinished(() => host.close().then(() => desktop.close()));
  const command = (...args) => deskhand({ DESKHAND_HOME: host.home }, ...args);
  const enter = (...more) =>
    command('run', 'linux/gnucash-invoices', '--each', sheet, '--key', 'Invoice', ...more);
  return {
    command,
    enter,
    write: async (invoices) => writeFileSync(sheet, await sheetOf(invoices)),
    saved: () => savedIn(book),
    results: () => parse(readFileSync(results), { columns: true, bom: true }),
    toReview: async () => JSON.parse((await command('review', '--json')).stdout),

    /** Lets the batch go on until its log has had each of these `signs`, in their order. */
    async interrupt(how, signs, ...flags) {
      const running = enter('--verbose', ...flags);
      const left = [...signs];
      for await (const line of createInterface({ input: running.child.stderr })) {
        if (line.includes(left[0])) left.shift();
        if (!left.length) break;
      }
      running.child.stderr.resume();
      if (left.length) expect.fail((await running).stderr.slice(-3000));
      await (how === 'kill' ? host.close('SIGKILL') : command('stop'));
      expect((await running).code).toBe(1);
      if (how === 'kill') return void (host = await serveHost({ env: desktop.env }));
      const attached = await attachToHost(host.home);
      await attached.operator.call('resume', {}).finally(attached.close);
    },

    /** Nothing but these invoices, each once and posted, and their customers. */
    expectBook(invoices) {
      const totalOf = (lines) =>
        lines.reduce((cents, { quantity, price }) => cents + Math.round(quantity * price * 100), 0) / 100;
      expect(savedIn(book)).toEqual({
        customers: [...new Set(invoices.map(({ customer }) => customer))].sort(),
        invoices: invoices.map((one) => ({ due: one.date, memo: '', ...one, total: totalOf(one.lines) })),
        postings: invoices.length,
        strayLines: 0,
      });
    },
  };
}

/** A copy with other cells in one line, from 1. */
export const spoiled = (invoice, line, cells) => ({
  ...invoice,
  lines: invoice.lines.with(line - 1, { ...invoice.lines[line - 1], ...cells }),
});
