import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { editorHost } from '../../../e2e/rig/editor.ts';
import { addToLibrary, ORDER } from '../../../e2e/rig/order-workflow.ts';
import { eventually, formWorkflow, step } from '../../../e2e/rig/workflows.ts';
import { MockControl } from '../../../native/mock/mock-control.ts';
import { haltOf } from '../../contract/index.ts';

const box = { x: 330, y: 450, width: 120, height: 28 };
const labelsOf = ({ failure }) => failure.lost?.offers.map(({ label }) => label);
const mendBy = (host, { failure }) =>
  host.call('editWorkflow', {
    file: failure.file,
    edit: { type: 'mend', mend: failure.lost.offers[0].mend },
  });

test('a button that was renamed and moved is offered, never used unasked, and mended everywhere at once', async () => {
  const host = editorHost();
  host.form.change('Submit', { name: 'Send {now}', box });
  const failed = await host.runFile();
  expect(host.form.state).toMatchObject({ orders: [], commands: [] });
  expect(host.textOf()).toBe(ORDER);
  expect(failed.failure).toMatchObject({
    frameRect: host.form.info.bounds,
    lost: { label: 'the button “Submit”' },
  });
  expect(failed.failure.lost.offers[0]).toMatchObject({
    label: 'the button “Send {now}”',
    bounds: host.form.boundsOf('Send {now}'),
  });

  await mendBy(host, failed);
  const selector = String.raw`">> [role=button][name=\"Send {workflow.brace}now}\"]"`;
  expect(host.textOf()).toBe(ORDER.replace(/".>.button.name=Submit."|'.*Submit.*'/g, selector));
  expect((await host.runFile()).status).toBe('completed');
  expect(host.form.state.orders).toEqual([{ customer: 'Ada', quantity: '2' }]);
  await expect(mendBy(host, failed)).rejects.toThrow(/no longer has that selector/);
});

test('a field with a wholly new name comes before those that other steps use, and no password field is offered', async () => {
  const host = editorHost();
  host.form.change('Quantity', { name: 'How many' });
  expect(labelsOf(await host.runFile())).toEqual([
    'the field “How many”',
    'the field “Notes”',
    'the field “Customer”',
  ]);
});

test('a button whose new name tells nothing comes first, since the others were there when it worked', async () => {
  const host = editorHost();
  await host.runFile();
  host.form.change('Submit', { hidden: true });
  host.form.add(new MockControl({ role: 'button', name: 'Abschicken', box }));
  expect(labelsOf(await host.runFile())[0]).toBe('the button “Abschicken”');
});

test('what shows in place of a sign of success is offered only if it reads alike', async () => {
  const host = editorHost();
  const lostAfter = async (name) => {
    host.form.change('Submit', { onInvoke: () => (host.form.all().at(-1).name = name) });
    return (await host.runFile()).failure.lost;
  };
  expect(await lostAfter('Out of stock')).toBeUndefined();
  expect(await lostAfter('Order submitted')).toMatchObject({
    isEvidence: true,
    offers: [{ label: 'the text “Order submitted”' }],
  });
});

/** The form with a group of two buttons, and a run of these steps. */
async function runInGroup(steps, { anchors = {}, params = { size: 'Small' } } = {}) {
  const host = editorHost();
  const pressed = [];
  const children = ['Small', 'Large'].map(
    (name) => new MockControl({ role: 'button', name, box, onInvoke: () => pressed.push(name) }),
  );
  host.form.add(new MockControl({ role: 'group', name: 'Parcel size', box, children }));
  const workflow = formWorkflow(steps, {
    params: [{ name: 'size' }],
    defaults: { retry: 'none' },
    anchors,
    phase: { mount: ['form', ...Object.keys(anchors)] },
  });
  writeFileSync(host.file, JSON.stringify(workflow, undefined, 1));
  return { host, pressed, failed: await host.runFile(params) };
}
const invoke = (selector, scope = 'form') => step({ type: 'Invoke', scope, selector });

test.each([
  [
    [invoke('>> group[name=Box] > [name={param.size}]'), invoke('>> group[name=Box] > button[name=Small]')],
    {},
  ],
  [
    [invoke('> [name={param.size}]', 'box'), invoke('> button[name=Small]', 'box')],
    { box: { type: 'Stable', parent: 'form', selector: '>> group[name=Box]' } },
  ],
])('what holds a control is mended, and a value below it stays a value', async (steps, anchors) => {
  const { host, pressed, failed } = await runInGroup(steps, { anchors });
  expect(labelsOf(failed)).toEqual(['the group “Parcel size”']);
  await mendBy(host, failed);
  await host.runFile({ size: 'Large' });
  expect(pressed).toEqual(['Large', 'Small']);
});

