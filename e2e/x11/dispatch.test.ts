import { describe, expect, test } from 'vitest';
import { workplace } from '../apps/workplace.ts';
import { dispatchCases, launchDispatch } from './dispatch-cases.ts';

describe('FeatherPad, which indents a new line', () => {
  const place = workplace(async ({ desktop, write }) =>
    desktop.launch('featherpad', [await write('code.txt', '')]),
  );

  test('saves exactly the lines that were typed', async () => {
    await place.ok('wait_for', { selector: 'edit' });
    await place.confirmed('type', { text: 'if x:\n    y\n' });
    await place.confirmed('type', { text: '\tz\tw', route: 'foreground' });
    await place.ok('menu', { path: ['File', 'Save'] });
    await expect.poll(place.read('code.txt')).toMatch(/^if x:\n {4}y\n\tz\tw\n?$/);
  });
});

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
