import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** No system has a longer one. */
const MAX_PATH_LENGTH = 32_767;

/** Windows reads these as a stream, a device or a pattern, or drops their last dots and spaces. */
const ODD_ON_WINDOWS = /[:*?"<>|]|[. ]$|^(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** `file` as an absolute path, if it is inside `folder` once links are followed. */
export function pathInFolder(folder: string, file: string): string | undefined {
  if (!file || file.length > MAX_PATH_LENGTH) return undefined;
  const named = path.resolve(folder, file);
  if (isOnOtherMachine(named, [path.resolve(folder)])) return undefined;
  const [realFolder, real] = [realPath(folder), realPath(named)];
  return realFolder && real && isBelow(realFolder, real) ? real : undefined;
}

/** Of two real paths. */
export function isBelow(folder: string, file: string): boolean {
  return file !== folder && file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** Windows signs in to a share as soon as a path on it is looked at, so one that no folder is on is not looked at. */
export function isOnOtherMachine(file: string, folders: readonly string[]): boolean {
  const rootOf = (one: string) => path.parse(one).root.toLowerCase();
  return file.startsWith('\\\\') && !folders.some((folder) => rootOf(folder) === rootOf(file));
}

/**
 * The one spelling of `file`, which need not exist yet. There is none where that cannot be told, as for a link that
 * leads nowhere: writing to it would make a file wherever it points.
 */
export function realPath(file: string): string | undefined {
  if (file.length > MAX_PATH_LENGTH || file.includes('\0')) return undefined;
  const full = path.resolve(file);
  let existing = path.parse(full).root;
  const names = full.slice(existing.length).split(path.sep);
  if (process.platform === 'win32' && names.some((name) => ODD_ON_WINDOWS.test(name))) return undefined;
  try {
    // From the root down, so that the cost is that of the part that exists.
    let depth = 0;
    for (const name of names) {
      if (!lstatSync(path.join(existing, name), { throwIfNoEntry: false })) break;
      existing = path.join(existing, name);
      depth++;
    }
    return path.join(realpathSync.native(existing), names.slice(depth).join(path.sep));
  } catch {
    return undefined;
  }
}
