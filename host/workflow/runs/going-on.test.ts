import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { bookIn, computing, invoiceOffice, invoices, storing } from '../../../e2e/rig/records.ts';
import { at, formWorkflow, step } from '../../../e2e/rig/workflows.ts';
import { sha256 } from '../../base/home.ts';

const resume = { start: 'resume' };
const rows = (third = 'c', note = '') => [`1,Ann,a,2,${note}`, '1,,b,,', `1,,${third},,`, '1,,d,,'];
const start = ['head 1 Ann', 'line #1 a 2', 'line #1 b 1'];
const whole = [...start, 'line #1 c 1', 'line #1 d 1', 'post #1 a;b;c;d; ok'];
const noCheckpoints = { head: { checkpoint: false }, lines: { checkpoint: false } };
const atLine = (line) => ({ phase: 'lines', line });

/** The application has turned down the third line. */
async function stopped(workflow?) {
  const host = invoiceOffice(workflow);
  const run = await host.sheet(rows('bad'));
  expect(host.stored).toEqual(start);
  return { ...host, run };
}

test('rows with one key are one record, wherever they stand, and each line goes out', async () => {
  const { sheet, stored, results } = invoiceOffice();
  const run = await sheet(['1,Ann,a,2,', '2,Bo,x,,late', '1,Ann,a,2,', '1,,b,007,']);
  expect(run.status).toBe('completed');
  expect(stored).toEqual([
    ...['head 1 Ann', 'line #1 a 2', 'line #1 a 2', 'line #1 b 007', 'post #1 a;a;b; ok'],
    ...['head 2 Bo', 'line #2 x 1', 'post #2 x; late'],
  ]);
  expect(parse(results(), { columns: true, bom: true })).toMatchObject([
    { no: '1', status: 'done', lines: '3', stopped_in: '' },
    { no: '2', status: 'done', lines: '1' },
  ]);
});

test('a record with an empty cell in a line sends nothing, and the others go on', async () => {
  const { sheet, stored } = invoiceOffice();
  const { items } = await sheet(['1,Ann,a,,', '2,Bo,x,,', '1,,,3,']);
  expect(items[0]).toMatchObject({ status: 'failed', failure: { line: 2 } });
  expect(items[0].failure.message).toContain('"item" is empty in its line 2, which is row 4');
  expect(stored).toEqual(['head 2 Bo', 'line #2 x 1', 'post #2 x; ok']);
});

test('a line reads its own output, and never that of an earlier line', async () => {
  const onlyFor = (item) => ({ precondition: { type: 'EvalCondition', expr: `line.item != '${item}'` } });
  const steps = [
    { ...computing('last', 'line.item', { output: 'seen' }), ...onlyFor('c') },
    ...storing('{output.id} {output.seen}'),
  ];
  const { sheet, stored, rerun } = invoiceOffice(
    invoices({ phases: { lines: { steps }, post: { steps: [] } } }),
  );
  const run = await sheet(rows());
  expect(run.items[0].failure.message).toMatch(/^line 3\/4, .*\{output.seen\} has no value/);
  await rerun(run, '1');
  await sheet(rows(), resume);
  expect(stored).toEqual(['head 1 Ann', '#1 a', '#1 b']);
});

