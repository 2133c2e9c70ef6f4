// The README's demo, for an account that is not root, in the sessions that people have.
import { spawnSync } from 'node:child_process';
import { chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTethered } from '../../native/linux/tethered.ts';
import { cli, writePolicy } from '../rig/agent.ts';
import { temporaryHome } from '../rig/mock-host.ts';

const NOBODY = 65534;
const asUser = process.getuid()
  ? []
  : ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];

/** Each starts a session that runs `script`. */
const sessions = {
  X11: (script) => ['xvfb-run', '-a', 'openbox', '--startup', script],
  'headless sway': (script) => {
    writeFileSync(`${script}.conf`, `xwayland force\nexec ${script}\n`);
    const headless = ['WLR_BACKENDS=headless', 'WLR_RENDERER=pixman', 'WLR_LIBINPUT_NO_DEVICES=1'];
    return ['env', ...headless, 'XDG_SESSION_TYPE=wayland', 'sway', '--config', `${script}.conf`];
  },
};

test.each(Object.entries(sessions))('the demo does its calculation under %s', async (name, session) => {
  const home = temporaryHome();
  const file = (part) => path.join(home, part);
  writePolicy(file('deskhand'), [{ app: 'galculator', can: ['see', 'act', 'launch'] }]);
  mkdirSync(file('run'), { mode: 0o700 });
  const deskhand = `"${process.execPath}" "${cli}"`;
  const lines = [
    '#!/bin/sh',
    'cd; exec > said 2>&1',
    `${deskhand} serve --port 0 --console-port 0 > served &`,
    'until grep -qs ^ready served; do sleep 0.1; done',
    `id -u; ${deskhand} doctor; ${deskhand} demo`,
    'kill $!; wait; touch ended',
  ];
  writeFileSync(file('session'), `${lines.join('\n')}\n`, { mode: 0o755 });
  for (const part of asUser.length ? ['', 'run', 'deskhand', 'deskhand/policy.yaml'] : [])
    chownSync(file(part), NOBODY, NOBODY);

  const env = {
    PATH: process.env.PATH,
    HOME: home,
    XDG_RUNTIME_DIR: file('run'),
    DESKHAND_HOME: file('deskhand'),
  };
  const [program, ...args] = [...asUser, 'dbus-run-session', '--', ...session(file('session'))];
  const running = startTethered(program, args, env);
  onTestFinished(async () => {
    await running.end();
    // Sway can hang as it ends. By now the rest of the group may have gone.
    spawnSync('kill', ['-KILL', '--', `-${running.child.pid}`]);
  });
  await expect.poll(() => existsSync(file('ended')) || running.lastWords(), { timeout: 60_000 }).toBe(true);
  const said = readFileSync(file('said'), 'utf8');
  expect(said).toMatch(/^[1-9]\d*\n/);
  expect(said).toContain('Done: galculator showed 69104');
  expect(/Wayland: .*\n *Fix: /.test(said)).toBe(name !== 'X11');
});
