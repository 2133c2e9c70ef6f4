// Today's Linux, played by stand-ins that behave as the sources of the real things say.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { accessibilityBusAddress, Bus } from '../../native/atspi/objects/bus.ts';
import { Registry } from '../../native/atspi/objects/registry.ts';
import { Listeners } from '../../native/port/index.ts';
import { findProgram } from '../../native/linux/programs.ts';
import { startTethered } from '../../native/linux/tethered.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { temporaryHome } from '../rig/mock-host.ts';

const allow = [{ app: '*', can: ['see', 'act', 'launch'] }];

function write(file, text) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

async function testDesktop(options?) {
  const desktop = await startTestDesktop(options);
  onTestFinished(() => desktop.close());
  return desktop;
}

/** `serve --virtual` for an account whose home is `home`. */
async function serveVirtual(home, more = {}) {
  const env = { PATH: process.env.PATH, HOME: home, LC_ALL: 'C.UTF-8', GSETTINGS_BACKEND: 'memory', ...more };
  const host = await serveHost({
    env,
    home: path.join(home, '.local/share/deskhand'),
    allow,
    args: ['--virtual'],
  });
  onTestFinished(() => host.close());
  const agent = await host.agent();
  /** Launches something that is galculator in the end, and works it. */
  async function calculate(app, args = []) {
    const window = parseInt((await agent.ok('launch', { app, args })).field('window'));
    for (const key of '77') await agent.ok('click', { window, selector: `button[name=${key}]` });
    await agent.ok('wait_for', { window, text: '77' });
  }
  return { host, agent, calculate };
}

function install(home, id, exec) {
  const entry = `[Desktop Entry]\nType=Application\nName=${id}\nExec=${exec}\n`;
  write(path.join(home, '.local/share/applications', `${id}.desktop`), entry);
}

describe('a virtual desktop', () => {
  test('leaves alone another X server that has no abstract socket', async () => {
    // This is the number that Xvfb would choose by itself.
    const abstract = readFileSync('/proc/net/unix', 'utf8');
    let number = 0;
    while (abstract.includes(`/tmp/.X11-unix/X${number}\n`) || existsSync(`/tmp/.X11-unix/X${number}`))
      number++;
    mkdirSync('/tmp/.X11-unix', { recursive: true });
    const socket = `/tmp/.X11-unix/X${number}`;
    const theirs = createServer().listen(socket);
    onTestFinished(() => void theirs.close());
    await once(theirs, 'listening');
    const desktop = await startTestDesktop();
    await desktop.close();
    expect([desktop.env.DISPLAY === `:${number}`, existsSync(socket)]).toEqual([false, true]);
  });

  test('has controls where at-spi prefers dbus-broker, and is replaced when its X server ends', async () => {
    const home = temporaryHome();
    const service = readFileSync('/usr/share/dbus-1/services/org.a11y.Bus.service', 'utf8');
    const real = /^Exec=(.*)/m.exec(service)[1];
    const script = `#!/bin/sh\n[ "$ATSPI_DBUS_IMPLEMENTATION" = dbus-daemon ] && touch "$0.ran" && exec ${real}\nexit 1\n`;
    const launcher = write(path.join(home, 'launcher'), script);
    write(
      path.join(home, '.local/share/dbus-1/services/org.a11y.Bus.service'),
      service.replace(real, launcher),
    );
    const { host, agent, calculate } = await serveVirtual(home, { XDG_DATA_HOME: `${home}/.local/share` });
    await calculate('galculator');
    expect(existsSync(`${launcher}.ran`)).toBe(true);

    const children = readFileSync(`/proc/${host.pid}/task/${host.pid}/children`, 'utf8').trim().split(' ');
    const server = children.find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'Xvfb\n');
    process.kill(Number(server), 'SIGKILL');
    const { operator, close } = await attachToHost(host.home);
    onTestFinished(close);
    await expect.poll(async () => (await agent.call('list_windows')).text).not.toContain('galculator');
    const amiss = async () =>
      (await operator.call('diagnose', {})).filter(
        ({ name, status }) => status !== 'ok' && /Display|Window manager|bus/.test(name),
      );
    await expect.poll(amiss, { interval: 300 }).toEqual([]);
    await calculate('galculator');
  });
});

test('an application that the registry has dropped for a missed ping is still found', async () => {
  const desktop = await testDesktop();
  const form = await launchOrderForm(desktop, 'gtk');
  const registry = await Registry.open(await accessibilityBusAddress(desktop.env), new Listeners());
  onTestFinished(() => registry.bus.close());
  const call = Bus.prototype.call.bind(registry.bus);
  const isListing = ({ destination, member }) =>
    destination === 'org.a11y.atspi.Registry' && member === 'GetChildren';
  registry.bus.call = async (message) => (isListing(message) ? [[]] : call(message));
  await expect.poll(() => registry.applicationsOf(form.pid)).toMatchObject([{ toolkit: 'gtk3' }]);
});

