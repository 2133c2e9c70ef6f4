// Under default settings, judged by what a real application stored.
import { existsSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { launchFixture } from '../rig/fixtures.ts';
import { at, step } from '../rig/workflows.ts';
import { sharedHost } from './rig.ts';

const rig = sharedHost();
const save = step({ type: 'Invoke', ...at('Save') });
const setting = (field, value) => step({ type: 'SetValue', ...at(field), value });
let files = 0;

function write(content, name = `file-${++files}`) {
  const file = path.join(rig.desktop.home, name);
  writeFileSync(file, content);
  return file;
}

const workflowOf = (steps, more = {}) =>
  write(
    stringify({
      name: `payments_${files}`,
      anchors: { form: { type: 'Root', process: 'payments', selector: '*' } },
      phases: [{ name: 'main', mount: ['form'], steps }],
      ...more,
    }),
  );

async function openPayments(title = 'Payments') {
  const app = await launchFixture(rig.desktop, 'payments', [title]);
  onTestFinished(app.close);
  const lines = () =>
    app
      .output()
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).join('|'));
  return {
    ...app,
    lines,
    /** All that it has stored. A last Wipe marks the end, so that nothing can still be on its way. */
    async stored() {
      const anchors = { form: { type: 'Root', process: 'payments', selector: `[name=${title}]` } };
      expect(
        (await rig.run(workflowOf([step({ type: 'Invoke', ...at('Wipe') })], { anchors }))).error,
      ).toBeUndefined();
      await expect.poll(() => lines().at(-1)).toBe('wipe');
      return lines().slice(0, -1);
    },
  };
}

test('Ann is paid, or nobody is', async () => {
  const app = await openPayments();
  const pay = (operator) =>
    rig.run(
      workflowOf(
        [
          step(
            { type: 'Invoke', scope: 'form', selector: `>> button[name${operator}Pay {param.who}]` },
            { retry: 'none' },
          ),
        ],
        { params: [{ name: 'who' }] },
      ),
      { who: 'Ann' },
    );
  expect((await pay('^=')).error).toMatchObject({ code: 'ambiguous', input_sent: 'no' });
  await pay('=');
  expect(await app.stored()).toEqual(['pay|Ann']);
});

test('of two documents, neither is written in', async () => {
  const [ours, theirs] = [await openPayments('Ours'), await openPayments('Theirs')];
  expect((await rig.run(workflowOf([save]))).error.message).toMatch(/fits 2 windows.*"Theirs".*"Ours"/s);
  expect([await ours.stored(), await theirs.stored()]).toEqual([[], []]);
});

test('an exact amount goes into the field that the step names, which keeps the focus', async () => {
  const app = await openPayments();
  const steps = [
    step({ type: 'Eval', key: 'sum', expr: '19.90 + 0.20' }),
    step({ type: 'TypeText', ...at('Amount'), text: '{output.sum}' }),
    step({ type: 'PressKey', scope: 'form', selector: '*', key: '0' }),
    save,
  ];
  expect((await rig.run(workflowOf(steps))).error).toBeUndefined();
  expect(await app.stored()).toEqual(['save||20.10|']);
});

test('a slip in the file, a token with no value, a value that is cut and a label that never shows each fail', async () => {
  const app = await openPayments();
  const never = { type: 'ElementFound', ...at('Saved') };
  const twice = { defaults: { timeout: '300ms', retry: { fixed: { count: 2, delay: '0s' } } } };
  const guard = { type: 'EvalCondition', expr: "param.kep != 'yes'" };
  const failures = [];
  for (const steps of [
    [{ ...save, Once: true, expect: never }],
    [{ ...save, preconditions: never }],
    [{ ...save, precondition: guard }],
    [step({ type: 'Extract', ...at('Total'), key: 'total' }), setting('Amount', '{output.total}'), save],
    [{ ...setting('Code', 'AB-123456'), retry: 'none' }, save],
    [{ ...save, retry: 'none', expect: never }],
  ])
    failures.push(
      (await rig.run(workflowOf(steps, { ...twice, params: [{ name: 'keep', default: 'yes' }] }))).error
        ?.message,
    );
  const causes = [/"once"/, /"precondition"/, /"keep"/, /has no value/, /holds "AB-12"/, /after 1 attempt/];
  expect(failures).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(await app.stored()).toEqual(['save|||AB-12']);
});

test('a run does not complete beside an error that it caused', async () => {
  await openPayments();
  const { error, rerun } = await rig.run(workflowOf([step({ type: 'Invoke', ...at('Post') })]));
  expect([error.message, rerun]).toEqual([
    expect.stringContaining('"The period is closed."'),
    'needs_review',
  ]);
});

test('Mousepad’s Save As to a path that cannot be written fails with Mousepad’s words', async () => {
  const editor = await rig.desktop.launch('mousepad', ['--disable-server']);
  onTestFinished(editor.close);
  const file = '/proc/letter.txt';
  expect((await rig.run('linux/mousepad-save-as', { file })).error?.message).toContain('Failed to save');
  expect(existsSync(file)).toBe(false);
});

test('a sheet sends each row once, whole, and with its own amount', async () => {
  const app = await openPayments();
  const steps = [
    setting('Amount', '{param.amount}'),
    step({ type: 'TypeText', ...at('Message'), text: '{param.note}\n' }),
    setting('Message', ''),
    { ...save, once: true },
  ];
  const workflow = workflowOf(steps, { params: [{ name: 'note' }, { name: 'amount', default: '999' }] });
  const rows = 'No,Note,Amount (EUR)\n1,Hold,5\n2,"Do not ship\nuntil Friday",6\n';
  const each = (text, ...flags) =>
    rig.deskhand('run', workflow, '--each', write(text, 'rows.csv'), '--key', 'No', ...flags);
  const column = ['--column', 'Amount (EUR)=amount'];
  expect(await each(rows)).toMatchObject({ code: 2, stderr: expect.stringContaining('nearly names') });
  await each(rows, ...column);
  expect(await each(`${rows}3,Ship,7\n`, ...column)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--resume'),
  });
  await each(`${rows}3,Ship,7\n`, ...column, '--resume');
  expect(await app.stored()).toEqual(['send|Hold', 'save||5|', 'send|Ship', 'save||7|']);
});

test('a promoted workflow is private, and never enters the recording’s amount by itself', async () => {
  const app = await openPayments();
  const agent = await rig.host.agent();
  await agent.ok('recording', { action: 'start' });
  await agent.ok('set_value', { window: app.window, selector: 'edit[name=Amount]', value: '250' });
  await agent.ok('click', { window: app.window, selector: 'button[name=Save]' });
  const file = path.join(rig.desktop.home, 'promoted.yaml');
  await rig.deskhand(
    'trajectory',
    'promote',
    (await agent.ok('recording', { action: 'stop' })).field('path'),
    '-o',
    file,
  );
  expect(statSync(file).mode & 0o777).toBe(0o600);
  for (const rows of ['no\n1\n', 'no,amount\n2,\n3,7\n'])
    await rig.deskhand('run', file, '--each', write(rows), '--key', 'no');
  expect(await app.stored()).toEqual(['save||250|', 'save||7|']);
});
