import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from 'vitest';
import { signal, unmappedText, workbench } from './workbench.ts';

const bench = workbench();

const page = `<!doctype html><meta charset=utf-8><title>Page</title>
  <input aria-label=Name oninput="document.title = this.value"><input type=password aria-label=Secret value=canary>
  <select id=size aria-label=Size onchange="document.title = this.value"><option>Small<option>Large</select>
  <button onclick="document.title = 'Still ' + size.value">Tell</button>
  <button onclick="alert('Hello')">Greet</button>`;

test('a page in Chromium is read and worked, and takes unmapped characters exactly', async () => {
  const { rig, desktop } = bench;
  const file = path.join(rig.home, 'page.html');
  await writeFile(file, page);
  const offline = ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND'];
  const args = ['--no-sandbox', '--no-first-run', '--test-type', ...offline, `--app=file://${file}`];
  const browser = await bench.use(rig.launch('chromium', args));
  const title = async () => (await browser.info()).title;

  expect(await browser.control('Secret')).toMatchObject({ password: true });
  expect(JSON.stringify(await browser.tree({ view: 'raw', hidden: true }))).not.toContain('canary');
  await browser.click('Name');
  await expect
    .poll(async () => browser.driver.focused(await browser.info(), signal))
    .toMatchObject({ name: 'Name' });
  await browser.send({ type: 'text', text: unmappedText });
  await desktop.input.release();
  await expect.poll(title).toBe(unmappedText);

  await browser.perform('Size', { type: 'choose', option: 'Large' });
  await expect.poll(title).toBe('Large');
  await expect.poll(async () => (await browser.control('Size')).value).toBe('Large');
  // The option that is chosen already stays so.
  await browser.perform('Size', { type: 'choose', option: 'Large' });
  await browser.perform('Tell', { type: 'invoke' });
  await expect.poll(title).toMatch(/^Still/);
  expect(await title()).toBe('Still Large');
  await browser.perform('Greet', { type: 'invoke' });
  await browser.control('OK');
});
