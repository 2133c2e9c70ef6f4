import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { everyday } from '../../../e2e/rig/mock-host.ts';
import {
  always,
  at,
  eventually,
  formWorkflow,
  missing,
  step,
  workflowHost,
} from '../../../e2e/rig/workflows.ts';

const evaluating = (key, expr, output?) => step({ type: 'Eval', key, expr, output });
const invoking = (name) => step({ type: 'Invoke', ...at(name) });
const setting = (value) => step({ type: 'SetValue', ...at('Customer'), value });
const failing = step({ type: 'NoOp' }, { expect: missing, retry: 'with_recovery' });
const waiting = step({ type: 'Sleep', duration: '1h' });
const cleanUp = { name: 'clean', finally: true, steps: [invoking('Coupon')] };
const allowing = (...more) => ({ allow: [{ app: 'order-form', can: [...everyday, ...more] }] });

test('a loop counts, with no grant at all', async () => {
  const phases = [
    {
      name: 'check',
      flow_control: { condition: { type: 'EvalCondition', expr: "i == '3'" }, go_to: 'done' },
    },
    { name: 'body', steps: [evaluating('i', "output_count('seen') + 1", 'seen')] },
    { name: 'back', flow_control: { condition: always, go_to: 'check' } },
    { name: 'done', precondition: { type: 'ExecSucceeded' }, steps: [] },
  ];
  const { outputs, events } = await workflowHost({ allow: [] }).run({ name: 'loop', phases });
  expect(outputs).toEqual({ seen: ['1', '2', '3'] });
  expect(events.slice(-3)).toEqual(['PhaseStarted body', 'PhaseCompleted body', 'PhaseSkipped done']);
});

test.each([
  [[], /limit of 10000 phases/],
  [[evaluating('s', "s + s + 'x'")], /limit of 1048576 characters/],
])('a runaway loop meets a limit', async (steps, message) => {
  const phases = [
    { name: 'body', steps },
    { name: 'back', flow_control: { condition: always, go_to: 'body' } },
  ];
  expect((await workflowHost().run({ name: 'loop', phases })).failure.message).toMatch(message);
});

test('outputs, locals and {output.x}', async () => {
  const { run, form } = workflowHost();
  const extracting = (key, selector, more = {}) =>
    step({ type: 'Extract', scope: 'form', selector, key, ...more });
  const steps = [
    extracting('radios', '>> radio button', { attribute: 'name', multiple: true }),
    extracting('menus', '>> menu bar', { attribute: 'inner_text' }),
    extracting('local', '>> [name=Quantity]'),
    extracting('none', '>> [name=Nowhere]'),
    setting('{output.radios} {output.local} {param.p}'),
  ];
  const workflow = formWorkflow(steps, {
    params: [{ name: 'p' }],
    outputs: [{ name: 'radios' }, { name: 'menus' }],
  });
  const { outputs } = await run(workflow, { params: { p: '{output.local}{env.HOME}' } });
  expect(outputs).toEqual({ radios: ['Standard', 'Express'], menus: 'File\nHelp' });
  expect(form.state.customer).toBe('Standard 1 {output.local}{env.HOME}');
  await expect(run(workflow)).rejects.toThrow(/needs a value for "p"/);
  await expect(run(workflow, { params: { p: '', q: '' } })).rejects.toThrow(/no param "q"/);
});

test('a Root stays locked to its window, and a Stable anchor is found again when it is stale', async () => {
  const { run, form, desktop } = workflowHost();
  let other;
  desktop.afterChunk = () => {
    if (!form.state.commands.length) return;
    form.retitle('Renamed');
    other ??= desktop.openOrderForm({ bounds: { x: 900, y: 0, width: 640, height: 520 } });
  };
  const anchors = {
    form: { type: 'Root', process: 'order-form', selector: '[name=Order Form]' },
    ask: { type: 'Stable', parent: 'form', selector: '> dialog' },
  };
  const answer = (name) => step({ type: 'Invoke', scope: 'ask', selector: `> [name=${name}]` });
  const steps = [step({ type: 'Click', ...at('Reset') }), answer('No'), invoking('Reset'), answer('Yes')];
  await run(formWorkflow(steps, { anchors, phase: { mount: ['form', 'ask'] } }));
  expect([form.state.commands, other.state.commands]).toEqual([['Reset', 'No', 'Reset', 'Yes'], []]);
});

test('a missing window is named with those that are open', async () => {
  const anchors = { form: { type: 'Root', process: 'order-form', selector: '[name=Ledger]' } };
  const { failure } = await workflowHost().run(formWorkflow([], { anchors }));
  expect(failure).toMatchObject({
    code: 'missing_window',
    phase: 'main',
    found: '"Order Form" (order-form)',
  });
});

