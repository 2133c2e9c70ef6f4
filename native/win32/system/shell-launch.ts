import { homedir } from 'node:os';
import { Scope } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { describeFailure } from '../api/errors.ts';
import { addressOf, kernel32, shell32, utf16 } from '../api/ffi.ts';
import { fieldsOf, sizeOf, struct } from '../api/memory.ts';
import { notStarted } from '../launch.ts';

const PACKAGED_APP = /^[\w.-]+_[a-z\d]{13}![\w.-]+$/i;

interface Target {
  id: string;
  label: string;
  commandLine: string;
}

/** The manager serves the application its arguments, so it runs outside this process, which may end first. */
function activatePackage({ id, commandLine }: Target): Promise<number> {
  return Scope.run((scope) =>
    scope
      .create('CLSID_ApplicationActivationManager', 'IApplicationActivationManager', C.CLSCTX_LOCAL_SERVER)
      .call('ActivateApplication', id, commandLine, C.AO_NOERRORUI),
  );
}

/** The pid is missing where a running application took the request. */
function shellExecute({ id, label, commandLine }: Target): number | undefined {
  const texts = [id, commandLine, homedir()].map(utf16);
  const [lpFile, lpParameters, lpDirectory] = texts.map(addressOf);
  const info = struct('SHELLEXECUTEINFOW', {
    cbSize: sizeOf('SHELLEXECUTEINFOW'),
    fMask: C.SEE_MASK_NOASYNC | C.SEE_MASK_FLAG_NO_UI | C.SEE_MASK_NOCLOSEPROCESS,
    lpFile,
    lpDirectory,
    // A document must have none, not an empty text.
    lpParameters: commandLine ? lpParameters : 0,
    nShow: C.SW_SHOWNORMAL,
  });
  if (!shell32.ShellExecuteExW(info)) {
    const code = kernel32.GetLastError();
    const unknown = [C.ERROR_FILE_NOT_FOUND, C.ERROR_PATH_NOT_FOUND, C.ERROR_NO_ASSOCIATION].includes(code);
    const failure = describeFailure('ShellExecuteExW', code).slice(0, -1);
    throw notStarted(label, unknown ? 'it knows no such program, file or address' : failure);
  }
  // Only now may the texts be collected.
  texts.length = 0;
  const { hProcess } = fieldsOf('SHELLEXECUTEINFOW', info);
  if (!hProcess) return undefined;
  const pid = kernel32.GetProcessId(hProcess);
  kernel32.CloseHandle(hProcess);
  return pid;
}

/** Starts a Store application, or whatever the Run box would make of a name, document or address. */
export async function launchByShell(target: Target): Promise<number | undefined> {
  return PACKAGED_APP.test(target.id) ? activatePackage(target) : shellExecute(target);
}