describe('a record that stopped in the middle', () => {
  test('says how far it came, although the step before the dialog passed', async () => {
    const { run, results } = await stopped();
    expect(run.items[0]).toMatchObject({
      status: 'needs_review',
      failure: { line: 3, said: expect.stringContaining('That will not do') },
      progress: { at: { ...atLine(3), lines: 4 }, checkpoint: atLine(2), onceHere: true },
    });
    expect(parse(results(), { columns: true, bom: true })).toMatchObject([
      { lines: '4', stopped_in: 'lines', stopped_at_line: '3', checkpoint: 'lines, line 2' },
    ]);
  });

  test('is run again after its last checkpoint, with its outputs and locals, and only when asked', async () => {
    const { run, sheet, stored, rerun } = await stopped();
    await sheet(rows(), { ...resume, reviewed: true });
    expect(stored).toEqual(start);
    await rerun(run, '1');
    const again = await sheet(rows(), resume);
    expect(stored).toEqual(whole);
    expect(again).toMatchObject({ status: 'completed', items: [{ outputs: { id: '#1' } }] });
  });

  test('goes on with --reviewed if no step marked once has gone out since its checkpoint', async () => {
    const check = step(
      { type: 'NoOp' },
      { timeout: '1ms', expect: { type: 'EvalCondition', expr: "param.note != 'no'" } },
    );
    const post = { steps: [check, ...invoices().phases[2].steps] };
    const { sheet, stored } = invoiceOffice(invoices({ phases: { post } }));
    await sheet(rows('c', 'no'));
    await sheet(rows('c', 'ok'), resume);
    expect(stored).toEqual(whole.slice(0, -1));
    await sheet(rows('c', 'ok'), { ...resume, reviewed: true });
    expect(stored).toEqual(whole);
  });

  test('needs a place where lines that are no checkpoints have gone out', async () => {
    const { run, sheet, stored, rerun } = await stopped(invoices({ phases: noCheckpoints }));
    await expect(rerun(run, '1')).rejects.toMatchObject({
      hint: expect.stringMatching(/--from "lines" --line 3\..*--from "head"\./),
    });
    await expect(rerun(run, '1', { phase: 'lines' })).rejects.toThrow('needs a line');
    await expect(rerun(run, '1', atLine(5))).rejects.toThrow('has no line 5');
    await expect(rerun(run, '1', { phase: 'post', line: 1 })).rejects.toThrow('has no lines');
    await expect(rerun(run, '1', { phase: 'pots' })).rejects.toMatchObject({ hint: 'Did you mean "post"?' });
    await rerun(run, '1', atLine(3));
    await sheet(rows(), resume);
    expect(stored).toEqual(whole);
  });

  test('goes back to an earlier line with the variables that it had there', async () => {
    const { run, sheet, stored, rerun } = await stopped();
    stored.pop();
    await rerun(run, '1', atLine(2));
    await sheet(rows(), resume);
    expect(stored).toEqual(whole);
  });

  test('never returns unasked to a line that the operator had it pass over', async () => {
    const { run, sheet, stored, rerun } = await stopped();
    const sheetWith = (last) => [...rows('bad').slice(0, 3), `1,,${last},,`];
    await rerun(run, '1', atLine(4));
    await sheet(sheetWith('bad too'), resume);
    await expect(rerun(run, '1')).rejects.toThrow('needs a place');
    await rerun(run, '1', atLine(4));
    await sheet(sheetWith('d'), resume);
    expect(stored).toEqual([...start, 'line #1 d 1', 'post #1 a;b;d; ok']);
  });

  test.each([
    ['a line put in above', ['1,Ann,new,,', '1,,a,2,', ...rows().slice(1)], 'lines 1, 2'],
    ['a line taken out', ['1,Ann,b,,', ...rows().slice(2)], 'lines 1, 2'],
    ['an entered line changed', ['1,Ann,a,3,', ...rows().slice(1)], 'line 1'],
    ['another customer', ['1,Eve,a,2,', ...rows().slice(1)], '"customer"'],
  ])('sends nothing with %s, until the operator has been told', async (_, mended, what) => {
    const { run, sheet, stored, rerun } = await stopped();
    await sheet(mended, resume);
    await rerun(run, '1', atLine(3));
    const { items } = await sheet(mended, resume);
    expect(items[0].failure.message).toContain(`entered already: ${what}.`);
    await sheet(mended, { ...resume, reviewed: true });
    expect(stored).toEqual(start);
    await rerun(run, '1', atLine(3));
    expect((await sheet(mended, resume)).status).toBe('completed');
    expect(stored.filter((text) => text.startsWith('head'))).toEqual(['head 1 Ann']);
  });

  test('takes in a line that is added after its last checkpoint', async () => {
    const { sheet, stored, rerun } = invoiceOffice();
    await rerun(await sheet(rows('c', 'bad').slice(0, 3)), '1');
    await sheet(rows(), resume);
    expect(stored).toEqual(whole);
  });

  test('does not test again a precondition that its first lines have made false', async () => {
    const precondition = { type: 'EvalCondition', expr: "items == ''" };
    const { run, sheet, stored, rerun } = await stopped(invoices({ phases: { lines: { precondition } } }));
    await rerun(run, '1');
    await sheet(rows(), resume);
    expect(stored).toEqual(whole);
  });

  test.each([
    [
      'renamed',
      ([head, lines, post]) => [head, { ...lines, name: 'items' }, post],
      'no longer has the place',
    ],
    ['moved', ([head, lines, post]) => [{ ...lines, mount: ['form'] }, head, post], 'has been moved'],
  ])('sends nothing once its phases have been %s', async (_, edit, message) => {
    const { run, sheet, stored, rerun, write } = await stopped();
    await rerun(run, '1');
    write('entry.yaml', { ...invoices(), phases: edit(invoices().phases) });
    expect((await sheet(rows(), resume)).items[0].failure.message).toContain(message);
    expect(stored).toEqual(start);
  });

  test('waits for no window that only an earlier phase needed', async () => {
    const anchors = { other: { type: 'Root', process: 'order-form', selector: '[name=Gone]' } };
    const { run, sheet, stored, rerun, write } = await stopped();
    write('entry.yaml', invoices({ anchors, phases: { head: { mount: ['form', 'other'] } } }));
    await rerun(run, '1');
    await sheet(rows(), resume);
    expect(stored).toEqual(whole);
  });

  test('is not begun anew by a sheet of its own in which every line is mended a little', async () => {
    const { sheet } = await stopped();
    await expect(sheet(rows().map((row) => row.replace(/,2?,$/, ',5,')))).rejects.toThrow('already worked');
  });
});

