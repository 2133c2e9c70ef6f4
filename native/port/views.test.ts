import { expect, test } from 'vitest';
import { foldToView } from './views.ts';

const node = (role, bounds, more = {}) => ({
  id: role,
  role,
  name: '',
  bounds,
  can: [],
  children: [],
  ...more,
});

test.each([false, true])('a painted grid is blank around its editor, when its focus is %s', (focused) => {
  const box = { x: 0, y: 40, width: 600, height: 400 };
  const editor = node('edit', { x: 0, y: 80, width: 90, height: 20 });
  const grid = node('group', box, { focused, children: [editor] });
  const root = foldToView(node('window', box, { children: [grid] }), 'control');
  expect([root.blanks, root.children[0].role]).toEqual([
    [{ box, role: 'group' }],
    focused ? 'group' : 'edit',
  ]);
});
