import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './paths.mjs';
import { step } from './steps.mjs';

/**
 * Runs a script with this Node, and ends this process too if it fails.
 * @param {string} script From the project's root.
 * @param {string[]} args
 */
export function node(script, ...args) {
  finish(spawnSync(process.execPath, [path.resolve(root, script), ...args], { cwd: root, stdio: 'inherit' }));
}

/** @param {string} program @param {string[]} args */
export function command(program, ...args) {
  finish(spawnSync(program, args, { cwd: root, stdio: 'inherit' }));
}

/** @param {string[]} args */
export function npm(...args) {
  const script = process.env.npm_execpath;
  if (script?.endsWith('npm-cli.js')) return node(script, ...args);
  finish(spawnSync('npm', args, { cwd: root, stdio: 'inherit', shell: process.platform === 'win32' }));
}

/** @param {{ status: number | null, error?: Error }} result */
function finish({ status, error }) {
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

/** For what is shipped: dist/ otherwise keeps the chunks of earlier builds. */
export function buildAfresh() {
  rmSync(path.join(root, 'dist'), { recursive: true, force: true });
  node('build/build.mjs');
}

/** Installs the locked packages, unless this lock file's are already there. */
export async function ensurePackages() {
  const lock = createHash('sha256')
    .update(readFileSync(path.join(root, 'package-lock.json')))
    .digest('hex');
  const stamp = path.join(root, 'node_modules', '.deskhand-lock');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return;
  const listed = spawnSync('npm ls --include=dev', { cwd: root, shell: true, stdio: 'ignore' });
  if (listed.status !== 0) {
    const script = process.env.npm_execpath;
    const [command = '', ...args] = script?.endsWith('npm-cli.js') ? [process.execPath, script] : ['npm'];
    const shell = command === 'npm' && process.platform === 'win32';
    await step('Installing the npm packages', command, [...args, 'ci', '--include=dev'], { shell });
  }
  writeFileSync(stamp, lock);
}

/**
 * Runs set-up steps, whose errors say what to do, without a stack trace.
 * @param {() => unknown} steps
 */
export async function setUp(steps) {
  try {
    await steps();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  }
}