test('a record that is done and has gained a line is reported, and goes on only from a place', async () => {
  const { sheet, stored, rerun } = invoiceOffice();
  await sheet(rows().slice(0, 3));
  expect((await sheet(['1,Ann,c,,', '1,,a,2,', '1,,b,,'], resume)).status).toBe('completed');
  const run = await sheet(rows(), resume);
  expect(run.failure.message).toContain('other values for 1 row');
  await expect(rerun(run, '1')).rejects.toThrow('needs a place');
  stored.pop();
  await rerun(run, '1', atLine(4));
  await sheet(rows(), resume);
  expect(stored).toEqual(whole);
});

test('a row of a ledger of version 1, which knew no phases, can go on from one', async () => {
  const phases = ['first', 'second'].map((name) => ({
    name,
    mount: ['form'],
    steps: storing(`${name} {param.customer}`),
  }));
  const { each, home, rerun, stored } = invoiceOffice(
    formWorkflow([], { params: [{ name: 'customer' }], phases, defaults: { timeout: '20s' } }),
  );
  const id = `${sha256('test').slice(0, 12)}-20260101T000000000-abcd`;
  const facts = [
    { fact: 'batch', version: 1, id, workflow: 'test', keyColumn: 'no', at: 1 },
    { fact: 'sitting', run: id.slice(13), at: 1, columns: ['customer'] },
    { fact: 'rows', items: [{ key: '1', params: { customer: 'Ann' } }] },
    { fact: 'began', key: '1', params: { customer: 'Ann' } },
    { fact: 'input', key: '1', once: true, step: 'Invoke' },
  ];
  mkdirSync(path.join(home, 'batches'));
  writeFileSync(
    path.join(home, 'batches', `${id}.jsonl`),
    facts.map((fact, at) => JSON.stringify({ n: at + 1, ...fact })).join('\n'),
  );
  const run = await each('no,customer\n1,Ann', { ...resume, reviewed: true });
  expect(run.items).toMatchObject([{ status: 'needs_review', spent: true }]);
  await rerun(run, '1', { phase: 'second' });
  await each('no,customer\n1,Ann', resume);
  expect(stored).toEqual(['second Ann']);
});

