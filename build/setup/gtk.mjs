import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder } from './paths.mjs';

/**
 * A Python with this release of GTK from conda-forge. Debian 12 has only GTK 4.8.
 * @param {'4.14' | '4.22'} version
 * @returns {string} The executable.
 */
export function ensureGtk(version) {
  const folder = path.join(cacheFolder, `gtk-${version}`);
  // An environment cannot be moved once it is made, so a mark tells that it is whole.
  const mark = path.join(folder, 'complete');
  if (!existsSync(mark)) {
    rmSync(folder, { recursive: true, force: true });
    const packages = [
      `gtk4=${version}`,
      ...(version === '4.22' ? ['libadwaita'] : []),
      'pygobject',
      'python=3.12',
    ];
    execFileSync('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', ...packages]);
    writeFileSync(mark, '');
  }
  return path.join(folder, 'bin', 'python');
}
