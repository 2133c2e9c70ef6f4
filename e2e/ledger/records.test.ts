import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bookIn, computing, storing } from '../rig/records.ts';
import { formWorkflow } from '../rig/workflows.ts';
import { Office } from './office.ts';

const HISTORIES = Number(process.env.DESKHAND_HISTORIES ?? 15);

function workflowWith(checkpoints) {
  const phases = [
    { name: 'number', mount: ['form'], steps: [computing('id', "'#{param.no}'", { output: 'id' })] },
    { name: 'head', steps: storing('{output.id} head') },
    { name: 'lines', for_each: 'lines', steps: storing('{output.id} {line.item}') },
    { name: 'post', steps: storing('{output.id} post') },
  ];
  return formWorkflow([], {
    params: [{ name: 'no' }, { name: 'customer' }],
    lines: [{ name: 'item' }],
    defaults: { timeout: '20s', retry: 'none' },
    phases: phases.map((phase, at) => ({ ...phase, checkpoint: checkpoints[at] })),
  });
}

/** What a clerk does with a sheet of records that have lines, and what must be true after each thing. */
class History {
  #office = new Office();
  #onStored;
  #stored = bookIn(this.#office.form, () => this.#onStored());
  #isMixed = false;
  #records;
  #note;
  #runId;

  constructor(checkpoints, records, note) {
    this.#note = note;
    this.#office.header = 'no,customer,item';
    writeFileSync(this.#office.workflow, JSON.stringify(workflowWith(checkpoints)));
    this.#records = new Map(
      records.map((flaws, at) => [
        `${at + 1}`,
        flaws.map((flaw, line) => (flaw === 'empty' ? '' : `item${line}${flaw}`)),
      ]),
    );
  }

  async play(events) {
    try {
      for (const { event, ...details } of events) await this[event](details);
      this.mend();
      await this.start({ cut: 'none' });
      await this.review({ namesPlace: true });
      expect((await this.start({ cut: 'none' })).status).toBe('completed');
    } finally {
      await this.#office.close();
    }
  }

