import { expect, test } from 'vitest';
import { unmappedText } from '../x11/workbench.ts';
import { borrowForm } from './forms.ts';
import { workplace } from './workplace.ts';

const place = workplace();

test.each(['gtk', 'qt', 'chromium'])(
  '200 characters that the keymap lacks reach %s exactly, 20 times',
  async (toolkit) => {
    const customer = await borrowForm(place, toolkit);
    for (let round = 1; round <= 20; round++) {
      const text = `${round}${unmappedText}`;
      await place.ok('type', { selector: 'edit[name^=Customer]', text, replace: true, route: 'foreground' });
      await expect.poll(customer).toBe(text);
    }
  },
  // On a busy machine the keys go out one at a time.
  600_000,
);
