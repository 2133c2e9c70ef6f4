// Set-up shows one line for each step. All that the steps print goes to a log, which a failure points to.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, root } from './paths.mjs';

const logFile = path.join(cacheFolder, 'setup.log');
const SHOWN_LINES = 8;
let begun = false;

/**
 * Runs a command as a step of set-up, and throws if it fails.
 * @param {string} title
 * @param {string} command
 * @param {string[]} args
 * @param {{ mayFail?: boolean, shell?: boolean }} [options]
 */
export async function step(title, command, args, { mayFail = false, shell = false } = {}) {
  mkdirSync(cacheFolder, { recursive: true });
  if (!begun) writeFileSync(logFile, '');
  begun = true;
  appendFileSync(logFile, `\n$ ${command} ${args.join(' ')}\n`);
  const from = readFileSync(logFile).length;
  const log = openSync(logFile, 'a');
  const began = Date.now();
  const seconds = () => `${Math.round((Date.now() - began) / 1000)} s`;
  // On stderr, since stdout may be an MCP client's.
  const live = process.stderr.isTTY;
  process.stderr.write(`${title}… `);
  const timer = live ? setInterval(() => process.stderr.write(`\r${title}… ${seconds()} `), 1000) : undefined;
  const child = spawn(command, args, { cwd: root, shell, stdio: ['ignore', log, log] });
  const [status] = await once(child, 'exit').catch(
    (error) => (appendFileSync(log, `${error.message}\n`), [1]),
  );
  clearInterval(timer);
  closeSync(log);
  const failed = status !== 0 && !mayFail;
  process.stderr.write(`${live ? `\r${title}… ` : ''}${failed ? 'failed after' : 'done in'} ${seconds()}\n`);
  if (!failed) return;
  const last = readFileSync(logFile).subarray(from).toString().trimEnd().split('\n').slice(-SHOWN_LINES);
  throw new Error(`${last.map((line) => `  ${line}\n`).join('')}All that it printed is in ${logFile}`);
}
