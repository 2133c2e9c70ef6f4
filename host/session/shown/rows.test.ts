import { expect, test } from 'vitest';
import { flatten } from '../../../native/port/index.ts';
import { Rows } from './rows.ts';

const node = (role, name, y, children = [], more = {}) => ({
  id: `${role}${y}`,
  role,
  nativeRole: role,
  name,
  children,
  bounds: { x: 0, y: y * 20, width: 50, height: 20 },
  can: role === 'button' ? ['invoke'] : [],
  ...more,
});
const scrap = (y, more?) => node('button', 'Scrap', y, [], more);
const texts = (row, y, role = 'text') => row.map((text) => node(role, text, y));

const shapes = {
  'rows of a list': (row, y) => [node('list item', '', y, [...texts(row, y), scrap(y)])],
  'cells with no row': (row, y) => [...texts(row, y, 'data item'), node('data item', 'Scrap', y, [scrap(y)])],
  'texts beside buttons': (row, y) => [...texts(row, y), scrap(y)],
  'cards with the button below': (row, y) => [...texts(row, 2 * y), scrap(2 * y + 1)],
};

const before = [
  ['1', 'Figs', 'Open'],
  ['2', 'Limes', 'Late'],
];
const afterwards = {
  'the names are reversed': [true, ['1', 'Limes', 'Open'], ['2', 'Figs', 'Late']],
  'other records are shown': [true, ['6', 'Plums', 'Open'], ['7', 'Pears', 'Late']],
  'its status changes': [false, ['1', 'Figs', 'Done'], ['2', 'Limes', 'Late']],
  'another row changes': [false, ['1', 'Figs', 'Open'], ['2', 'Pears', 'Open']],
};

const cases = Object.keys(shapes).flatMap((shape) =>
  Object.keys(afterwards).map((change) => [shape, change]),
);

test.each(cases)('in %s, when %s', (shape, change) => {
  const [isAnother, ...now] = afterwards[change];
  const [then, later] = [before, now].map((rows) => {
    const root = node('window', '', -1, rows.flatMap(shapes[shape]));
    return { rows: new Rows(root), button: flatten(root).find(({ role }) => role === 'button') };
  });
  const row = then.rows.of(then.button);
  expect(row.texts).toEqual(before[0]);
  expect(later.rows.showsAnother(later.button, row)).toBe(isAnother);
});

test('a button that has no like, or stands in a row of its likes with no name, is in no row', () => {
  const children = [node('text', 'Total: 5', 0), scrap(0), node('button', '', 0), node('button', '', 0)];
  const rows = new Rows(node('window', '', -1, children));
  expect(children.map((child) => rows.of(child))).toEqual(children.map(() => undefined));
});

test("a dialog's button is in no row for sharing its name with one outside", () => {
  const inDialog = scrap(3);
  const dialog = node('dialog', 'Crate', 2, [node('text', 'Memo:', 2), inDialog], { window: 2 });
  expect(new Rows(node('window', '', -1, [scrap(0), dialog])).of(inDialog)).toBeUndefined();
});
