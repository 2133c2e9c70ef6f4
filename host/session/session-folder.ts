import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** `file` as an absolute path, if it is inside `folder` once links are followed. */
export function pathInFolder(folder: string, file: string): string | undefined {
  const real = (place: string): string =>
    existsSync(place) || path.dirname(place) === place
      ? realpathSync(place)
      : path.join(real(path.dirname(place)), path.basename(place));
  if (!file || file.includes('\0')) return undefined;
  const resolved = real(path.resolve(folder, file));
  return resolved.startsWith(real(folder) + path.sep) ? resolved : undefined;
}
