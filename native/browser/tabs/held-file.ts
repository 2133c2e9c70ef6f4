import { createWriteStream } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { HeldFile } from '../../port/index.ts';

/** Takes the file's name away and holds it open, so that nothing is left of it unless it is kept, even after a crash. */
export async function holdFile(
  place: string,
  about: Pick<HeldFile, 'url' | 'suggestedName'>,
): Promise<HeldFile> {
  const handle = await open(place, 'r');
  await rm(place, { force: true, maxRetries: 3 });
  return {
    ...about,
    bytes: (await handle.stat()).size,
    async keep(file) {
      const content = handle.createReadStream({ start: 0, autoClose: false });
      try {
        await pipeline(content, createWriteStream(file, { flags: 'wx', mode: 0o600 }));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') await rm(file, { force: true });
        throw error;
      } finally {
        content.destroy();
        await handle.close();
      }
    },
    discard: () => handle.close(),
  };
}
