import { describe, expect, test, vi } from 'vitest';
import {
  always,
  at,
  eventually,
  formWorkflow,
  missing,
  step,
  workflowHost,
} from '../../../e2e/rig/workflows.ts';

const submit = { type: 'Click', ...at('Submit') };
const quickRetry = (count) => ({ retry: { fixed: { count, delay: '0s' } } });
const dialog = { type: 'DialogPresent', scope: 'form' };
const dismiss = (resume, more = {}) => ({
  recovery_handlers: {
    close: { trigger: dialog, actions: [{ type: 'ClickForegroundButton', name: 'OK' }], resume },
  },
  phase: { recovery: { handlers: ['close'], ...more } },
});
const surprise = (form, onOk = () => {}) => form.openDialog('Update', 'A new version is out.', { OK: onOk });

describe('a step that fails', () => {
  test('has clicked once, and says what was expected, what was there and what is near', async () => {
    const { run, form } = workflowHost();
    const expectation = { type: 'ElementFound', scope: 'form', selector: '>> text[name=Submited]' };
    const { status, failure, items } = await run(
      formWorkflow([step({ type: 'NoOp' }), step(submit, { expect: expectation })]),
    );
    expect(form.state.orders).toHaveLength(1);
    expect([status, items[0].status]).toEqual(['failed', 'needs_review']);
    expect(failure).toMatchObject({
      code: 'timeout',
      message: `step 2/2 'Click': timed out after 2 attempt(s)\n  shown: "Submitted 1"`,
      phase: 'main',
      step: 2,
      inputSent: 'yes',
      frame: expect.stringMatching(/\.png$/),
      expected: 'ElementFound(form:>> text[name=Submited])',
      found: 'nothing fits form:>> text[name=Submited]',
      nearest: expect.arrayContaining(['>> [role=text][name=Submitted 1]']),
    });
  });

  test('obeys a retry that is written, unless it is marked once', async () => {
    const { run, form } = workflowHost();
    await run(formWorkflow([step(submit, { expect: missing, ...quickRetry(2) })]));
    expect(form.state.orders).toHaveLength(3);
    await run(
      formWorkflow([step(submit, { expect: missing, once: true, fallback: submit })], {
        defaults: quickRetry(2),
      }),
    );
    expect(form.state.orders).toHaveLength(4);
  });

  test('is tried again by itself if nothing went out, and is then safe to rerun', async () => {
    const { run } = workflowHost();
    const { failure, items } = await run(formWorkflow([step({ type: 'Click', ...at('Refund') })]));
    expect(failure).toMatchObject({
      message: expect.stringMatching(/2 attempt.*\n.*"Refund" is disabled/),
      inputSent: 'no',
    });
    expect(items[0].status).toBe('failed');
  });

  test('runs its fallback, or goes on where it may', async () => {
    const { run, form } = workflowHost();
    const [nowhere, retry] = [{ type: 'Invoke', ...at('Nowhere') }, 'with_recovery'];
    const { status } = await run(
      formWorkflow([
        step(nowhere, { retry, fallback: submit, expect: { type: 'ElementFound', ...at('Submitted 1') } }),
        step(nowhere, { retry, on_failure: 'continue', expect: missing }),
        step(submit, { precondition: missing }),
        step(submit, { on_success: 'return_phase' }),
        step(submit),
      ]),
    );
    expect([status, form.state.orders.length]).toEqual(['completed', 2]);
  });
});

