import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTethered } from '../../native/linux/tethered.ts';
import { superviseDesktop } from '../rig/session.ts';

const COPIED = 'what the person had copied';

test.each([
  ['mousepad', []],
  ['featherpad', ['--standalone']],
])('without "clipboard", no way through the menus of %s pastes', async (app, flags) => {
  const { desktop, host } = await superviseDesktop([{ app: '*', can: ['see', 'act', 'input'] }]);
  const [copied, file] = ['copied', 'note.txt'].map((name) => path.join(desktop.home, name));
  await Promise.all([writeFile(copied, COPIED), writeFile(file, 'a')]);
  onTestFinished(startTethered('xclip', ['-quiet', '-selection', 'clipboard', copied], desktop.env).end);
  await expect.poll(() => desktop.run('xclip', '-o', '-selection', 'clipboard').catch(() => '')).toBe(COPIED);
  const { window } = await desktop.launch(app, [...flags, file]);
  const agent = await host.agent();
  const call = (tool, args) => agent.call(tool, { window, ...args });
  const paste = 'menu item[name=Paste]';
  await agent.ok('wait_for', { window, selector: 'edit' });
  await agent.ok('click', { window, selector: 'edit:first', button: 'right' });
  const showing = async () =>
    (await agent.ok('find', { window, selector: paste })).text
      .split('\n')
      .find((line) => line.startsWith('- ') && !line.includes('offscreen')) ?? '';
  await expect.poll(showing).toContain('Paste');

  expect((await call('press', { keys: 'p' })).code).toBe('permission_denied');
  expect((await call('type', { text: 'p', route: 'foreground' })).isError).toBe(true);
  for (let row = 0; !/selected|focused/.test(await showing()); row++) {
    expect(row).toBeLessThan(20);
    await agent.ok('press', { window, keys: 'down' });
  }
  expect((await call('press', { keys: 'enter' })).code).toBe('permission_denied');

  await agent.ok('press', { window, keys: 'escape' });
  await agent.ok('type', { window, selector: 'edit:first', text: 'p' });
  await agent.ok('press', { window, keys: 'ctrl+s' });
  await expect.poll(() => readFile(file, 'utf8')).toMatch(/^(ap|pa)\n?$/);
});
