import { expect, test } from 'vitest';
import { project, toScreen } from './projection.ts';

const bounds = { x: 400, y: 300, width: 960, height: 780 };
const window = { bounds, area: bounds, frame: { x: 399, y: 280, width: 962, height: 805 } };

test.each([
  ['counts the frame', window.frame, { x: 430, y: 360, width: 30, height: 30 }],
  ['divides by 1.5', { x: 267, y: 200, width: 640, height: 520 }, { x: 287, y: 240, width: 20, height: 20 }],
  ['knows no place on the screen', { ...bounds, x: 0, y: 0 }, { x: 30, y: 60, width: 30, height: 30 }],
])('a control is placed for a toolkit that %s', (_, top, control) => {
  expect(toScreen(project(top, window), control)).toEqual({ x: 430, y: 360, width: 30, height: 30 });
});

test('an object of another shape is not this window', () => {
  expect(project({ x: 400, y: 300, width: 960, height: 300 }, window)).toBeUndefined();
});

test('a helper window of one pixel is not taken for a menu', () => {
  const menu = { x: 641, y: 285, width: 106, height: 60 };
  expect(
    project({ x: -99, y: -99, width: 1, height: 1 }, { bounds: menu, frame: menu, area: menu }),
  ).toBeUndefined();
});
