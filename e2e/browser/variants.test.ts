import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ensureElectron } from '../../build/setup/electron.mjs';
import { openDesktop } from '../../native/index.ts';
import { browserBench, pixelsOf } from './bench.ts';
import { EVERY_ORIGIN } from '../../native/port/index.ts';

const bench = browserBench(
  ({ origin }) => [
    { app: 'chromium', client: 'limited', can: ['see', 'input'], origins: [origin] },
    { app: '*', client: 'any', can: ['see', 'act'] },
  ],
  ['--force-device-scale-factor=1.5'],
);

test('at a scale of 1.5, a control and a withheld frame are where the picture has them', async () => {
  const usual = await bench.agent();
  await usual.go('/form');
  await usual.ok('wait_for', { selector: 'edit[name=Street]' });
  const { ok } = await bench.agent('limited');
  expect(await pixelsOf(await ok('snapshot', { image: true }), 0xff0000)).toEqual([]);

  await usual.go('/target');
  await usual.ok('scroll', { selector: '[name=Dot]' });
  await usual.plain.ok('release');
  const seen = await ok('snapshot', { image: true });
  const [{ x, y }] = await pixelsOf(seen, 0x00ff00);
  await ok('click', { x: x + 5, y: y + 5, observation: seen.field('observation') });
  await expect.poll(() => bench.site.sent).toEqual(['hit']);
});

test("a page's markup has no password in it", async () => {
  await (await bench.agent()).go('/form');
  const desktop = await openDesktop({ env: bench.desktop.env, home: bench.host.home });
  onTestFinished(() => desktop.close());
  const { signal } = new AbortController();
  const window = (await desktop.windows.list(signal)).find(({ handle }) => handle === bench.window);
  const { tabs } = await desktop.driverFor(window, signal, EVERY_ORIGIN);
  const [{ id }] = await tabs.list(signal);
  const html = () => tabs.html(id, signal);
  await expect.poll(html).toContain('type="password"');
  expect(await tabs.actions.evaluate(id, 'document.body.innerHTML', signal)).toContain('canary');
  expect(await html()).not.toContain('canary');
});

test('an Electron application is worked through its own port, files and all', async () => {
  const folder = path.join(bench.desktop.home, 'notes');
  mkdirSync(folder);
  const files = {
    'package.json': '{"name": "notes", "main": "main.js"}',
    'main.js': `const { app, BrowserWindow } = require('electron');
      app.whenReady().then(() => new BrowserWindow().loadFile('page.html'));`,
    'page.html': '<title>Notes</title><input aria-label=Note oninput="document.title = this.value">',
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), content);
  const flags = ['--no-sandbox', '--disable-gpu', '--remote-debugging-port=0'];
  const { window } = await bench.desktop.launch(await ensureElectron(), [...flags, folder]);
  const { ok, call } = await bench.agent('any');
  await expect
    .poll(async () => (await call('browser', { window, action: 'tabs' })).text)
    .toContain('"Notes"');
  expect((await ok('type', { window, selector: 'edit[name=Note]', text: 'Milk' })).field('route')).toBe(
    'browser',
  );
  await expect.poll(() => bench.desktop.run('xdotool', 'getwindowname', `${window}`)).toBe('Milk\n');
});
