import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { entry, office } from '../../../e2e/rig/batches.ts';
import { at, step } from '../../../e2e/rig/workflows.ts';

const two = 'no,customer,amount\n001,Ann,1.50\n002,Bo,2\n';
const three = `${two}003,Cy,3\n`;
const refusal = {
  message: expect.stringMatching(/already worked on 2 rows/),
  hint: expect.stringMatching(/--resume.*--restart/),
};

describe('a row that is done', () => {
  test.each([
    ['the same file', three, {}],
    ['a copy under another name', three, { name: 'other/copy.csv' }],
    ['another order of rows and columns', 'amount;no;customer\n3;003;Cy\n2;002;Bo\n1.50;001;Ann\n', {}],
    ['the file as a spreadsheet saves it again', 'no,customer,amount\n1,Ann,1.5\n2,Bo,2\n3,Cy,3\n', {}],
  ])('is refused in %s, and skipped by a resume', async (_, text, more) => {
    const { each, entered } = office();
    await each(two);
    await expect(each(text, more)).rejects.toMatchObject(refusal);
    expect(await each(text, { ...more, start: 'resume' })).toMatchObject({
      status: 'completed',
      counts: { done: 3 },
    });
    await expect(each(text, more)).rejects.toThrow(/3 rows/);
    expect(entered()).toEqual(['Ann 1.50', 'Bo 2', 'Cy 3']);
  });

  test('is refused under another key column, and after an edit of the workflow', async () => {
    const { each, write } = office();
    await each(two);
    await expect(each(two, { key: 'customer' })).rejects.toMatchObject(refusal);
    write('entry.yaml', entry({ description: 'edited' }));
    await expect(each(two)).rejects.toMatchObject(refusal);
  });

  test('goes out again on a restart, but not after a restart that was refused', async () => {
    const { each, entered, operator } = office();
    await each(two);
    await operator.call('stop', { cause: 'button' });
    expect((await each(two, { start: 'restart' })).failure.code).toBe('user_interrupted');
    await operator.call('resume', {});
    await each(two, { start: 'resume' });
    expect(entered()).toHaveLength(2);
    await each(two, { start: 'restart' });
    expect(entered()).toHaveLength(4);
  });

  test('is no obstacle to another month’s sheet with the same keys', async () => {
    const { each, entered } = office();
    await each(two);
    await each('no,customer,amount\n001,Ann,7\n002,Di,2\n');
    await expect(each(two)).rejects.toMatchObject(refusal);
    expect(entered()).toEqual(['Ann 1.50', 'Bo 2', 'Ann 7', 'Di 2']);
  });

  test('and has since changed is reported, and not sent', async () => {
    const { each, entered, results } = office();
    await each(two);
    const { status, failure } = await each(three.replace('Bo,2', 'Bo,20'), {
      start: 'resume',
      reviewed: true,
    });
    expect([status, failure.message]).toEqual([
      'failed',
      expect.stringMatching(/other values for 1 row.*"002"/),
    ]);
    expect(results()).toMatch(/^002,done,,"?changed/m);
    expect(entered()).toEqual(['Ann 1.50', 'Bo 2', 'Cy 3']);
  });

  test('is not sent by a second start at the same moment, or by the console’s rerun of an older run', async () => {
    const { each, entered, operator, engine } = office();
    const outcomes = await Promise.allSettled([each(two), each(two, { name: 'copy.csv' })]);
    expect([outcomes.filter(({ status }) => status === 'rejected').length, entered().length]).toEqual([1, 2]);

    await operator.call('stop', { cause: 'button' });
    const { id } = await each('no,customer\n7,Eve\n', { name: 'late.csv' });
    await operator.call('resume', {});
    await each('no,customer\n7,Eve\n', { name: 'late copy.csv' });
    await operator.call('rerunFailed', { runId: id });
    await engine.workflows.active(id)?.done;
    expect(entered().slice(2)).toEqual(['Eve 999']);
  });
});

describe('a row runs only with its own values:', () => {
  test.each(['Amount (EUR)', 'amounts', 'Amont', 'Total Amount', 'Amt', 'amount*'])(
    'the column %s is refused until it is mapped or set aside',
    async (column) => {
      const { each, entered } = office();
      const text = `no,customer,${column}\n1,Ann,5\n`;
      await expect(each(text)).rejects.toMatchObject({
        hint: expect.stringContaining(`--column "${column}=amount"`),
      });
      await each(text, { columns: { [column]: 'amount' } });
      await each(text, { columns: { [column]: '' }, start: 'restart' });
      await each(text, { params: { amount: '6' }, start: 'restart' });
      expect(entered()).toEqual(['Ann 5', 'Ann 999', 'Ann 6']);
    },
  );

  test('other columns are let be, and a wrong --column is named', async () => {
    const { each, entered } = office();
    const text = 'no,customer,Account,Comment,Customer No\n1,Ann,x,y,z\n';
    await expect(each(text, { columns: { Acount: 'amount' } })).rejects.toMatchObject({
      hint: 'Did you mean "Account"?',
    });
    await expect(each(text, { columns: { Account: 'sum' } })).rejects.toThrow(/no such param/);
    await expect(each(text, { columns: { Account: 'amount', Comment: 'amount' } })).rejects.toThrow(
      /Two columns fill/,
    );
    await each(text);
    expect(entered()).toEqual(['Ann 999']);
  });

  test('an empty cell fails its row unsent, unless the param has a default', async () => {
    const { each, entered, operator } = office();
    const { id, items } = await each('no,customer,amount\n1,,1\n2, ,2\n3,Cy,\n', { maxFailures: 1 });
    expect(items.map(({ status }) => status)).toEqual(['failed', 'failed', 'done']);
    expect(items[0].failure).toMatchObject({ message: 'Its cell for "customer" is empty.', inputSent: 'no' });
    expect(entered()).toEqual(['Cy 999']);
    await each('no,customer,amount\n1,Ann,1\n', { start: 'resume' });
    expect(entered()).toEqual(['Cy 999', 'Ann 1']);
    expect((await operator.call('readRun', { runId: id })).items[0].params.customer).toBe('Ann');
  });

  test('an example fills no empty cell and no missing column', async () => {
    const { each, entered } = office(
      entry({ params: [{ name: 'customer' }, { name: 'amount', example: '5' }] }),
    );
    await expect(each('no,customer\n1,Ann\n')).rejects.toThrow(/needs a value for "amount"/);
    expect((await each('no,customer,amount\n1,Ann,\n')).counts.failed).toBe(1);
    expect(entered()).toEqual([]);
  });
});

describe('WriteOutput', () => {
  const writing = (file, more?) =>
    entry({}, [
      step({ type: 'Extract', ...at('Customer'), key: 'who' }),
      step({ type: 'WriteOutput', key: 'who', path: file }, more),
    ]);

  test('to one file for all rows is refused before anything is sent', async () => {
    const { each, entered } = office(writing('out.csv'));
    await expect(each(two)).rejects.toMatchObject({ hint: expect.stringMatching(/key in the path/) });
    expect(entered()).toEqual([]);
  });

  test('keeps each row’s file, also where only the run can tell the path', async () => {
    const { each, cwd } = office(writing('{output.who}/out.csv', { retry: 'none' }));
    for (const folder of ['Ann', 'Cy']) mkdirSync(path.join(cwd, folder));
    symlinkSync('Ann', path.join(cwd, 'Bo'));
    const { items } = await each(three);
    expect(items.map(({ status }) => status)).toEqual(['done', 'needs_review', 'done']);
    expect(['Ann', 'Cy'].map((who) => readFileSync(path.join(cwd, who, 'out.csv'), 'utf8'))).toEqual([
      '"Ann"\n',
      '"Cy"\n',
    ]);
  });
});
