import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';

test('work that outlasts its call goes on, and the same call joins it', async () => {
  const { session } = await mockHost().agent();
  let starts = 0;
  let finish;
  const work = () => (starts++, new Promise((resolve) => (finish = resolve)));
  const join = (timeoutMs) =>
    session.call('wait', { timeoutMs }, (call) => session.longCalls.join(call, 'key', work));
  expect(await join(4010)).toBeUndefined();
  finish('done');
  expect([await join(44_000), starts]).toEqual([{ result: 'done' }, 1]);
});
