import { expect, test } from 'vitest';
import { DeskhandError } from '../contract/index.ts';
import { Progress } from './progress.ts';

const late = () => new DeskhandError('timeout', 'Too late.');
const never = () => new Promise(() => undefined);

test('a limited request that times out is aborted alone, and the next starts afresh', () =>
  Progress.run({}, async (progress) => {
    const signalOf = (signal) => Promise.resolve(signal);
    await progress.limited(10_000, late, signalOf);
    let hung, finish;
    const hanging = progress.limited(1, late, (signal) => ((hung = signal), never()));
    const beside = progress.limited(
      10_000,
      late,
      (signal) => new Promise((end) => (finish = () => end(signal))),
    );
    await expect(hanging).rejects.toThrow('Too late.');
    finish();
    const next = await progress.limited(10_000, late, signalOf);
    expect([hung, await beside, next].map(({ aborted }) => aborted)).toEqual([true, false, false]);
  }));

test('a limited request ends with its call, and none begins after that', async () => {
  const caller = new AbortController();
  await Progress.run({ signal: caller.signal }, (call) =>
    call.child({}, async (step) => {
      const given = [];
      const ask = () => step.limited(10_000, late, (signal) => (given.push(signal), never()));
      const asking = ask();
      caller.abort();
      await expect(asking).rejects.toMatchObject({ code: 'cancelled' });
      await expect(ask()).rejects.toMatchObject({ code: 'cancelled' });
      expect(given.map(({ aborted }) => aborted)).toEqual([true]);
    }),
  );
});