describe('recovery handlers', () => {
  test('clear a surprise dialog, after which the step acts once', async () => {
    const { run, form } = workflowHost();
    surprise(form);
    expect((await run(formWorkflow([step(submit)], dismiss('retry_step')))).status).toBe('completed');
    expect(form.state.orders).toHaveLength(1);
  });

  test('do not repeat an action whose effect the dialog was only holding up', async () => {
    const { run, form, desktop } = workflowHost();
    desktop.afterChunk = () => void ((desktop.afterChunk = undefined), surprise(form));
    const workflow = formWorkflow(
      [step(submit, { expect: { type: 'DialogAbsent', scope: 'form' } })],
      dismiss('retry_step'),
    );
    expect((await run(workflow)).status).toBe('completed');
    expect(form.state.orders).toHaveLength(1);
  });

  test.each([
    ['skip_step', 'completed', ['Submit']],
    ['fail', 'failed', []],
  ])('resume with %s', async (resume, status, commands) => {
    const { run, form } = workflowHost();
    surprise(form);
    const result = await run(
      formWorkflow([step({ type: 'Click', ...at('Coupon') }), step(submit)], dismiss(resume)),
    );
    expect([result.status, form.state.commands]).toEqual([status, commands]);
  });

  test('start a phase again without its once steps, up to their limit', async () => {
    const { run, form } = workflowHost();
    const steps = [
      step(submit, { once: true }),
      step({ type: 'Menu', scope: 'form', path: ['Help', 'About'] }, { expect: missing }),
    ];
    const handlers = { again: { trigger: always, actions: [], resume: 'retry_phase' } };
    const result = await run(
      formWorkflow(steps, { global_recovery_handlers: handlers, defaults: { recovery: { limit: 2 } } }),
    );
    expect([result.status, form.state.commands]).toEqual(['failed', ['Submit', 'About', 'About', 'About']]);
  });

  test('keep keys out of a dialog that has come in front of their control', async () => {
    const { run, form } = workflowHost();
    let pressed = 0;
    surprise(form, () => pressed++);
    const result = await run(
      formWorkflow([
        step({ type: 'PressKey', ...at('Customer'), key: '{enter}' }, { retry: 'with_recovery' }),
      ]),
    );
    expect([result.failure.code, pressed]).toEqual(['target_covered', 0]);
  });
});

test('every action works the form', async () => {
  const { run, form } = workflowHost();
  const scope = 'form';
  const actions = [
    { type: 'MinimizeWindow', scope },
    { type: 'RestoreWindow', scope },
    { type: 'ActivateWindow', scope },
    { type: 'SetValue', ...at('Customer'), value: 'old' },
    { type: 'Focus', ...at('Customer') },
    { type: 'PressKey', scope, selector: '*', key: '{ctrl}aZo{shift}x{backspace}' },
    { type: 'TypeText', scope, selector: '*', text: 'ë' },
    { type: 'TypeText', ...at('Notes'), text: 'a\nb', direct: true },
    { type: 'SetToggle', ...at('Gift wrap'), state: true },
    { type: 'SetToggle', ...at('Gift wrap'), state: true },
    { type: 'Select', ...at('Express') },
    { type: 'ExpandCollapse', ...at('Size'), state: 'expand' },
    { type: 'Click', ...at('Large') },
    { type: 'ClickAt', ...at('Discount'), x_pct: 10, y_pct: 50, kind: 'left' },
    {
      type: 'Drag',
      ...at('Discount'),
      path: [
        { x_pct: 10, y_pct: 50 },
        { x_pct: 100, y_pct: 50 },
      ],
    },
    { type: 'Scroll', ...at('Products'), dy: 2 },
    { type: 'ScrollIntoView', ...at('Item 90') },
    { type: 'Click', scope, selector: '>> table > [role=data item][name=Item 150]' },
    { type: 'Hover', ...at('Coupon') },
    { type: 'DoubleClick', ...at('Submit') },
    { type: 'Invoke', ...at('As CSV') },
    { type: 'Invoke', ...at('Reset') },
    { type: 'DismissDialog', scope },
    { type: 'ClickForeground', name: 'Coupon' },
    { type: 'Sleep', duration: '1ms' },
    { type: 'MaximizeWindow', scope },
  ];
  const steps = [
    ...actions.map((action) => step(action)),
    step({ type: 'CloseWindow', scope }, { expect: { type: 'WindowClosed', anchor: scope } }),
  ];
  expect((await run(formWorkflow(steps))).failure).toBeUndefined();
  expect(form.isOpen).toBe(false);
  expect(form.state).toMatchObject({
    customer: 'Zoë',
    notes: 'a\nb',
    giftWrap: true,
    shipping: 'Express',
    size: 'Large',
    discount: 100,
    product: 'Item 150',
    commands: ['Submit', 'Submit', 'As CSV', 'Reset', 'Coupon'],
  });
});

