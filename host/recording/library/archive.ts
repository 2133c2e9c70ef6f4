import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import yazl from 'yazl';
import { DeskhandError, LOG_FILE, messageOf } from '../../contract/index.ts';
import { errnoOf } from '../../base/errno.ts';
import { quote } from '../../base/text.ts';
import { ELSEWHERE, isRecordingFile, listFiles, MARKS, openInside, VERDICT_FILE } from '../files.ts';
import type { CheckRecord } from '../verify.ts';
import { describeDiskError } from '../../base/errno.ts';

const MAX_ENTRIES = 1_000_000;
const MAX_NAMED = 50;
const openZip = promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open);

/** The recording's files as they are, and its check, so that the copy verifies exactly as the original does. */
export async function zipRecording(folder: string, { stamp, ...check }: CheckRecord): Promise<Readable> {
  const zip = new yazl.ZipFile();
  const output = new PassThrough();
  zip.on('error', (error: Error) => output.destroy(error));
  for (const { file, bytes } of await listFiles(folder)) {
    // A live recording grows: this takes each file up to the size that it had when listed, the log first.
    if (bytes === 0) continue;
    zip.addReadStreamLazy(file, { compress: !/\.(png|webm)$/.test(file), mode: 0o100600 }, (give) => {
      openInside(folder, file).then(
        (handle) => {
          const content = handle.createReadStream({ end: bytes - 1 });
          const abandon = () => content.destroy();
          output.once('close', abandon);
          content
            .on('close', () => output.off('close', abandon))
            .on('error', (error) => output.destroy(error));
          give(null, content);
        },
        (error: Error) => output.destroy(error),
      );
    });
  }
  zip.addBuffer(Buffer.from(JSON.stringify(check, undefined, 2)), VERDICT_FILE, { mode: 0o100600 });
  zip.end();
  return zip.outputStream.pipe(output);
}

function refuse(cause: string): DeskhandError {
  return new DeskhandError('invalid_request', `The archive cannot be imported: ${cause}`, {
    hint: 'Import a zip that Deskhand exported.',
  });
}

function readEntries(zip: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  return new Promise((resolve, reject) => {
    const entries: yauzl.Entry[] = [];
    zip.on('entry', (entry: yauzl.Entry) => {
      entries.push(entry);
      zip.readEntry();
    });
    zip.on('end', () => resolve(entries)).on('error', reject);
    zip.readEntry();
  });
}

/** Unpacks into the empty `folder`. Only a recording's own file names are taken, and each as a plain file. Gives the other names. */
export async function unzipRecording(archive: string, folder: string, maxBytes: number): Promise<string[]> {
  const zip = await openZip(archive, { lazyEntries: true, autoClose: false }).catch(() => {
    throw refuse('it is not a whole zip file.');
  });
  try {
    if (zip.entryCount > MAX_ENTRIES) throw refuse('it holds too many files.');
    const all = await readEntries(zip);
    const entries = all.filter(({ fileName }) => isRecordingFile(fileName) || fileName === VERDICT_FILE);
    const others = all
      .map(({ fileName }) => fileName)
      .filter((name) => !isRecordingFile(name) && !name.endsWith('/'));
    if (!entries.some(({ fileName }) => fileName === LOG_FILE)) throw refuse(`it has no ${LOG_FILE}.`);
    if (others.includes(ELSEWHERE))
      throw refuse(`${quote(ELSEWHERE)} points to files that it does not hold.`);
    // yauzl holds each entry to the size that it declares.
    if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > maxBytes) {
      throw refuse('unpacked, it is larger than the limit for all recordings.');
    }
    const openEntry = promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip));
    for (const entry of entries) {
      const file = path.join(folder, entry.fileName);
      await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
      await pipeline(await openEntry(entry), createWriteStream(file, { flags: 'wx', mode: 0o600 }));
    }
    return others
      .filter((name) => !MARKS.includes(name))
      .slice(0, MAX_NAMED)
      .map((name) => name.slice(0, 200));
  } catch (error) {
    if (error instanceof DeskhandError) throw error;
    if (errnoOf(error) === 'EEXIST') throw refuse('it holds a file twice.');
    throw refuse(errnoOf(error) ? describeDiskError(error) : `${messageOf(error)}.`);
  } finally {
    zip.close();
  }
}
