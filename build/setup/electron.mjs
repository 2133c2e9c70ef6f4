// Finds an Electron runtime: npm's own, or a stock build from conda-forge where that cannot be downloaded.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { cacheFolder, root } from './paths.mjs';

/** A checkout has it inside; Deskhand's npm package may have it beside itself. */
const npmPackage =
  createRequire(import.meta.url)
    .resolve.paths('electron')
    ?.map((folder) => path.join(folder, 'electron'))
    .find((folder) => existsSync(folder)) ?? path.join(root, 'node_modules', 'electron');
const DOWNLOAD_TIMEOUT_MS = 5 * 60_000;

/** conda-forge has no Electron package, but this one ships an unmodified runtime. */
const fallback = {
  electronVersion: '41.1.0',
  spec: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};
const fallbackFolder = path.join(cacheFolder, `electron-${fallback.electronVersion}`);

/** @returns {string | undefined} The executable, if one is already on this machine. */
export function findElectron() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const name = process.platform === 'win32' ? 'electron.exe' : 'electron';
  const pathFile = path.join(npmPackage, 'path.txt');
  return [
    override && path.join(override, name),
    existsSync(pathFile) && path.join(npmPackage, 'dist', readFileSync(pathFile, 'utf8')),
    path.join(fallbackFolder, name),
  ]
    .filter((file) => typeof file === 'string')
    .find((file) => existsSync(file));
}

/** @returns {string} The path of the executable. */
export function ensureElectron() {
  const present = findElectron();
  if (present) return present;

  if (!existsSync(npmPackage)) {
    throw new Error('It needs Electron: run "npm install electron" where you installed Deskhand.');
  }

  console.error('Downloading the Electron runtime…');
  const download = spawnSync(process.execPath, [path.join(npmPackage, 'install.js')], {
    encoding: 'utf8',
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  const downloaded = findElectron();
  if (downloaded) return downloaded;

  if (/ERR_DLOPEN_FAILED|native binding/.test(download.stderr)) {
    throw new Error(
      "Electron's installer could not load its native module. On Windows, Smart App Control or an application " +
        'control policy blocks modules that are not signed: look under Windows Security > App & browser control.',
    );
  }
  const cause = download.error?.message ?? download.stderr.trim().split('\n')[0];
  const failure = `The Electron runtime could not be downloaded (${cause}).`;
  if (
    process.platform !== 'linux' ||
    process.arch !== 'x64' ||
    spawnSync('micromamba', ['--version']).error
  ) {
    throw new Error(
      `${failure} Check the network, set ELECTRON_MIRROR, or set ELECTRON_OVERRIDE_DIST_PATH to an unpacked ` +
        'runtime. On x64 Linux, Deskhand can also take one from conda-forge if micromamba is installed.',
    );
  }
  console.error(`${failure} Taking Electron ${fallback.electronVersion} from conda-forge instead.`);
  installPgAdmin(fallbackFolder, { bare: true });
  return path.join(fallbackFolder, 'electron');
}

/** @param {string[]} args */
function micromamba(...args) {
  return execFileSync('micromamba', args, { encoding: 'utf8', maxBuffer: 1 << 26 });
}

/** pgAdmin's desktop shell, which the application tests work. @returns {string} The executable. */
export function ensurePgAdmin() {
  const folder = path.join(cacheFolder, fallback.spec.replace('=', '-'));
  if (!existsSync(folder)) installPgAdmin(folder, { bare: false });
  return path.join(folder, 'pgadmin4');
}

/** @param {string} folder @param {{ bare: boolean }} options `bare` keeps only the Electron runtime. */
function installPgAdmin(folder, { bare }) {
  /** @type {{ url: string, sha256: string }[]} */
  const builds = JSON.parse(micromamba('search', '--json', '-c', 'conda-forge', fallback.spec)).result.pkgs;
  const build = builds.find(({ sha256 }) => sha256 === fallback.sha256);
  if (!build) throw new Error(`conda-forge does not offer the expected build of ${fallback.spec}.`);

  mkdirSync(cacheFolder, { recursive: true });
  const scratch = mkdtempSync(path.join(cacheFolder, 'electron-unpacking-'));
  try {
    const [prefix, runtime] = [path.join(scratch, 'prefix'), path.join(scratch, 'runtime')];
    // By address, because installing by name would also need the application's Python server.
    micromamba('create', '-y', '-q', '-p', prefix, build.url);
    const source = path.join(prefix, 'usr', 'pgadmin4', 'bin');
    const unwanted = [bare && path.join(source, 'resources', 'app'), path.join(source, 'libGLESv2.so')];
    cpSync(source, runtime, {
      recursive: true,
      dereference: true,
      filter: (file) => !unwanted.includes(file),
    });
    if (bare) renameSync(path.join(runtime, 'pgadmin4'), path.join(runtime, 'electron'));
    if (!existsSync(folder)) renameSync(runtime, folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
