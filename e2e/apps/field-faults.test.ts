import { expect, onTestFinished, test } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { startTethered } from '../../native/linux/tethered.ts';
import { serveHost } from '../rig/agent.ts';
import { launchFixture, launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { launchPage } from './forms.ts';
import { click, press, waitFor, workplace } from './workplace.ts';

const place = workplace();

test.each(['gtk', 'qt'])('in %s, what has no effect is not confirmed', async (toolkit) => {
  const form = await place.borrow(launchOrderForm(place.desktop, toolkit));
  await place.steps(waitFor('edit[name^=Customer]', 'focused'));
  const before = await form.state();
  const idle = [
    press('f9'),
    press('backspace'),
    click('text[name=Ready]'),
    ['scroll', { selector: '[name=Products]', direction: 'up' }],
    ['drag', { selector: 'text[name=Ready]', to_selector: 'button[name=Submit]' }],
    ['window', { action: 'resize', width: 10, height: 10 }],
  ];
  for (const [tool, args] of idle) {
    const reply = await place.ok(tool, args);
    expect(reply.field('effect'), reply.text).toBe('unverified');
  }
  expect(await form.state()).toEqual(before);
});

test('a click by pixels on a GTK menu, in the background, is refused', async () => {
  const form = await place.borrow(launchOrderForm(place.desktop, 'gtk'));
  const observation = (await place.ok('snapshot', { image: true })).field('observation');
  const reply = await place.call('click', { x: 20, y: 12, observation, route: 'background' });
  expect([reply.code, reply.field('input_sent')]).toEqual(['unsupported_action', 'no']);
  expect((await form.state()).commands).toEqual([]);
});

test('a snapshot ties each field of a GTK grid, which is listed backwards, to its own label', async () => {
  await place.borrow(launchFixture(place.desktop, 'gtk-grid'));
  await place.steps(waitFor('edit'));
  expect((await place.ok('snapshot')).text).toMatch(/edit "Street" .*"row 0"\n.*edit "Town" .*"row 1"/);
});

test('a picture on the clipboard is still there after typing by paste', async () => {
  const form = await place.borrow(launchOrderForm(place.desktop, 'gtk'));
  const picture = '<svg xmlns="http://www.w3.org/2000/svg"/>';
  const format = ['-selection', 'clipboard', '-t', 'image/svg+xml'];
  const owner = startTethered(
    'xclip',
    ['-quiet', ...format, await place.write('picture.svg', picture)],
    place.desktop.env,
  );
  onTestFinished(owner.end);
  const held = place.output('xclip', '-o', ...format);
  await expect.poll(held).toBe(picture);
  await place.confirmed('type', { selector: 'edit[name=Customer]', text: 'Ada', paste: true });
  expect([(await form.state()).customer, await held()]).toEqual(['Ada', picture]);
});

test('Chromium without accessibility says so, and names a way on', async () => {
  await place.borrow(launchPage(place, { ACCESSIBILITY_ENABLED: '0' }));
  expect((await place.ok('snapshot')).text).toMatch(/shows no controls.*ACCESSIBILITY_ENABLED=1/);
});

test('a hung application gives a timeout, while another is worked and Stop is heard', async () => {
  const form = await place.borrow(launchOrderForm(place.desktop, 'gtk'));
  await place.ok('snapshot');
  const log = await place.borrow(launchInputLog(place.desktop));
  const other = await place.host.agent({ client: 'other' });
  process.kill(form.pid, 'SIGSTOP');
  onTestFinished(() => void process.kill(form.pid, 'SIGCONT'));
  const stuck = other.call('snapshot', { window: form.window });
  const working = place.ok('type', { text: 'on', route: 'foreground' });
  expect(await Promise.race([stuck.then(() => 'stuck'), working.then(() => 'working')])).toBe('working');
  expect(log.typed()).toBe('on');
  expect((await stuck).code).toBe('timeout');

  const { operator, close } = await attachToHost(place.host.home);
  onTestFinished(close);
  await place.ok('press', { keys: 'end' });
  const waiting = other.call('snapshot', { window: form.window });
  await place.desktop.person.press('escape');
  expect((await waiting).code).toBe('user_interrupted');
  await operator.call('resume', {});
});

test('a Wayland session with no X server is named as the cause', async () => {
  const { PATH } = place.desktop.env;
  const env = {
    PATH,
    HOME: place.file('wayland'),
    XDG_SESSION_TYPE: 'wayland',
    WAYLAND_DISPLAY: 'wayland-none',
  };
  const host = await serveHost({ env });
  onTestFinished(() => host.close());
  const reply = await (await host.agent()).call('list_windows');
  expect(reply.text).toMatch(/^desktop_unavailable: .*Wayland/);
});

test('after all this, no screen reader has been asked for', async () => {
  const property = [
    'org.freedesktop.DBus.Properties.Get',
    'string:org.a11y.Status',
    'string:ScreenReaderEnabled',
  ];
  const asked = place.desktop.run(
    'dbus-send',
    '--session',
    '--print-reply',
    '--dest=org.a11y.Bus',
    '/org/a11y/bus',
    ...property,
  );
  expect(await asked).toContain('boolean false');
});
