import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { everyday } from '../../../e2e/rig/mock-host.ts';
import { workflowHost } from '../../../e2e/rig/workflows.ts';
import { loadWorkflow } from '../format/load.ts';
import { asYaml } from './writing/as-yaml.ts';

async function record(work) {
  const host = workflowHost({ allow: [{ app: 'order-form', can: [...everyday, 'record'] }] });
  const agent = await host.agent();
  await agent.ok('recording', { action: 'start' });
  await work((tool, args = {}) => agent.call(tool, { window: host.window, ...args }), host);
  const folder = (await agent.ok('recording', { action: 'stop' })).field('path');
  const promoted = () => agent.call('workflow', { action: 'promote' });
  const yaml = (await promoted()).text.replace(/^path: .*\n/, '');
  const workflow = parse(yaml);
  const steps = workflow.phases.filter((phase) => !phase.finally).flatMap((phase) => phase.steps);
  return { host, folder, promoted, yaml, workflow, steps };
}
const by = (name) => ({ selector: `[name="${name}"]` });
const namesOf = (declared = []) => declared.map(({ name }) => name);
const sheet = (...rows) => ({ items: rows.map((row, key) => ({ key: `${key}`, ...row })) });

test('a recording replays with other params in another place, without its failures and detours', async () => {
  const { yaml, workflow, steps } = await record(async (call) => {
    await call('click', by('Reset'));
    await call('click', by('No'));
    await call('type', { ...by('Password'), text: 'refused' });
    await call('type', { ...by('Customer'), text: 'typo' });
    await call('click', by('Gift wrap'));
    await call('set_value', { ...by('Size'), value: 'Large' });
    await call('click', by('Express'));
    await call('scroll', { ...by('Products'), direction: 'down', amount: 10 });
    await call('click', by('Item 149'));
    await call('click', by('Item 150'));
    await call('type', { ...by('Notes'), text: '{env.HOME}: "#1"\n- x \ufffd' });
    await call('set_value', { ...by('Customer'), value: 'Ada' });
    await call('click', by('Quantity'));
    await call('press', { keys: 'ctrl+a 7' });
    await call('click', by('Submit'));
    await call('menu', { path: ['File', 'Export', 'As CSV'] });
    await call('read_text', { ref: (await call('snapshot')).ref('"Quantity"') });
  });
  expect(namesOf(workflow.params)).toEqual([
    'gift_wrap',
    'size',
    'choice',
    'products',
    'notes',
    'customer',
    'quantity',
  ]);
  expect(yaml.match(/^# Step.*/gm)).toEqual([
    expect.stringMatching(/Reset.*led nowhere/),
    expect.stringMatching(/"No".*led nowhere/),
    expect.stringMatching(/Password.*failed/),
    expect.stringMatching(/Customer.*corrected/),
    expect.stringMatching(/scroll.*found by what it shows/),
    expect.stringMatching(/Item 149.*corrected/),
  ]);
  expect(steps.filter(({ once }) => once).map(({ intent }) => intent)).toEqual([
    'click button "Submit"',
    'choose File > Export > As CSV',
  ]);
  expect(steps.find(({ once }) => once).expect.selector).toBe('>> [role=text][name^=Submitted]');

  const { run, form } = workflowHost();
  form.move({ x: 700, y: 300 });
  const params = { customer: 'Bo]|', size: 'Medium', choice: 'Standard', products: 'Item 42', quantity: '9' };
  await expect(run(yaml, { params })).rejects.toThrow(/needs a value for "notes"/);
  expect(await run(yaml, { params: { ...params, notes: workflow.params[4].example } })).toMatchObject({
    status: 'completed',
    outputs: { quantity: '9' },
  });
  expect(form.state).toMatchObject({
    orders: [{ customer: 'Bo]|', quantity: '9' }],
    giftWrap: true,
    size: 'Medium',
    shipping: 'Standard',
    product: 'Item 42',
    notes: '{env.HOME}: "#1"\n- x \ufffd',
    commands: ['Submit', 'As CSV'],
  });
});

test.each([
  [{}, true],
  [{ gift_wrap: '' }, false],
  [{ gift_wrap: 'x' }, true],
  [{ gift_wrap: 'No' }, false],
])('a tick that is given %j is %s', async (params, giftWrap) => {
  const { yaml } = await record((call) => call('click', by('Gift wrap')));
  const { run, form } = workflowHost();
  form.state.giftWrap = !giftWrap;
  await run(yaml, { params });
  expect(form.state.giftWrap).toBe(giftWrap);
});