  /** It is cut at the `at`-th thing that it asks of the application, or else just as that stores its `stores`-th text. */
  async start({ reviewed, cut, at, stores }) {
    const office = this.#office;
    const rows = [...this.#records].flatMap(([no, items]) =>
      items.map((item, line) => ({ line, text: `${no},${line ? '' : 'Ann'},${item}` })),
    );
    if (this.#isMixed) rows.sort((a, b) => a.line - b.line);
    const before = [...this.#records.keys()].map((key) => this.#storedOf(key).length);
    let end = cut === 'none' || stores ? undefined : office.interrupt(cut, at);
    const last = cut !== 'none' && stores && this.#stored.length + stores;
    this.#onStored = () => this.#stored.length === last && (end ??= office.interrupt(cut, 1));
    const texts = rows.map(({ text }) => text);
    const { id } = await office.start('rows.csv', texts, { start: 'continue', run: this.#runId, reviewed });
    if (await end?.()) this.#note('a kill');
    const run = await office.operator.call('readRun', { runId: (this.#runId = id) });
    if (run.failure?.code === 'user_interrupted') this.#note('a Stop');
    run.items.forEach((item, index) => {
      if (before[index] > 1 && this.#storedOf(item.key).length > before[index])
        this.#note('going on after a line');
      this.#check(item);
    });
    return run;
  }

  /** The operator looks in the application. If the place where it stopped has gone in, they name the next. */
  async review({ namesPlace }) {
    const { operator } = this.#office;
    const runId = this.#runId;
    for (const { key, progress } of (await operator.call('readRows', { runId, status: 'needs_review' }))
      .items) {
      const from = this.#placesOf(key)[this.#storedOf(key).length];
      const decide = (decision, place?) => operator.call('decideRow', { runId, key, decision, from: place });
      const hasGoneIn = !progress.at || this.#indexOf(key, progress.at) < this.#storedOf(key).length;
      if (hasGoneIn) this.#note('a place that went in unnoted');
      if (!from) await decide('done');
      else if (namesPlace || hasGoneIn) await decide('rerun', from);
      else {
        await decide('rerun').then(
          () => progress.checkpoint && this.#note('a rerun from a checkpoint'),
          (error) => (expect(error.message).toContain('needs a place'), this.#note('a refused rerun')),
        );
      }
    }
  }

  mend() {
    for (const [key, items] of this.#records)
      this.#records.set(
        key,
        items.map((_, line) => `item${line}`),
      );
  }

  mix() {
    this.#isMixed = !this.#isMixed;
  }

  #storedOf = (key) => this.#stored.filter((text) => text.startsWith(`#${key} `));
  #placesOf = (key) => [
    { phase: 'head' },
    ...this.#records.get(key).map((_, at) => ({ phase: 'lines', line: at + 1 })),
    { phase: 'post' },
  ];
  #indexOf = (key, { phase, line }) =>
    Math.max(
      0,
      this.#placesOf(key).findIndex((place) => place.phase === phase && place.line === line),
    );

  #check({ key, status, progress, decided }) {
    const stored = this.#storedOf(key);
    const whole = ['head', ...this.#records.get(key).map((_, line) => `item${line}`), 'post'];
    // Nothing twice, and nothing left out on the way.
    expect(stored).toEqual(whole.slice(0, stored.length).map((text) => `#${key} ${text}`));
    if (status === 'done') expect(stored).toHaveLength(whole.length);
    if (status === 'failed' || (status === 'pending' && !decided)) expect(stored).toEqual([]);
    if (status !== 'needs_review') return;
    const passed = progress.at ? this.#indexOf(key, progress.at) : whole.length;
    expect([passed, passed + Number(!!progress.onceHere)], JSON.stringify(progress)).toContain(stored.length);
  }
}

const oneOf = (...values) => fc.constantFrom(...values);
const of = (event, details = {}) => fc.record({ event: fc.constant(event), ...details });
const start = of('start', {
  reviewed: fc.boolean(),
  cut: oneOf('none', 'stop', 'stop', 'kill', 'kill', 'kill'),
  at: fc.noBias(fc.integer({ min: 1, max: 50 })),
  stores: oneOf(0, 0, 0, 1, 2, 3),
});
const meddling = fc.oneof(
  { arbitrary: of('review', { namesPlace: oneOf(true, false, false) }), weight: 3 },
  of('mend'),
  of('mix'),
);
const events = fc
  .tuple(
    start,
    fc.array(fc.tuple(fc.array(meddling, { maxLength: 2 }), start), { minLength: 1, maxLength: 3 }),
  )
  .map((parts) => parts.flat(3));
const lines = fc.array(oneOf('', '', '', '', '', ' bad', ' bad', 'empty'), { minLength: 1, maxLength: 3 });

const turnedDown = [{ event: 'start', cut: 'none' }, { event: 'review' }];
const cutAtLine = (cut) => [
  { event: 'start', cut, stores: 2 },
  { event: 'start', cut: 'none', reviewed: true },
  { event: 'review' },
];
/** Whatever the random ones meet, these meet everything. */
const examples = [
  [[true, true, true, true], [['', ' bad']], turnedDown],
  [[false, true, false, false], [['', ' bad']], turnedDown],
  [[false, true, true, false], [['', '']], cutAtLine('kill')],
  [[false, false, false, false], [['', '']], cutAtLine('stop')],
];

test(
  'no line acts twice, none of a done record is missing, and how far a record came is true',
  { timeout: 120_000 + HISTORIES * 10_000 },
  async () => {
    const met = new Set();
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }),
        fc.array(lines, { minLength: 1, maxLength: 2 }),
        events,
        (checkpoints, records, history) =>
          new History(checkpoints, records, (what) => met.add(what)).play(history),
      ),
      { numRuns: HISTORIES, endOnFailure: true, examples },
    );
    expect([...met].sort()).toEqual([
      'a Stop',
      'a kill',
      'a place that went in unnoted',
      'a refused rerun',
      'a rerun from a checkpoint',
      'going on after a line',
    ]);
  },
);