test('a title in compound text is read in its own character sets', async () => {
  const desktop = await testDesktop();
  const title = 'Größe Żółć Ελλάδα Привет 日本語 한국어 €🎉';
  const { window } = await launchOrderForm(desktop, 'gtk');
  await desktop.run('xprop', '-id', String(window), '-remove', '_NET_WM_NAME');
  await desktop.run('xprop', '-id', String(window), '-f', 'WM_NAME', '8t', '-set', 'WM_NAME', title);
  expect(await desktop.run('xprop', '-id', String(window), 'WM_NAME')).toContain('COMPOUND_TEXT');
  const host = await serveHost({ env: desktop.env, allow });
  onTestFinished(() => host.close());
  expect((await (await host.agent()).ok('list_windows')).text).toContain(title);
});

test('a Flatpak is launched by its name, is protected by its id, and is read through its bus proxy', async () => {
  const home = temporaryHome();
  const sandbox = `bwrap --tmpfs / $(for folder in /*; do echo --dev-bind-try $folder $folder; done) --ro-bind "$info" /.flatpak-info`;
  const flatpak = write(
    path.join(home, 'bin/flatpak'),
    `#!/bin/sh
    for id; do case $id in *.*.*) break; esac; done
    echo "$id" >> ${home}/started
    info=${home}/$$.info proxy=${home}/$$.bus
    printf '[Application]\\nname=%s\\n[Instance]\\ninstance-id=%s\\n' "$id" $$ > "$info"
    ${sandbox} xdg-dbus-proxy "$(xprop -root AT_SPI_BUS | cut -d'"' -f2)" "$proxy" &
    until [ -S "$proxy" ]; do sleep 0.05; done
    AT_SPI_BUS_ADDRESS=unix:path=$proxy ${sandbox} galculator
    kill $(cat /proc/$!/task/$!/children)\n`,
  );
  install(home, 'org.inkscape.Inkscape', `${flatpak} run --command=inkscape org.inkscape.Inkscape @@ %F @@`);
  install(home, 'com.bitwarden.desktop', `${flatpak} run --command=vault com.bitwarden.desktop`);
  const { host, agent, calculate } = await serveVirtual(home);
  const codes = [];
  for (const app of ['flatpak', 'vault', 'com.bitwarden.desktop'])
    codes.push((await agent.call('launch', { app })).code);
  expect(codes).toEqual(['not_found', 'hard_denied', 'hard_denied']);
  await calculate('inkscape');
  expect(readFileSync(path.join(home, 'started'), 'utf8')).toBe('org.inkscape.Inkscape\n');

  // The person starts the password manager. Its program and class say nothing of what it is.
  const env = { PATH: process.env.PATH, HOME: home, DISPLAY: host.display };
  const vault = startTethered(flatpak, ['run', 'com.bitwarden.desktop'], env);
  onTestFinished(vault.end);
  const shown = async () =>
    (await promisify(execFile)('xprop', ['-root', '_NET_CLIENT_LIST'], { env })).stdout.match(/0x\w+/g);
  await expect.poll(shown).toHaveLength(2);
  const handles = (await shown()).map(Number);
  const replies = await Promise.all(handles.map((window) => agent.call('snapshot', { window })));
  expect(replies.map(({ code }) => code).sort()).toEqual(['hard_denied', undefined]);
});

test("a snap gets the person's bus and a profile that it can reach, and a file that it cannot is named", async () => {
  const home = temporaryHome();
  const outer = `unix:path=${home}/bus`;
  write(
    path.join(home, 'bin/snap'),
    `#!/bin/sh
    [ "$DBUS_SESSION_BUS_ADDRESS" = ${outer} ] || exit 1
    case "$*" in *${home}/.*) exit 1; esac
    echo "$*" > ${home}/arguments
    exec ${findProgram('galculator', process.env)}\n`,
  );
  for (const name of ['sums', 'chromium']) {
    symlinkSync('snap', path.join(home, 'bin', name));
    install(home, name, `env BAMF_DESKTOP_FILE_HINT=/x ${home}/bin/${name}`);
  }
  const { host, agent, calculate } = await serveVirtual(home, { DBUS_SESSION_BUS_ADDRESS: outer });
  await calculate('sums');
  expect((await agent.call('launch', { app: 'sums', args: ['notes.txt'] })).text).toMatch(
    /is a snap.*\n.*DESKHAND_HOME/,
  );
  void agent.call('launch', { app: 'chromium' }).catch(() => undefined);
  await expect
    .poll(() => readFileSync(`${home}/arguments`, 'utf8'))
    .toContain(`--user-data-dir=${home}/snap/chromium/common/`);

  const { operator, close } = await attachToHost(host.home);
  onTestFinished(close);
  expect(await operator.call('diagnose', {})).toContainEqual(
    expect.objectContaining({ name: 'Snaps', fix: expect.stringContaining('DESKHAND_HOME') }),
  );
});
