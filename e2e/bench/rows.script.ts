// `npm run bench:rows`: what a row costs early and late in one long batch on the mock desktop, each with its own secret.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from '@playwright/test';
import { Engine } from '../../host/engine.ts';
import { createOperator } from '../../host/operator/index.ts';
import { startOrder } from '../../host/workflow/command-line-run.ts';
import { MockDesktop } from '../../native/mock/index.ts';
import { writePolicy } from '../rig/agent.ts';

const ROWS = Number(process.env.ROWS ?? 50_000);
/** The rows on each side of the two that are compared. */
const AROUND = 250;

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');
const heapMb = () => (collect(), Math.round(process.memoryUsage().heapUsed / 1e5) / 10);
const median = (values) => Number(values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(2));

const step = (action, more = {}) => ({ intent: action.type, action, expect: { type: 'Always' }, ...more });
const at = (name) => ({ scope: 'form', selector: `>> [name=${name}]` });
const steps = [
  step({ type: 'SetValue', ...at('Customer'), value: '{param.customer} {param.pin}' }),
  step({ type: 'Invoke', ...at('Submit') }, { once: true }),
];

test('a long batch', async () => {
  test.setTimeout(60 * 60_000);
  const folder = mkdtempSync(path.join(tmpdir(), 'deskhand-bench-'));
  const [home, file, sheet] = ['home', 'entry.json', 'rows.csv'].map((name) => path.join(folder, name));
  writePolicy(home, [{ app: 'order-form', can: ['see', 'act'] }]);
  const params = [{ name: 'customer' }, { name: 'pin', secret: true }];
  const anchors = { form: { type: 'Root', process: 'order-form', selector: '*' } };
  writeFileSync(
    file,
    JSON.stringify({ name: 'entry', params, anchors, phases: [{ name: 'main', mount: ['form'], steps }] }),
  );
  const lines = Array.from(
    { length: ROWS + AROUND },
    (_, row) => `${row},Customer ${row},pin-${(row * 7919 + 1e9).toString(36)}`,
  );
  writeFileSync(sheet, ['no,customer,pin', ...lines].join('\n'));

  const desktop = new MockDesktop();
  const form = desktop.openOrderForm({ rows: 1 });
  let received = 0;
  // The mock's own log would otherwise be what grows.
  form.control('Submit').onInvoke = () => void (received++, (form.log.length = 0));
  const engine = new Engine({ home, desktop });
  const operator = createOperator(engine);
  try {
    const times = new Float64Array(lines.length);
    const heap = {};
    let began = 0;
    const each = {
      file: sheet,
      key: 'no',
      results: path.join(folder, 'results.csv'),
      start: 'fresh' as const,
    };
    const run = await startOrder(
      engine,
      { file, params: {}, env: {}, cwd: folder, client: 'bench', each },
      (event) => {
        if (event.type !== 'ItemStarted') return;
        const row = Number(event.key);
        times[row] = performance.now() - began;
        if (row === 500 + AROUND || row === lines.length - 1) heap[row < 1000 ? 'early' : 'late'] = heapMb();
        began = performance.now();
      },
    );
    const { status } = await run.done;
    expect([status, received]).toEqual(['completed', lines.length]);

    const costAt = (row) => median([...times.subarray(row - AROUND, row + AROUND)]);
    const pageMs = async () => {
      const asked = performance.now();
      await operator.call('readRows', { runId: run.id, offset: ROWS - 100 });
      return Math.round(performance.now() - asked);
    };
    console.table({
      'row 500, ms': costAt(500),
      [`row ${ROWS}, ms`]: costAt(ROWS),
      ratio: Number((costAt(ROWS) / costAt(500)).toFixed(2)),
      'heap at row 750, MB': heap.early,
      'heap at the end, MB': heap.late,
      'first page of rows, ms': await pageMs(),
      'next page, ms': await pageMs(),
      load: Number(loadavg()[0].toFixed(1)),
    });
  } finally {
    await engine.close();
    rmSync(folder, { recursive: true, force: true });
  }
});
