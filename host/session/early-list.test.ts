import { expect, onTestFinished, test, vi } from 'vitest';
import { MockDesktop } from '../../native/mock/index.ts';
import { Progress } from '../progress.ts';
import { Desk } from './desk.ts';
import { EarlyList } from './early-list.ts';

function begun() {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1000);
  onTestFinished(() => clock.mockRestore());
  const desktop = new MockDesktop();
  const form = desktop.openOrderForm();
  const [desk, early] = [new Desk(desktop), new EarlyList()];
  early.begin(desk);
  const take = (from = desk) => Progress.run({}, (progress) => early.take(from, progress));
  return { clock, form, desk, early, take };
}

test('the list serves one step, on its own desk', async () => {
  const { form, take } = begun();
  expect(await take()).toMatchObject([{ handle: form.handle }]);
  expect(await take()).toBeUndefined();
  expect(await begun().take(new Desk(new MockDesktop()))).toBeUndefined();
});

test.each([
  ['the step has waited', ({ clock }) => clock.mockReturnValue(1010)],
  ['a window has changed', ({ form }) => form.retitle('Other')],
  ['an agent has acted', ({ desk }) => (desk.lastActionAt = 1001)],
  ['another call has come since it was asked for', ({ early, desk }) => early.begin(desk)],
])('the list is not used if %s', async (_, spoil) => {
  const scene = begun();
  spoil(scene);
  expect(await scene.take()).toBeUndefined();
});
