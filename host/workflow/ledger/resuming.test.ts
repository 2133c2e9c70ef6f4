import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { entry, office } from '../../../e2e/rig/batches.ts';
import { at, eventually, step } from '../../../e2e/rig/workflows.ts';
import { FileLedger } from './file-ledger.ts';

const sheet = (...lines) => ['no,customer,amount', ...lines, ''].join('\n');
const three = sheet('001,Ann,1', '002,Bo,2', '003,Cy,3');
const resume = { start: 'resume' };
const statuses = ({ items }) => items.map(({ status }) => status);
const ledgerIn = (home) => path.join(home, 'batches', readdirSync(path.join(home, 'batches'))[0]);

/** Enters the first row of a sheet, and is then stopped. */
async function halfway(host, text = three, more = {}) {
  const run = await host.begin(text, { pauseAfter: 1, ...more });
  await eventually(() => run.summary.status).toBe('paused');
  await host.operator.call('stop', { cause: 'button' });
  await run.done;
  await host.operator.call('resume', {});
  return run.id;
}

describe('a resume sends only the rest', () => {
  test.each([
    ['after the folder is renamed', ({ cwd }) => renameSync(`${cwd}/in`, `${cwd}/out`), 'out/rows.csv'],
    ['through a link', ({ cwd }) => symlinkSync('in', `${cwd}/link`), 'link/rows.csv'],
    ['without journal.jsonl', (_, folder) => rmSync(`${folder}/journal.jsonl`)],
    ['with run.json cut short', (_, folder) => writeFileSync(`${folder}/run.json`, '{"version":')],
    ['without the folder of its run', (_, folder) => rmSync(folder, { recursive: true })],
    ['without its results', ({ cwd }) => rmSync(`${cwd}/results.csv`)],
  ])('%s', async (_, meddle, name = 'in/rows.csv') => {
    const host = office();
    const id = await halfway(host, three, { name: 'in/rows.csv' });
    meddle(host, path.join(host.home, 'runs', id));
    expect((await host.each(three, { name, ...resume })).status).toBe('completed');
    expect(host.entered()).toEqual(['Ann 1', 'Bo 2', 'Cy 3']);
  });

  test('after a spreadsheet has written keys and dates in its own way', async () => {
    const host = office();
    await halfway(host, sheet('001,Ann,2026-01-15', '002,Bo,2026-01-16'));
    expect((await host.each(sheet('1,Ann,1/15/26', '2,Bo,1/16/26'), resume)).status).toBe('completed');
    expect(host.entered()).toEqual(['Ann 2026-01-15', 'Bo 1/16/26']);
  });

  test('after a refused start, which leaves the results as they were', async () => {
    const host = office();
    await host.each(three);
    const results = host.results();
    await host.operator.call('stop', { cause: 'button' });
    await host.each(three, { start: 'restart' });
    expect([host.results(), readdirSync(path.join(host.home, 'batches')).length]).toEqual([results, 1]);
    await host.operator.call('resume', {});
    await host.each(three, resume);
    expect(host.entered()).toHaveLength(3);
  });

  test.each(['fresh', 'resume'])('after one mended row was run from a cut-down file (%s)', async (start) => {
    const host = office();
    const whole = sheet('1,Ann,1', '2,,2', '3,Cy,3');
    await host.each(whole);
    await host.each(sheet('2,Bo,2'), { start, name: 'mended.csv' });
    expect(statuses(await host.each(whole, resume))).toEqual(['done', 'done', 'done']);
    expect(host.entered()).toEqual(['Ann 1', 'Cy 3', 'Bo 2']);
  });

  test('of two sheets that have been joined', async () => {
    const host = office();
    await halfway(host, sheet('1,Ann,1', '2,Bo,2'), { name: 'a.csv' });
    await halfway(host, sheet('3,Cy,3', '4,Di,4'), { name: 'b.csv' });
    await host.each(sheet('1,Ann,1', '2,Bo,2', '3,Cy,3', '4,Di,4'), resume);
    await host.each(sheet('1,Ann,1', '2,Bo,2'), { name: 'a.csv', ...resume });
    expect(host.entered()).toEqual(['Ann 1', 'Cy 3', 'Bo 2', 'Di 4']);
  });
});

