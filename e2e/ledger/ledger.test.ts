import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Office } from './office.ts';

const HISTORIES = Number(process.env.DESKHAND_HISTORIES ?? 50);
const KEYS = [0, 1, 2];

/** Each refusal that a history may meet. Any other error fails it. */
const REFUSALS =
  /already worked|nothing to resume|still going|fit two batches|has lost \d+ key|was cut off in this file|cannot be told/;

/** What a clerk does with two sheets that have the same keys, and what must be true after each thing. */
class History {
  #office = new Office();
  /** By customer, how often the operator has asked for that row again. */
  #asked = new Map();
  #written = new Set();
  #hasLostLedger = false;
  #sheets;
  #note;

  constructor(amounts, note) {
    this.#note = note;
    this.#sheets = ['Jan', 'Feb'].map((month, sheet) => ({
      name: `${month}/rows.csv`,
      zeros: '00',
      shown: KEYS,
      rows: KEYS.map((key) => ({
        customer: `${month}${key}`,
        amount: amounts[sheet * 3 + key].replace('n', `${sheet}${key}`),
      })),
    }));
  }

  async play(events) {
    try {
      for (const { event, sheet, ...details } of events) await this[event](this.#sheets[sheet], details);
      await this.#finish(this.#sheets[0]);
    } finally {
      await this.#office.close();
    }
  }

  async start(sheet, { start, reviewed, cut, at }) {
    const office = this.#office;
    if (cut === 'refusal') await office.operator.call('stop', { cause: 'button' });
    const end = office.interrupt(cut, cut === 'stop' || cut === 'kill' ? at : Infinity);
    const run = await this.#run(sheet, { start, reviewed: reviewed && start === 'resume' });
    const wasKilled = await end();
    if (!run) return;
    if (wasKilled) this.#note('a kill');
    else if (run.failure?.code === 'user_interrupted')
      this.#note(cut === 'stop' ? 'a Stop' : 'a refused start');
    // A start that was refused has not taken the sheet in, and shows the rows as the ledger has them.
    const hasSheet = !wasKilled && cut !== 'refusal';
    const shown = wasKilled ? await office.operator.call('readRun', { runId: run.id }) : run;
    this.#check({ ...shown, customers: hasSheet && run.customers }, hasSheet);
  }

  async startTwo(sheet, { other, start }) {
    const second = { ...this.#sheets[other], name: `copy of ${this.#sheets[other].name}` };
    const runs = await Promise.all([sheet, second].map((one) => this.#run(one, { start })));
    if (runs.every(Boolean)) this.#note('two runs at once');
    for (const run of runs) if (run) this.#check(run);
  }

  /** The operator looks in the application, and tells the truth. */
  async review(sheet, { otherwise }) {
    const { operator, presses } = this.#office;
    const runId = sheet.run;
    const page = await operator.call('readRows', { runId, status: 'needs_review' }).catch(() => undefined);
    for (const { key, params } of page?.items ?? []) {
      const isThere = presses.some((press) => press.startsWith(params.customer) && !press.endsWith('bad'));
      const decision = isThere ? 'done' : otherwise;
      const decided = await operator
        .call('decideRow', { runId, key, decision })
        .then(() => true, this.#refused);
      if (decided && decision === 'rerun')
        this.#asked.set(params.customer, (this.#asked.get(params.customer) ?? 0) + 1);
      if (decided) this.#note(`a row marked ${decision}`);
    }
  }

  rename(sheet, { name }) {
    sheet.name = name;
  }

  cutDown(sheet, { shown }) {
    sheet.shown = shown;
  }

  saveAgain(sheet) {
    sheet.zeros = sheet.zeros ? '' : '00';
  }

  mend({ rows }) {
    for (const row of rows)
      if (['', 'bad'].includes(row.amount))
        row.amount = `9${row.customer.length}${row.customer.charCodeAt(0)}`;
  }

  editWorkflow() {
    this.#office.editWorkflow();
  }

  /** Two losses that hide each other cannot be known, so a ledger goes only while its runs' files are whole. */
  lose(sheet, { what, wholly }) {
    const { home, folder } = this.#office;
    const batches = path.join(home, 'batches');
    const ledger = existsSync(batches) && readdirSync(batches).find((name) => name.includes(sheet.run));
    const file =
      {
        results: path.join(folder, `${sheet.name}.results.csv`),
        ledger: ledger && path.join(batches, ledger),
      }[what] ?? path.join(home, 'runs', String(sheet.run), what);
    if (
      !file ||
      !existsSync(file) ||
      (what === 'ledger' ? this.hasLostRunFile : what !== 'results' && this.#hasLostLedger)
    )
      return;
    if (wholly || what === 'results') rmSync(file);
    else truncateSync(file, statSync(file).size >> 1);
    if (what === 'ledger') this.#hasLostLedger = true;
    else if (what !== 'results') this.hasLostRunFile = true;
    this.#note(`a lost ${what}`);
  }

  #refused = (error) => void expect(error.message).toMatch(REFUSALS);

  async #run(sheet, options) {
    const lines = sheet.shown.map(
      (key) => `${sheet.zeros}${key + 1},${sheet.rows[key].customer},${sheet.rows[key].amount}`,
    );
    for (const { customer, amount } of sheet.rows) this.#written.add(`${customer} ${amount}`);
    const before = this.#office.presses.length;
    const run = await this.#office.start(sheet.name, lines, options).catch((error) => {
      this.#refused(error);
      sheet.refusal = error;
    });
    if (run) sheet.run = run.id;
    if (run && options.start === 'resume' && this.#office.presses.length > before)
      this.#note('a resume that sends');
    return run && { ...run, customers: sheet.shown.map((key) => sheet.rows[key].customer) };
  }

  #check({ items, status, customers, resultsFile }, hasResults = true) {
    const { presses } = this.#office;
    const pressesFor = (customer) => presses.filter((press) => press.startsWith(customer));
    for (const press of presses) {
      const [customer] = press.split(' ');
      expect(this.#written).toContain(press);
      expect(pressesFor(customer).length, `presses for ${customer}`).toBeLessThanOrEqual(
        1 + (this.#asked.get(customer) ?? 0),
      );
    }
    items.forEach(({ status, params: { customer }, inSheet, decided }, index) => {
      const stored = pressesFor(customer).filter((press) => !press.endsWith('bad'));
      if (customers) expect(inSheet?.customer ?? customer).toBe(customers[index]);
      expect(status).not.toBe('running');
      if (status === 'done') expect(stored, customer).toHaveLength(1);
      if (status === 'skipped' || decided?.decision === 'rerun') expect(stored, customer).toEqual([]);
      else if (status === 'failed' || status === 'pending')
        expect(pressesFor(customer), customer).toEqual([]);
    });
    if (status === 'completed')
      expect(items.filter((row) => !['done', 'skipped'].includes(row.status))).toEqual([]);
    if (!hasResults) return;
    const [, ...results] = parse(readFileSync(resultsFile), { bom: true });
    expect(results.map(([, status]) => status)).toEqual(items.map(({ status }) => status));
  }

  /** Refusing for ever would also send nothing twice: a clerk who follows the hints gets every row in. */
  async #finish(sheet) {
    if (this.#hasLostLedger) return;
    Object.assign(sheet, { shown: KEYS, name: 'last/rows.csv' });
    this.mend(sheet);
    let run = await this.#run(sheet, { start: 'continue' });
    const named = /--run (\d\S+\w)|runs (\S+)/.exec(`${sheet.refusal?.hint} ${sheet.refusal?.message}`);
    const options = run ? { start: 'resume' } : { start: 'resume', run: named?.[1] ?? named?.[2] };
    run ??= await this.#run(sheet, options);
    expect(run, sheet.refusal?.message).toBeDefined();
    if (run.status !== 'completed') {
      await this.review(sheet, { otherwise: 'rerun' });
      run = await this.#run(sheet, options);
    }
    this.#check(run);
    // One row alone, with the key and a value of a row of the other sheet, has passed for that row mended.
    const others = KEYS.filter((key) => run.items[key].changed && run.items[key].status === 'done');
    if (others.length) {
      expect(run.failure.hint).toContain('a sheet of their own with --restart');
      run = await this.#run(Object.assign(sheet, { shown: others, name: 'last/others.csv' }), {
        start: 'restart',
      });
      expect(run, sheet.refusal?.message).toBeDefined();
      this.#check(run);
    }
    expect(run.status).toBe('completed');
  }
}

const oneOf = (...values) => fc.constantFrom(...values);
const sheet = oneOf(0, 0, 0, 1);
const of = (event, details = {}) => fc.record({ event: fc.constant(event), sheet, ...details });
const start = (how) =>
  of('start', {
    start: how,
    reviewed: fc.boolean(),
    cut: oneOf('none', 'none', 'stop', 'stop', 'kill', 'kill', 'kill', 'refusal'),
    at: fc.noBias(fc.integer({ min: 1, max: 24 })),
  });
const either = oneOf('fresh', 'resume', 'resume');
const meddling = fc.oneof(
  of('rename', { name: oneOf('moved/rows.csv', 'rows.csv', 'Jan/rows.csv') }),
  of('cutDown', { shown: fc.shuffledSubarray(KEYS, { minLength: 1 }) }),
  of('cutDown', { shown: fc.shuffledSubarray(KEYS, { minLength: 3 }) }),
  of('lose', { what: oneOf('journal.jsonl', 'run.json', 'results', 'ledger'), wholly: fc.boolean() }),
  of('review', { otherwise: oneOf('rerun', 'rerun', 'skip') }),
  ...['saveAgain', 'mend', 'editWorkflow'].map((event) => of(event)),
);
const round = fc.tuple(
  fc.array(meddling, { minLength: 1, maxLength: 3 }),
  fc.oneof(
    { arbitrary: start(either), weight: 3 },
    of('startTwo', { other: oneOf(0, 1, 1), start: oneOf('fresh', 'continue') }),
  ),
);
const events = fc
  .tuple(start(fc.constant('fresh')), fc.array(round, { minLength: 1, maxLength: 4 }))
  .map((parts) => parts.flat(3));
/** A sheet that is cut down to a row which only the customer tells from the other sheet's. */
const lookalike = [
  ['n', 'n', 'bad', 'n', 'n', 'bad'],
  [
    { event: 'start', sheet: 1, start: 'fresh', cut: 'none' },
    { event: 'cutDown', sheet: 0, shown: [2] },
    { event: 'start', sheet: 0, start: 'continue', cut: 'none' },
    { event: 'cutDown', sheet: 0, shown: KEYS },
    { event: 'review', sheet: 0, otherwise: 'rerun' },
    { event: 'start', sheet: 0, start: 'resume', reviewed: true, cut: 'none' },
  ],
];
/** The other sheet passes for that row mended, and brings rows of its own. The row is then really mended. */
const takenOver = [
  lookalike[0],
  [
    { event: 'cutDown', sheet: 0, shown: [2] },
    { event: 'start', sheet: 0, start: 'fresh', cut: 'none' },
    { event: 'start', sheet: 1, start: 'continue', cut: 'none' },
  ],
];
const amounts = fc.array(oneOf('n', 'n', 'n', 'n', 'bad', ''), { minLength: 6, maxLength: 6 });

test(
  'no row goes out twice unasked, or with another’s values, and every status is true',
  { timeout: 60_000 + HISTORIES * 3000 },
  async () => {
    const met = new Set();
    await fc.assert(
      fc.asyncProperty(amounts, events, (cells, history) =>
        new History(cells, (what) => met.add(what)).play(history),
      ),
      { numRuns: HISTORIES, endOnFailure: true, examples: [lookalike, takenOver] },
    );
    expect([...met].sort()).toEqual([
      'a Stop',
      'a kill',
      'a lost journal.jsonl',
      'a lost ledger',
      'a lost results',
      'a lost run.json',
      'a refused start',
      'a resume that sends',
      'a row marked done',
      'a row marked rerun',
      'a row marked skip',
      'two runs at once',
    ]);
  },
);
