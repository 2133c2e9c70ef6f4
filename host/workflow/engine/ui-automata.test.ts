// What UI Automata's files may hold, and what it must mean here.
import { describe, expect, test } from 'vitest';
import { at, formWorkflow, step, submitSteps, workflowHost } from '../../../e2e/rig/workflows.ts';
import { checkWorkflow } from '../format/load.ts';
import { parseKeys } from '../language/keys.ts';
import { compileRegex } from '../language/regex.ts';

const submit = step({ type: 'Invoke', ...at('Submit') });
const setting = (value, more = {}) => step({ type: 'SetValue', ...at('Customer'), value, ...more });
const patient = { timeout: '20s' };
const severities = (workflow) =>
  checkWorkflow({ yaml: JSON.stringify(workflow), folder: '/nowhere' }).findings.map(
    ({ severity }) => severity,
  );

describe.each(['Stable', 'Ephemeral'])('an anchor of type %s with no parent', (type) => {
  test('is a top-level window, which need not be open when it is mounted', async () => {
    const { run, form } = workflowHost();
    const anchors = { question: { type, selector: '[role=dialog]' } };
    const steps = [
      step({ type: 'Invoke', ...at('Reset') }, { expect: { type: 'DialogPresent', scope: 'form' } }),
      step(
        { type: 'Invoke', scope: 'question', selector: '>> [name=No]' },
        { expect: { type: 'WindowClosed', anchor: 'question' } },
      ),
    ];
    const visit = (name) => ({ name, mount: ['form', 'question'], unmount: ['question'], steps });
    const phases = [visit('first'), visit('second')];
    expect((await run(formWorkflow([], { anchors, phases, defaults: patient }))).failure).toBeUndefined();
    expect(form.state.commands).toEqual(['Reset', 'No', 'Reset', 'No']);
  });

  test('is held to its process, and can be a parent', async () => {
    const { run, form, desktop } = workflowHost();
    const other = desktop.openOrderForm({ app: 'other' });
    const anchors = {
      own: { type, process: 'order-form', selector: '*' },
      button: { type, parent: 'own', selector: '>> [name=Submit]' },
    };
    const steps = [step({ type: 'Invoke', scope: 'button', selector: '*' })];
    await run(formWorkflow(steps, { anchors, phase: { mount: ['own', 'button'] }, defaults: patient }));
    expect([form.state.orders.length, other.state.orders.length]).toEqual([1, 0]);
  });
});

test.each(['1.2.0', '2.0', 'v3', '2026-01-31', 0, 1])('the version %j loads', (version) =>
  expect(severities(formWorkflow([submit], { version }))).toEqual([]),
);

test.each([
  [{ contains: 'd', non_empty: true }, 'Ada', true],
  [{ regex: '^\\d*$', non_empty: true }, '', false],
  [{ starts_with: 'A', contains: 'd' }, 'Ada', true],
  [{ starts_with: 'B', contains: 'd' }, 'Ada', false],
  [{ exact: 'Ada', regex: 'z' }, 'Ada', false],
])('each test of %j must hold: %j gives %j', async (pattern, text, holds) => {
  const { run, form } = workflowHost();
  form.control('Customer').buffer.replace(text);
  const precondition = { type: 'ElementHasText', ...at('Customer'), pattern };
  expect((await run(formWorkflow([{ ...submit, precondition }], { defaults: patient }))).status).toBe(
    'completed',
  );
  expect(form.state.orders).toHaveLength(Number(holds));
});

describe('a percentage outside the box', () => {
  const clickAt = (name, x_pct, y_pct) =>
    formWorkflow([step({ type: 'ClickAt', ...at(name), x_pct, y_pct, kind: 'left' }, { retry: 'none' })], {
      defaults: patient,
    });

  test.each([
    ['Reset', 110, 50, 'Coupon'],
    ['Reset', '+1.1e2', '.5', 'Coupon'],
    ['Coupon', -50, -75, 'Submit'],
  ])('of %s, at %j, %j, clicks %s', async (name, x, y, pressed) => {
    const { run, form } = workflowHost();
    expect((await run(clickAt(name, x, y))).failure).toBeUndefined();
    expect(form.state.commands).toEqual([pressed]);
  });

  test('stays inside the window', async () => {
    const { run, form } = workflowHost();
    expect((await run(clickAt('Reset', 600, 50))).failure).toMatchObject({
      message: expect.stringMatching(/outside/),
      inputSent: 'no',
    });
    expect(form.log).toEqual([]);
  });
});

