import { constants, open } from 'node:fs/promises';
import { errnoOf } from './errno.ts';

/**
 * Writes a file that an agent or a workflow has named. It never makes one through a link that leads nowhere, which
 * may have come since the path was judged, and which Wine does not show at all.
 */
export async function writeInPlace(file: string, content: string | Uint8Array): Promise<void> {
  const handle = await open(file, 'wx').catch((error: unknown) => {
    if (errnoOf(error) !== 'EEXIST') throw error;
    return open(file, constants.O_WRONLY | constants.O_TRUNC);
  });
  try {
    await handle.writeFile(content);
  } finally {
    await handle.close();
  }
}
