import { expect, test } from 'vitest';
import { changesBetween, showsEffect } from './changes.ts';

const node = (id, name, children = []) => ({ id, name, children, role: 'button', enabled: true, can: [] });
const windowWith = (id, label) => node('window', '', [node(id, 'Side bar', [node(`${id}/1`, label)])]);

test.each([
  ['Styles', false],
  ['Gallery', true],
])('a part that is rebuilt is an effect only if it looks different: %s', (label, isEffect) => {
  expect(showsEffect(changesBetween(windowWith('old', 'Styles'), windowWith('new', label)))).toBe(isEffect);
});
