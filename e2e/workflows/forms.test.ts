import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { serveHost } from '../rig/agent.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { always, step } from '../rig/workflows.ts';
import { orderPlaced, orderWorkflow } from './order.ts';
import { allowAll, deskhand, sharedHost } from './rig.ts';

const rig = sharedHost();
const at = (selector) => ({ scope: 'form', selector: `>> ${selector}` });

async function openForm(toolkit = 'gtk') {
  const form = await launchOrderForm(rig.desktop, toolkit);
  onTestFinished(() => form.close());
  return form;
}

function write(name, content) {
  const file = path.join(rig.desktop.home, name);
  writeFileSync(file, content);
  return file;
}

const workflowOf = (steps, more = {}) =>
  write(
    'steps.yaml',
    stringify({
      name: 'steps',
      ...more,
      anchors: { form: { type: 'Root', selector: '[name=Order Form]' } },
      phases: [{ name: 'main', mount: ['form'], steps }],
    }),
  );

test.each(['gtk', 'qt'])('one file places an order in %s, past a surprise dialog', async (toolkit) => {
  const form = await openForm(toolkit);
  await rig.run(
    workflowOf([
      step({ type: 'Click', ...at('button[name=Reset]') }, { expect: { type: 'ForegroundIsDialog' } }),
    ]),
  );
  expect((await form.state()).dialogOpen).toBe(true);
  const { error, outputs } = await rig.run(orderWorkflow);
  expect([error, outputs]).toEqual([undefined, { status: 'Submitted 1' }]);
  expect(await form.state()).toMatchObject({ ...orderPlaced, commands: ['Reset', 'No', 'As CSV', 'Submit'] });
});

test('a step that fails has clicked once, and leaves its frame', async () => {
  const form = await openForm();
  const click = step(
    { type: 'Click', ...at('button[name=Submit]') },
    { expect: { type: 'ElementFound', ...at('text[name=Submitted 2]') } },
  );
  const { rerun, error } = await rig.run(workflowOf([{ ...click, timeout: '200ms' }]));
  expect((await form.state()).commands).toEqual(['Submit']);
  expect([rerun, error.nearest[0]]).toEqual(['needs_review', '>> [role=text][name=Submitted 1]']);
  expect(readFileSync(error.frame).subarray(1, 4).toString()).toBe('PNG');
});

const ROWS = Number(process.env.DESKHAND_ROWS ?? 20);

test(`${ROWS} rows, with the host killed halfway and the run resumed: each is entered once, or flagged`, async () => {
  const form = await openForm();
  const keys = Array.from({ length: ROWS }, (_, row) => String(row).padStart(4, '0'));
  const rows = write(
    'orders.csv',
    `\uFEFFOrders;\r\n;\r\nCustomer;Quantity\r\n${keys.map((key, row) => `${key};${row}`).join('\r\n')}`,
  );
  const workflow = workflowOf(
    [
      // The form reads its fields at Submit, and so many edits by keys would take minutes.
      step({ type: 'SetValue', ...at('edit[name=Customer]'), value: '{param.customer}', route: 'semantic' }),
      step({ type: 'SetValue', ...at('edit[name=Quantity]'), value: '{param.quantity}', route: 'semantic' }),
      {
        intent: 'submit',
        once: true,
        action: { type: 'Invoke', ...at('button[name=Submit]') },
        expect: always,
      },
    ],
    { params: [{ name: 'customer' }, { name: 'quantity' }] },
  );
  const host = await serveHost({
    env: rig.desktop.env,
    home: path.join(rig.desktop.home, 'killed'),
    allow: allowAll,
  });
  onTestFinished(() => host.close());
  const env = { ...rig.desktop.env, DESKHAND_HOME: host.home };
  const command = ['run', workflow, '--each', rows, '--key', 'customer', '--json'];

  const first = deskhand(env, ...command);
  await expect
    .poll(async () => (await form.state()).orders.length, { timeout: 200_000 })
    .toBeGreaterThanOrEqual(ROWS / 2);
  await host.close('SIGKILL');
  expect(await first).toMatchObject({ code: 1, stderr: expect.stringContaining('--resume') });
  expect((await form.state()).orders.length).toBeLessThan(ROWS);
  await deskhand(env, ...command, '--resume');

  const results = parse(readFileSync(rows.replace('.csv', '.results.csv')), { bom: true, columns: true });
  const flagged = results.filter(({ status }) => status !== 'done');
  expect(results.map(({ customer }) => customer)).toEqual(keys);
  expect(flagged.map(({ status }) => status)).toBeOneOf([[], ['needs_review']]);
  const isFlagged = ({ customer }) => customer === flagged[0]?.customer;
  const all = keys.map((customer, row) => ({ customer, quantity: String(row) }));
  await expect
    .poll(async () => (await form.state()).orders)
    .toBeOneOf([all, all.filter((order) => !isFlagged(order))]);
}, 480_000);