test('what was done for several lines is a loop, and a value that they share with the head is its param', async () => {
  const { yaml, workflow } = await record(async (call) => {
    await call('set_value', { ...by('Notes'), value: 'Acme Ltd' });
    for (const quantity of ['2', '30', '2']) {
      await call('set_value', { ...by('Customer'), value: 'Acme Ltd' });
      if (quantity === '2') await call('snapshot');
      await call('set_value', { ...by('Quantity'), value: quantity });
      await call('click', by('Submit'));
    }
  });
  expect([namesOf(workflow.params), namesOf(workflow.lines)]).toEqual([['notes'], ['quantity']]);
  expect(workflow.phases[1].steps[0].doubt).toContain('"Acme Ltd" was entered in both places');
  const { run, form } = workflowHost();
  await run(yaml, sheet({ params: { notes: 'Bo' }, lines: [{ quantity: '5' }, { quantity: '6' }] }));
  expect(form.state.orders).toEqual(['5', '6'].map((quantity) => ({ customer: 'Bo', quantity })));
});

test('short values that are the same by chance stay apart, and the same steps with the same values are no lines', async () => {
  const { workflow } = await record(async (call) => {
    for (let times = 0; times < 2; times++) {
      await call('set_value', { ...by('Customer'), value: '1' });
      await call('set_value', { ...by('Quantity'), value: '1' });
      await call('click', by('Submit'));
    }
  });
  expect(workflow.lines).toBeUndefined();
  expect(namesOf(workflow.params).slice(0, 2)).toEqual(['customer', 'quantity']);
});

test('a typing mistake that was rubbed out leaves one param, with what the field ended up with', async () => {
  const { workflow, steps } = await record(async (call) => {
    await call('type', { ...by('Customer'), text: 'Adx', route: 'foreground' });
    await call('press', { keys: 'backspace' });
    await call('type', { text: 'a' });
  });
  expect(workflow.params).toMatchObject([{ name: 'customer', example: 'Ada' }]);
  expect(steps).toMatchObject([
    {
      action: { type: 'TypeText', route: 'foreground' },
      expect: { pattern: { same_value: '{param.customer}' } },
    },
  ]);
});

test('a value that is also the name of a button does not go into that button’s selector', async () => {
  const { yaml } = await record(async (call) => {
    await call('set_value', { ...by('Customer'), value: 'Submit' });
    await call('click', by('Submit'));
  });
  const { run, form } = workflowHost();
  await run(yaml, { params: { customer: 'Reset' } });
  expect(form.state.commands).toEqual(['Submit']);
});

test('the last phase cancels a dialog that the run left open, but never one that it did not expect', async () => {
  const { workflow } = await record((call) => call('click', by('Reset')));
  expect(workflow.phases.at(-1)).toMatchObject({ finally: true, steps: [] });
  const { workflow: other } = await record((call) => call('click', by('Submit')));
  const withEnd = (expect) => ({
    ...workflow,
    phases: [
      { ...workflow.phases[0], steps: [{ ...workflow.phases[0].steps[0], expect }] },
      other.phases.at(-1),
    ],
  });
  const { run, form } = workflowHost();
  expect((await run(withEnd(workflow.phases[0].steps[0].expect))).status).toBe('completed');
  expect(form.state).toMatchObject({ dialogOpen: false, commands: ['Reset', 'No'] });
  expect((await run(withEnd({ type: 'Always' }))).failure.message).toContain('ended beside a dialog');
});

test('a second promotion overwrites no file', async () => {
  const { promoted } = await record((call) => call('click', by('Submit')));
  const file = (await promoted()).field('path');
  writeFileSync(file, 'edited by hand');
  expect((await promoted()).field('path')).not.toBe(file);
  expect(readFileSync(file, 'utf8')).toBe('edited by hand');
});

test('any text is written so that it reads back as it is', () => {
  const odd = fc.constantFrom(
    '\ufffd',
    '\ufeff',
    '\u2028',
    '\u0085',
    '\0',
    '\r',
    '\n',
    '\t',
    '\ud800',
    ' ',
    '#',
    ': ',
    '"',
    "'",
    '\\',
  );
  const texts = fc
    .array(fc.oneof(odd, fc.string({ unit: 'binary', maxLength: 3 })))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, (example) => {
      const phases = [{ name: 'main', steps: [] }];
      const yaml = asYaml({ name: 'any', params: [{ name: 'text', example }], phases }, [example]);
      expect(
        loadWorkflow({ yaml: Buffer.from(yaml).toString(), folder: '.' }).flow.workflow.params[0].example,
      ).toBe(example);
    }),
  );
});

test('a Tab or Enter that was typed stays a key of the step, and is in no param', async () => {
  const { yaml, workflow } = await record(async (call) => {
    await call('type', { ...by('Customer'), text: 'Ada\t7', route: 'foreground' });
    await call('click', by('Submit'));
  });
  expect(workflow.params.map(({ example }) => example)).toEqual(['Ada', '7']);
  const { run, form } = workflowHost();
  await run(yaml, { params: { customer: 'Bo', quantity: '9' } });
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
    { action: { type: 'ClickAt' }, pixels: true, doubt: expect.stringContaining('a place') },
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
