import { expect, test } from 'vitest';
import { CANARY } from '../../native/port/order-form-spec.ts';
import { launchFixture } from '../rig/fixtures.ts';
import { everythingUnder } from '../rig/recordings.ts';
import { borrowForm } from './forms.ts';
import { waitFor, workplace } from './workplace.ts';

const place = workplace();
const keys = { route: 'foreground' };

test.each(['gtk', 'qt', 'chromium'])('a password in %s is in no reply, log or recording', async (toolkit) => {
  await borrowForm(place, toolkit);
  const selector = 'edit[name^=Password]';
  const harmless = `Ada of ${toolkit}`;
  await place.ok('recording', { action: 'start' });
  const allowed = [
    await place.ok('snapshot', { view: 'raw', image: true }),
    await place.ok('find', { selector: 'edit' }),
    await place.ok('type', { selector: 'edit[name^=Customer]', text: harmless }),
    await place.ok('click', { selector }),
    await place.ok('read_text'),
  ];
  const refused = [
    await place.call('read_text', { selector }),
    await place.call('set_value', { selector, value: CANARY }),
    await place.call('type', { text: CANARY, ...keys }),
    await place.call('type', { text: CANARY, paste: true }),
  ];
  const recording = (await place.ok('recording', { action: 'stop' })).field('path');

  expect(refused.map(({ code }) => code)).toEqual(Array(4).fill('hard_denied'));
  expect([...allowed, ...refused].map(({ text }) => text).join()).not.toContain(CANARY);
  expect(everythingUnder(recording).includes(harmless)).toBe(true);
  expect(everythingUnder(`${place.host.home}/audit`)).toContain('hard_denied');
  expect((everythingUnder(place.host.home) + place.host.stderr()).includes(CANARY)).toBe(false);
});

test('GTK 4 gives away no hidden text, and takes none', async () => {
  await place.borrow(launchFixture(place.desktop, 'gtk4-form'));
  await place.steps(waitFor('edit'));
  const { text } = await place.ok('snapshot');
  expect(text.match(/\[password]/g)).toHaveLength(2);
  expect(text).not.toContain('canary');
  for (const selector of ['edit:nth(0)', 'edit:nth(1)']) {
    expect((await place.call('read_text', { selector })).code).toBe('hard_denied');
    expect((await place.call('type', { selector, text: 'x' })).code).toBe('hard_denied');
  }
});

test.each([{}, keys, { paste: true }])(
  'an empty GTK 4 entry that hides its text gives itself away at one character, and stays empty: %j',
  async (how) => {
    const form = await place.borrow(launchFixture(place.desktop, 'gtk4-form'));
    await place.steps(waitFor('edit'));
    expect((await place.call('type', { selector: 'edit:nth(2)', text: 'secret', ...how })).code).toBe(
      'hard_denied',
    );
    await expect.poll(form.output).toBe('holds 1\nholds 0\n');
  },
);
