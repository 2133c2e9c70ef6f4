import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { entry, office } from '../../../e2e/rig/batches.ts';
import { at, eventually, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { MockControl } from '../../../native/mock/index.ts';

const sheetOf = (customers) =>
  ['no,customer', ...customers.map((name, index) => `${index + 1},${name}`)].join('\n');
const names = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
const statuses = ({ items }) => items.map(({ status }) => status);

/** Has Submit do `react` for the customers that start with "bad", and take the order for the others. */
function rejecting({ form }, react) {
  const submit = form.control('Submit');
  const takeOrder = submit.onInvoke;
  submit.onInvoke = () => (form.state.customer.startsWith('bad') ? react() : takeOrder());
}

describe('a run holds its applications:', () => {
  test('two batches on one form take turns, and each row has its own values', async () => {
    const { each, entered, start, operator } = office();
    const [first, second] = [names('a', 20), names('b', 20)];
    // A third run has the form until both wait for it, however long their sheets take to read.
    const idle = step({ type: 'Focus', ...at('Customer') });
    const holder = await start(formWorkflow([idle, idle]), { stepByStep: true });
    holder.allowSteps(1);
    await eventually(() => holder.summary.position?.step).toBe(2);
    const both = Promise.all([each(sheetOf(first)), each(sheetOf(second), { name: 'other.csv' })]);
    const logs = async () =>
      Promise.all(
        (await operator.call('listRuns', {})).map(({ id }) => operator.call('readRun', { runId: id })),
      );
    await eventually(async () => JSON.stringify(await logs()).match(/waiting for its turn/g)).toHaveLength(2);
    holder.allowSteps(Infinity);
    await Promise.all([holder.done, both]);
    expect(entered().toSorted()).toEqual([...first, ...second].map((name) => `${name} 999`).sort());
    expect(
      entered()
        .map(([letter]) => letter)
        .join(''),
    ).toContain('abab');
  });

  test('two runs that want two applications in opposite orders both finish', async () => {
    const host = workflowHost({ allow: [{ app: '*', can: ['see', 'act'] }] });
    const other = host.desktop.openOrderForm({ app: 'other' });
    const anchors = { other: { type: 'Root', process: 'other', selector: '*' } };
    const working = (name, scopes) => {
      const on = (action) => scopes.map((scope) => step({ ...action, scope }));
      const steps = [
        ...on({ type: 'SetValue', ...at('Customer'), value: name }),
        ...on({ type: 'Invoke', ...at('Submit') }),
      ];
      return host.run(formWorkflow(steps, { anchors, phase: { mount: scopes } }));
    };
    await Promise.all([working('a', ['form', 'other']), working('b', ['other', 'form'])]);
    // Either may have the first turn, but it has it in both.
    const [inForm, inOther] = [host.form, other].map(({ state }) =>
      state.orders.map(({ customer }) => customer),
    );
    expect(inForm.toSorted()).toEqual(['a', 'b']);
    expect(inOther).toEqual(inForm);
  });

  test('an agent may read, and work another process; to act there it waits, and is told for whom', async () => {
    const host = workflowHost();
    const { form, window, desktop, operator } = host;
    const steps = [
      step({ type: 'SetValue', ...at('Customer'), value: 'run' }),
      step({ type: 'Invoke', ...at('Submit') }),
    ];
    const run = await host.start(formWorkflow(steps), { stepByStep: true });
    run.allowSteps(1);
    await eventually(() => run.summary.position?.step).toBe(2);
    const agent = await host.agent();
    const setting = { selector: '[name=Customer]', value: 'agent' };
    await agent.ok('snapshot', { window });
    await agent.ok('set_value', { window: desktop.openOrderForm().handle, ...setting });
    const waiting = agent.ok('set_value', { window, ...setting });
    await eventually(() => operator.state.sessions.at(-1).steps.at(-1).log.join()).toContain(
      'held by the run of "test" for cli',
    );
    run.allowSteps(Infinity);
    await Promise.all([run.done, waiting]);
    expect([form.state.orders[0].customer, form.state.customer]).toEqual(['run', 'agent']);
  });
});

describe('after a failed row', () => {
  const mixed = ['Ann', ...names('bad', 6), 'Bo'];
  const expected = ['done', ...Array(6).fill('needs_review'), 'done'];

  test('its dialogs are cancelled, its result quotes them, and six in a row are no reason to give up', async () => {
    const host = office();
    const pressed = [];
    const button = (name) => ({ [name]: () => pressed.push(name) });
    rejecting(host, () =>
      host.form
        .openDialog('Save As', 'Choose', { ...button('Save'), ...button('Cancel') })
        .openDialog('Error', 'No such customer', button('OK')),
    );
    const run = await host.each(sheetOf(mixed));
    expect([statuses(run), host.entered()]).toEqual([expected, ['Ann 999', 'Bo 999']]);
    expect(pressed).toEqual(Array(6).fill(['OK', 'Cancel']).flat());
    const { said, frame } = run.items[1].failure;
    expect([said, existsSync(frame)]).toEqual(['"Error", "No such customer"', true]);
  });

  test('a message beside the form is quoted too, though it is the same as for the row before', async () => {
    const accepted = { type: 'ElementFound', scope: 'form', selector: '>> [name^=Submitted]' };
    const host = office(entry({}, [step({ type: 'NoOp' }, { expect: accepted, retry: 'none' })]));
    const status = host.form.control('Ready');
    rejecting(host, () => (status.name = 'Unknown customer'));
    const run = await host.each(sheetOf(mixed));
    expect([statuses(run), run.items[6].failure.said]).toEqual([expected, '"Unknown customer"']);
  });

  test('an option that the list does not have is the row’s fault, and a missing field is the desktop’s', async () => {
    const choosing = [
      step({ type: 'SetValue', ...at('Size'), value: '{param.customer}' }, { retry: 'none' }),
    ];
    const host = office(formWorkflow(choosing, { params: [{ name: 'customer' }] }));
    expect((await host.each(sheetOf(names('bad', 7)))).counts.pending).toBe(0);
    host.form.remove('Size');
    const { counts, failure } = await host.each(sheetOf(names('x', 7)), { start: 'restart' });
    expect([counts.pending, failure.message]).toEqual([2, expect.stringContaining('Gave up after 5')]);
  });

  test('a dialog that cannot be cancelled stops the batch, and is never accepted', async () => {
    const host = office(entry(), ['see', 'act']);
    let accepted = false;
    rejecting(host, () =>
      host.form.openDialog('Duplicate', 'Enter it anyway?', { Yes: () => (accepted = true), Always() {} }),
    );
    const run = await host.each(sheetOf(['bad', 'Ann']));
    expect([statuses(run), accepted]).toEqual([['needs_review', 'pending'], false]);
    expect(run.failure.message).toMatch(/could not be cancelled: "Duplicate"/);
  });

  test('nothing is done after Stop', async () => {
    const host = office();
    rejecting(host, () => {
      host.form.openDialog('Error', 'No', { OK() {} });
      host.engine.authority.stop.pull('button');
    });
    await host.each(sheetOf(['bad', 'Ann']));
    expect(host.form.owned.map(({ title }) => title)).toEqual(['Error']);
  });

  test.each([
    ['a process that it started', true, ['Discard']],
    ['the person’s process', false, ['Cancel']],
  ])(
    'a window that it made is closed, and changes are discarded only in %s',
    async (_, launches, answers) => {
      const workflow = entry(launches ? { launch: { exe: 'order-form', wait: 'new_pid' } } : {});
      const host = office(workflow, ['see', 'act', 'input', 'window', 'launch']);
      const { desktop } = host;
      const pressed = [];
      let made;
      const { operate } = desktop.windows;
      desktop.windows.operate = async (handle, operation, signal) => {
        if (operation.type !== 'close' || handle !== made.handle) return operate(handle, operation, signal);
        const answer = (name) => [
          name,
          () => (pressed.push(name), name === 'Discard' && setImmediate(() => made.close())),
        ];
        made.openDialog(
          'Close',
          'Save the changes?',
          Object.fromEntries(['Save', 'Discard', 'Cancel'].map(answer)),
        );
      };
      const unsubscribe = desktop.subscribe(() => {
        const form = launches ? desktop.launched[0]?.form : host.form;
        if (!form?.state.customer) return;
        unsubscribe();
        form.control('Quantity').enabled = false;
        made = launches ? form : desktop.openWindow({ app: 'order-form', pid: form.process.pid });
      });
      await host.each(sheetOf(['Ann']));
      expect([pressed, host.form.isOpen]).toEqual([answers, true]);
    },
  );
});

describe('verify', () => {
  const stored = (list) => ({ type: 'ElementHasText', ...at(list), pattern: { exact: '{param.amount}' } });
  const lookUp = [
    step({ type: 'SetValue', ...at('Notes'), value: '{param.customer}' }),
    step({ type: 'Invoke', ...at('Find') }, { expect: stored('Found'), retry: 'none' }),
  ];
  const verified = (steps?) =>
    entry({ verify: [{ name: 'look up', mount: ['form'], steps: lookUp }] }, steps);

  /** It always says that it has saved. `spoil` gives the records that it really keeps. */
  function bookkeeper(spoil, workflow = verified()) {
    const host = office(workflow);
    const { form } = host;
    const records = [];
    const box = { x: 330, y: 450, width: 100, height: 24 };
    const found = new MockControl({ role: 'text', name: 'Found', value: '-', box: { ...box, x: 440 } });
    const find = () =>
      (found.value =
        records.flatMap(([customer, amount]) => (customer === form.state.notes ? amount : [])).join() || '-');
    form.add(found, new MockControl({ role: 'button', name: 'Find', box, onInvoke: find }));
    const status = form.control('Ready');
    form.control('Submit').onInvoke = () => {
      records.push(...spoil([form.state.customer, form.state.quantity]));
      status.name = 'Saved';
    };
    return { ...host, records };
  }

  test('no row is done that the application dropped, cut short, doubled or misfiled, and every sound one is', async () => {
    const faults = {
      c3: () => [],
      c13: ([customer, amount]) => [[customer, amount.slice(0, -1)]],
      c23: (record) => [record, record],
      c33: ([, amount]) => [['someone else', amount]],
    };
    const { each, records } = bookkeeper((record) => faults[record[0]]?.(record) ?? [record]);
    const text = [
      'no,customer,amount',
      ...names('c', 40).map((name, index) => `${index},${name},${100 + index}`),
    ].join('\n');
    for (const start of ['fresh', 'resume']) {
      const { items } = await each(text, { start, reviewed: start === 'resume' });
      const doubted = items.filter(({ status }) => status !== 'done');
      expect(doubted.map(({ params, status, verified }) => [params.customer, status, verified])).toEqual(
        Object.keys(faults).map((customer) => [customer, 'needs_review', false]),
      );
      expect(records).toHaveLength(40);
    }
  });

  test('settles a row that failed after it was stored, and one that Stop cut off', async () => {
    const never = step(
      { type: 'NoOp' },
      { expect: { type: 'ElementFound', ...at('Nowhere') }, retry: 'none' },
    );
    const host = bookkeeper(
      (record) => {
        if (record[0] === 'Bo') host.engine.authority.stop.pull('button');
        return [record];
      },
      verified([never]),
    );
    const text = 'no,customer,amount\n1,Ann,1\n2,Bo,2\n';
    expect(statuses(await host.each(text))).toEqual(['done', 'needs_review']);
    await host.operator.call('resume', {});
    expect([(await host.each(text, { start: 'resume' })).status, host.records.length]).toEqual([
      'completed',
      2,
    ]);
  });

  test('also decides a single run', async () => {
    const { run } = bookkeeper(() => []);
    const { status, failure } = await run(verified(), { params: { customer: 'Ann' } });
    expect([status, failure.message]).toEqual(['failed', expect.stringMatching(/^verify: /)]);
  });

  test.each([
    [{ steps: [step({ type: 'NoOp' }, { once: true })] }, /only looks/],
    [{ steps: lookUp }, /not mounted here/],
    [{ flow_control: { condition: { type: 'Always' }, go_to: 'main' } }, /phase.*"main"/],
    [{ name: 'main', steps: [] }, /used twice/],
  ])('the checker refuses %j', (phase, message) => {
    expect(() => workflowHost().load(entry({ verify: [{ name: 'check', ...phase }] }))).toThrow(message);
  });
});
