import { describe, expect, test } from 'vitest';
import { everyday } from '../../../e2e/rig/mock-host.ts';
import { at, formWorkflow, missing, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { MockControl } from '../../../native/mock/mock-control.ts';
import { TextBuffer } from '../../../native/mock/text-buffer.ts';

const submit = step({ type: 'Invoke', ...at('Submit') });
const setting = (value, more?) => step({ type: 'SetValue', ...at('Customer'), value }, more);
const extracting = (name, key, more?) => step({ type: 'Extract', ...at(name), key }, more);
const withWho = { params: [{ name: 'who' }], defaults: { retry: 'none' } };
const box = { x: 20, y: 480, width: 50, height: 20 };

describe('a selector with a value in it', () => {
  function payees() {
    const host = workflowHost();
    const paid = [];
    for (const who of ['Anna Berg', 'Ann']) {
      const button = new MockControl({
        role: 'button',
        name: `Pay ${who}`,
        box,
        onInvoke: () => paid.push(who),
      });
      host.form.add(new MockControl({ role: 'group', name: who, box, children: [button] }));
    }
    const pay = (selector, who = 'Ann', more = {}) =>
      host.run(formWorkflow([step({ type: 'Invoke', scope: 'form', selector })], { ...withWho, ...more }), {
        params: { who },
      });
    return { ...host, paid, pay };
  }

  test.each(['>> button[name^=Pay {param.who}]', '>> group[name~={param.who}] > button:first'])(
    '%s fails where it fits several, and lists them',
    async (selector) => {
      const { pay, paid } = payees();
      expect((await pay(selector)).failure).toMatchObject({
        code: 'ambiguous',
        message: expect.stringMatching(/Pay Anna Berg.*Pay Ann"/s),
        hint: expect.stringContaining(':first'),
        inputSent: 'no',
      });
      expect(paid).toEqual([]);
    },
  );

  test('works when it is exact or says which, and a fixed one means its first match', async () => {
    const { pay, paid } = payees();
    await pay('>> button[name=Pay {param.who}]');
    await pay('>> button[name^=Pay {param.who}]:last');
    await pay('>> group >> button[name^=Pay {param.who}]:first');
    await pay('>> button[name^=Pay Ann]');
    expect(paid).toEqual(['Ann', 'Ann', 'Anna Berg', 'Anna Berg']);
  });

  test('is held to the same in an anchor, an Extract and a condition', async () => {
    const { run, paid, form } = payees();
    const selector = '>> button[name^=Pay {param.who}]';
    const anchors = { row: { type: 'Stable', parent: 'form', selector: '>> group[name^={param.who}]' } };
    form.change('Pay Ann', { enabled: false });
    for (const steps of [
      [step({ type: 'Invoke', scope: 'row', selector: '> button' })],
      [step({ type: 'Extract', scope: 'form', selector, key: 'x' }), submit],
      [{ ...submit, precondition: { type: 'ElementEnabled', scope: 'form', selector } }],
    ]) {
      const workflow = formWorkflow(steps, { ...withWho, anchors, phase: { mount: ['form', 'row'] } });
      expect((await run(workflow, { params: { who: 'Ann' } })).failure.code).toBe('ambiguous');
    }
    expect([paid, form.state.orders]).toEqual([[], []]);
  });

  test('counts the rows that are out of view', async () => {
    const { run, form } = workflowHost();
    const choose = (selector, who) =>
      run(formWorkflow([step({ type: 'Select', scope: 'form', selector })], withWho), { params: { who } });
    expect((await choose('>> table > [name^={param.who}]', 'Item 15')).failure.message).toMatch(
      /fits 11 controls/,
    );
    expect(form.state.product).toBe('');
    await choose('>> table > [name={param.who}]', 'Item 150');
    expect(form.state.product).toBe('Item 150');
  });

  test('fails on an empty value before the pass has sent anything', async () => {
    const { run, form } = workflowHost();
    const steps = [
      submit,
      step({ type: 'Invoke', scope: 'form', selector: '>> button[name^=Cou{param.who}]' }),
    ];
    const { failure } = await run(formWorkflow(steps, withWho), { params: { who: '' } });
    expect([failure.message, failure.step, form.log]).toEqual([
      expect.stringMatching(/\{param\.who\} is empty/),
      2,
      [],
    ]);
  });
});

describe('an anchor that fits several windows', () => {
  const anchored = (selector, more = {}) =>
    formWorkflow([submit], { anchors: { form: { type: 'Root', process: 'order-form', selector } }, ...more });

  test('fails and lists them, unless it is narrowed or says which', async () => {
    const { run, form, desktop } = workflowHost();
    const top = desktop.openOrderForm({ title: 'Private' });
    expect((await run(anchored('*'))).failure).toMatchObject({
      code: 'ambiguous',
      message: expect.stringMatching(/"Private".*"Order Form"/s),
    });
    expect([form.log, top.log]).toEqual([[], []]);
    await run(anchored('[name^=Order]'));
    expect([form.state.orders.length, top.state.orders.length]).toEqual([1, 0]);
    await run(anchored('*:first'));
    expect([form.state.orders.length, top.state.orders.length]).toEqual([1, 1]);
  });

  test('fails also under the grant of the run’s own prompt, which names only one of them', async () => {
    const { run, form, desktop, openConsole, answer } = workflowHost({ allow: [] });
    const top = desktop.openOrderForm();
    openConsole();
    const [{ failure }] = await Promise.all([run(anchored('*')), answer('allow')]);
    expect([failure.code, form.log, top.log]).toEqual(['ambiguous', [], []]);
  });

  test('means the one that the run started, though the person’s is on top', async () => {
    const { run, form, desktop } = workflowHost({
      allow: [{ app: 'order-form', can: [...everyday, 'launch'] }],
    });
    const unsubscribe = desktop.subscribe(() => desktop.launched.length && (unsubscribe(), form.raise()));
    await run(anchored('*', { launch: { exe: 'order-form' }, defaults: { timeout: '5s' } }));
    expect([form.state.commands, desktop.launched[0].form.state.commands]).toEqual([[], ['Submit']]);
  });

  test('does not count a window’s own dialog', async () => {
    const { run, form, desktop } = workflowHost();
    desktop.openWindow({ owner: form, title: 'Find' });
    expect((await run(anchored('*'))).status).toBe('completed');
  });
});

test('text and keys go to the control that the step names, and to the focus where it names the window', async () => {
  const { run, form } = workflowHost();
  await run(
    formWorkflow([
      step({ type: 'TypeText', ...at('Notes'), text: 'a' }),
      step({ type: 'TypeText', scope: 'form', selector: '*', text: 'b' }),
      step({ type: 'PressKey', ...at('Quantity'), key: '{ctrl}a7' }),
    ]),
  );
  expect(form.state).toMatchObject({ customer: '', notes: 'ab', quantity: '7' });
});

describe('a value', () => {
  test.each([
    ['SetValue', { value: '{param.who}' }],
    ['TypeText', { text: '{param.who}' }],
    ['TypeText', { text: '{param.who}\n' }],
    ['PressKey', { key: '{param.who}{enter}' }],
    ['PressKey', { key: '{param.who}' }],
  ])('never presses a key through %s %j', async (type, fields) => {
    const { run, form } = workflowHost();
    const sent = [];
    form.change('Customer', { onEnter: () => sent.push(form.state.customer) });
    for (const who of ['Do not ship\nuntil Friday', 'Hold\n', 'a\tb']) {
      const { failure } = await run(formWorkflow([step({ type, ...at('Customer'), ...fields })], withWho), {
        params: { who },
      });
      expect(failure).toMatchObject({ code: 'invalid_request', inputSent: 'no' });
    }
    expect([sent, form.state.customer, form.state.quantity]).toEqual([[], '', '1']);
  });

  test('is refused before the keys in front of it are pressed', async () => {
    const { run, form } = workflowHost();
    const steps = [step({ type: 'PressKey', ...at('Quantity'), key: '{ctrl}a{delete}{param.who}' })];
    await run(formWorkflow(steps, withWho), { params: { who: '1\n2' } });
    expect(form.log).toEqual([]);
  });

  test('that JSON may have rounded is refused, and a small one is not given an exponent', async () => {
    const { agent, window, form } = workflowHost();
    const setTo = async (value) =>
      (await agent()).call('set_value', { window, selector: '[name=Customer]', value });
    const long = JSON.parse('12345678901234567890');
    const steps = [step({ ...setting(long).action, scope: 'window' })];
    const replies = [
      await setTo(long),
      await (
        await agent({ tools: 'automata' })
      ).call('run_actions', { window: { hwnd: String(window) }, steps }),
    ];
    for (const { text } of replies) expect(text).toMatch(/too many digits.*as a string/s);
    expect(form.state.customer).toBe('');
    await setTo(1e-7);
    expect(form.state.customer).toBe('0.0000001');
  });

  test('leaves the step’s own last line break a key', async () => {
    const { run, form } = workflowHost();
    const sent = [];
    form.change('Customer', { onEnter: () => sent.push(form.state.customer) });
    await run(formWorkflow([step({ type: 'TypeText', ...at('Customer'), text: '{param.who}\n' })], withWho), {
      params: { who: 'Ann' },
    });
    expect(sent).toEqual(['Ann']);
  });

  test.each([
    { type: 'SetValue', value: 'AB-123456' },
    { type: 'TypeText', text: 'AB-123456' },
  ])('that the field cuts short fails %j', async (action) => {
    const { run, form } = workflowHost();
    form.change('Customer', { buffer: new TextBuffer('', 5) });
    const { failure } = await run(
      formWorkflow([step({ ...action, ...at('Customer') }), submit], { defaults: { retry: 'none' } }),
    );
    expect([failure.message, form.state.orders]).toEqual([expect.stringContaining('holds "AB-12"'), []]);
  });
});

describe('a token with no value', () => {
  test.each([
    ['an Extract that found nothing', [extracting('Nowhere', 'x'), setting('{output.x}')]],
    [
      'one that found nothing this time',
      [extracting('Quantity', 'x'), extracting('Nowhere', 'x'), setting('{output.x}')],
    ],
    [
      'an expression on one',
      [extracting('Nowhere', 'x'), step({ type: 'Eval', key: 'y', expr: 'x + 5' }), setting('{output.y}')],
    ],
    [
      'an expect on one',
      [
        extracting('Nowhere', 'x'),
        setting('a', {
          expect: { type: 'ElementHasText', ...at('Customer'), pattern: { contains: '{output.x}' } },
        }),
      ],
    ],
    ['an unset variable of the environment', [submit, setting('{env.UNSET}')]],
    ['a default that holds one', [submit, setting('{param.who}')]],
  ])('from %s fails its step', async (_, steps) => {
    const { run, form } = workflowHost({ allow: [{ app: 'order-form', can: [...everyday, 'exec'] }] });
    const params = [{ name: 'who', default: '{env.UNSET}/x' }];
    const { failure } = await run(formWorkflow([...steps, submit], { params }), { env: {} });
    expect([failure.message, form.log]).toEqual([expect.stringMatching(/has no value/), []]);
  });

  test('is empty in a condition, so its step can be guarded', async () => {
    const { run, form } = workflowHost();
    const precondition = { type: 'EvalCondition', expr: "x != ''" };
    const steps = [extracting('Nowhere', 'x'), setting('{output.x}', { precondition }), submit];
    expect((await run(formWorkflow(steps))).status).toBe('completed');
    expect(form.state.orders).toEqual([{ customer: '', quantity: '1' }]);
  });
});

test('an Extract that is tried again gives what it read last', async () => {
  const { start, form } = workflowHost();
  const again = {
    retry: { fixed: { count: 1, delay: '0s' } },
    expect: { type: 'EvalCondition', expr: "x != ''" },
  };
  const run = await start(formWorkflow([extracting('Notes', 'x', again), setting('{output.x}')]));
  run.events.subscribe(
    ({ message }) => message?.startsWith('poll') && form.control('Notes').buffer.replace('42'),
  );
  await run.done;
  expect([form.state.customer, run.outputs]).toEqual(['42', { x: '42' }]);
});

test('an Extract of many gives the rows out of view too', async () => {
  const extract = {
    type: 'Extract',
    scope: 'form',
    selector: '>> table > data item',
    attribute: 'name',
    multiple: true,
    key: 'rows',
  };
  const { outputs } = await workflowHost().run(formWorkflow([step(extract)]));
  expect(outputs.rows).toEqual(Array.from({ length: 200 }, (_, row) => `Item ${row + 1}`));
});

test('"retry: none" means none, whatever the defaults say', async () => {
  const { run, form } = workflowHost();
  await run(
    formWorkflow([{ ...submit, expect: missing, retry: 'none' }], {
      defaults: { retry: { fixed: { count: 2, delay: '0s' } } },
    }),
  );
  expect(form.state.orders).toHaveLength(1);
});

test('what the application hides is neither found nor pressed', async () => {
  const { run, form } = workflowHost();
  const found = step({ type: 'NoOp' }, { expect: { type: 'ElementFound', ...at('Coupon') } });
  form.control('Submit').onInvoke = () => (form.control('Coupon').hidden = true);
  const defaults = { retry: 'none' };
  expect((await run(formWorkflow([found, submit, found], { defaults }))).failure.step).toBe(3);
  expect(
    (await run(formWorkflow([step({ type: 'Invoke', ...at('Coupon') })], { defaults }))).failure.code,
  ).toBe('not_found');
  expect(form.state.commands).toEqual([]);
});
