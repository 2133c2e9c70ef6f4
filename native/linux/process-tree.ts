import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

/** Inherited by descendants, so it finds those that have left the process group, as `setsid` and `timeout` do. */
const MARK = 'DESKHAND_PROGRAM';
/** One may start another just before it is ended. */
const MAX_SWEEPS = 10;

export function startProcessTree(program: string, args: readonly string[], cwd: string) {
  const id = randomUUID();
  const env = { ...process.env, [MARK]: id };
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  return { child, end: () => void (child.pid && endGroupAndMarked(child.pid, `${MARK}=${id}`)) };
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
