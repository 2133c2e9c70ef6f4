// MCP clients end their servers' whole job or process tree, and a packaged client hides what they write from other
// programs. A process whose parent is the shell is in none of those.
import type { ProgramCommand } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { addressOf, kernel32, user32, utf16 } from '../api/ffi.ts';
import { cell, fieldsOf, sizeOf, struct } from '../api/memory.ts';
import { commandLineOf } from '../packaged-apps.ts';
import { pidOf } from './window-facts.ts';

export interface Started {
  pid: number;
  /** It could not be parted from this process, and may end with it. */
  tied: boolean;
  /** Nothing, while it runs. */
  exitCode(): number | undefined;
}

export function startOutside(command: ProgramCommand): Started {
  const free = withShellAsParent((attributes) => create(command, 0, attributes));
  // A session may have no shell, and a client's sandbox may close it to us.
  const started = free ?? create(command, C.CREATE_BREAKAWAY_FROM_JOB) ?? create(command, 0);
  if (!started) throw lastError('CreateProcessW');
  kernel32.CloseHandle(started.hThread);
  return {
    pid: started.dwProcessId,
    tied: !free,
    exitCode() {
      const code = cell('uint');
      kernel32.GetExitCodeProcess(started.hProcess, code);
      return code.value === C.STILL_ACTIVE ? undefined : code.value;
    },
  };
}

/** Whether an ordinary child of this process is in a job, with which it can be ended. */
export function childrenAreInJob(): boolean {
  const child = create({ program: process.execPath, args: [], env: process.env }, C.CREATE_SUSPENDED);
  if (!child) throw lastError('CreateProcessW');
  const answer = cell('int');
  kernel32.IsProcessInJob(child.hProcess, null, answer);
  kernel32.TerminateProcess(child.hProcess, 0);
  for (const handle of [child.hThread, child.hProcess]) kernel32.CloseHandle(handle);
  return answer.value !== 0;
}

function withShellAsParent<T>(start: (attributes: Buffer) => T): T | undefined {
  const shell = cell(
    'ptr',
    kernel32.OpenProcess(C.PROCESS_CREATE_PROCESS, 0, pidOf(user32.GetShellWindow())),
  );
  if (!shell.value) return undefined;
  const size = cell();
  kernel32.InitializeProcThreadAttributeList(null, 1, 0, size);
  const attributes = Buffer.alloc(size.value);
  kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, size);
  try {
    const parent = C.PROC_THREAD_ATTRIBUTE_PARENT_PROCESS;
    const isSet = kernel32.UpdateProcThreadAttribute(attributes, 0, parent, shell, shell.length, null, null);
    return isSet ? start(attributes) : undefined;
  } finally {
    kernel32.DeleteProcThreadAttributeList(attributes);
    kernel32.CloseHandle(shell.value);
  }
}

function create({ program, args, env, cwd }: ProgramCommand, flags: number, attributes?: Buffer) {
  const variables = Object.entries(env)
    .flatMap(([name, value]) => (value === undefined ? [] : [[name.toUpperCase(), `${name}=${value}\0`]]))
    .sort(([a = ''], [b = '']) => (a < b ? -1 : 1))
    .map(([, line]) => line);
  const startup = struct('STARTUPINFOEXW', {
    'StartupInfo.cb': sizeOf('STARTUPINFOEXW'),
    lpAttributeList: attributes && addressOf(attributes),
  });
  const made = struct('PROCESS_INFORMATION');
  const all = flags | C.CREATE_NO_WINDOW | C.CREATE_UNICODE_ENVIRONMENT | C.EXTENDED_STARTUPINFO_PRESENT;
  const line = utf16(commandLineOf([program, ...args]));
  return kernel32.CreateProcessW(
    program,
    line,
    null,
    null,
    0,
    all,
    variables.join(''),
    cwd ?? null,
    startup,
    made,
  )
    ? fieldsOf('PROCESS_INFORMATION', made)
    : undefined;
}