test('next month’s records, with the same keys and customers, are another batch', async () => {
  const { sheet, stored } = invoiceOffice();
  await sheet(['1,Ann,a,2,']);
  await sheet(['1,Ann,x,3,'], { name: 'next.csv' });
  expect(stored).toHaveLength(6);
});

test('verify goes through the lines that were sent', async () => {
  const look = step(
    { type: 'NoOp' },
    { timeout: '1ms', expect: { type: 'EvalCondition', expr: "line.item != 'c'" } },
  );
  const { sheet } = invoiceOffice(invoices({ verify: [{ name: 'look', for_each: 'lines', steps: [look] }] }));
  const { items } = await sheet([...rows(), '2,Bo,x,,']);
  expect(items).toMatchObject([{ status: 'needs_review', failure: { line: 3 } }, { verified: true }]);
});

test.each([
  [undefined, 'needs_review'],
  ['lines', 'done'],
])('a verify with for_each: %s leaves a record that stopped in its lines as %s', async (loop, status) => {
  const { run, sheet } = await stopped(
    invoices({ verify: [{ name: 'look', for_each: loop, steps: [step({ type: 'NoOp' })] }] }),
  );
  expect([run, await sheet(rows('bad'), resume)].map(({ items }) => items[0].status)).toEqual([
    status,
    status,
  ]);
});

test('a secret of a line is not kept, and nothing is made of what hid it', async () => {
  const lines = [{ name: 'item' }, { name: 'count', secret: true }];
  const steps = [...storing('{line.item}'), computing('items', "items + line.count + ';'")];
  const { sheet, stored, rerun, home } = invoiceOffice(invoices({ lines, phases: { lines: { steps } } }));
  await rerun(await sheet(['1,Ann,a,hush-one,', '1,,bad,hush-two,']), '1');
  const { items } = await sheet(['1,Ann,a,hush-one,', '1,,b,hush-two,'], resume);
  expect(items[0].failure.message).toContain('held a secret');
  expect(stored.join()).not.toContain('post');
  for (const folder of ['batches', 'runs'])
    for (const file of readdirSync(path.join(home, folder), { recursive: true }).filter((name) =>
      /\.\w+$/.test(name),
    ))
      expect(readFileSync(path.join(home, folder, file), 'utf8'), file).not.toContain('hush');
});

describe('a run with no sheet', () => {
  const given = { no: '1', customer: 'Ann' };
  const withLines = (...items) => [{ key: '', params: given, lines: items.map((item) => ({ item })) }];

  test('needs its lines', async () => {
    const { start: begin } = invoiceOffice();
    await expect(begin(invoices(), { params: given })).rejects.toThrow('at least one line');
    const items = [{ key: '', params: given, lines: [{ itme: 'a' }] }];
    await expect(begin(invoices(), { items })).rejects.toMatchObject({ hint: 'Did you mean "item"?' });
  });

  test('goes on from the middle too', async () => {
    const { run, rerun, stored, form } = invoiceOffice();
    const first = await run(invoices(), { items: withLines('a', 'bad') });
    for (const dialog of form.owned) dialog.close();
    await rerun(first, '');
    await run(invoices(), { items: withLines('a', 'b'), run: first.id });
    const other = await run(invoices(), { items: withLines('a', 'c'), run: first.id });
    expect(other.failure.message).toContain('other values');
    expect(stored).toEqual(['head 1 Ann', 'line #1 a 1', 'line #1 b 1', 'post #1 a;b; ok']);
  });

  test('does not go on with a batch, or with another workflow', async () => {
    const { sheet, run } = invoiceOffice();
    const again = { items: withLines('a'), run: (await sheet(['1,Ann,bad,,'])).id };
    await expect(run(invoices(), again)).rejects.toThrow('had a sheet');
    await expect(run(invoices({ name: 'other' }), again)).rejects.toThrow('another workflow');
  });

  test('takes its lines from an agent', async () => {
    const { agent, stored } = invoiceOffice();
    const lines = [{ item: '{line.count}', count: '4' }];
    await (
      await agent()
    ).ok('workflow', { action: 'run', yaml: JSON.stringify(invoices()), params: given, lines });
    expect(stored[1]).toBe('line #1 {line.count} 4');
  });

  test('passes each line to a subflow, whose phases do not add up to the limit', async () => {
    const { run, write, stored } = invoiceOffice();
    const { anchors, defaults } = invoices();
    const phases = [{ name: 'one', mount: ['form'], steps: storing('{param.text}') }];
    write('one.yaml', { name: 'one', params: [{ name: 'text' }], anchors, defaults, phases });
    const lines = { steps: undefined, subflow: 'one.yaml', params: { text: '{line.item}' } };
    const post = { steps: [step({ type: 'NoOp' })] };
    const workflow = invoices({ defaults: { ...defaults, max_phases: 4 }, phases: { lines, post } });
    expect((await run(workflow, { items: withLines(...'abcde') })).status).toBe('completed');
    expect(stored.slice(1)).toEqual([...'abcde']);
  });
});

