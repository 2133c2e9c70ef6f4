import { execFile, spawn, type ChildProcessByStdio } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';

export interface ProcessTree {
  child: ChildProcessByStdio<null, Readable, Readable>;
  /** Ends the program, and all that it has started. */
  end(): void;
}

/** Inherited by descendants, so it finds those that have left the process group, as `setsid` and `timeout` do. */
const MARK = 'DESKHAND_PROGRAM';
/** One may start another just before it is ended. */
const MAX_SWEEPS = 10;

export function startProcessTree(program: string, args: readonly string[], cwd: string): ProcessTree {
  const id = randomUUID();
  const isWindows = process.platform === 'win32';
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, [MARK]: id },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: !isWindows,
    windowsHide: true,
  });
  const end = () => {
    if (child.pid === undefined) return;
    if (!isWindows) return endGroupAndMarked(child.pid, `${MARK}=${id}`);
    const taskkill = path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    // Once it has exited, its id may be another's.
    if (child.exitCode === null)
      execFile(taskkill, ['/T', '/F', '/PID', String(child.pid)], { windowsHide: true }, () => child.kill());
  };
  return { child, end };
}

function endGroupAndMarked(group: number, mark: string): void {
  const ended = new Set<number>();
  let found = [-group];
  for (let sweep = 0; found.length && sweep < MAX_SWEEPS; sweep++) {
    for (const pid of found) {
      ended.add(pid);
      unlessGone(() => process.kill(pid, 'SIGKILL'));
    }
    found = (unlessGone(() => readdirSync('/proc')) ?? [])
      .map(Number)
      .filter((pid) => pid > 0 && !ended.has(pid))
      .filter((pid) => unlessGone(() => readFileSync(`/proc/${pid}/environ`).includes(mark)));
  }
}

function unlessGone<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
