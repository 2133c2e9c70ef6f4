import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { editorHost } from '../../../e2e/rig/editor.ts';
import { addToLibrary, ORDER } from '../../../e2e/rig/order-workflow.ts';
import { checkWorkflow } from '../format/load.ts';

const place = (step) => ({ list: 'phases', phase: 0, step });
const shipped = (host) => path.join(host.engine.workflows.library.shipped, 'linux', 'mousepad-replace.yaml');

test.each([
  ['CRLF and a byte order mark', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['no last line break', (text) => Buffer.from(text.trimEnd())],
])('a file with %s is saved as it was, but for the change', async (_, encode) => {
  const { call, file } = editorHost();
  writeFileSync(file, encode(ORDER));
  const { text } = await call('openWorkflow', { file });
  await call('saveWorkflow', { file, base: text, text: text.replace('send it', 'send it to Zoë') });
  expect(readFileSync(file)).toEqual(encode(ORDER.replace('send it', 'send it to Zoë')));
});

test('another editor’s changes are kept, and where both changed a line nothing is written', async () => {
  const { call, file, textOf } = editorHost();
  const theirs = ORDER.replace('one order', 'an order');
  writeFileSync(file, theirs);
  const { saved } = await call('saveWorkflow', {
    file,
    base: ORDER,
    text: ORDER.replace('send it', 'post it'),
  });
  expect([saved.text, textOf()]).toEqual(Array(2).fill(theirs.replace('send it', 'post it')));

  const text = ORDER.replace('send it', 'mail it').replace('40ms', '1s');
  const { conflict } = await call('saveWorkflow', { file, base: ORDER, text });
  expect(textOf()).toBe(saved.text);
  expect(conflict).toEqual({
    places: [{ mine: '      - intent: mail it', theirs: '      - intent: post it' }],
    onDisk: saved.text,
    withMine: text.replace('one order', 'an order'),
    withTheirs: saved.text.replace('40ms', '1s'),
  });
});

test('saving names the standing rules that no longer match, also of a workflow that only uses the file', async () => {
  const host = editorHost();
  const { call, file, home } = host;
  const outer = addToLibrary(
    home,
    'outer.yaml',
    'name: outer\nphases: [{ name: a, subflow: order.yaml, params: { customer: x } }]',
  );
  const rules = [file, outer].map((one) => ({
    app: 'order-form',
    can: ['see'],
    workflow: checkWorkflow({ file: one }).hash,
  }));
  await call('saveRules', { revision: host.operator.state.policy.revision, rules });
  expect(await call('rulesOnWorkflow', { file })).toEqual(['order', 'outer']);
  const save = async (text) => (await call('saveWorkflow', { file, base: ORDER, text })).saved.outdated;
  expect([await save(ORDER), await save(`${ORDER}# more\n`)]).toEqual([[], ['order', 'outer']]);
  await expect(call('deleteWorkflow', { file })).rejects.toThrow(/subflow of "outer"/);
  await expect(call('renameWorkflow', { file, name: 'other' })).rejects.toThrow(/subflow of "outer"/);
});

test('a workflow is made, renamed, deleted and restored, and never takes another’s place', async () => {
  const host = editorHost();
  const { call, textOf } = host;
  for (const name of ['Order', 'order.yml', '../policy', 'a/b', ' ', 'nul'])
    await expect(call('createWorkflow', { name })).rejects.toThrow(/already|cannot be called|needs a name/);
  const { file: other } = await call('createWorkflow', { name: "Zoë's #1" });
  expect(await call('checkDraft', { file: other })).toMatchObject({
    findings: [],
    outline: { name: "Zoë's #1" },
  });
  await expect(call('renameWorkflow', { file: other, name: 'ORDER' })).rejects.toThrow(/already/);

  const { id: runId } = await host.runFile();
  const { file } = await call('renameWorkflow', { file: host.file, name: 'orders' });
  expect([textOf(file), existsSync(host.file), (await call('readRun', { runId })).file]).toEqual([
    ORDER,
    false,
    file,
  ]);
  // Its batches still go by "order".
  expect(textOf((await call('createWorkflow', { name: 'order' })).file)).toMatch(/^name: order 2\n/);

  const deleted = await call('deleteWorkflow', { file });
  expect([existsSync(file), await call('listDeletedWorkflows')]).toEqual([false, [deleted]]);
  writeFileSync(file, 'newer');
  const restored = await call('restoreWorkflow', { key: deleted.key });
  expect([textOf(file), textOf(restored.file), await call('listDeletedWorkflows')]).toEqual([
    'newer',
    ORDER,
    [],
  ]);
  await expect(call('restoreWorkflow', { key: '..' })).rejects.toThrow(/no longer/);
});

test('Deskhand’s own workflows and the rules cannot be changed, and a copy still finds its subflows', async () => {
  const host = editorHost();
  const { call, textOf } = host;
  for (const file of [shipped(host), path.join(host.home, 'policy.yaml')]) {
    const base = textOf(file);
    expect((await call('openWorkflow', { file })).readOnly).toBeDefined();
    await expect(call('deleteWorkflow', { file })).rejects.toThrow(/Only workflows in/);
    if (file !== shipped(host))
      await expect(call('saveWorkflow', { file, base, text: '' })).rejects.toThrow(/not in the library/);
  }
  await expect(call('openWorkflow', { file: path.join(host.home, 'tokens.json') })).rejects.toThrow(
    /not a workflow/,
  );
  const { file } = await call('createWorkflow', { name: 'mine', copyOf: shipped(host) });
  expect(textOf(file)).toBe(
    textOf(shipped(host)).replace('mousepad_replace', 'mine').replaceAll('subflow: ', 'subflow: linux/'),
  );
  expect((await call('checkDraft', { file })).findings).toEqual([]);
});

test('the outline has each step in words, with its warnings, and a doubt is dismissed', async () => {
  const { call, file, textOf } = editorHost();
  const marked = ORDER.replace('once: true', 'pixels: true\n        note: x');
  writeFileSync(file, marked.replace('note: x', 'note: x\n        doubt: Is it the right button?'));
  const { steps } = (await call('checkDraft', { file })).outline.phases[0];
  expect(steps).toMatchObject([
    {
      lines: [13, 15],
      does: 'Set the field “Customer” to ‹customer›',
      waitsFor: 'the button “Submit” is enabled',
      findings: [],
    },
    { fragile: false, findings: [] },
    { fragile: true, doubt: 'Is it the right button?', findings: [{ line: 22 }] },
  ]);
  const dismiss = (doubt) =>
    call('editWorkflow', { file, edit: { type: 'dismissDoubt', place: place(2), doubt } });
  await expect(dismiss('Another doubt')).rejects.toThrow(/changed in the meantime/);
  await dismiss(steps[2].doubt);
  expect(textOf()).toBe(marked);
});

test('a workflow that is built by pointing alone runs', async () => {
  const host = editorHost();
  const { file } = await host.call('createWorkflow', { name: 'pointed' });
  host.form.change('Customer', { name: 'Ship to: "{who}" #1' });
  const base = host.textOf(file);
  let text = base;
  const steps = {
    'Ship to: "{who}" #1': 'set',
    'Gift wrap': 'tick',
    Notes: 'wait',
    Submit: 'press',
    Ready: 'read',
  };
  for (const [name, kind] of Object.entries(steps)) {
    const edit = { type: 'addStep', offset: 0, kind, control: await host.pointAt(name) };
    ({ text } = await host.call('editDraft', { text, edit }));
  }
  await host.call('saveWorkflow', { file, base, text });
  expect((await host.call('checkDraft', { file })).findings).toEqual([]);
  const run = await host.runFile({ ship_to_who_1: 'Bo' }, file);
  expect(run.items[0].outputs).toEqual({ result: 'Submitted 1' });
  expect(host.form.state).toMatchObject({ giftWrap: true, orders: [{ customer: 'Bo' }] });
});

test('a picked control goes into the part at the cursor, with a new anchor if it is in another window', async () => {
  const host = editorHost({ allow: [{ app: '*', can: ['see', 'act', 'input'] }] });
  const other = host.desktop.openOrderForm({ app: 'second-form', title: 'Second' });
  const aim = async (text, at, control) =>
    (await host.call('editDraft', { text, edit: { type: 'aim', offset: text.indexOf(at), control } })).text;
  const unfinished = ORDER.replace('scope: form, selector: ">> edit[name=Quantity]"', 'selector: ');
  const first = await aim(unfinished, 'the quantity', await host.pointAt('Notes'));
  const text = await aim(first, 'Invoke', await host.pointAt('Submit', other));
  writeFileSync(host.file, await aim(text, 'name^=Submitted', await host.pointAt('Notes', other)));
  expect((await host.runFile()).status).toBe('completed');
  expect([host.form.state.notes, host.form.state.orders.length, other.state.orders.length]).toEqual([
    '2',
    0,
    1,
  ]);
  await expect(aim(ORDER, 'most want', await host.pointAt('Notes'))).rejects.toThrow(
    /cursor is in no action/,
  );
});

test('a draft is run up to a step, or for that step alone, and asks only for the values that this needs', async () => {
  const host = editorHost();
  const cleanUp =
    '  - { name: end, finally: true, steps: [{ intent: x, action: { type: Invoke, scope: form, selector: ">> [name=Coupon]" }, expect: { type: Always } }] }\n';
  const text = ORDER.replace('"2"', '"5"') + cleanUp;
  const attempt = async (step, extent, params = {}) =>
    host.ended(await host.call('tryDraft', { file: host.file, text, place: place(step), extent, params }));
  await attempt(1, 'step');
  expect(host.form.state).toMatchObject({ customer: '', quantity: '5' });
  await expect(attempt(2, 'before')).rejects.toThrow(/needs a value for "customer"/);
  const run = await attempt(2, 'before', { customer: 'Bo' });
  expect(host.form.state).toMatchObject({ customer: 'Bo', orders: [], coupon: true });
  await attempt(2, 'step', { customer: 'Cy' });
  expect([host.form.state.orders, host.textOf()]).toEqual([[{ customer: 'Bo', quantity: '5' }], ORDER]);
  expect([run.status, run.file]).toEqual(['completed', undefined]);
  expect(run.hash).not.toBe(checkWorkflow({ yaml: text, folder: host.home }).hash);
});

test('a trial that ends inside a loop over a table goes through its first row only', async () => {
  const host = editorHost({ allow: [{ app: 'second', can: ['see', 'act', 'input'] }] });
  const form = host.desktop.openOrderForm({ app: 'second', rows: 3 });
  const text =
    ORDER.replace('order-form', 'second').replace(
      '  - name: enter\n',
      `  - name: read
    mount: [form]
    steps: [{ intent: read, action: { type: ExtractTable, scope: form, selector: ">> table", key: rows }, expect: { type: Always } }]
  - name: enter
    for_each: rows
`,
    ) + '      - { intent: rest, action: { type: NoOp }, expect: { type: Always } }\n';
  const trial = {
    file: host.file,
    text,
    place: { ...place(3), phase: 1 },
    extent: 'before',
    params: { customer: 'Bo' },
  };
  expect((await host.ended(await host.call('tryDraft', trial))).failure).toBeUndefined();
  expect(form.state.orders).toHaveLength(1);
});
