import { expect, test } from 'vitest';
import { outline } from './outline.ts';

test('a row is one line, on which an empty cell keeps its place', () => {
  const plain = { id: '', enabled: true, can: [], children: [] };
  const cells = [
    ['a', '', 'c'],
    ['', '', ''],
  ].flatMap((names, row) =>
    names.map((name, column) => ({ ...plain, role: 'data item', name, cell: { row, column } })),
  );
  const root = { ...plain, role: 'table', name: '', children: cells };
  expect(outline(root, { root, holderOf: () => undefined }, { refOf: () => 'e1' })).toEqual([
    '- table [ref=e1]',
    '  - data item "a" [ref=e1] | "" | "c" [ref=e1]',
    '  - data item [ref=e1]',
  ]);
});

const node = (role, name, [x, y, width = 80, height = 20], can = []) => {
  const bounds = { x, y, width, height };
  return { id: `${name}@${x},${y}`, role, name, bounds, enabled: true, can, children: [] };
};

function linesOf(children) {
  const root = { ...node('window', '', [0, 0]), children };
  const lines = outline(root, { root, holderOf: () => undefined }, { refOf: () => 'e1' });
  return lines.slice(1).map((line) => line.replace(/^ +- | \[ref=e1\]/g, ''));
}

test('a form that is listed backwards is shown as it reads', () => {
  const form = ['Date', 'Amount'].flatMap((label, row) => [
    node('text', label, [0, 40 + 30 * row]),
    node('edit', '', [100, 40 + 30 * row], ['text']),
  ]);
  const [above, below] = [node('button', 'New', [0, 0]), node('button', 'OK', [0, 200])];
  expect(linesOf([above, ...form.toReversed(), below])).toEqual([
    'button "New"',
    'text "Date"',
    'edit',
    'text "Amount"',
    'edit',
    'button "OK"',
  ]);
});

test('a bar that is filled from both ends, above two panes, is shown as it reads', () => {
  const bar = [400, 0, 300, 100, 200].map((x) => node('button', `${x}`, [x, 0]));
  const panes = [300, 0].map((x) => node('edit', `pane ${x}`, [x, 30, 280, 200]));
  expect(linesOf([bar[0], ...panes, ...bar.slice(1)]).join()).toMatch(
    /"0".*100.*200.*300.*400.*pane 0.*pane 300/,
  );
});

test('two columns that are listed one after the other stay so', () => {
  const columns = [0, 200].flatMap((x) => [0, 30, 60].map((y) => node('button', `${x} ${y}`, [x, y])));
  expect(linesOf(columns)).toEqual(columns.map(({ name }) => `button "${name}"`));
});

test('a run of nameless swatches is folded, and a run of empty fields is not', () => {
  const run = (role, can) => Array.from({ length: 70 }, (_, at) => node(role, '', [at * 80, 0], can));
  expect(linesOf(run('button', ['invoke']))).toEqual([
    'button',
    '(69 more like it: find by selector lists them)',
  ]);
  expect(linesOf(run('edit', ['text']))).toHaveLength(70);
});
