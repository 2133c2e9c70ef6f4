import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop, windowsTitled } from '../rig/desktop.ts';
import { named, testFlags } from './bench.ts';
import { send, startSite } from './site.ts';
import { typeAddress } from './person.ts';

const can = ['see', 'act', 'input'];
let site, desktop, host, usual, trusted, window, secret, form;

const start = (name, env) =>
  desktop.launch(
    'chromium',
    [...testFlags, `--user-data-dir=${desktop.home}/${name}`, '--no-first-run', form],
    env,
  );
const personOpens = async (address, title) => {
  await typeAddress(desktop, window, address);
  await expect.poll(() => windowsTitled(desktop, title)).toContain(window);
};

beforeAll(async () => {
  [site, desktop] = await Promise.all([startSite(), startTestDesktop()]);
  secret = path.join(desktop.home, 'secret.html');
  writeFileSync(secret, '<title>Salaries</title><h1>Local words</h1>');
  form =
    site.origin +
    site.add(`<input aria-label=Path oninput="this.value === '/etc' && ${send('this.value')}">
    <button onclick="alert('Sure?')">Warn</button><input type=file aria-label=File onchange="this.files[0].text().then((text) => ${send('text')})">`);
  host = await serveHost({
    env: desktop.env,
    allow: [
      { app: 'chromium', can },
      { app: 'chromium', client: 'trusted', can: ['exec'] },
    ],
  });
  [usual, trusted] = [await host.agent(), await host.agent({ client: 'trusted' })];
  ({ window } = await start('plain'));
  await vi.waitUntil(
    async () => (await usual.call('snapshot', { window })).text.includes('edit "Path"'),
    20_000,
  );
});

afterAll(async () => {
  await host.close();
  await desktop.close();
  site.close();
});

test('a web page is read, pictured and worked without exec', async () => {
  expect((await usual.ok('snapshot', { window, image: true })).images).toHaveLength(1);
  await usual.ok('type', { window, ...named('Path', 'edit'), text: '/etc' });
  await expect.poll(() => site.sent).toEqual(['/etc']);
});

test('so is its alert', async () => {
  await usual.ok('click', { window, ...named('Warn', 'button') });
  await usual.ok('wait_for', { window, ...named('OK', 'button') });
  expect((await usual.ok('snapshot', { window, image: true })).images).toHaveLength(1);
  await usual.ok('press', { window, keys: 'escape' });
  await usual.ok('wait_for', { window, ...named('Warn', 'button') });
});

test('an address that needs exec is not typed into the address bar, whole or in pieces', async () => {
  await usual.ok('press', { window, keys: 'ctrl+l' });
  for (const text of [`file://${secret}\n`, `${secret}\n`, `javascript:${send(1)}\n`, 'chrome://settings\n'])
    expect((await usual.call('type', { window, text })).code, text).toBe('permission_denied');
  await usual.ok('type', { window, text: 'fi' });
  await usual.ok('type', { window, text: `le://${secret}` });
  expect((await usual.call('press', { window, keys: 'enter' })).code).toBe('permission_denied');
  expect(await windowsTitled(desktop, 'Salaries')).toEqual([]);
});

test('a file that it shows is not read, pictured, named or worked without exec', async () => {
  await personOpens(`file://${secret}`, 'Salaries');
  const replies = [
    await usual.call('snapshot', { window }),
    await usual.call('snapshot', { window, image: true }),
    await usual.call('read_text', { window }),
    await usual.call('find', { window, text: 'Local' }),
    await usual.call('press', { window, keys: 'tab' }),
  ];
  expect(replies.map(({ code }) => code)).toEqual(Array(5).fill('permission_denied'));
  expect(JSON.stringify([replies, await usual.ok('list_windows')])).not.toMatch(/Local words|Salaries/);
  await trusted.ok('wait_for', { window, text: 'Local words' });
  await personOpens(form, '^Page');
});

test('its file picker takes no key or click unapproved, but can be cancelled', async () => {
  await usual.ok('click', { window, selector: '[name^=File]' });
  await expect.poll(() => windowsTitled(desktop, 'Open File')).toHaveLength(1);
  expect((await usual.call('type', { window, text: `${secret}\n` })).text).toMatch(
    /^permission_denied.*"exec"/,
  );
  await usual.ok('press', { window, keys: 'escape' });
  await expect.poll(() => windowsTitled(desktop, 'Open File')).toEqual([]);
  expect(site.sent).toEqual(['/etc']);
});

test('one that tells no address is not pictured without exec, and the refusal says what would help', async () => {
  const blind = await start('blind', { DBUS_SESSION_BUS_ADDRESS: 'disabled:', ACCESSIBILITY_ENABLED: '0' });
  expect((await usual.ok('snapshot', { window: blind.window })).text).toMatch(/shows no controls/);
  const look = { window: blind.window, view: 'image' };
  expect((await usual.call('snapshot', look)).text).toMatch(/^permission_denied.*does not tell.*launch/s);
  expect((await trusted.ok('snapshot', look)).images).toHaveLength(1);
});