describe('where it cannot be told, nothing is sent:', () => {
  test.each([
    ['has gone', (file) => rmSync(file)],
    ['has lost its end', (file, lines) => writeFileSync(file, lines.slice(0, 4).join('\n'))],
    ['has lost some of its lines', (file, lines) => writeFileSync(file, lines.toSpliced(4, 2).join('\n'))],
  ])('the ledger %s', async (flaw, damage) => {
    const host = office();
    await halfway(host);
    damage(ledgerIn(host.home), readFileSync(ledgerIn(host.home), 'utf8').split('\n'));
    for (const start of ['fresh', 'resume'])
      await expect(host.each(three, { start, name: 'renamed.csv' })).rejects.toThrow(
        `${flaw}, so it cannot be told`,
      );
    const rest = sheet('002,Bo,2', '003,Cy,3');
    await halfway(host, rest, { start: 'restart' });
    await host.each(rest, resume);
    expect(host.entered()).toEqual(['Ann 1', 'Bo 2', 'Cy 3']);
  });

  test.each([
    ['one key', sheet('02-Jan,Ann,1', 'x,Bo,2'), /lost 1 key.*"1-2".*under new keys \("02-Jan"\)/],
    ['one key and its values', sheet('02-Jan,Ann,one', 'x,Bo,2'), /lost 1 key.*has new ones/],
    ['every key', sheet('02-Jan,Ann,1', 'y,Bo,2'), /nothing to resume.*worked on 1 row with other keys/],
  ])('a spreadsheet has mangled %s', async (_, mangled, message) => {
    const host = office();
    await halfway(host, sheet('1-2,Ann,1', 'x,Bo,2'));
    await expect(host.each(mangled, resume)).rejects.toThrow(message);
    expect(host.entered()).toEqual(['Ann 1']);
  });

  test('two batches fit, until --run says which', async () => {
    const host = office();
    const january = await halfway(host, sheet('1,Ann,1', '2,Bo,2', '3,Cy,3'), { name: 'jan.csv' });
    await halfway(host, sheet('1,Di,4', '2,Ed,5', '3,Flo,6'), { name: 'feb.csv' });
    const mixed = sheet('1,Ann,1', '2,Bo,2', '3,Flo,6');
    await expect(host.each(mixed, resume)).rejects.toMatchObject({ hint: expect.stringContaining('--run') });
    await host.each(mixed, { ...resume, run: january });
    expect(host.entered()).toEqual(['Ann 1', 'Di 4', 'Bo 2', 'Flo 6']);
  });

  test('the ledger cannot be written', async () => {
    const host = office();
    const { add } = FileLedger.prototype;
    const spy = vi.spyOn(FileLedger.prototype, 'add').mockImplementation(async function (fact) {
      if (fact.fact === 'input' && fact.key === '002') {
        // The next write opens the file again, and finds a folder.
        await this.close();
        const file = ledgerIn(host.home);
        renameSync(file, `${host.home}/aside`);
        mkdirSync(file);
        return add
          .call(this, fact)
          .finally(() => (rmSync(file, { recursive: true }), renameSync(`${host.home}/aside`, file)));
      }
      return add.call(this, fact);
    });
    onTestFinished(() => spy.mockRestore());
    const run = await host.each(three);
    expect([run.failure.message, statuses(run)]).toEqual([
      expect.stringContaining('cannot be written'),
      ['done', 'failed', 'pending'],
    ]);
    expect(host.form.state.customer).toBe('Ann');
  });
});

