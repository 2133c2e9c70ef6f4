import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { advapi32, kernel32, userenv } from '../api/ffi.ts';
import { cell, textAt } from '../api/memory.ts';

/** The variables that Windows gives this account's programs at sign-in, whatever our own parent left out. */
export function accountVariables(): [name: string, value: string][] {
  const [token, block] = [cell(), cell()];
  if (!advapi32.OpenProcessToken(kernel32.GetCurrentProcess(), C.TOKEN_QUERY | C.TOKEN_DUPLICATE, token))
    throw lastError('OpenProcessToken');
  try {
    if (!userenv.CreateEnvironmentBlock(block, token.value, 0)) throw lastError('CreateEnvironmentBlock');
  } finally {
    kernel32.CloseHandle(token.value);
  }
  const variables: [string, string][] = [];
  for (let at = block.value, line; (line = textAt(at)); at += (line.length + 1) * 2) {
    const equals = line.indexOf('=', 1);
    variables.push([line.slice(0, equals), line.slice(equals + 1)]);
  }
  userenv.DestroyEnvironmentBlock(block.value);
  return variables;
}