test('of a param that is declared twice, the last default counts, and it stays required or secret', async () => {
  const { run, form, load } = workflowHost();
  const twice = (first) =>
    formWorkflow([setting('{param.who}')], {
      params: [
        { name: 'who', ...first },
        { name: 'who', default: 'Bob' },
      ],
      defaults: patient,
    });
  await run(twice({ default: 'Ada' }));
  expect(form.state.customer).toBe('Bob');
  await expect(run(twice({}))).rejects.toThrow('needs a value for "who".');
  expect(load(twice({ secret: true })).flow.workflow.params).toMatchObject([{ secret: true }]);
});

test('a param may give a whole selector, or the key of an output', async () => {
  const { run, form } = workflowHost();
  const field = { scope: 'form', selector: '{param.field}' };
  const steps = [
    setting('Ada', field),
    step({ type: 'Extract', ...field, key: '{param.as}' }),
    step({ type: 'Eval', key: 'n', expr: '3. + 1', output: '{param.as}_count' }),
  ];
  const workflow = formWorkflow(steps, { params: [{ name: 'field' }, { name: 'as' }], defaults: patient });
  const { outputs } = await run(workflow, { params: { field: '>> edit[name=Notes]', as: 'note' } });
  expect([form.state.notes, outputs]).toEqual(['Ada', { note: 'Ada', note_count: '4' }]);
  const { failure } = await run(workflow, { params: { field: '>> edit', as: 'note' } });
  expect([failure.code, form.state.customer]).toEqual(['ambiguous', '']);
});

const jump = { name: 'jump', flow_control: { condition: { type: 'Always' }, go_to: 'jump' } };
const closing = (selector) => formWorkflow([step({ type: 'CloseWindow', scope: 'form', selector })]);

test.each([
  ['a name on a step', formWorkflow([{ ...submit, name: 'first' }]), ['warning']],
  ['a type on a param', formWorkflow([submit], { params: [{ name: 'a', type: 'string' }] }), ['warning']],
  ['a target on NoOp', formWorkflow([step({ type: 'NoOp', ...at('Submit') })]), ['warning', 'warning']],
  [
    'a scope on the window in front',
    formWorkflow([step({ type: 'ClickForeground', scope: 'form', name: 'OK' })]),
    ['warning'],
  ],
  ['the selector * on a window', closing('*'), ['warning']],
  ['another selector on a window', closing('> dialog'), ['error']],
  ['an unknown token in an intent', formWorkflow([{ ...submit, intent: 'pay {param.who}' }]), ['warning']],
  ['an empty list of phases', formWorkflow([], { phases: [] }), ['warning']],
  ['a mount on a jump', formWorkflow([], { phases: [{ ...jump, mount: ['form'] }] }), ['warning']],
  [
    'a step that counts on that mount',
    formWorkflow([], {
      phases: [
        { ...jump, mount: ['form'] },
        { name: 'b', steps: submitSteps('form') },
      ],
    }),
    ['warning', 'error'],
  ],
])('%s is an error only if passing over it changes the result', (_, workflow, found) =>
  expect(severities(workflow)).toEqual(found),
);

test.each([
  ['\\w+', '«Zoë_1»', 'Zoë_1'],
  ['\\W+', 'é, è', ', '],
  ['\\bé\\w\\b', 'aéz ét', 'ét'],
  ['[\\w-.]+', ' é-a.b ', 'é-a.b'],
  ['\\d+', 'no ٤٢', '٤٢'],
  ['[[:alpha:][:digit:]]+', ': a1 ]', 'a1'],
  ['[[:punct:]]+', 'a[`~/]b', '[`~/]'],
  ['\\pL\\-\\p{Lu}', 'é-É', 'é-É'],
  ['\\x{e9}{2}}]', 'éé}]', 'éé}]'],
  ['[a\\-c]+\\\\w', 'ba-c\\w', 'a-c\\w'],
])('the pattern %s finds its text in %j', (pattern, text, found) =>
  expect(compileRegex(pattern).exec(text)?.[0]).toBe(found),
);

test('an escape that means nothing is refused, not taken for its letter', () =>
  expect(() => compileRegex('a\\Z')).toThrow('not a regular expression'));

test('a pattern that would take long to compile is refused', () =>
  expect(() => compileRegex('\\b\\w'.repeat(101))).toThrow('limit of 200'));

test('keys may have their Windows names', () =>
  expect(parseKeys('{LCTRL}{RSHIFT}{NEXT}{LMENU}{PRIOR}')).toEqual(
    parseKeys('{ctrl}{shift}{pagedown}{alt}{pageup}'),
  ));