test.each([{ wait: 'new_window' }, { wait: 'new_pid' }, { wait_for: 'form' }])(
  'a launch with %j works the new window',
  async (wait) => {
    const { run, form, desktop } = workflowHost(allowing('launch'));
    const unsubscribe = desktop.subscribe(() => desktop.launched.length && (unsubscribe(), form.raise()));
    await run(
      formWorkflow([invoking('Submit')], {
        launch: { exe: 'Order-Form.exe', ...wait },
        defaults: { timeout: '5s' },
      }),
    );
    expect([form.state.commands, desktop.launched[0].form.state.commands]).toEqual([[], ['Submit']]);
  },
);

test('a subflow has its own params, shares the window and gives back its outputs', async () => {
  const { run, write, form } = workflowHost();
  const anchors = { form: { type: 'Root', selector: '[name=Never]' } };
  write(
    'sub.yml',
    formWorkflow([setting('{param.who}'), evaluating('x', "x + 'inner'", 'out')], {
      anchors,
      params: [{ name: 'who' }],
    }),
  );
  const phases = [
    { name: 'first', mount: ['form'], steps: [evaluating('x', "'outer'", 'out')] },
    { name: 'call', subflow: 'sub.yml', params: { who: '{output.x}' } },
  ];
  expect((await run(formWorkflow([], { phases }))).outputs).toEqual({ out: ['outer', 'inner'] });
  expect(form.state.customer).toBe('outer');
});

test('after a failure only finally phases run, and their errors change nothing', async () => {
  const { run, form } = workflowHost();
  const phases = [
    { name: 'main', mount: ['form'], steps: [failing] },
    { name: 'later', steps: [invoking('Submit')] },
    { name: 'broken', finally: true, steps: [evaluating('x', '1 / 0')] },
    cleanUp,
  ];
  const { failure } = await run(formWorkflow([], { phases }));
  expect([failure.phase, form.state.commands]).toEqual(['main', ['Coupon']]);
});

test.each([
  ['cancel', 'cancelled', ['Coupon']],
  ['stop', 'user_interrupted', []],
])('%s acts in the middle of a step', async (how, code, commands) => {
  const { start, form, operator } = workflowHost();
  const run = await start(
    formWorkflow([], {
      phases: [{ name: 'main', mount: ['form'], steps: [waiting, invoking('Submit')] }, cleanUp],
    }),
  );
  await eventually(() => run.detail.log.at(-1)).toMatch(/Sleep\(/);
  await (how === 'stop' ? operator.call('stop', { cause: 'button' }) : run.cancel());
  expect([(await run.done).failure.code, form.state.commands]).toEqual([code, commands]);
});

test('step by step, each step waits for the operator', async () => {
  const { start, form, operator } = workflowHost();
  const run = await start(formWorkflow([invoking('Submit'), invoking('Submit'), invoking('Submit')]), {
    stepByStep: true,
  });
  const pausedAt = (number) =>
    eventually(() => run.summary).toMatchObject({ status: 'paused', position: { step: number } });
  await pausedAt(1);
  await operator.call('controlRun', { runId: run.id, action: 'step' });
  await pausedAt(2);
  expect(form.state.orders).toHaveLength(1);
  await operator.call('controlRun', { runId: run.id, action: 'continue' });
  await run.done;
  expect(form.state.orders).toHaveLength(3);
});

const errands = [
  step(
    {
      type: 'Exec',
      command: process.execPath,
      args: ['-p', 'process.argv.slice(1).join("\\n")', '{env.WHO}', 'a "b"; $x'],
      key: 'said',
    },
    { expect: { type: 'ExecSucceeded' } },
  ),
  step({ type: 'WriteOutput', key: 'said', path: 'said.csv' }),
  step(
    { type: 'MoveFile', source: 'said.csv', destination: '{workflow.dir}/done/said.csv' },
    { expect: { type: 'FileExists', path: 'done/said.csv' } },
  ),
];

test('programs and files', async () => {
  const { run, home } = workflowHost(allowing('exec'));
  const workflow = formWorkflow(errands, { defaults: { retry: 'with_recovery' } });
  expect((await run(workflow, { env: { WHO: 'Ada' } })).status).toBe('completed');
  expect((await run(workflow, { env: { WHO: 'Bo' } })).failure.message).toMatch(/already exists/);
  expect(readFileSync(path.join(home, 'files/done/said.csv'), 'utf8')).toBe('"Ada"\n"a ""b""; $x"\n');
  const exiting = step(
    { type: 'Exec', command: process.execPath, args: ['-e', 'process.exit(3)'] },
    { on_failure: 'continue' },
  );
  expect((await run(formWorkflow([exiting, evaluating('x', '__exec_exit_code__', 'code')]))).outputs).toEqual(
    { code: '3' },
  );
});

test('a dry run sends nothing and changes no file', async () => {
  const { run, form, home } = workflowHost({ ...allowing('exec'), restrictions: { dryRun: true } });
  expect(
    await run(formWorkflow([{ ...invoking('Submit'), expect: missing }, ...errands]), {
      env: { WHO: 'Ada' },
    }),
  ).toMatchObject({
    status: 'completed',
    dryRun: true,
  });
  expect([form.log, existsSync(path.join(home, 'files/said.csv'))]).toEqual([[], false]);
});
