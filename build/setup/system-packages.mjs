import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { step } from './steps.mjs';

/** @typedef {{ apt: string, what: string, present: () => boolean }} Need */

/** @param {string} command @param {string[]} args */
function output(command, args) {
  const PATH = `${process.env.PATH}:/sbin:/usr/sbin`;
  const { status, stdout } = spawnSync(command, args, { encoding: 'utf8', env: { ...process.env, PATH } });
  return status === 0 ? stdout : undefined;
}

/** @param {string} name */
const onPath = (name) =>
  (process.env.PATH ?? '').split(':').some((folder) => existsSync(`${folder}/${name}`));

/** @type {string | undefined} */
let libraries;

/** @type {(what: string, apt?: string) => Need} */
const program = (what, apt = what) => ({ apt, what, present: () => onPath(what) });

/** @type {(what: string, apt: string) => Need} */
const library = (what, apt) => ({
  apt,
  what,
  present: () => (libraries ??= output('ldconfig', ['-p']) ?? '').includes(what),
});

/** @type {(what: string, apt: string, path: string) => Need} */
const file = (what, apt, path) => ({ apt, what, present: () => existsSync(path) });

/** @type {(what: string, apt: string, pattern: string) => Need} */
const font = (what, apt, pattern) => ({ apt, what, present: () => Boolean(output('fc-list', [pattern])) });

const toRun = [
  program('Xvfb', 'xvfb'),
  program('openbox'),
  program('dbus-daemon', 'dbus'),
  program('galculator'),
  file('the AT-SPI bus', 'at-spi2-core', '/usr/share/dbus-1/services/org.a11y.Bus.service'),
  font('a font', 'fonts-dejavu-core', ':lang=en'),
  library('libxcb.so.1', 'libxcb1'),
  // Electron's.
  library('libgtk-3.so.0', 'libgtk-3-0'),
  library('libnss3.so', 'libnss3'),
  library('libgbm.so.1', 'libgbm1'),
  library('libasound.so.2', 'libasound2'),
  library('libXss.so.1', 'libxss1'),
  library('libnotify.so.4', 'libnotify4'),
];

const toTest = [
  ...toRun,
  ...['xdotool', 'xrestop', 'xclip', 'xterm', 'mousepad', 'featherpad', 'chromium', 'ffmpeg'].map((name) =>
    program(name),
  ),
  program('xprop', 'x11-utils'),
  program('bwrap', 'bubblewrap'),
  program('xdg-dbus-proxy'),
  program('setxkbmap', 'x11-xkb-utils'),
  {
    apt: 'imagemagick',
    what: 'ImageMagick',
    // Other programs are also named `convert`.
    present: () => Boolean(output('convert', ['-version'])?.includes('ImageMagick')),
  },
  program('gtk3-widget-factory', 'gtk-3-examples'),
  file('PyGObject', 'python3-gi', '/usr/lib/python3/dist-packages/gi'),
  file('PyQt 5', 'python3-pyqt5', '/usr/lib/python3/dist-packages/PyQt5/uic'),
  file('the Adwaita icons', 'adwaita-icon-theme', '/usr/share/icons/Adwaita'),
  font('a CJK font', 'fonts-noto-cjk', ':lang=ja'),
  font('an emoji font', 'fonts-noto-color-emoji', ':charset=1f600'),
  {
    apt: 'gir1.2-gtk-3.0',
    what: 'GTK 3 for Python',
    present: () => output('/usr/bin/python3', ['-c', 'import gi; gi.require_version("Gtk", "3.0")']) === '',
  },
];

const libreOffice = [
  program('localc', 'libreoffice-calc'),
  file(
    "LibreOffice's GTK interface",
    'libreoffice-gtk3',
    '/usr/lib/libreoffice/program/libvclplug_gtk3lo.so',
  ),
];

const toTestVision = [
  ...toTest,
  ...['blender', 'geany'].map((name) => program(name)),
  ...libreOffice,
  library('libadwaitaqt.so.1', 'adwaita-qt'),
  file('German for OCR', 'tesseract-ocr-deu', '/usr/share/tesseract-ocr/5/tessdata/deu.traineddata'),
];
const toTestWindows = [
  ...toRun,
  ...['xdotool', 'patchelf'].map((name) => program(name)),
  program('x86_64-w64-mingw32-g++', 'g++-mingw-w64-x86-64-win32'),
];

const toTestTwins = [
  ...toTest,
  program('firefox-esr'),
  file('GTK 4 for Python', 'gir1.2-gtk-4.0', '/usr/share/doc/gir1.2-gtk-4.0'),
  file('PyQt 6', 'python3-pyqt6', '/usr/lib/python3/dist-packages/PyQt6/QtWidgets.abi3.so'),
  file("Qt 6's X11 plugin", 'qt6-qpa-plugins', '/usr/share/doc/qt6-qpa-plugins'),
];

