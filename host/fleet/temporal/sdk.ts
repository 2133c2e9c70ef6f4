// Temporal's SDK is larger than the rest of Deskhand, so it has a lock file of its own and is installed on first use.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, existsSync, readFileSync, realpathSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import type * as client from '@temporalio/client';
import type * as envconfig from '@temporalio/envconfig';
import type * as worker from '@temporalio/worker';
import which from 'which';
import { packageRoot } from '../../../native/helper/package-root.ts';
import { writeAtomically } from '../../base/atomic-file.ts';
import { sha256 } from '../../base/home.ts';
import { DeskhandError } from '../../contract/index.ts';
import lock from '../sdk/package-lock.json' with { type: 'json' };
import manifest from '../sdk/package.json' with { type: 'json' };

interface Packages {
  client: typeof client;
  envconfig: typeof envconfig;
  worker: typeof worker;
}

const LOCK_TEXT = JSON.stringify(lock);

/** In the installation, or where that cannot be written, as in a packaged application, in the account's cache. */
function sdkFolder(): string {
  const own = path.join(packageRoot, 'node_modules', '.fleet-sdk');
  if (isInstalledIn(own) || (!packageRoot.endsWith('.asar') && isWritable(packageRoot))) return own;
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const cache = XDG_CACHE_HOME ?? LOCALAPPDATA ?? path.join(homedir(), '.cache');
  return path.join(cache, 'deskhand', `fleet-sdk-${sha256(LOCK_TEXT).slice(0, 12)}`);
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function isInstalledIn(folder: string): boolean {
  const file = path.join(folder, 'package-lock.json');
  return existsSync(file) && readFileSync(file, 'utf8') === LOCK_TEXT;
}

export const isSdkInstalled = (): boolean => isInstalledIn(sdkFolder());

/** It is made beside its place and then moved there, so that an interrupted install leaves nothing half done. */
export async function installSdk(): Promise<string> {
  const folder = sdkFolder();
  if (isInstalledIn(folder)) return folder;
  await mkdir(path.dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}-`);
  try {
    await writeFile(path.join(draft, 'package.json'), JSON.stringify(manifest));
    await writeFile(path.join(draft, 'package-lock.json'), LOCK_TEXT);
    await npmCi(draft);
    // Another command may have been quicker.
    if (isInstalledIn(folder)) return folder;
    await rm(folder, { recursive: true, force: true });
    // It serves every account that uses this installation.
    await chmod(draft, 0o755);
    await rename(draft, folder);
    return folder;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function npmCi(cwd: string): Promise<void> {
  if (!which.sync('npm', { nothrow: true }))
    throw new DeskhandError(
      'backend_unavailable',
      'Temporal’s SDK is installed with npm, which is not on the PATH.',
      {
        hint: 'Install Node.js, which comes with npm, and give "deskhand fleet setup".',
      },
    );
  // Windows has npm as a batch file, which only a shell can start.
  const npm = spawn('npm ci --prefix . --ignore-scripts --no-audit --no-fund', {
    cwd,
    shell: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let lastWords = '';
  npm.stderr.on('data', (chunk) => (lastWords = (lastWords + String(chunk)).slice(-600)));
  const [status] = (await once(npm, 'close')) as [number | null];
  if (status !== 0)
    throw new DeskhandError(
      'backend_unavailable',
      `Temporal’s SDK could not be installed.\n${lastWords.trim()}`,
      {
        hint: 'It needs npm’s registry, and 300 MB on the disk. Give "deskhand fleet setup" to try again.',
      },
    );
}

export function loadSdk<Name extends keyof Packages>(name: Name): Packages[Name] {
  return createRequire(path.join(sdkFolder(), 'package.json'))(`@temporalio/${name}`) as Packages[Name];
}

/** The Temporal workflows, joined with the SDK's own code for them. That takes seconds, so it is kept. */
export async function workflowBundle(): Promise<{ codePath: string }> {
  const source = readFileSync(path.join(packageRoot, 'dist', 'fleet-workflows.js'));
  // The SDK's bundler fails on a path with a link in it.
  const workflowsPath = path.join(realpathSync(sdkFolder()), `workflows-${sha256(source).slice(0, 12)}.js`);
  const codePath = `${workflowsPath}.bundle`;
  if (existsSync(codePath)) return { codePath };
  writeAtomically(workflowsPath, source);
  const { bundleWorkflowCode, DefaultLogger } = loadSdk('worker');
  writeAtomically(
    codePath,
    (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') })).code,
  );
  return { codePath };
}
