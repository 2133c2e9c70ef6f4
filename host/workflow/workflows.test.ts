import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { everyday, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { at, eventually, formWorkflow, missing, step, workflowHost } from '../../e2e/rig/workflows.ts';
import { widens } from '../authority/policy/rules.ts';
import { startOrder } from './command-line-run.ts';
import { AgentWorkflows } from './for-agents.ts';

const submit = step({ type: 'Invoke', ...at('Submit') });
const risky = formWorkflow([{ ...submit, risk: 'send' }]);
const exec = step({ type: 'Exec', command: process.execPath, args: ['-p', '1'] });
const saveRules = ({ operator }, rules) =>
  operator.call('saveRules', { revision: operator.state.policy.revision, rules });

describe('with nobody to ask', () => {
  test.each([
    ['no rule', [], [submit]],
    [
      'too narrow a rule',
      [{ app: 'order-form', can: ['see', 'act'] }],
      [submit, step({ type: 'Click', ...at('Submit') })],
    ],
    ['a program', undefined, [submit, exec]],
    [
      'a file',
      undefined,
      [submit, step({ type: 'NoOp' }, { expect: { type: 'FileExists', path: '/etc/hostname' } })],
    ],
    ['the environment', undefined, [submit, step({ type: 'Eval', key: 'x', expr: "'{env.HOME}'" })]],
  ])('%s fails before anything is sent', async (_, allow, steps) => {
    const { run, form, operator } = workflowHost({ allow });
    expect((await run(formWorkflow(steps))).failure.code).toBe('permission_denied');
    expect([form.log, operator.state.prompts]).toEqual([[], []]);
  });

  test('the environment needs exec wherever in the file it is read', async () => {
    const handler = {
      trigger: { type: 'EvalCondition', expr: "'{env.HOME}' == ''" },
      actions: [],
      resume: 'fail',
    };
    const { failure } = await workflowHost().run(
      formWorkflow([submit], { recovery_handlers: { description: handler } }),
    );
    expect(failure.message).toMatch(/needs exec/);
  });

  test('a risky step fails at once under a rule for the application', async () => {
    const { run, form } = workflowHost();
    expect([(await run(risky)).failure.code, form.log]).toEqual(['approval_required', []]);
  });

  test('the rule that the refusal gives allows that exact workflow, risky steps included, and nothing else', async () => {
    const host = workflowHost({ allow: [] });
    const rules = parse((await host.run(risky)).failure.hint.replace(/^.*\n/, ''));
    await saveRules(host, rules);
    expect((await host.run(risky)).status).toBe('completed');
    expect((await host.run({ ...risky, description: 'edited' })).failure.code).toBe('permission_denied');
    expect(
      (await (await host.agent()).call('click', { window: host.window, selector: '[name=Submit]' })).code,
    ).toBe('permission_denied');
    expect(host.form.state.orders).toHaveLength(1);
    const everything = [{ app: '*', can: everyday }];
    expect(widens(everything, [...everything, ...rules])).toBe(true);
  });
});

describe('with a console', () => {
  const twoApps = formWorkflow(
    [
      submit,
      { ...exec, action: { ...exec.action, key: 'x' } },
      step({ type: 'WriteOutput', key: 'x', path: 'x.csv' }),
      { ...submit, action: { ...submit.action, scope: 'other' } },
    ],
    {
      anchors: { other: { type: 'Root', process: 'ledger', selector: '*' } },
      phase: { mount: ['form', 'other'] },
    },
  );

  test('one prompt lists the applications, programs and files, and "always" allows only this workflow', async () => {
    const { run, answer, openConsole, desktop, operator, load } = workflowHost({ allow: [] });
    const ledger = desktop.openOrderForm({ app: 'ledger' });
    openConsole();
    const [result, prompt] = await Promise.all([run(twoApps), answer('always')]);
    expect([result.status, ledger.state.orders.length]).toEqual(['completed', 1]);
    expect(prompt).toMatchObject({ can: ['see', 'act', 'input', 'exec'], forWorkflow: true });
    expect(prompt.details.join('\n')).toMatch(
      /of order-form.*of ledger.*Runs ".*node.*" "-p" "1".*Writes ".*x\.csv"/s,
    );
    expect(operator.state.policy.rules.map((rule) => rule.workflow)).toEqual([
      load(twoApps).hash,
      load(twoApps).hash,
    ]);
    expect((await run(twoApps)).status).toBe('completed');
  });

  test('a denial sends nothing, and a revocation ends the run', async () => {
    const { run, start, answer, openConsole, form, operator } = workflowHost({ allow: [] });
    openConsole();
    const started = await start(
      formWorkflow([submit, step({ type: 'NoOp' }, { expect: missing, timeout: '1h' }), submit]),
    );
    await answer('allow');
    await eventually(() => operator.state.sessions[0].steps.at(-1).verb).toBe('expect');
    await operator.call('revokeGrant', { grantId: operator.state.sessions[0].grants[0].id });
    expect((await started.done).failure.message).toMatch(/revoked/);
    const [denied] = await Promise.all([run(formWorkflow([submit])), answer('deny')]);
    expect([denied.failure.code, form.state.orders.length]).toEqual(['denied', 1]);
  });

  test('a revoked run does not come back with the host', async () => {
    const { start, answer, openConsole, operator, engine, home } = workflowHost({ allow: [] });
    openConsole();
    const workflow = formWorkflow([step({ type: 'NoOp' }, { expect: missing, timeout: '1h' }), submit]);
    await start(workflow);
    await answer('allow');
    await eventually(() => operator.state.sessions[0].steps.at(-1).verb).toBe('expect');
    await operator.call('revokeGrant', { grantId: operator.state.sessions[0].grants[0].id });
    await engine.close();
    const restarted = workflowHost({ allow: [], home });
    expect(restarted.operator.state.sessions).toEqual([]);
    expect((await restarted.run(formWorkflow([submit]))).status).toBe('failed');
    expect(restarted.form.log).toEqual([]);
  });
});

describe('the workflow tool', () => {
  const yaml = stringify(
    formWorkflow(
      [
        step({ type: 'SetValue', ...at('Customer'), value: '{param.who}' }),
        step({ type: 'Extract', ...at('Customer'), key: 'who' }),
      ],
      { params: [{ name: 'who' }] },
    ),
  );

  test('checks, runs and reports', async () => {
    const { agent, form } = workflowHost();
    const { call, ok } = await agent();
    expect((await ok('workflow', { action: 'list' })).text).toContain('linux/mousepad-write');
    expect(
      (await call('workflow', { action: 'check', yaml: yaml.replace('type: SetValue', 'type: Set') })).text,
    ).toMatch(/^invalid_request: .*<yaml>:\d+/s);
    expect((await ok('workflow', { action: 'run', yaml, params: '{"who": 7}' })).field('outputs')).toBe(
      '{"who":"7"}',
    );
    expect((await ok('workflow', { action: 'status' })).field('status')).toBe('completed');
    form.remove('Customer');
    expect((await call('workflow', { action: 'run', yaml, params: { who: 7 } })).text).toMatch(
      /^not_found: step 1\/2.*rerun: safe/s,
    );
  });

  test('reads no file outside its folder and the library without exec', async () => {
    const { agent, write } = workflowHost();
    const { call } = await agent();
    const file = write('private.txt', 'canary: [');
    for (const args of [
      { file },
      { yaml: stringify({ name: 'x', phases: [{ name: 'x', subflow: file }] }) },
    ]) {
      const { text, isError } = await call('workflow', { action: 'check', ...args });
      expect([isError, text.includes('"exec"'), text.includes('canary')]).toEqual([true, true, false]);
    }
  });

  test('what a run is allowed does not become the agent’s, and cancel ends it', async () => {
    const { agent, answer, openConsole, window, form } = workflowHost({ allow: [] });
    const { call } = await agent();
    openConsole();
    const running = call('workflow', {
      action: 'run',
      yaml: stringify(formWorkflow([submit, step({ type: 'Sleep', duration: '1h' })])),
    });
    await answer('allow');
    await eventually(() => form.state.orders.length).toBe(1);
    expect((await call('click', { window, selector: '[name=Submit]' })).code).toBe('permission_denied');
    expect((await call('workflow', { action: 'cancel' })).field('status')).toBe('cancelled');
    expect((await running).code).toBe('cancelled');
  });

  test('a list of steps runs on one window', async () => {
    const { agent, engine, form, desktop } = workflowHost();
    const { session } = await agent();
    const top = desktop.openOrderForm();
    const run = await new AgentWorkflows({ services: engine, session }).startSteps(form.info, [
      { ...submit, action: { ...submit.action, scope: 'window' } },
    ]);
    await run.done;
    expect([form.state.orders.length, top.state.orders.length]).toEqual([1, 0]);
  });
});

test('a secret is in no log, record, recording or feed', async () => {
  const { run, home, form, engine } = workflowHost({
    allow: [{ app: 'order-form', can: everyday, record: true }],
  });
  const feeds = [];
  engine.sessions.opened.subscribe((session) => feeds.push(session.feed));
  const steps = [
    step({ type: 'SetValue', ...at('Customer'), value: '{param.pin}' }),
    step({ type: 'Extract', ...at('Customer'), key: 'copy' }),
    step({ type: 'Eval', key: 'part', expr: "regex_extract(copy, '[a-z]+')", output: 'part' }),
    step(
      { type: 'NoOp' },
      {
        retry: 'with_recovery',
        expect: { type: 'ElementHasText', ...at('Customer'), pattern: { exact: '{param.pin}!' } },
      },
    ),
  ];
  const pin = 'hunter"2';
  const { outputs, ...result } = await run(formWorkflow(steps, { params: [{ name: 'pin', secret: true }] }), {
    params: { pin },
  });
  await engine.close();
  expect([form.state.customer, outputs.copy, result.failure.frame]).toEqual([pin, pin, undefined]);
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ name }) => name)).toEqual(expect.arrayContaining(['trajectory.jsonl', 'run.log']));
  const kept = files.map((file) => readFileSync(path.join(file.parentPath, file.name), 'utf8'));
  expect([JSON.stringify([result, feeds]), ...kept].filter((text) => text.includes('hunter'))).toEqual([]);
});