const toTestApps = [
  ...toTestTwins,
  ...['homebank', 'gnucash', 'audacity', 'sqlitebrowser', 'sqlite3', 'zenity'].map((name) => program(name)),
  ...['freecad', 'inkscape', 'krita', 'scribus', 'kolourpaint', 'vlc'].map((name) => program(name)),
  ...['jedit', 'meld', 'kate', 'zim', 'abiword', 'gnumeric'].map((name) => program(name)),
  program('javac', 'default-jdk'),
  file("Java's bridge to AT-SPI", 'libatk-wrapper-java-jni', '/usr/share/doc/libatk-wrapper-java-jni'),
  program('loimpress', 'libreoffice-impress'),
  ...libreOffice,
  program('lowriter', 'libreoffice-writer'),
  ...[
    'gnome-text-editor',
    'gnome-calculator',
    'focuswriter',
    'qt6ct',
    'gimp',
    'thunar',
    'xfwm4',
    'sway',
    'xauth',
    'unzip',
  ].map((name) => program(name)),
  file("GTK 2's accessibility", 'libgail-common', '/usr/share/doc/libgail-common'),
  file("GTK 2's bridge to AT-SPI", 'libatk-adaptor', '/usr/share/doc/libatk-adaptor'),
  program('Xwayland', 'xwayland'),
  program('xfconf-query', 'xfconf'),
  program('pdftotext', 'poppler-utils'),
  program('xrandr', 'x11-xserver-utils'),
  file('Git Gui', 'git-gui', '/usr/lib/git-core/git-gui'),
];

const toTestFaults = [...toTest, program('xfwm4'), program('xfconf-query', 'xfconf'), program('faketime')];

const toTestWayland = [
  ...toTest,
  ...[
    'mmdebstrap',
    'gnome-text-editor',
    'gnome-calculator',
    'thunar',
    'meld',
    'zim',
    'abiword',
    'gnumeric',
  ].map((name) => program(name)),
  program('gsettings', 'libglib2.0-bin'),
  file('GTK 4 for Python', 'gir1.2-gtk-4.0', '/usr/share/doc/gir1.2-gtk-4.0'),
  file("Qt 5's Wayland plugin", 'qtwayland5', '/usr/share/doc/qtwayland5'),
  file("Debian's keys", 'debian-archive-keyring', '/usr/share/keyrings/debian-archive-keyring.gpg'),
];

const needs = {
  wayland: toTestWayland,
  apps: toTestApps,
  twins: toTestTwins,
  faults: toTestFaults,
  user: [...toRun, program('bwrap', 'bubblewrap')],
  run: toRun,
  test: toTest,
  windows: toTestWindows,
  vision: toTestVision,
};

/** Newer releases renamed some libraries. @param {string} name */
function currentName(name) {
  return name.startsWith('lib') && output('apt-cache', ['show', `${name}t64`]) ? `${name}t64` : name;
}

/** @param {string} question */
async function consents(question) {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/**
 * Installs what is missing, as root or with consent. Otherwise it throws an error that has the exact command.
 * @param {keyof typeof needs} purpose
 */
export async function ensureSystemPackages(purpose) {
  if (process.platform !== 'linux') return;
  const missing = needs[purpose].filter((need) => !need.present());
  if (!missing.length) return;
  const lack = `Deskhand needs ${missing.map((need) => need.what).join(', ')}.`;
  if (!onPath('apt-get')) throw new Error(`${lack} Install them with your package manager, then try again.`);

  const install = () => [
    'install',
    '-y',
    '--no-install-recommends',
    ...missing.map((n) => currentName(n.apt)),
  ];
  const command = () => `sudo apt-get update && sudo apt-get ${install().join(' ')}`;
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !(await consents(`${lack}\n  ${command()}\nRun this now?`))) {
    throw new Error(`${lack} Run this, then try again:\n  ${command()}`);
  }
  // The password is asked for now, where no line of progress overwrites the question.
  if (!isRoot) spawnSync('sudo', ['-v'], { stdio: 'inherit' });
  /** @type {(title: string, args: string[], mayFail?: boolean) => Promise<void>} */
  const apt = (title, args, mayFail) => {
    const unasked = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-q', ...args];
    return step(title, isRoot ? 'env' : 'sudo', isRoot ? unasked : ['env', ...unasked], { mayFail });
  };
  // One unreachable source fails the update, yet the others may have all that is needed.
  await apt("Updating the system's package lists", ['update'], true);
  await apt(`Installing ${missing.length} system package${missing.length > 1 ? 's' : ''}`, install()).catch(
    (error) => {
      throw new Error(`${error.message}\n${lack} This failed:\n  ${command()}`);
    },
  );
  libraries = undefined;
}
