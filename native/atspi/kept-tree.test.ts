import { expect, onTestFinished, test, vi } from 'vitest';
import { recollect } from './kept-tree.ts';
import { News } from './news.ts';

const bounds = { x: 0, y: 0, width: 100, height: 20 };

test.each([
  ['asked what was drawn', 100, true],
  ['came too soon after an action to ask', 0, false],
])('drawing settles a text only if it is new: the reading before %s', async (_, restMs, settled) => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const news = new News();
  const app = {
    name: '',
    news,
    trees: new Map(),
    traits: new Map(),
    plans: new Map(),
    heardAll() {},
    lineage: (path) => [path],
  };
  const stage = { top: { app, path: '/field' }, window: { handle: 1 } };
  const drawn = async () => ({ mark: 1, rects: [bounds] });

  news.voidAll();
  vi.advanceTimersByTime(restMs);
  (await recollect(stage, drawn)).keep({ id: '/field', name: 'Field', bounds, can: [], children: [] });
  vi.advanceTimersByTime(100);
  news.written = '/field';
  expect((await recollect(stage, drawn)).settled).toBe(settled);
});
