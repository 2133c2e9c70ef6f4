import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gnomeRoot } from '../../build/setup/gnome.mjs';
import { accessibilityBusAddress, Bus } from '../../native/atspi/objects/bus.ts';
import { installExtension } from '../../native/gnome/set-up.ts';
import { forWorkedProgram } from '../../native/linux/programs.ts';
import { startTethered } from '../../native/linux/tethered.ts';
import { seatGnomePerson } from './gnome-person.ts';

/** Set by `npm run test:wayland`. Each test desktop is then a headless GNOME Shell of this version. */
export const GNOME = Number(process.env.DESKHAND_GNOME) || undefined;

const X_SOCKETS = '/tmp/.X11-unix';
const START_MS = 90_000;
const OUTER_SESSION =
  /^(DISPLAY|XAUTHORITY|AT_SPI_BUS_ADDRESS|SESSION_MANAGER|XMODIFIERS|\w+_IM_MODULE|GDK_BACKEND|QT_QPA_PLATFORM)$/;
const EMPTY_BUS = `<busconfig><type>custom</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;
const SETTINGS = [
  ['org.gnome.desktop.interface', 'toolkit-accessibility', 'true'],
  ['org.gnome.desktop.interface', 'enable-animations', 'false'],
  ['org.gnome.desktop.session', 'idle-delay', '0'],
  ['org.gnome.shell', 'welcome-dialog-last-shown-version', "'999'"],
];
const WINDOWS = `global.get_window_actors().filter((actor) => !actor.is_destroyed() && actor.mapped).map(({ meta_window: one }) => {
  const plain = ({ x, y, width, height }) => ({ x, y, width, height });
  return { handle: one.get_stable_sequence(), title: one.get_title() ?? '', pid: one.get_pid(), isX11: one.get_client_type() === 1,
    type: one.get_window_type(), isMaximized: one.maximized_vertically, frame: plain(one.get_frame_rect()), area: plain(one.get_buffer_rect()) };
}).filter(({ frame }) => frame.width > 1)`;

/** A GNOME session with buses and settings of its own. Only the Shell is in its Debian root; applications are this machine's. */
export async function startGnome({ env: outer, width = 1280, height = 800, gnome = {} }) {
  const { monitors = [`${width}x${height}`], ibus = true, extension = true, settings = [] } = gnome;
  const folder = mkdtempSync(path.join(tmpdir(), 'deskhand-gnome-'));
  const root = gnomeRoot(GNOME);
  const env = forWorkedProgram(
    {
      ...Object.fromEntries(Object.entries(outer).filter(([name]) => !OUTER_SESSION.test(name))),
      XDG_RUNTIME_DIR: folder,
      XDG_SESSION_TYPE: 'wayland',
      XDG_CURRENT_DESKTOP: 'GNOME',
      WAYLAND_DISPLAY: 'wayland-test',
      // Qt 5 would choose XWayland under GNOME.
      QT_QPA_PLATFORM: 'wayland',
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${folder}/bus`,
      DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${folder}/system-bus`,
      GSETTINGS_BACKEND: 'keyfile',
      LIBGL_ALWAYS_SOFTWARE: '1',
    },
    'wayland',
  );
  // This machine need not have the Shell's settings.
  env.GSETTINGS_SCHEMA_DIR = shellSchemas(root, folder);
  const running = [];
  const start = (program, args, more = {}) => (
    running.push(startTethered(program, args, { ...env, ...more })),
    running.at(-1)
  );
  const inRoot = [
    '--ro-bind',
    root,
    '/',
    '--dev',
    '/dev',
    '--proc',
    '/proc',
    '--ro-bind',
    '/sys',
    '/sys',
    '--bind',
    tmpdir(),
    tmpdir(),
    '--ro-bind',
    '/etc/passwd',
    '/etc/passwd',
  ];
  const set = (...setting) =>
    promisify(execFile)('bwrap', [...inRoot, 'gsettings', 'set', ...setting], {
      env: { ...env, GSETTINGS_SCHEMA_DIR: undefined },
    });
  let [bus, program, log] = [undefined, undefined, ''];

  /** Runs JavaScript inside the Shell, by its own debugging interface and not through the extension. */
  async function shell(code) {
    const [worked, result] = await bus.call({
      destination: 'org.gnome.Shell',
      path: '/org/gnome/Shell',
      interface: 'org.gnome.Shell',
      member: 'Eval',
      signature: 's',
      body: [code],
    });
    if (!worked) throw new Error(`GNOME Shell: ${result}`);
    return result ? JSON.parse(result) : undefined;
  }

  async function logIn() {
    const noIbus = ibus ? [] : ['--ro-bind', '/dev/null', '/usr/bin/ibus-daemon'];
    const screens = monitors.flatMap((size) => ['--virtual-monitor', size]);
    const command = [
      'gnome-shell',
      '--headless',
      '--wayland',
      '--unsafe-mode',
      '--wayland-display',
      env.WAYLAND_DISPLAY,
      ...screens,
    ];
    const own = {
      WAYLAND_DISPLAY: undefined,
      DISPLAY: undefined,
      GSETTINGS_SCHEMA_DIR: undefined,
      GTK_MODULES: undefined,
      PATH: '/usr/bin:/bin',
    };
    program = start('bwrap', [...inRoot, ...noIbus, ...command], own);
    program.child.stderr.on('data', (chunk) => {
      log += chunk;
      if (process.env.DESKHAND_SHELL_LOG) appendFileSync(process.env.DESKHAND_SHELL_LOG, chunk);
    });
    const isUp = () =>
      shell('Main.layoutManager._startingUp === false && !!Main.extensionManager').catch(() => false);
    for (const deadline = Date.now() + START_MS; !(await isUp()); await pause(100))
      if (Date.now() > deadline || program.child.exitCode !== null)
        throw new Error(`GNOME Shell did not start: ${log.slice(-3000)}`);
    // It opens with the overview, and with a notice to whoever is root.
    await shell('Main.overview.hide(); Main.messageTray.bannerBlocked = true; 0');
    while (await shell('Main.modalCount')) await pause(50);
    Object.assign(
      env,
      await shell("({ DISPLAY: GLib.getenv('DISPLAY'), XAUTHORITY: GLib.getenv('XAUTHORITY') })"),
    );
    session.pid = await shell('new Gio.Credentials().get_unix_pid()');
    await session.person.sit();
  }

  const session = {
    env,
    shell,
    set,
    person: seatGnomePerson(shell),
    call: (request) => bus.call(request),
    log: () => log,
    /** As the Shell has them, lowest first. */
    windows: () => shell(WINDOWS),
    /** The whole screen as the person sees it, as a PNG. */
    async screenshot() {
      const file = `${folder}/screen.png`;
      await shell(`{ const to = Gio.File.new_for_path('${file}').replace(null, false, 0, null);
        new Shell.Screenshot().screenshot(false, to, () => (to.close(null), (globalThis.isShot = true))); globalThis.isShot = false; }`);
      while (!(await shell('isShot'))) await pause(20);
      return readFileSync(file);
    },
    /** Ends the Shell by that signal, and starts another. */
    async logInAgain(signal = 'SIGTERM') {
      process.kill(session.pid, signal);
      await program.ended;
      await program.end();
      await logIn();
    },
    async close() {
      bus?.close();
      for (const one of running.reverse()) await one.end();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  try {
    // Mutter would make it under this process's umask, and then refuse it.
    if (mkdirSync(X_SOCKETS, { recursive: true })) chmodSync(X_SOCKETS, 0o1777);
    writeFileSync(`${folder}/empty.conf`, EMPTY_BUS);
    for (const [kind, address] of [
      [`--config-file=${folder}/empty.conf`, env.DBUS_SYSTEM_BUS_ADDRESS],
      ['--session', env.DBUS_SESSION_BUS_ADDRESS],
    ])
      await once(
        createInterface(
          start('dbus-daemon', [kind, '--nofork', '--print-address', `--address=${address}`]).child.stdout,
        ),
        'line',
      );
    bus = await Bus.join(env.DBUS_SESSION_BUS_ADDRESS);
    await accessibilityBusAddress(env);
    for (const setting of [...SETTINGS, ...settings]) await set(...setting);
    if (extension) await installExtension(env, GNOME);
    await logIn();
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}

function shellSchemas(root, folder) {
  const schemas = mkdtempSync(`${folder}/schemas-`);
  copyFileSync(
    `${root}/usr/share/glib-2.0/schemas/org.gnome.shell.gschema.xml`,
    `${schemas}/shell.gschema.xml`,
  );
  execFileSync('glib-compile-schemas', [schemas]);
  return schemas;
}
