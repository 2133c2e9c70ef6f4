import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { kernel32, msvcrt } from '../api/ffi.ts';

const PAGING_FILE = -1;

/** A named section that holds `bytes`, until the returned function is called. */
export function shareBytes(name: string, bytes: Uint8Array): () => void {
  const section = kernel32.CreateFileMappingW(PAGING_FILE, null, C.PAGE_READWRITE, 0, bytes.length, name);
  // Where the name is taken, Windows opens that section, which someone else may be reading.
  const isNew = section && kernel32.GetLastError() !== C.ERROR_ALREADY_EXISTS;
  const view = isNew && kernel32.MapViewOfFile(section, C.FILE_MAP_WRITE, 0, 0, bytes.length);
  const error = lastError(isNew ? 'MapViewOfFile' : 'CreateFileMappingW');
  const close = () => void (section && kernel32.CloseHandle(section));
  if (!view) {
    close();
    throw error;
  }
  msvcrt.memcpy(view, bytes, bytes.length);
  kernel32.UnmapViewOfFile(view);
  return close;
}
