import { expect, test } from 'vitest';
import { contains, intersection } from './index.ts';
import { layOut, MARKER_LIFE_MS } from './overlay-layout.ts';

const all = { x: 0, y: 0, width: 1280, height: 800 };
const screens = { all, fromPhysical: (rect) => rect, monitorOf: () => all };
const frame = { x: 100, y: 100, width: 600, height: 400 };

const session = (window = {}, more = {}) => ({
  sessionId: 'a',
  client: 'agent',
  colour: '#00f',
  status: 'active',
  recordings: [],
  steps: [],
  windows: [{ handle: 1, frame, coveredBy: [], onScreen: true, ...window }],
  ...more,
});

const pieces = (sessions, more = {}, now = 0) =>
  layOut({ stopKeys: { key: 'Escape' }, sessions, ...more }, screens, now);
const painted = ({ bounds, shape }) =>
  shape.map((part) => ({ ...part, x: part.x + bounds.x, y: part.y + bounds.y }));
const paints = (piece, point) => painted(piece).some((part) => contains(part, point));

test('the border and banner surround a window and hide none of it', () => {
  const [border, banner] = pieces([session()]);
  expect(paints(border, { x: 99, y: 300 })).toBe(true);
  expect(banner.text).toMatchObject({ who: 'agent', hint: 'Escape stops' });
  expect([border, banner].flatMap(painted).filter((part) => intersection(part, frame))).toEqual([]);
});

test('a maximised window is still marked, on the screen', () => {
  const [border, banner] = pieces([session({ frame: all })]);
  expect(paints(border, { x: 0, y: 300 })).toBe(true);
  expect(intersection(banner.bounds, all)).toEqual(banner.bounds);
});

test('nothing is drawn over a window in front, around a hidden one, or after Stop', () => {
  const cover = { x: 0, y: 0, width: 400, height: 800 };
  expect(
    pieces([session({ coveredBy: [cover] })])
      .flatMap(painted)
      .filter((part) => intersection(part, cover)),
  ).toEqual([]);
  expect(pieces([session({ coveredBy: [all] })])).toEqual([]);
  expect(pieces([session({ onScreen: false })])).toEqual([]);
  expect(pieces([session()], { stop: {} })).toEqual([]);
});

test('two sessions in one window do not hide each other', () => {
  const drawn = pieces([session(), session({}, { sessionId: 'b' })]);
  const [firstBorder, firstBanner, secondBorder, secondBanner] = drawn;
  expect([paints(firstBorder, { x: 95, y: 300 }), paints(secondBorder, { x: 95, y: 300 })]).toEqual([
    false,
    true,
  ]);
  expect(intersection(firstBanner.bounds, secondBanner.bounds)).toBeUndefined();
});

test('the marker is a ring that leaves its point clear, and goes by itself', () => {
  const pointing = [session({}, { pointer: { x: 300, y: 300, at: 0 } })];
  const marker = pieces(pointing)[2];
  expect([paints(marker, { x: 300, y: 300 }), paints(marker, { x: 312, y: 300 })]).toEqual([false, true]);
  expect(pieces(pointing, {}, MARKER_LIFE_MS)).toHaveLength(2);
});

test('the banner says when the agent waits for the person to pause', () => {
  const waiting = session({}, { steps: [{ waitingForPerson: true }] });
  expect(JSON.stringify(pieces([waiting]))).toContain('waits until you pause');
  expect(JSON.stringify(pieces([session()]))).toContain('is working here');
});
