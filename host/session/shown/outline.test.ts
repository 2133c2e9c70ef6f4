import { expect, test } from 'vitest';
import { outline } from './outline.ts';

test('empty cells are left out, but for the first of a row, and the next cell tells its column', () => {
  const plain = { enabled: true, can: [], children: [] };
  const cells = [
    ['a', '', 'c'],
    ['', '', ''],
  ].flatMap((names, row) =>
    names.map((name, column) => ({ ...plain, role: 'data item', name, cell: { row, column } })),
  );
  const root = { ...plain, role: 'table', name: '', children: cells };
  expect(outline(root, { root, holderOf: () => undefined }, { refOf: () => 'e1' })).toEqual([
    '- table [ref=e1]',
    '  - data item "a" [ref=e1]',
    '  - data item "c" [ref=e1] [column=3]',
    '  - data item [ref=e1]',
  ]);
});
