import { expect, onTestFinished, test, vi } from 'vitest';
import { Listeners } from '../port/index.ts';
import { ShellClipboard } from './clipboard.ts';

test('the offer is not renewed for an earlier borrower while another one pastes', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [events, told, { signal }] = [new Listeners(), [], new AbortController()];
  const clipboard = new ShellClipboard({ events, call: async (_method, loan) => told.push(loan) });

  const first = await clipboard.lend('one', 1, signal);
  events.emit({ type: 'fetched', pid: 1 });
  await first.giveBack();
  const second = await clipboard.lend('two', 2, signal);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(told.splice(0)).toEqual([
    { pid: 1, text: 'one' },
    { pid: 2, text: 'two' },
  ]);

  await second.giveBack();
  await vi.advanceTimersByTimeAsync(0);
  expect(told).toEqual([{ pid: 1 }]);
});
