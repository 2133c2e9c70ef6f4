import { expect, onTestFinished, test, vi } from 'vitest';
import { SelfReleasingButtons } from './self-releasing-buttons.ts';

test('only a button whose driver says that it releases itself is waited for, and not for ever', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const buttons = new SelfReleasingButtons();
  const key = { id: 'seven', role: 'button', checked: false, releasesItself: true };
  const toggle = { id: 'bold', role: 'button', checked: false };
  buttons.pressed(key);
  buttons.pressed(toggle);
  expect(buttons.isStillDown({ ...toggle, checked: true })).toBe(false);
  expect(buttons.isStillDown({ ...key, checked: true })).toBe(true);
  expect(buttons.isStillDown(key)).toBe(false);
  vi.advanceTimersByTime(500);
  expect(buttons.isStillDown({ ...key, checked: true })).toBe(false);
});
