import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { at, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { pickOption } from '../../../native/port/index.ts';

const customer = { selector: 'edit[name=Customer]' };
const actAlone = { allow: [{ app: 'order-form', can: ['see', 'act'] }] };
const untested = (form) => form.all().forEach((control) => (control.faithful = []));
const kindsIn = (form) => [...new Set(form.log.map(({ kind }) => kind))];

const calls = [
  ['set_value', { ...customer, value: 'Ada' }],
  ['type', { ...customer, text: 'Ada' }],
  ['set_value', { selector: '[name=Gift wrap]', value: 'true' }],
  ['set_value', { selector: '[name=Size]', value: 'La' }],
  ['click', { selector: '[name=Submit]' }],
  ['menu', { path: ['File', 'New'] }],
];

test.each(calls)(
  'with no twin test, %s %j takes real input, and is not confirmed without',
  async (tool, args) => {
    const replies = [];
    for (const options of [{}, actAlone]) {
      const { form, window, agent } = mockHost(options);
      untested(form);
      const reply = await (await agent()).ok(tool, { window, ...args });
      replies.push([
        reply.field('route'),
        reply.field('effect'),
        /"input" ability would help/.test(reply.text),
      ]);
    }
    expect([replies[0][0], replies[0][2]]).toEqual(['foreground', false]);
    expect(replies[1]).toEqual(['semantic', 'unverified', true]);
  },
);

test('an edit that Stop ends says how far it came', async () => {
  const { form, window, agent, desktop, operator } = mockHost();
  untested(form);
  desktop.afterChunk = () => form.state.customer === 'Ada' && void operator.call('stop', { cause: 'button' });
  const { code, text } = await (
    await agent()
  ).call('set_value', { window, ...customer, value: 'Ada Lovelace' });
  expect([code, form.state.customer]).toEqual(['user_interrupted', 'Ada']);
  expect(text).toMatch(/input_sent: yes[^]*after [23] of 12 characters[^]*was not left/);
});

test.each([
  { type: 'SetValue', ...at('Customer'), value: 'Ada' },
  { type: 'TypeText', ...at('Customer'), text: 'Ada' },
  { type: 'SetToggle', ...at('Gift wrap'), state: true },
  { type: 'Select', ...at('Express') },
  { type: 'Invoke', ...at('Submit') },
  { type: 'Menu', scope: 'form', path: ['File', 'New'] },
])(
  'without input, a $type that would not be heard is refused unsent, and its rule is offered',
  async (action) => {
    const { form, run, operator } = workflowHost(actAlone);
    untested(form);
    const { failure } = await run(formWorkflow([step(action)]));
    expect(failure).toMatchObject({
      code: 'permission_denied',
      hint: expect.stringMatching(/can: \[.*act, input]/),
    });
    expect(form.log).toEqual([]);
    await expect
      .poll(() => operator.state.policy.offered)
      .toMatchObject([{ app: 'order-form', name: 'test' }]);
    expect((await run(formWorkflow([step({ ...action, route: 'semantic' })]))).status).toBe('completed');
    expect(kindsIn(form)).not.toContain('input');
  },
);

test("a workflow's SetValue stays in the field only if the next step presses a key there", async () => {
  const leftBy = async (...more) => {
    const { form, run } = workflowHost();
    untested(form);
    await run(formWorkflow([step({ type: 'SetValue', ...at('Customer'), value: 'Ada' }), ...more]));
    return form.log.filter(({ action }) => action?.type === 'focus').map(({ control }) => control);
  };
  expect(await leftBy()).toEqual(['Submit', 'Customer']);
  expect(await leftBy(step({ type: 'PressKey', ...at('Customer'), key: '{enter}' }))).toEqual([]);
});

test('an option is taken by its beginning only if no other has it, and never by a part of a number', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[ab]{1,4}$/), { minLength: 1 });
  fc.assert(
    fc.property(names, fc.stringMatching(/^[ab]{1,3}$/), (all, label) => {
      const pick = () =>
        pickOption(
          all.map((name) => ({ name })),
          label,
          'the list',
        ).name;
      const fitting = all.includes(label) ? [label] : all.filter((name) => name.startsWith(label));
      if (fitting.length === 1) expect(pick()).toBe(fitting[0]);
      else expect(pick).toThrow();
    }),
  );
  expect(() => pickOption([{ name: 'Port 12' }], 'Port 1', 'the list')).toThrow('There is no');
});
