import { expect, test } from 'vitest';
import { differencesBetween } from './differences.ts';

const node = (id, name, children = []) => ({ id, name, children, role: 'button', enabled: true, can: [] });
const windowWith = (id, label) => node('window', '', [node(id, 'Side bar', [node(`${id}/1`, label)])]);

test.each([
  ['Styles', false],
  ['Gallery', true],
])('a part that is rebuilt is an effect only if it looks different: %s', (label, isEffect) => {
  expect(differencesBetween(windowWith('old', 'Styles'), windowWith('new', label)).length > 0).toBe(isEffect);
});
