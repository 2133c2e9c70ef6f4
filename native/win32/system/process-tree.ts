import { spawn } from 'node:child_process';
import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { kernel32 } from '../api/ffi.ts';
import { withProcess } from './processes.ts';

/** A job holds the tree. `taskkill /T` goes by parents' ids, which Windows reuses, and so can end a stranger. */
export function startProcessTree(program: string, args: readonly string[], cwd: string) {
  const job = kernel32.CreateJobObjectW(null, null);
  if (!job) throw lastError('CreateJobObjectW');
  const child = spawn(program, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
  const rights = C.PROCESS_SET_QUOTA | C.PROCESS_TERMINATE;
  withProcess(child.pid ?? 0, (process) => kernel32.AssignProcessToJobObject(job, process), rights);
  let isOver = false;
  child.once('close', () => {
    isOver = true;
    kernel32.CloseHandle(job);
  });
  const end = () => {
    if (isOver) return;
    kernel32.TerminateJobObject(job, 1);
    child.kill();
  };
  return { child, end };
}
