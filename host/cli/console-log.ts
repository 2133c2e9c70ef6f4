import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { resolveHome } from '../base/home.ts';

const SHOWN_LINES = 5;
const logFile = () => path.join(resolveHome(), 'console', 'output.log');

/** Chromium complains of much that does no harm, so what it prints goes to a log, if one can be written. */
export function emptyConsoleLog(): string | undefined {
  try {
    mkdirSync(path.dirname(logFile()), { recursive: true, mode: 0o700 });
    writeFileSync(logFile(), '', { mode: 0o600 });
    return logFile();
  } catch {
    return undefined;
  }
}

export function openConsoleLog(): number | undefined {
  const file = emptyConsoleLog();
  return file ? openSync(file, 'a') : undefined;
}

export function endOfConsoleLog(): string {
  try {
    const last = readFileSync(logFile(), 'utf8').trimEnd().split('\n').slice(-SHOWN_LINES);
    return `${last.join('\n')}\nAll that it printed is in ${logFile()}`.trim();
  } catch {
    return 'Run "deskhand" in a terminal to see why.';
  }
}
