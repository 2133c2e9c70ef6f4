import { writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { invoices } from '../../../e2e/rig/records.ts';
import { workbookOf } from '../../../e2e/rig/workbooks.ts';
import { step } from '../../../e2e/rig/workflows.ts';
import { loadWorkflow } from '../format/load.ts';
import { csvTable } from './csv.ts';
import { readRows, rowsOf } from './rows.ts';

const flowOf = (more?) => loadWorkflow({ yaml: JSON.stringify(invoices(more)), folder: '/' }).flow;
const usual = flowOf();
const HEADER = 'no,item,count,customer';

function read(lines, { flow = usual, key = 'no' } = {}) {
  const table = csvTable(Buffer.from(lines.join('\n')), { key, params: [] });
  return rowsOf(table, flow, { key }).items;
}

async function readWorkbook(rows, merges) {
  const file = path.join(temporaryHome(), 'rows.xlsx');
  writeFileSync(file, await workbookOf({ Sheet: { rows: [HEADER.split(','), ...rows], merges } }));
  return (await readRows(file, usual, { key: 'no' })).items;
}

test('however the rows of records are mixed, each keeps its lines in their order', () => {
  const row = fc.record({
    no: fc.integer({ min: 1, max: 4 }),
    item: fc.constantFrom('a', 'b', '007'),
    repeats: fc.boolean(),
  });
  const check = (rows) => {
    const keys = [...new Set(rows.map(({ no }) => no))];
    const isFirst = (one) => rows.find(({ no }) => no === one.no) === one;
    const lines = rows.map(
      (one) => `${one.no},${one.item}${one.repeats || isFirst(one) ? `,,c${one.no}` : ''}`,
    );
    expect(read([HEADER, ...lines]).map(({ params, lines }) => ({ params, lines }))).toEqual(
      keys.map((key) => ({
        params: { no: String(key), customer: `c${key}` },
        lines: rows.filter(({ no }) => no === key).map(({ item }) => ({ item })),
      })),
    );
  };
  fc.assert(fc.property(fc.array(row, { minLength: 1, maxLength: 12 }), check), { seed: 25, numRuns: 200 });
});

test.each([
  [['1,a,,Ann', '2,a,,Bo', '1,b,,Anna'], /Lines 2 and 4 are both of "1".* "customer": "Ann" and "Anna"/],
  [['1,a,,', '1,b,,Ann'], /Lines 2 and 3 .*: nothing and "Ann"/],
  [['1,a,,Ann', ',b,,', '2,a,,Bo'], /Line 3 has nothing in the key column "no"/],
  [['1,a,2,Ann', '1,b,3,', '1,Total,5,', '2,a,1,Bo'], /Line 4 looks like a total/],
  [['1,a,2,Ann', '1,b,3,', '2,a,1,Bo', 'Total,,6,'], /Line 5 looks like a total/],
])('%j is refused with its lines', (lines, message) =>
  expect(() => read([HEADER, ...lines])).toThrow(message),
);

test('a last line that happens to be the sum of the others is no footer', () =>
  expect(read([HEADER, 'A,a,1,Ann', 'B,a,1,Bo', 'C,a,1,Cy', 'C,b,3,']).at(-1).lines).toHaveLength(2));

test('cells that disagree are not quoted if they are secret', () => {
  const flow = flowOf({
    params: [{ name: 'no' }, { name: 'customer', secret: true }, { name: 'note', default: '' }],
  });
  expect(() => read([HEADER, '1,a,,Ann', '1,b,,Anna'], { flow })).toThrow(/"customer"\.$/);
});

test('the lines need their columns, and none of those is the key', () => {
  expect(() => read(['no,customer,count', '1,Ann,2'])).toThrow('no column for "item"');
  expect(() => read(['no,customer,Items', '1,Ann,2'])).toThrow('nearly names');
  expect(() => read([HEADER, '1,a,,Ann'], { key: 'item' })).toThrow('varies from line to line');
});

test('an empty cell of a line that goes into a selector is refused', () => {
  const steps = [step({ type: 'Invoke', scope: 'form', selector: '>> [name={line.item}]' })];
  const flow = flowOf({ phases: { lines: { steps }, post: { steps: [] } } });
  expect(() => read([HEADER, '1,a,,Ann', '1,,2,'], { flow })).toThrow(
    'Line 3 has nothing in the column "item"',
  );
});

test('a merged cell counts for each of its rows, also as a number', async () => {
  const rows = [
    [1001, 'a', 2, 7],
    ['', 'b', '', ''],
    [1002, 'c', 1, 'Bo'],
  ];
  expect(await readWorkbook(rows, ['A2:A3', 'C2:C3', 'D2:D3'])).toMatchObject([
    {
      key: '1001',
      params: { customer: '7' },
      lines: [
        { item: 'a', count: '2' },
        { item: 'b', count: '2' },
      ],
    },
    { key: '1002' },
  ]);
});

test('one number that is merged over two records is still refused', () =>
  expect(
    readWorkbook(
      [
        [1, 'a', 2, 'Ann'],
        [2, 'b', '', 'Bo'],
      ],
      ['C2:C3'],
    ),
  ).rejects.toThrow('hold one number'));
