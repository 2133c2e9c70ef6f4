import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** No system has a longer one. */
const MAX_PATH_LENGTH = 32_767;

/** `file` as an absolute path, if it is inside `folder` once links are followed. */
export function pathInFolder(folder: string, file: string): string | undefined {
  if (!file || file.length > MAX_PATH_LENGTH || file.includes('\0')) return undefined;
  const resolved = withLinksFollowed(path.resolve(folder, file));
  return resolved.startsWith(withLinksFollowed(path.resolve(folder)) + path.sep) ? resolved : undefined;
}

/** From the root down, so that the cost is that of the part that exists. */
function withLinksFollowed(file: string): string {
  let existing = path.parse(file).root;
  const names = file.slice(existing.length).split(path.sep);
  let depth = 0;
  for (const name of names) {
    if (!existsSync(path.join(existing, name))) break;
    existing = path.join(existing, name);
    depth++;
  }
  return path.join(
    existsSync(existing) ? realpathSync(existing) : existing,
    names.slice(depth).join(path.sep),
  );
}
