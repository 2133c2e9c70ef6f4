// Whole batches, judged by what the application received and by the files that are left.
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { convertBinary } from '@borgar/xlsx-convert';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { everyday } from '../../../e2e/rig/mock-host.ts';
import { workbookOf } from '../../../e2e/rig/workbooks.ts';
import { at, eventually, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { startOrder } from '../command-line-run.ts';
import { formatResults } from './results.ts';

// Some of these files are large, and the machine may be busy.
vi.setConfig({ testTimeout: 180_000 });

const setCustomer = step({ type: 'SetValue', ...at('Customer'), value: '{param.customer}' });
const submit = step({ type: 'Invoke', ...at('Submit') }, { once: true });

function office(steps = [setCustomer, submit], more = {}) {
  const host = workflowHost({ allow: [{ app: 'order-form', can: everyday, actions_per_minute: 6000 }] });
  const file = host.write('entry.yaml', formWorkflow(steps, { params: [{ name: 'customer' }], ...more }));
  const cwd = path.dirname(file);
  const place = (name) => path.join(cwd, name);
  const start = (content, { results = 'results.csv', ...more } = {}) => {
    writeFileSync(place('rows'), content);
    const each = { file: place('rows'), key: 'id', results: place(results), start: 'fresh', ...more };
    return startOrder(host.engine, { file, params: {}, env: {}, cwd, client: 'cli', each }, () => {});
  };
  return {
    ...host,
    place,
    start,
    each: async (...args) => (await start(...args)).done,
    entered: () => host.form.state.orders.map(({ customer }) => customer),
  };
}

const top = 'id,customer,amount,note\r\n';
const two = 'id,customer\n1,Ann\n2,Bo\n';

describe('a sheet', () => {
  test.each([
    [
      'two tables',
      'id,customer\r\n1,Ada\r\n2,Bob\r\n\r\nid,customer,amount\r\n3,Cy,5\r\n',
      /Line 5 starts a second table/,
    ],
    [
      'a stray quote',
      `${top}1,Ada,1,"rush\r\n2,Bob,2,ok\r\n3,Cy,3,pipe 12"\r\n4,Di,4,ok\r\n`,
      /Line 2 opens a quote/,
    ],
    ['ditto marks', `${top}1,Ada,1,rush\r\n2,Bob,2,"\r\n3,Cy,3,"\r\n4,Di,4,ok\r\n`, /Line 3 opens a quote/],
    ['a footer', `${top}1,Ada,1,a\r\n2,Bob,2,b\r\nTotal,,3,\r\n`, /Line 4 looks like a total/],
  ])('with %s sends nothing', async (_, text, message) => {
    const { each, entered, place } = office();
    await expect(each(text)).rejects.toThrow(message);
    expect([entered(), existsSync(place('results.csv'))]).toEqual([[], false]);
  });

  const press = step({ type: 'Invoke', scope: 'form', selector: '>> button[name^={param.b}]' });
  const anchors = { pressed: { type: 'Stable', parent: 'form', selector: '>> button[name^={param.b}]' } };
  const withB = (more) => ({ params: [{ name: 'customer' }, { name: 'b', ...more }] });
  const emptyB = 'id,customer,b\n1,Ann,Submit\n2,Bo,\n';

  test.each([
    ['a step', [press], withB()],
    ['a step, by an empty default', [press], withB({ default: '' })],
    [
      'an anchor',
      [step({ type: 'Invoke', scope: 'pressed', selector: '*' })],
      { ...withB(), anchors, phase: { mount: ['form', 'pressed'] } },
    ],
  ])('with an empty cell for the selector of %s sends nothing', async (_, steps, more) => {
    const { each, entered } = office([setCustomer, ...steps], more);
    await expect(each(emptyB)).rejects.toThrow(/Line 3 has nothing in the column "b"/);
    expect(entered()).toEqual([]);
  });

  test.each([
    ['a default', press, { default: 'Submit' }, ['Ann', 'Bo']],
    [
      'a precondition',
      { ...press, precondition: { type: 'EvalCondition', expr: "param.b != ''" } },
      { default: '' },
      ['Ann'],
    ],
  ])('may have that empty cell if there is %s', async (_, pressing, more, orders) => {
    const { each, entered } = office([setCustomer, pressing], withB(more));
    expect([(await each(emptyB)).status, entered()]).toEqual(['completed', orders]);
  });

  test('in Excel’s own encoding says how to name it, and a byte order mark outranks the name', async () => {
    const { each, entered } = office();
    const bytes = Buffer.from('id,customer\r\n1,Zo\xeb O\x92Neil \x8012 \x96 \x8cuvre\x99\r\n', 'latin1');
    await expect(each(bytes)).rejects.toMatchObject({
      hint: expect.stringContaining('--encoding windows-1252'),
    });
    await each(bytes, { encoding: 'windows-1252' });
    await each('\uFEFFid,customer\n2,Zoë', { encoding: 'windows-1252' });
    expect(entered()).toEqual(['Zoë O’Neil €12 – Œuvre™', 'Zoë']);
  });

  test('of a workbook is entered as it shows, and the run remembers which it was', async () => {
    const { each, entered } = office();
    const rows = [
      ['id', 'customer'],
      [1, { value: 7, format: '000' }],
      [2, { value: 46037, format: 'yyyy-mm-dd' }],
    ];
    const run = await each(await workbookOf({ Cover: [['Orders']], May: rows }));
    expect([run.rows.sheet, entered()]).toEqual(['May', ['007', '2026-01-15']]);
  });
});

describe('results', () => {
  const reading = (key) => step({ type: 'Extract', ...at('Customer'), key });
  const awkward = 'id,customer\n007,-6.50\n=1+1,=2+2\n3,007\n4,\n';

  test('as CSV have a byte order mark, no formula and no twin column', async () => {
    const { each, place } = office([setCustomer, reading('status'), reading('picture'), submit]);
    await each(awkward);
    expect(readFileSync(place('results.csv'), 'utf8').split('\n').slice(0, 4)).toEqual([
      '\uFEFFid,status,failed_step,error,output.status,picture,once_sent,verified,application_said,row.picture,decision',
      '007,done,,,-6.50,-6.50,yes,,,,',
      "'=1+1,done,,,'=2+2,'=2+2,yes,,,,",
      '3,done,,,007,007,yes,,,,',
    ]);
  });

  test('as .xlsx have typed cells, and are written again by a resume', async () => {
    const { each, place } = office([setCustomer, reading('read'), submit]);
    await each(awkward, { results: 'results.xlsx' });
    await each(awkward.replace('4,', '4,Di'), { results: 'results.xlsx', start: 'resume' });
    const { sheets, styles } = await convertBinary(readFileSync(place('results.xlsx')), 'results.xlsx');
    const { cells } = sheets[0];
    expect(['A2', 'E2', 'F2', 'A3', 'E3', 'E4', 'B5'].map((address) => cells[address].v)).toEqual([
      '007',
      -6.5,
      true,
      '=1+1',
      '=2+2',
      '007',
      'done',
    ]);
    expect([styles[cells.E2.s].numberFormat, Object.values(cells).filter((cell) => 'f' in cell)]).toEqual([
      '0.00',
      [],
    ]);
  });

  test('keep any output whole, and never as a formula', async () => {
    const output = fc.string({ unit: fc.constantFrom(...'=+-@\t\n ,;"1.a\u0001', '_x0041_'), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(output, async (text) => {
        const items = [{ key: 'k', status: 'done', outputs: { text } }];
        const [{ text: plain }] = parse(await formatResults('csv', 'id', items), {
          columns: true,
          bom: true,
        });
        expect([text, `'${text}`]).toContain(plain);
        expect(plain).not.toMatch(/^\s*([=+@]|-(?!\d[\d.,]*$))/);
        const { E2 } = (await convertBinary(await formatResults('xlsx', 'id', items), 'a.xlsx')).sheets[0]
          .cells;
        expect([E2.f, E2.v]).toEqual([undefined, typeof E2.v === 'number' ? Number(text) : text]);
      }),
      { numRuns: 60 },
    );
  });

  const notes = 'id,status\n1,paid\n';
  test.each([
    ['an unrelated file', (file) => writeFileSync(file, notes)],
    [
      'an unrelated workbook',
      async (file) => writeFileSync(file, await workbookOf({ 'Deskhand results': [['id']], Mine: [['x']] })),
    ],
    [
      'a link to an unrelated file',
      (file) => (writeFileSync(`${file}.real`, notes), symlinkSync(`${file}.real`, file)),
    ],
    ['a link to the sheet', (file, sheet) => symlinkSync(sheet, file)],
    ['a hard link to the sheet', (file, sheet) => linkSync(sheet, file)],
  ])('never replace %s', async (_, make) => {
    const { each, entered, place } = office();
    writeFileSync(place('rows'), two);
    await make(place('results.csv'), place('rows'));
    const before = readFileSync(place('results.csv'));
    await expect(each(two)).rejects.toMatchObject({ hint: expect.stringContaining('--results') });
    expect([entered(), readFileSync(place('results.csv'))]).toEqual([[], before]);
  });

  test.each(['nowhere/results.csv', 'folder', 'results.xls'])(
    'cannot go to %s, so nothing is sent',
    async (results) => {
      const { each, entered, place } = office();
      mkdirSync(place('folder'));
      await expect(each(two, { results })).rejects.toThrow(/results/i);
      expect(entered()).toEqual([]);
    },
  );

  test.each([
    ['of release 0.1.0', readFileSync('e2e/released/stored/work/finished.results.csv')],
    ['that a spreadsheet has saved again', '"id";"status";"failed_step";"error"\r\n1;done;;\r\n'],
  ])('replace those %s, also through a link', async (_, content) => {
    const { each, place } = office();
    writeFileSync(place('real.csv'), content);
    symlinkSync(place('real.csv'), place('results.csv'));
    await each(two);
    expect(readFileSync(place('real.csv'), 'utf8')).toContain('\n2,done,');
  });

  test('leave alone a file that took their place during the run, which then fails and loses nothing', async () => {
    const { start, each, entered, place } = office();
    const run = await start(two, { pauseAfter: 1 });
    await eventually(
      () =>
        run.summary.status === 'paused' &&
        existsSync(place('results.csv')) &&
        readFileSync(place('results.csv'), 'utf8'),
    ).toMatch(/1,done/);
    writeFileSync(place('results.csv'), notes);
    run.allowSteps(Infinity);
    expect(await run.done).toMatchObject({
      status: 'failed',
      failure: { message: expect.stringMatching(/no results file/) },
    });
    expect([readFileSync(place('results.csv'), 'utf8'), readdirSync(place('.')).sort()]).toEqual([
      notes,
      ['entry.yaml', 'results.csv', 'rows'],
    ]);
    await each(two, { results: 'other.csv', start: 'resume' });
    expect([entered(), readFileSync(place('other.csv'), 'utf8')]).toEqual([
      ['Ann', 'Bo'],
      expect.stringMatching(/1,done.*2,done/s),
    ]);
  });
});
