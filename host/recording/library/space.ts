import { statfs } from 'node:fs/promises';

const LOW_BYTES = 2_000_000_000;
/** A small disk would always be under `LOW_BYTES`. */
const LOW_SHARE = 0.2;

/** Of the disk that holds `folder`. */
export async function freeSpace(folder: string): Promise<{ bytes: number; low: boolean }> {
  const { bavail, blocks, bsize } = await statfs(folder);
  const bytes = bavail * bsize;
  return { bytes, low: bytes < Math.min(LOW_BYTES, LOW_SHARE * blocks * bsize) };
}
