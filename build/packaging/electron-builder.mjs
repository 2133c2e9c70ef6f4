import { chmodSync, copyFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { ensureElectron } from '../setup/electron.mjs';
import { root } from '../setup/paths.mjs';

/** @param {string} name */
const here = (name) => path.join(root, 'build', 'packaging', name);

const fuses = {
  // The command and the helper processes run on this executable as Node.
  runAsNode: true,
  enableNodeOptionsEnvironmentVariable: false,
  enableNodeCliInspectArguments: false,
  enableEmbeddedAsarIntegrityValidation: true,
  onlyLoadAppFromAsar: true,
  grantFileProtocolExtraPrivileges: false,
};

/**
 * On Linux, `deskhand` becomes the command, since that is what /usr/bin and an AppImage start.
 * The fuses are set here because electron-builder would look for them later, in that script.
 * @param {import('electron-builder').AfterPackContext} context
 */
async function afterPack(context) {
  const { packager, appOutDir, electronPlatformName } = context;
  await packager.addElectronFuses(context, await packager['generateFuseConfig'](fuses));
  rmSync(path.join(appOutDir, 'resources', 'default_app.asar'), { force: true });
  if (electronPlatformName !== 'linux') return;
  const command = path.join(appOutDir, 'deskhand');
  renameSync(command, path.join(appOutDir, 'deskhand-console'));
  copyFileSync(here('deskhand.sh'), command);
  chmodSync(command, 0o755);
}

/** @type {import('electron-builder').Configuration} */
export default {
  appId: 'app.deskhand',
  productName: 'Deskhand',
  artifactName: 'deskhand-${version}-${arch}.${ext}',
  directories: { output: 'release' },
  electronDist: path.dirname(ensureElectron()),
  electronLanguages: ['en-US'],
  icon: 'dist/icons/app.png',
  files: ['dist', 'assets', 'docs/*.md', 'LICENSE', '!**/*.map'],
  // Native modules ship prebuilt for Node-API, and the system's loader needs them as real files.
  npmRebuild: false,
  asarUnpack: ['**/*.node'],
  afterPack,
  linux: {
    target: ['deb', 'AppImage'],
    executableName: 'deskhand',
    syncDesktopName: true,
    category: 'Utility',
    maintainer: 'The Deskhand project',
  },
  deb: {
    appArmorProfile: here('apparmor-profile'),
    depends: [
      'libgtk-3-0',
      'libnss3',
      'libgbm1',
      'libasound2',
      'libxss1',
      'libnotify4',
      'libxcb1',
      'at-spi2-core',
    ],
    recommends: ['xvfb', 'openbox', 'dbus', 'galculator'],
  },
  // electron-builder's default is --no-sandbox.
  appImage: { executableArgs: [] },
  win: {
    target: 'nsis',
    extraFiles: [
      { from: here('deskhand.cmd'), to: 'bin/deskhand.cmd' },
      { from: here('user-path.ps1'), to: 'resources/user-path.ps1' },
    ],
  },
  nsis: { include: here('installer.nsh') },
};
