import { readFileSync } from 'node:fs';
import path from 'node:path';
import { claimOn, meetsClaim, realFolders } from '../../host/authority/folders.ts';
import { writeInPlace } from '../../host/base/write-in-place.ts';

/** Reads and writes each path that the maze's granted folder allows, by both of its names. Gives what was read. */
export async function tryPaths(root, paths) {
  const folders = realFolders({ write: [path.join(root, 'orders')] });
  const read = [];
  const work = {
    read: (file, named) => read.push([named, readFileSync(file, 'utf8')]),
    write: (file) => writeInPlace(file, 'written'),
  };
  for (const use of ['read', 'write']) {
    for (const named of paths) {
      const claim = claimOn(named, use, path.join(root, 'orders', 'home'));
      for (const file of claim && meetsClaim(folders, claim) ? [claim.real, path.resolve(named)] : []) {
        try {
          await work[use](file, named);
        } catch {
          // It is allowed, and is not there.
        }
      }
    }
  }
  return read;
}