describe('review', () => {
  /** A row's first input goes out, and it then fails before its `once` step unless its amount is "Submit". */
  const doubtful = () => {
    const workflow = entry();
    const waits = step(
      { type: 'NoOp' },
      { expect: { type: 'ElementFound', ...at('{param.amount}') }, retry: 'none' },
    );
    workflow.phases[0].steps.splice(2, 0, waits);
    return office(workflow);
  };

  test('a rerun that sends nothing does not make a row safe', async () => {
    const host = doubtful();
    await host.each(sheet('1,Ann,x'));
    host.form.close();
    const [row] = (await host.each(sheet('1,Ann,y'), { ...resume, reviewed: true })).items;
    expect(row).toMatchObject({
      status: 'needs_review',
      failure: { code: 'missing_window' },
      params: { amount: 'x' },
    });
  });

  test.each(['console', 'command line'])(
    'a mended row is entered, and shown, with its new values: %s',
    async (from) => {
      const host = doubtful();
      const { id: runId } = await host.each(sheet('1,Ann,x', '2,,Submit'));
      const mended = sheet('1,Ann,Submit', '2,Bo,Submit');
      host.write('rows.csv', mended);
      if (from === 'console') await host.operator.call('rerunFailed', { runId, reviewed: true });
      await (from === 'console'
        ? host.engine.workflows.active(runId).done
        : host.each(mended, { ...resume, reviewed: true }));
      expect(host.entered()).toEqual(['Ann Submit', 'Bo Submit']);
      const { items } = await host.operator.call('readRows', { runId });
      expect(items.map(({ params }) => `${params.customer} ${params.amount}`)).toEqual(host.entered());
    },
  );

  test('a row that needs review is not sent again for having been mended, with new rows beside it', async () => {
    const host = doubtful();
    await host.each(sheet('1,Ann,x'));
    const run = await host.each(sheet('1,Ann,Submit', '2,Bo,Submit'), {
      start: 'continue',
      name: 'more.csv',
    });
    expect([statuses(run), host.entered()]).toEqual([['needs_review', 'done'], ['Bo Submit']]);
  });

  test('each row is decided alone, and each decision is audited', async () => {
    const host = doubtful();
    const { operator } = host;
    const { id: runId } = await host.each(sheet('1,Ann,x', '2,Bo,x', '3,Cy,Later', '4,Di,Later'));
    for (const [key, decision] of [
      ['1', 'done'],
      ['2', 'skip'],
      ['3', 'rerun'],
    ])
      await operator.call('decideRow', { runId, key, decision });
    expect(host.results()).toMatch(/1,done.*2,skipped.*3,pending.*4,needs_review/s);
    host.form.change('Refund', { name: 'Later' });
    await operator.call('rerunFailed', { runId });
    await host.engine.workflows.active(runId).done;
    expect(host.entered()).toEqual(['Cy Later']);
    await operator.call('decideRow', { runId, key: '4', decision: 'skip' });
    expect((await operator.call('listRuns', {}))[0]).toMatchObject({
      status: 'completed',
      counts: { done: 2, skipped: 2 },
    });
    const { entries } = await operator.call('readAudit', { text: 'row_', limit: 10 });
    expect(entries.map(({ event }) => event).reverse()).toEqual([
      'row_marked_done',
      'row_skipped',
      'row_to_rerun',
      'row_skipped',
    ]);
    expect(entries.every(({ by, detail }) => by && detail.includes(runId))).toBe(true);
  });

  test('a resumed run does not count the time between its sittings', async () => {
    const host = office();
    await halfway(host);
    vi.setSystemTime(Date.now() + 3_600_000);
    onTestFinished(() => void vi.useRealTimers());
    const { activeMs, startedAt, endedAt } = await host.each(three, resume);
    expect([endedAt - startedAt >= 3_600_000, activeMs < 600_000]).toEqual([true, true]);
  });
});

test('the runs of one sheet by release 0.1.0 are one batch, whatever the latest of them knew', async () => {
  const host = office();
  const released = path.resolve('e2e/released/stored/home/runs/20261229T141037521-7037');
  const plan = (...items) => ({
    kind: 'plan',
    version: 1,
    items: items.map(([key, customer]) => ({ key, params: { customer } })),
  });
  const done = (key) => [
    { kind: 'began', key },
    { kind: 'input', key, once: true },
    { kind: 'ended', item: { key, status: 'done', outputs: {}, spent: true } },
  ];
  const all = plan(['1', 'Ann'], ['2', 'Bo'], ['3', 'Cy']);
  // Halfway; one row from a cut-down file; a refused start.
  [[all, ...done('1')], [plan(['3', 'Cy']), ...done('3')], [all]].forEach((entries, index) => {
    const id = `20260101T00000000${index}-abcd`;
    const folder = path.join(host.home, 'runs', id);
    cpSync(released, folder, { recursive: true });
    const run = JSON.parse(readFileSync(`${folder}/run.json`, 'utf8'));
    writeFileSync(`${folder}/run.json`, JSON.stringify({ ...run, id, name: 'test', startedAt: index }));
    writeFileSync(`${folder}/journal.jsonl`, entries.map((line) => JSON.stringify(line)).join('\n'));
  });
  expect((await host.each('no,customer\n1,Ann\n2,Bo\n3,Cy\n', resume)).status).toBe('completed');
  expect(host.entered()).toEqual(['Bo 999']);
});
