import { expect, test } from 'vitest';
import { parseSelector, queryAll } from '../../selector/index.ts';
import { WindowTree } from './window-tree.ts';

const node = (role, name, [x, y, width = 80, height = 20], more = {}) => {
  const bounds = { x, y, width, height };
  return { id: `${name}@${x},${y}`, role, name, bounds, enabled: true, can: [], children: [], ...more };
};

function treeOf(children) {
  const window = { handle: 1 };
  const root = node('window', '', [0, 0, 800, 600], { children });
  return new WindowTree({ root, truncated: false }, window, [window], [window]);
}

const labels = (children) =>
  treeOf(children)
    .nodes()
    .filter(({ role }) => role === 'edit' || role === 'combo box')
    .map(({ label }) => label);

test('fields take the labels beside them, though the labels are listed apart', () => {
  const rows = ['Name', 'Phone', 'Fax'];
  expect(
    labels([
      ...rows.map((_, row) => node('edit', '', [100, 30 * row])),
      ...rows.map((name, row) => node('text', name, [0, 30 * row])),
    ]),
  ).toEqual(rows);
});

test.each([
  ['above it', [node('text', 'City', [100, 18])], 'City'],
  [
    'with a button between',
    [node('text', 'City', [0, 40, 40]), node('button', 'Go', [50, 40, 40], { can: ['invoke'] })],
  ],
  ['a line higher', [node('text', 'City', [0, 10])]],
  ['to its right', [node('text', 'City', [200, 40])]],
  ['that is only a number', [node('text', '12', [0, 40])]],
])('a text %s', (_where, others, label = undefined) => {
  expect(labels([...others, node('edit', '', [100, 40])])).toEqual([label]);
});

test('a drop-down that is named by its choice takes a label, and a field with a name keeps it', () => {
  const labelled = (role, value) =>
    labels([node('text', 'Terms', [0, 0]), node(role, 'None', [100, 0], { value })]);
  expect([labelled('combo box', 'None'), labelled('edit', '')]).toEqual([['Terms'], [undefined]]);
});

test('a selector goes by a label only where it fits nothing by name', () => {
  const form = [node('text', 'File', [0, 0]), node('edit', '', [100, 0])];
  const found = (children, selector) =>
    queryAll(treeOf(children).root, parseSelector(selector), { leading: 'descendants' }).map(({ id }) => id);
  expect(found(form, 'edit[name=File]')).toEqual(['@100,0']);
  expect(found(form, '[name=File]')).toEqual(['File@0,0']);
  expect(found([...form, node('edit', 'File name', [100, 90])], 'edit[name^=File]')).toEqual([
    'File name@100,90',
  ]);
});