describe('a loop over a table', () => {
  const copying = (text, more = {}) =>
    formWorkflow([], {
      defaults: { timeout: '20s', retry: 'none' },
      outputs: [],
      phases: [
        {
          name: 'read',
          mount: ['form'],
          steps: [step({ type: 'ExtractTable', ...at('Products'), key: 'products' })],
        },
        { name: 'copy', for_each: 'products', steps: storing(text), ...more },
      ],
    });
  const precondition = { type: 'EvalCondition', expr: "regex_match(line.product, '[1-4]$')" };
  function withProducts(count) {
    const host = invoiceOffice();
    host.form.close();
    const form = host.desktop.openOrderForm({ rows: count });
    return { ...host, form, stored: bookIn(form) };
  }

  test('goes on with the rows that it had read, and sends none twice', async () => {
    const { run, form, stored, rerun } = withProducts(6);
    const submit = form.control('Submit');
    const store = submit.onInvoke;
    submit.onInvoke = () => (stored.length < 2 ? store() : form.openDialog('Error', 'Full.', { OK() {} }));
    const workflow = copying('{line.Product}', { precondition });
    const first = await run(workflow);
    const { at: place } = first.items[0].progress;
    expect(place).toMatchObject({ phase: 'copy', lines: 6 });
    for (const dialog of form.owned) dialog.close();
    submit.onInvoke = store;
    await rerun(first, '', { phase: 'copy', line: place.line });
    const { events } = await run(workflow, { run: first.id });
    expect(events.join()).not.toContain('read');
    expect(stored).toEqual([1, 2, 3, 4].map((number) => `Item ${number}`));
  });

  test('does not go on in a table that its own lines have read anew', async () => {
    const { run, rerun, stored } = withProducts(3);
    const refresh = step({ type: 'ExtractTable', ...at('Products'), key: 'products', replace: true });
    const check = step(
      { type: 'NoOp' },
      { timeout: '1ms', expect: { type: 'EvalCondition', expr: "line.Product != 'Item 2'" } },
    );
    const workflow = copying('', { steps: [check, ...storing('{line.Product}'), refresh] });
    const first = await run(workflow);
    await rerun(first, '', { phase: 'copy', line: 3 });
    expect((await run(workflow, { run: first.id })).failure.message).toContain('have changed the table');
    expect(stored).toEqual(['Item 1']);
  });

  test('sends nothing if it names a column that the table lacks', async () => {
    const { run, stored } = withProducts(2);
    const { failure } = await run(copying('{line.Prodcut}'));
    expect(failure).toMatchObject({
      message: expect.stringContaining('no column'),
      hint: 'Did you mean "Product"?',
    });
    expect(stored).toEqual([]);
  });
});
