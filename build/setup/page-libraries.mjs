import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, root } from './paths.mjs';

const source = path.join(root, 'e2e', 'fixtures', 'pages');

/**
 * The libraries of the test pages. They have a lock file of their own, so that `npm start` does not install them.
 * @returns {string} Their node_modules folder.
 */
export function ensurePageLibraries() {
  const lock = createHash('sha256').update(readFileSync(path.join(source, 'package-lock.json')));
  const folder = path.join(cacheFolder, `page-libraries-${lock.digest('hex').slice(0, 12)}`);
  if (!existsSync(folder)) {
    mkdirSync(cacheFolder, { recursive: true });
    const draft = mkdtempSync(`${folder}-`);
    try {
      for (const file of ['package.json', 'package-lock.json'])
        copyFileSync(path.join(source, file), path.join(draft, file));
      // React, their one peer, is the project's own.
      const args = ['ci', '--prefix', draft, '--legacy-peer-deps', '--ignore-scripts', '--no-audit'];
      execFileSync('npm', args, { cwd: draft });
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return path.join(folder, 'node_modules');
}
