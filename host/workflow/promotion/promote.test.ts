import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { everyday } from '../../../e2e/rig/mock-host.ts';
import { workflowHost } from '../../../e2e/rig/workflows.ts';

async function record(work) {
  const host = workflowHost({ allow: [{ app: 'order-form', can: [...everyday, 'record'] }] });
  const agent = await host.agent();
  await agent.ok('recording', { action: 'start' });
  await work((tool, args = {}) => agent.call(tool, { window: host.window, ...args }), host);
  const folder = (await agent.ok('recording', { action: 'stop' })).field('path');
  const promoted = () => agent.call('workflow', { action: 'promote' });
  const yaml = (await promoted()).text.replace(/^path: .*\n/, '');
  return { host, folder, promoted, yaml, workflow: parse(yaml) };
}
const by = (name) => ({ selector: `[name="${name}"]` });

test('a recording replays with other params in another place, without its failures and detours', async () => {
  const { yaml, workflow } = await record(async (call) => {
    await call('click', by('Reset'));
    await call('click', by('No'));
    await call('type', { ...by('Password'), text: 'refused' });
    await call('type', { ...by('Customer'), text: 'typo' });
    await call('set_value', { ...by('Customer'), value: 'Ada' });
    await call('click', by('Gift wrap'));
    await call('set_value', { ...by('Size'), value: 'Large' });
    await call('click', by('Item 150'));
    await call('type', { ...by('Notes'), text: '{env.HOME}: "#1"\n- x' });
    await call('click', by('Quantity'));
    await call('press', { keys: 'ctrl+a 7' });
    await call('click', by('Submit'));
    await call('menu', { path: ['File', 'Export', 'As CSV'] });
    await call('read_text', { ref: (await call('snapshot')).ref('"Quantity"') });
  });
  expect(workflow.params.map(({ name }) => name)).toEqual(['customer', 'size', 'notes']);
  const { steps } = workflow.phases[0];
  expect(steps.map(({ action }) => action.type)).toEqual([
    'SetValue',
    'SetToggle',
    'SetValue',
    'Select',
    'TypeText',
    'Click',
    'PressKey',
    'Invoke',
    'Menu',
    'Extract',
  ]);
  expect(steps[0].expect.pattern).toEqual({ exact: '{param.customer}' });
  expect(steps[7].expect.selector).toBe('>> [role=text][name^="Submitted "]');

  const { run, form } = workflowHost();
  form.move({ x: 700, y: 300 });
  const params = { customer: 'Bo]|', size: 'Medium' };
  await expect(run(yaml, { params })).rejects.toThrow(/needs a value for "notes"/);
  expect(await run(yaml, { params: { ...params, notes: workflow.params[2].example } })).toMatchObject({
    status: 'completed',
    outputs: { quantity: '7' },
  });
  expect(form.state).toMatchObject({
    orders: [{ customer: 'Bo]|', quantity: '7' }],
    giftWrap: true,
    size: 'Medium',
    product: 'Item 150',
    notes: '{env.HOME}: "#1"\n- x',
    commands: ['Submit', 'As CSV'],
  });
});

test('a Tab or Enter that was typed stays a key of the step, and is in no param', async () => {
  const { yaml, workflow } = await record(async (call) => {
    await call('type', { ...by('Customer'), text: 'Ada\t7', route: 'foreground' });
    await call('click', by('Submit'));
  });
  expect(workflow.params.map(({ example }) => example)).toEqual(['Ada', '7']);
  const { run, form } = workflowHost();
  await run(yaml, { params: { customer: 'Bo', text: '9' } });
  expect(form.state.orders).toEqual([{ customer: 'Bo', quantity: expect.stringContaining('9') }]);
});

test('a point on a button becomes its selector, and any other is marked as pixels', async () => {
  const { yaml, workflow, host } = await record(async (call, { form }) => {
    for (const [name, along] of [
      ['Submit', 5],
      ['Discount', 210],
    ]) {
      const observation = (await call('snapshot', { image: true })).field('observation');
      const { x, y } = form.control(name).box;
      await call('click', { observation, x: x + along, y: y + 5 });
    }
  });
  expect(workflow.phases[0].steps).toMatchObject([
    { action: { type: 'Click' } },
    { action: { type: 'ClickAt' }, pixels: true },
  ]);
  const { run, form } = workflowHost();
  form.move({ x: 700 });
  await run(yaml);
  expect(form.state).toEqual(host.form.state);
});

test('a click on text that OCR read becomes ClickText, and finds that text in another place', async () => {
  const showing = ({ desktop, form }, along) => {
    const { x, y } = form.control('Discount').box;
    const words = [{ text: '{Half}', box: { x: x + along, y, width: 20, height: 10 } }];
    desktop.ocr = { name: 'test', read: async () => [words] };
  };
  const { yaml, workflow, host } = await record(async (call, host) => {
    showing(host, 20);
    await call('click', { ref: (await call('read_text')).ref('{Half}') });
  });
  expect(workflow.phases[0].steps).toMatchObject([{ action: { type: 'ClickText', kind: 'left' } }]);
  const other = workflowHost();
  showing(other, 150);
  await other.run(yaml);
  expect(other.form.state.discount).toBeGreaterThan(host.form.state.discount);
});

test('steps bound to a dialog are written inside its owner', async () => {
  const { yaml, workflow } = await record(async (call, { form }) => {
    await call('click', by('Reset'));
    await call('click', { ...by('Yes'), window: form.owned[0].handle });
  });
  expect(Object.keys(workflow.anchors)).toEqual(['order_form']);
  expect(workflow.phases[0].steps.map((step) => step.expect.type)).toEqual(['ElementVisible', 'Not']);
  const { run, form } = workflowHost();
  expect([(await run(yaml)).status, form.state.commands]).toEqual(['completed', ['Reset', 'Yes']]);
});

test('a recording that was changed, or is another session’s, is refused', async () => {
  const { host, folder, promoted } = await record((call) => call('click', by('Submit')));
  expect((await (await host.agent()).call('workflow', { action: 'promote', file: folder })).code).toBe(
    'permission_denied',
  );
  appendFileSync(path.join(folder, 'trajectory.jsonl'), '{}\n');
  expect((await promoted()).text).toMatch(/not as it was written/);
});
