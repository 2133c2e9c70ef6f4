import { describe, expect, test } from 'vitest';
import { always, at, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { MockControl } from '../../../native/mock/mock-control.ts';

const submit = step({ type: 'Invoke', ...at('Submit') });
const setting = (value, more?) => step({ type: 'SetValue', ...at('Customer'), value }, more);
const withWho = { params: [{ name: 'who' }], defaults: { retry: 'none' } };
const box = { x: 20, y: 480, width: 50, height: 20 };

describe('the engine does not go on past', () => {
  const nowhere = { type: 'Invoke', ...at('Nowhere') };
  const handling = (handler, more = {}) => ({
    global_recovery_handlers: { mend: handler },
    defaults: { retry: 'none' },
    ...more,
  });

  test('a fallback that failed too', async () => {
    const { run, form } = workflowHost();
    await run(formWorkflow([step(nowhere, { retry: 'none', fallback: nowhere }), submit]));
    expect(form.log).toEqual([]);
  });

  test.each([
    [
      'a value that a handler could not enter',
      [{ type: 'SetValue', ...at('Nowhere'), value: 'x' }, submit.action],
      'retry_step',
    ],
    ['a skipped step whose obstacle is still there', [nowhere], 'skip_step'],
  ])('%s', async (_, actions, resume) => {
    const { run, form } = workflowHost();
    const { failure } = await run(
      formWorkflow([step(nowhere), submit], handling({ trigger: always, actions, resume })),
    );
    expect([failure.message, form.log]).toEqual([expect.stringContaining("the handler 'mend' failed"), []]);
  });

  test('a pattern from a param that is no regular expression', async () => {
    const { run, form } = workflowHost();
    const condition = { type: 'ElementHasText', ...at('Ready'), pattern: { regex: '{param.who}' } };
    const steps = [{ ...submit, precondition: { type: 'Not', condition } }];
    const { failure } = await run(formWorkflow(steps, withWho), { params: { who: '(' } });
    expect([failure.message, form.log]).toEqual([expect.stringContaining('not a regular expression'), []]);
  });

  test('a handler’s param, when the handler runs in a subflow', async () => {
    const { run, form, write } = workflowHost();
    const filled = { type: 'ElementHasText', ...at('Customer'), pattern: { non_empty: true } };
    write('sub.yml', formWorkflow([step({ type: 'NoOp' }, { expect: filled })]));
    const handler = { trigger: always, actions: [setting('{param.who}').action], resume: 'retry_step' };
    await run(
      formWorkflow([], handling(handler, { ...withWho, phases: [{ name: 'call', subflow: 'sub.yml' }] })),
      { params: { who: 'Ann' } },
    );
    expect(form.state.customer).toBe('Ann');
  });
});

describe('a dialog that the run opened', () => {
  function failing(delayMs?) {
    const host = workflowHost();
    const complain = () => host.form.openDialog('Error', 'Failed to save.', { OK() {} });
    host.desktop.capabilities.reactsAtOnce = delayMs === undefined;
    host.form.control('Submit').onInvoke = () =>
      delayMs === undefined ? complain() : setTimeout(complain, delayMs);
    return host;
  }

  test.each([undefined, 100])('fails it, and is quoted (%s ms late)', async (delayMs) => {
    const { failure, items } = await failing(delayMs).run(formWorkflow([submit]));
    expect([failure.message, items[0].status]).toEqual([
      expect.stringMatching(/"Error", "Failed to save\."/),
      'needs_review',
    ]);
  });

  test('fails it also where it is drawn inside the window', async () => {
    const { run, form } = workflowHost();
    const drawn = (name) => new MockControl({ role: 'dialog', name, box });
    form.add(drawn('Cookies'));
    form.control('Submit').onInvoke = () => form.add(drawn('Rejected'));
    expect((await run(formWorkflow([submit]))).failure.message).toMatch(/opened: "Rejected"$/);
  });

  test('is not excused by another dialog that was matched', async () => {
    const { run, form } = failing();
    form.control('Coupon').onInvoke = () =>
      form.openDialog('Save As', '', { Save: () => form.control('Submit').onInvoke() });
    const steps = [
      step({ type: 'Invoke', ...at('Coupon') }, { expect: { type: 'DialogPresent', scope: 'form' } }),
      step({ type: 'Invoke', scope: 'form', selector: '> dialog >> [name=Save]' }),
    ];
    expect((await run(formWorkflow(steps))).failure.message).toContain('Failed to save');
  });

  test.each([
    { type: 'DialogPresent', scope: 'form' },
    { type: 'ForegroundIsDialog' },
    { type: 'ElementFound', ...at('OK') },
  ])('is a normal end once %j has matched it', async (condition) => {
    expect((await failing().run(formWorkflow([{ ...submit, expect: condition }]))).status).toBe('completed');
  });

  test('is none that was there before, or that another program shows', async () => {
    const { run, form, desktop } = workflowHost();
    const other = desktop.openOrderForm({ app: 'mail' });
    desktop.openWindow({ owner: form, title: 'Find' });
    form.control('Submit').onInvoke = () => other.openDialog('New mail', '', { OK() {} });
    expect((await run(formWorkflow([submit]))).status).toBe('completed');
  });

  test('is only reported by run_actions', async () => {
    const { agent, window } = failing();
    const steps = [{ ...submit, action: { ...submit.action, scope: 'window' } }];
    const { text } = await (
      await agent({ tools: 'automata' })
    ).ok('run_actions', { window: { hwnd: String(window) }, steps });
    expect(JSON.parse(text)).toMatchObject({
      status: 'completed',
      note: expect.stringContaining('Failed to save'),
    });
  });
});