test('a button that has left its group is found again', async () => {
  const { host, failed } = await runInGroup([invoke('>> tool bar[name=Main] > button[name=Submit]')]);
  await mendBy(host, failed);
  await host.runFile({ size: '' });
  expect(host.form.state.orders).toHaveLength(1);
});

test('nothing is offered where a row’s value fits nothing, or an option is not in its list', async () => {
  const byName = await runInGroup([invoke('>> group > button[name={param.size}]')], {
    params: { size: 'Smal' },
  });
  const option = await runInGroup([
    step({ type: 'SetValue', scope: 'form', selector: '>> combo box', value: 'Huge' }),
  ]);
  expect([byName, option].map(({ failed }) => [failed.status, failed.failure.lost])).toEqual([
    ['failed', undefined],
    ['failed', undefined],
  ]);
  expect(option.failed.failure.plain.problem).toContain('Huge');
});

test.each(['Root', 'Session'])(
  'a %s window with a new title is mended, in the subflow that names it',
  async (type) => {
    const host = editorHost();
    const subflow = addToLibrary(
      host.home,
      'sub.yaml',
      ORDER.replace('"*"', '"[name=Orders 1.0]"').replace('Root', type),
    );
    writeFileSync(
      host.file,
      'name: outer\nphases: [{ name: all, subflow: sub.yaml, params: { customer: Bo } }]',
    );
    const failed = await host.runFile({});
    expect(failed.failure).toMatchObject({
      file: subflow,
      plain: { problem: 'The window “Orders 1.0” of order-form is not open.' },
    });
    await mendBy(host, failed);
    await host.runFile({});
    expect(host.form.state.orders).toEqual([{ customer: 'Bo', quantity: '2' }]);
  },
);

test('a failure says in plain words what was done and awaited, and what the application said', async () => {
  const host = editorHost();
  host.form.change('Submit', {
    onInvoke: () => host.form.openDialog('Error', 'No such customer.', { OK() {} }),
  });
  const closed =
    '{ type: AnyOf, conditions: [{ type: DialogAbsent, scope: form }, { type: ElementFound, scope: form, selector: ">> dialog > button[name=Replace]" }] }';
  writeFileSync(host.file, ORDER.replace(/\{[^{]*Submitted.*/, closed));
  expect((await host.runFile()).failure).toMatchObject({
    step: 3,
    said: '"Error", "No such customer."',
    plain: {
      problem: 'The application did not respond as expected.',
      tried: 'Press the button “Submit”',
      waitedFor: 'no dialog is open, or the button “Replace” is there',
      instead: 'dialog "Error"; the button “Replace” was not there',
    },
  });
});

test('the labels of a form that the run opened are not what the application said', async () => {
  const host = editorHost();
  const open = () => {
    const dialog = host.form.openDialog('Details', 'Delivery address', { OK() {} });
    dialog.add(new MockControl({ role: 'edit', name: 'Street', box }));
  };
  host.form.change('Submit', { onInvoke: open });
  const nowhere = { type: 'ElementFound', scope: 'form', selector: '>> dialog >> [name=Nowhere]' };
  const steps = [
    invoke('>> [name=Submit]'),
    step({ type: 'NoOp' }, { precondition: { type: 'DialogPresent', scope: 'form' }, expect: nowhere }),
  ];
  const { failure } = await host.run(formWorkflow(steps, { defaults: { retry: 'none' } }));
  expect([failure.step, failure.said]).toEqual([2, undefined]);
});

test('a failed run is run again with another value', async () => {
  const host = editorHost();
  writeFileSync(host.file, ORDER.replace('name=Customer', 'name={param.customer}'));
  const failed = await host.runFile({ customer: 'Nobody' });
  expect(failed.failure.plain.problem).toBe('The field “Nobody” could not be found.');
  await host.ended(
    await host.call('rerunFailed', { runId: failed.id, params: { customer: 'Customer', quantity: '7' } }),
  );
  expect(host.form.state.orders).toEqual([{ customer: 'Customer', quantity: '7' }]);
});

test('a run that asks in the middle is waiting, and then denied or stopped', async () => {
  const host = editorHost();
  host.openConsole();
  writeFileSync(host.file, ORDER.replace('once: true', 'risk: send'));
  const halts = [];
  for (const end of [() => host.call('stop', { cause: 'button' }), () => host.answer('deny')]) {
    const started = await host.call('runWorkflow', { file: host.file, params: { customer: 'Ada' } });
    await eventually(() => host.operator.state.prompts.length).toBe(1);
    expect(host.operator.state.workflows.active).toMatchObject([
      { status: 'waiting', position: { step: 3 } },
    ]);
    await end();
    halts.push(haltOf((await host.ended(started)).failure));
    await host.call('resume');
  }
  expect([halts, host.form.state.orders]).toEqual([['stopped', 'denied'], []]);
});
