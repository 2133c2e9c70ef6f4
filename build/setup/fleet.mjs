// What the fleet's tests and the static checks need. As a script, it installs Temporal's SDK, which has their types.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder, root } from './paths.mjs';
import { node } from './run.mjs';

export function ensureFleetSdk() {
  node('build/build.mjs', '--host');
  node('dist/cli.js', 'fleet', 'setup');
}

/** @param {string} program */
const onPath = (program) =>
  (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, program))
    .find((file) => existsSync(file));

/** @returns {string} Temporal's command, which has a development server: the one on the PATH, or else conda-forge's. */
export function ensureTemporal() {
  const installed = onPath('temporal');
  if (installed) return installed;
  const folder = path.join(cacheFolder, 'temporal-cli');
  // An environment cannot be moved once it is made, so a mark tells that it is whole.
  const mark = path.join(folder, 'complete');
  if (!existsSync(mark)) {
    if (!onPath('micromamba'))
      throw new Error(
        'The fleet’s tests need Temporal’s server. Install the "temporal" command (https://docs.temporal.io/cli), or micromamba, with which set-up fetches it.',
      );
    rmSync(folder, { recursive: true, force: true });
    execFileSync('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'temporalio-cli']);
    writeFileSync(mark, '');
  }
  return path.join(folder, 'bin', 'temporal');
}

// The checks may run beside the tests, whose build must not be written over.
const lockIn = (/** @type {string} */ folder) => {
  const file = path.join(root, folder, 'package-lock.json');
  return existsSync(file) && JSON.stringify(JSON.parse(readFileSync(file, 'utf8')));
};
const isScript = process.argv[1] === fileURLToPath(import.meta.url);
if (isScript && lockIn('host/fleet/sdk') !== lockIn('node_modules/.fleet-sdk')) ensureFleetSdk();
