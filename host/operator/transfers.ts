import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { CHUNK_BYTES, DeskhandError, type Download } from '../contract/index.ts';
import { describeDiskError } from '../base/errno.ts';

const ABANDONED_AFTER_MS = 10 * 60_000;

interface Transfer {
  source?: AsyncIterator<Buffer>;
  timer: NodeJS.Timeout;
}

/** Carries files of any size over the operator channel, piece by piece, for Electron and browsers alike. */
export class Transfers {
  readonly #uploads: string;
  readonly #open = new Map<string, Transfer>();

  constructor(uploadsFolder: string) {
    this.#uploads = uploadsFolder;
  }

  offer(name: string, content: AsyncIterable<Buffer>): Download {
    return { id: this.#begin(inChunks(content)), name };
  }

  async read(id: string): Promise<string> {
    const next = await this.#get(id).source?.next();
    if (next && !next.done) return next.value.toString('base64');
    await this.#end(id);
    return '';
  }

  async receive(base64: string, id = this.#begin()): Promise<string> {
    this.#get(id);
    try {
      await mkdir(this.#uploads, { recursive: true, mode: 0o700 });
      await appendFile(path.join(this.#uploads, id), base64, { encoding: 'base64', mode: 0o600 });
    } catch (error) {
      await this.#end(id);
      throw new DeskhandError('backend_error', `The file could not be taken in. ${describeDiskError(error)}`);
    }
    return id;
  }

  /** A finished upload's file, which stays until it is consumed or abandoned. */
  fileOf(id: string): string {
    this.#get(id);
    return path.join(this.#uploads, id);
  }

  /** Lends a finished upload's file to `use`, then deletes it. */
  async consume<Result>(id: string, use: (file: string) => Promise<Result>): Promise<Result> {
    clearTimeout(this.#get(id).timer);
    return use(path.join(this.#uploads, id)).finally(() => this.#end(id));
  }

  #begin(source?: Transfer['source']): string {
    const id = `deskhand-${randomUUID()}`;
    this.#open.set(id, { source, timer: setTimeout(() => void this.#end(id), ABANDONED_AFTER_MS).unref() });
    return id;
  }

  #get(id: string): Transfer {
    const transfer = this.#open.get(id);
    if (!transfer)
      throw new DeskhandError('not_found', 'That transfer is over.', { hint: 'Start it again.' });
    transfer.timer.refresh();
    return transfer;
  }

  async #end(id: string): Promise<void> {
    const transfer = this.#open.get(id);
    this.#open.delete(id);
    clearTimeout(transfer?.timer);
    await Promise.allSettled([
      transfer?.source?.return?.(),
      rm(path.join(this.#uploads, id), { force: true }),
    ]);
  }
}

async function* inChunks(content: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const part of content) {
    parts.push(part);
    size += part.length;
    if (size < CHUNK_BYTES) continue;
    let rest = Buffer.concat(parts);
    for (; rest.length >= CHUNK_BYTES; rest = rest.subarray(CHUNK_BYTES)) yield rest.subarray(0, CHUNK_BYTES);
    [parts, size] = [[rest], rest.length];
  }
  if (size) yield Buffer.concat(parts);
}
