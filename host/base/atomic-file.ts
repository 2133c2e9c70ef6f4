import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { onceLetGo, onceLetGoAsync } from '../../native/helper/held-files.ts';

type Content = string | Uint8Array;

const PRIVATE_MODE = 0o600;

// The content goes in through `tmpfileCreated`, because the library would take a short write, as on a disk that is
// nearly full, for a whole one.

/** A crash leaves the old file or the new one, never half of either. Without `mode`, the file keeps its own. */
export function writeAtomically(file: string, content: Content, mode?: number): void {
  const fill = (draft: string) => writeFileSync(draft, content);
  onceLetGo(() => writeFileAtomic.sync(file, '', { mode, tmpfileCreated: fill }));
}

/** For a file of our own. A link in its place is removed, so that it cannot lead the write elsewhere. */
export function writePrivateFile(file: string, content: Content): void {
  removeLink(file);
  writeAtomically(file, content, PRIVATE_MODE);
}

/** The same, for content that is too large to hold the main thread for. */
export async function writePrivateFileAsync(file: string, content: Content): Promise<void> {
  removeLink(file);
  // The library waits for the promise, though its types do not say so.
  const fill = (draft: string): unknown => writeFile(draft, content);
  await onceLetGoAsync(() => writeFileAtomic(file, '', { mode: PRIVATE_MODE, tmpfileCreated: fill }));
}

/** The name of the file for which a crash left this draft; any other name as it is. */
export function withoutDraftSuffix(name: string): string {
  return name.replace(/\.(\d+|tmp)$/, '');
}

function removeLink(file: string): void {
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(file);
}
