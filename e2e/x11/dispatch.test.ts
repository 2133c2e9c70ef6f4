import { describe, expect, test } from 'vitest';
import { workplace } from '../apps/workplace.ts';
import { dispatchCases, launchDispatch } from './dispatch-cases.ts';

describe.each(['gtk3', 'qt'])('%s', (toolkit) => {
  let app;
  const place = workplace(async (place) => (app = await launchDispatch(place, toolkit)));
  dispatchCases(place, () => app);

  if (toolkit === 'qt') {
    test("a mask's punctuation is no other value", async () => {
      const { field } = await place.call('set_value', { selector: '[name=Phone]', value: '5551234567' });
      expect(field('effect')).toBe('confirmed');
      await expect.poll(app.output).toContain('["Phone", "(555) 123-4567"]');
    });
  }
});
