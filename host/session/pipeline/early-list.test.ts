import { expect, onTestFinished, test, vi } from 'vitest';
import { MockDesktop } from '../../../native/mock/index.ts';
import { Progress } from '../../base/progress.ts';
import { SharedDesktop } from '../desktop/shared-desktop.ts';
import { EarlyList } from './early-list.ts';

function begun() {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1000);
  onTestFinished(() => clock.mockRestore());
  const desktop = new MockDesktop();
  const form = desktop.openOrderForm();
  const [desktop, early] = [new SharedDesktop(desktop), new EarlyList()];
  early.begin(desktop);
  const take = (from = desktop) => Progress.run({}, (progress) => early.take(from, progress));
  return { clock, form, desktop, early, take };
}

test('the list serves one step, on its own desktop', async () => {
  const { form, take } = begun();
  expect(await take()).toMatchObject([{ handle: form.handle }]);
  expect(await take()).toBeUndefined();
  expect(await begun().take(new SharedDesktop(new MockDesktop()))).toBeUndefined();
});

test.each([
  ['the step has waited', ({ clock }) => clock.mockReturnValue(1010)],
  ['a window has changed', ({ form }) => form.retitle('Other')],
  ['an agent has acted', ({ desktop }) => (desktop.lastActionAt = 1001)],
  ['another call has come since it was asked for', ({ early, desktop }) => early.begin(desktop)],
])('the list is not used if %s', async (_, spoil) => {
  const scene = begun();
  spoil(scene);
  expect(await scene.take()).toBeUndefined();
});