test.each([
  [
    { type: 'ElementFound', ...at('About') },
    { type: 'ElementVisible', ...at('About') },
  ],
  [
    { type: 'ElementFound', ...at('Item 200') },
    { type: 'ElementFound', ...at('Item 201') },
  ],
  [
    { type: 'ElementEnabled', ...at('Submit') },
    { type: 'ElementEnabled', ...at('Refund') },
  ],
  [
    { type: 'ElementHasChildren', ...at('Products') },
    { type: 'ElementHasChildren', ...at('Submit') },
  ],
  [
    { type: 'ElementHasText', ...at('Size'), pattern: { regex: '^S(?=mall)' } },
    { type: 'ElementHasText', ...at('Size'), pattern: { regex: '^M' } },
  ],
  [
    { type: 'ElementHasText', ...at('Ready'), pattern: { starts_with: 'Re' } },
    { type: 'ElementHasText', ...at('Ready'), pattern: { contains: 'ready' } },
  ],
  [
    { type: 'ElementHasText', ...at('Quantity'), pattern: { non_empty: true } },
    { type: 'ElementHasText', ...at('Notes'), pattern: { non_empty: true } },
  ],
  [
    { type: 'ElementChecked', ...at('Gift wrap') },
    { type: 'ElementChecked', ...at('Gift wrap'), state: true },
  ],
  [
    { type: 'ElementSelected', ...at('Standard'), state: true },
    { type: 'ElementSelected', ...at('Submit') },
  ],
  [
    { type: 'WindowWithAttribute', title: { exact: 'Order Form' }, process: 'Order-Form.exe' },
    { type: 'WindowWithAttribute', pid: 1 },
  ],
  [
    { type: 'ProcessRunning', process: 'order-form' },
    { type: 'ProcessRunning', process: 'ledger' },
  ],
  [
    { type: 'WindowWithState', anchor: 'form', state: 'active' },
    { type: 'WindowClosed', anchor: 'form' },
  ],
  [{ type: 'DialogAbsent', scope: 'form' }, { type: 'ForegroundIsDialog' }],
  [
    { type: 'AllOf', conditions: [] },
    { type: 'AnyOf', conditions: [] },
  ],
  [
    { type: 'AnyOf', conditions: [missing, always] },
    { type: 'AllOf', conditions: [always, missing] },
  ],
  [{ type: 'Not', condition: missing }, { type: 'ExecSucceeded' }],
])('%j holds, and %j does not', async (...conditions) => {
  const steps = conditions.map((precondition, index) =>
    step({ type: 'Eval', key: 'x', expr: index, output: 'held' }, { precondition }),
  );
  expect(await workflowHost().run(formWorkflow(steps))).toMatchObject({
    status: 'completed',
    outputs: { held: '0' },
  });
});

test('a wait is one step of the budget however long it polls, and ends on the change', async () => {
  const { start, form, engine } = workflowHost();
  const run = await start(
    formWorkflow([
      step({ type: 'NoOp' }, { expect: { type: 'ElementFound', ...at('Done') }, timeout: '1h' }),
    ]),
  );
  const [session] = engine.sessions.all();
  await eventually(() => session.feed.at(-1)?.verb).toBe('expect');
  for (let change = 0; change < 30; change++)
    await new Promise((resolve) => setImmediate(() => resolve(form.changed('state'))));
  form.change('Ready', { name: 'Done' });
  expect((await run.done).status).toBe('completed');
  expect(session.feed.filter(({ verb }) => verb === 'expect')).toHaveLength(1);
});

test('a step reads its window once to act and once to judge, and notices when its control has become another', async () => {
  const { run, form, desktop } = workflowHost();
  const tree = vi.spyOn(await desktop.driverFor(form.info, new AbortController().signal), 'tree');
  const coupon = form.control('Coupon');
  // No event tells of this swap.
  form.control('Gift wrap').onInvoke = () =>
    ([form.control('Submit').name, coupon.name] = ['Other', 'Submit']);
  const invoking = (name) =>
    step({ type: 'Invoke', ...at(name) }, { expect: { type: 'ElementEnabled', ...at('Customer') } });
  await run(formWorkflow([invoking('Submit'), invoking('Submit'), invoking('Gift wrap')]));
  // Twice more for dialogs, before and after the steps.
  expect(tree).toHaveBeenCalledTimes(3 * 2 + 2);
  form.control('Gift wrap').onInvoke = () =>
    ([form.control('Other').name, coupon.name] = ['Submit', 'Coupon']);
  await run(formWorkflow([invoking('Gift wrap'), invoking('Submit')]));
  expect(form.state.commands).toEqual(['Submit', 'Submit', 'Submit']);
});

test('a password is not read, and nothing carries on past the refusal', async () => {
  const { run, form } = workflowHost();
  const result = await run(
    formWorkflow([
      step({ type: 'Extract', ...at('Password'), key: 'x' }, { on_failure: 'continue' }),
      step(submit),
    ]),
  );
  expect([result.failure.code, form.state.orders]).toEqual(['hard_denied', []]);
});
