import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ensureGtk } from '../../build/setup/gtk.mjs';
import { packageRoot } from '../../native/helper/package-root.ts';
import { dispatchCases, launchDispatch } from '../x11/dispatch-cases.ts';
import { click, menu, waitFor, workplace } from './workplace.ts';

const pythons = { '4.8': '/usr/bin/python3', '4.14': ensureGtk('4.14'), '4.22': ensureGtk('4.22') };
const pointer = { route: 'foreground' };
const launch = ({ desktop }, version, name) =>
  desktop.launch(pythons[version], ['-B', path.join(packageRoot, 'e2e', 'fixtures', `${name}.py`)]);

describe.each(Object.keys(pythons))('GTK %s', (version) => {
  let app;
  const place = workplace(async (place) => (app = await launchDispatch(place, 'gtk4', pythons[version])));
  // GTK 4 works nothing on a tab that is not in front.
  dispatchCases(place, () => app, { otherTabs: false, menuBar: false });

  test('a popover menu is worked by its path, and by the pointer', async () => {
    await place.steps(menu('File', 'More', 'Print'), waitFor('[role=menu item]', 'gone'));
    await place.steps(
      click('button[name=File]:first', pointer),
      click('[role=menu item][name=Export]', pointer),
    );
    await expect.poll(app.output).toMatch(/\["Print", null]\n\["Export", null]\n$/);
  });

  test('an entry that hides its text is never read, and takes none by any tool', async () => {
    const form = await place.borrow(launch(place, version, 'gtk4-form'));
    await place.steps(waitFor('edit'));
    const { text } = await place.ok('snapshot');
    expect(text.match(/\[password]/g)).toHaveLength(2);
    expect(text).not.toContain('canary');
    const empty = { selector: 'edit:nth(2)' };
    const tries = [
      ['type', { selector: 'edit:nth(0)', text: 'x' }],
      ['set_value', { ...empty, value: '*secret' }],
      ['type', { ...empty, text: 'secret', ...pointer }],
      ['type', { ...empty, text: 'secret', paste: true }],
      ['press', { keys: 's' }],
    ];
    for (const [tool, args] of tries) expect((await place.call(tool, args)).code, tool).toBe('hard_denied');
    await expect.poll(form.output).toBe('holds 1\nholds 0\n'.repeat(4));
  });
});

describe('libadwaita', () => {
  let app;
  const place = workplace(async (place) => (app = await launch(place, '4.22', 'adwaita-alert')));

  test('nothing is done behind a dialog that is inside the window', async () => {
    await place.steps(waitFor('button[name=Pay]'));
    const ref = (await place.ok('snapshot')).ref('button "Pay"');
    await place.steps(
      click('button[name=Options]'),
      click('button[name=Discard]'),
      waitFor('button[name=Keep]'),
    );
    for (const [tool, args] of [
      ['click', { ref }],
      click('button[name=Pay]', pointer),
      click('button[name=Apply]'),
      ['set_value', { selector: 'edit[name=Note]', value: 'x' }],
    ]) {
      expect((await place.call(tool, args)).code).toBe('target_covered');
    }
    await place.steps(click('button[name=Keep]', pointer), click('button[name=Apply]'));
    await expect.poll(app.output).toBe('Keep\nApply\n');
    await place.steps(['press', { keys: 'escape' }], ['click', { ref }]);
    await expect.poll(app.output).toBe('Keep\nApply\nPay\n');
  });
});
