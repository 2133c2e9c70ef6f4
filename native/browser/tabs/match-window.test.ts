import { expect, test } from 'vitest';
import { matchWindow } from './match-window.ts';

const at = (x, scale = 1) => ({ x: x * scale, y: 0, width: 800 * scale, height: 600 * scale });
const group = (id, title, x) => ({ id, bounds: at(x), pages: [{ title }] });

test('a window is matched by title, then by place, at any scale', () => {
  const groups = [group('a', 'Mail', 0), group('b', 'Shop', 0), group('c', 'Shop', 40)];
  expect(matchWindow({ title: 'Mail - Chromium', bounds: at(0) }, groups).id).toBe('a');
  expect(matchWindow({ title: 'Shop - Chromium', bounds: at(40, 1.5) }, groups).id).toBe('c');
  expect(matchWindow({ title: 'Task Manager', bounds: at(500) }, groups)).toBeUndefined();
});

test('two windows that fit alike are not guessed between', () => {
  const twins = [group('a', 'Shop', 0), group('b', 'Shop', 0)];
  expect(() => matchWindow({ title: 'Shop', bounds: at(0) }, twins)).toThrow(/same title and place/);
});
