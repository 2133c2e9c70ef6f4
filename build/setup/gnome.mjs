import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder } from './paths.mjs';
import { step } from './steps.mjs';

/** The Debian release that has each version of GNOME. */
const gnomeReleases = { 43: 'bookworm', 48: 'trixie' };

// prettier-ignore
const PACKAGES = [
  'base-files', 'libc-bin', 'dash', 'coreutils', 'gnome-shell', 'gjs', 'ibus', 'xwayland', 'libgl1-mesa-dri',
  'libglib2.0-bin', 'librsvg2-common', 'fonts-dejavu-core', 'adwaita-icon-theme', 'shared-mime-info',
];

/** @param {string | number} version */
export const gnomeRoot = (version) => path.join(cacheFolder, `gnome-${version}`);

/**
 * Unpacks GNOME Shell and all that it needs into a folder of 1.2 GB. Nothing is installed on this machine.
 * @param {43 | 48} version
 */
export async function ensureGnome(version) {
  const root = gnomeRoot(version);
  const mark = path.join(root, 'complete');
  if (existsSync(mark)) return;
  rmSync(root, { recursive: true, force: true });
  const mode = process.getuid?.() === 0 ? 'root' : 'chrootless';
  const options = [`--mode=${mode}`, '--variant=extract', `--include=${PACKAGES}`];
  await step(`Unpacking GNOME ${version}`, 'mmdebstrap', [...options, gnomeReleases[version], root]);
  writeIndexes(root);
  writeFileSync(mark, '');
}

/**
 * What the packages' own scripts would have made.
 * @param {string} root
 */
function writeIndexes(root) {
  const inside = (/** @type {string[]} */ ...command) =>
    execFileSync('bwrap', ['--bind', root, '/', '--dev', '/dev', ...command], { stdio: 'pipe' });
  const libraries = readdirSync(`${root}/usr/lib`).find((name) => name.includes('-linux-gnu'));
  inside('glib-compile-schemas', '/usr/share/glib-2.0/schemas');
  inside(`/usr/lib/${libraries}/gdk-pixbuf-2.0/gdk-pixbuf-query-loaders`, '--update-cache');
  inside('update-mime-database', '-n', '/usr/share/mime');
  writeFileSync(`${root}/etc/machine-id`, `${'0123456789abcdef'.repeat(2)}\n`);
  writeFileSync(`${root}/etc/passwd`, '');
}
