import { DeskhandError } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { describeFailure } from '../api/errors.ts';
import { advapi32, kernel32, user32 } from '../api/ffi.ts';
import { cell, copyFrom, fieldsOf } from '../api/memory.ts';
import { withProcess } from './processes.ts';
import { requireDesktop } from './session.ts';
import { pidOf } from './window-facts.ts';

/** Undefined when the process's token is closed to us. */
function integrityOf(pid: number): number | undefined {
  return withProcess(pid, (process) => {
    const token = cell();
    if (!advapi32.OpenProcessToken(process, C.TOKEN_QUERY, token)) return undefined;
    const label = Buffer.alloc(256);
    const read = advapi32.GetTokenInformation(
      token.value,
      C.TokenIntegrityLevel,
      label,
      label.length,
      cell(),
    );
    kernel32.CloseHandle(token.value);
    if (!read) return undefined;
    return copyFrom(
      advapi32.GetSidSubAuthority(fieldsOf('SID_AND_ATTRIBUTES', label).Sid, 0),
      4,
    ).readUInt32LE();
  });
}

let own: number | undefined;
const ownIntegrity = () => (own ??= integrityOf(process.pid) ?? C.SECURITY_MANDATORY_MEDIUM_RID);

export const runsElevated = (): boolean => ownIntegrity() >= C.SECURITY_MANDATORY_HIGH_RID;

export function accessDenied(): DeskhandError {
  return new DeskhandError(
    'target_unavailable',
    'Windows denied access to this window (error 0x5). Its application runs as administrator or as another user, and Deskhand does not.',
    { hint: 'Ask the person to start the application without "Run as administrator", or to do this step.' },
  );
}

/** Posts a message that means nothing to any application. The same barrier stops it that stops input. */
function refusesMessages(window: number): boolean {
  const posted = user32.PostMessageW(window, user32.RegisterWindowMessageW('Deskhand.Probe'), 0, 0);
  return !posted && kernel32.GetLastError() === C.ERROR_ACCESS_DENIED;
}

/** Windows drops input to a more privileged window and reports success, so this has to be asked first. */
export function requireAccess(window: number): void {
  const pid = pidOf(window);
  if (!pid) return;
  const integrity = integrityOf(pid);
  if (integrity === undefined ? refusesMessages(window) : integrity > ownIntegrity()) throw accessDenied();
}

export function requireWindow(window: number): void {
  requireDesktop();
  if (!user32.IsWindow(window)) throw windowGone();
  requireAccess(window);
}

/** The error for a user32 call that has just failed on a window. */
export function lastWindowError(call: string): DeskhandError {
  const code = kernel32.GetLastError();
  if (code === C.ERROR_ACCESS_DENIED) return accessDenied();
  if (code === C.ERROR_INVALID_WINDOW_HANDLE) return windowGone();
  return new DeskhandError('backend_error', describeFailure(call, code));
}

export function windowGone(): DeskhandError {
  return new DeskhandError('missing_window', 'The window has closed.', { hint: 'List the windows again.' });
}