describe('many rows', () => {
  const entry = (once = false) =>
    formWorkflow(
      [
        step({ type: 'NoOp' }, { expect: { type: 'ElementFound', ...at('{param.needs}') } }),
        step({ type: 'SetValue', ...at('Customer'), value: '{param.customer}' }),
        { ...submit, once, expect: { type: 'ElementFound', ...at('{param.shows}') } },
      ],
      {
        params: [
          { name: 'customer' },
          { name: 'needs', default: 'Submit' },
          { name: 'shows', default: 'Submit' },
        ],
        defaults: { retry: 'with_recovery' },
      },
    );
  const rows = 'customer,needs,shows\n=a,,\nb,Later,\nc,,Later\nd,,\n';
  const customers = (form) => form.state.orders.map(({ customer }) => customer).join(' ');

  async function each(host, files, more = {}) {
    const batch = {
      file: files.rows,
      key: 'customer',
      results: `${files.rows}.results`,
      start: 'fresh',
      ...more,
    };
    const run = await startOrder(
      host.engine,
      { file: files.workflow, params: {}, env: {}, cwd: host.home, client: 'cli', each: batch },
      () => {},
    );
    return { ...(await run.done), results: readFileSync(batch.results, 'utf8') };
  }
  const filesOf = (host, workflow, text = rows) => ({
    workflow: host.write('entry.yaml', workflow),
    rows: host.write('rows.csv', text),
  });

  test.each([
    [false, '=a c d b c'],
    [true, '=a c d b'],
  ])('it goes on after a failure, and a resume repeats nothing unasked (once: %s)', async (once, entered) => {
    const host = workflowHost();
    const files = filesOf(host, entry(once));
    const first = await each(host, files);
    expect(first.results.split('\n').map((line) => line.split(',').slice(0, 2).join())).toEqual([
      '\uFEFFcustomer,status',
      "'=a,done",
      'b,failed',
      'c,needs_review',
      'd,done',
      '',
    ]);
    await expect(each(host, files)).rejects.toThrow(/already worked on 3 rows/);
    host.form.change('Refund', { name: 'Later' });
    expect((await each(host, files, { start: 'resume' })).counts).toMatchObject({ done: 3, needs_review: 1 });
    expect(customers(host.form)).toBe('=a c d b');
    await host.operator.call('rerunFailed', { runId: first.id, reviewed: true });
    await host.engine.workflows.active(first.id).done;
    expect(customers(host.form)).toBe(entered);
  });

  test('it gives up after several failures in a row', async () => {
    const host = workflowHost();
    const result = await each(host, filesOf(host, entry(), 'customer,needs\na,x\nb,\nc,x\nd,x\ne,\n'), {
      maxFailures: 2,
    });
    expect(result).toMatchObject({
      counts: { done: 1, failed: 3, pending: 1 },
      failure: { message: expect.stringMatching(/^Gave up after 2/) },
    });
  });

  test('a crash at any input leaves each row entered once, or flagged', async () => {
    const host = workflowHost();
    const files = filesOf(host, entry(true), 'customer\na\nb\nc\n');
    const crashes = [];
    host.desktop.subscribe((event) => {
      if (event.type !== 'controls') return;
      const home = temporaryHome();
      for (const folder of ['runs', 'batches'])
        cpSync(path.join(host.home, folder), path.join(home, folder), { recursive: true });
      crashes.push({ home, entered: customers(host.form) });
    });
    await each(host, files);
    expect(crashes.length).toBeGreaterThanOrEqual(6);
    for (const { home, entered } of crashes) {
      const next = workflowHost({ home });
      expect((await next.engine.workflows.runs())[0].status).toBe('interrupted');
      const { items } = await each(next, files, { start: 'resume' });
      for (const { key, status } of items) {
        const times = `${entered} ${customers(next.form)}`.split(key).length - 1;
        expect(status === 'needs_review' ? times <= 1 : status === 'done' && times === 1).toBe(true);
      }
      expect(items.filter(({ status }) => status === 'needs_review')).toHaveLength(1);
    }
  });
});
