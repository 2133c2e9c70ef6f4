import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { extensionFolder } from '../../native/gnome/extension-folder.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { deskhand } from '../workflows/rig.ts';

test('doctor installs the extension, tells of the login, keeps it off after a crash, and removes it', async () => {
  const others = ['org.gnome.shell', 'enabled-extensions', "['other@example.org']"];
  const desktop = await startTestDesktop({ gnome: { extension: false, settings: [others] } });
  onTestFinished(() => desktop.close());
  const { gnome, env } = desktop;
  const doctor = async (...flags) => {
    const { stdout } = await deskhand(
      { ...env, DESKHAND_HOME: path.join(desktop.home, 'deskhand') },
      'doctor',
      ...flags,
    );
    return /^\w+ +GNOME .*(\n +Fix: .*)?/m.exec(stdout)?.[0] ?? stdout;
  };
  const enabled = () => desktop.run('gsettings', 'get', ...others.slice(0, 2));

  expect(await doctor()).toMatch(/^failed .*needs its Shell extension[^]*--install-extension/);
  expect(existsSync(extensionFolder(env))).toBe(false);
  expect(await doctor('--install-extension')).toMatch(/^failed [^]*Log out, and log in again/);
  await gnome.logInAgain();
  expect(await doctor()).toMatch(/^ok .*passed its own test/);

  const host = await serveHost({ env, allow: [] });
  onTestFinished(() => host.close());
  await gnome.logInAgain();
  expect(await doctor()).toMatch(/^ok /);
  await gnome.logInAgain('SIGKILL');
  expect(await doctor()).toMatch(/^failed .*ended unexpectedly.*stays off/);
  expect((await (await host.agent()).call('list_windows')).code).toBe('desktop_unavailable');
  expect(await doctor('--install-extension')).toMatch(/^ok /);

  expect(await doctor('--remove-extension')).toMatch(/^failed .*needs its Shell extension/);
  expect([existsSync(extensionFolder(env)), await enabled()]).toEqual([false, `${others[2]}\n`]);
  await expect.poll(() => existsSync(path.join(env.XDG_RUNTIME_DIR, 'deskhand-shell/socket'))).toBe(false);
});

test('on a version that it has not been run on, the extension needs a yes, and on an unknown one it is refused', async () => {
  const desktop = await startTestDesktop({ gnome: { extension: false } });
  onTestFinished(() => desktop.close());
  const env = { ...desktop.env, DESKHAND_HOME: path.join(desktop.home, 'deskhand') };
  const install = async (version, ...flags) => {
    await desktop.gnome.shell(
      `Object.defineProperty(Main.shellDBusService, 'ShellVersion', { value: '${version}', configurable: true }); 0`,
    );
    const { stdout, stderr } = await deskhand(env, 'doctor', '--install-extension', ...flags);
    return [stdout + stderr, existsSync(extensionFolder(env))];
  };

  expect(await install('52.0', '--yes')).toEqual([expect.stringContaining('is for GNOME 43 to 51'), false]);
  expect(await install('46.2')).toEqual([expect.stringMatching(/only on GNOME 43 and 48[^]*--yes/), false]);
  expect(await install('46.2', '--yes')).toEqual([expect.stringContaining('log in again'), true]);
});
