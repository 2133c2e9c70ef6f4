import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { frameFile, treeFile, type ControlNode, type Frame, type Moment } from '../contract/index.ts';
import { sha256 } from '../base/home.ts';
import { encodePicture } from '../image/picture.ts';
import type { Shot } from './camera.ts';
import { describeDiskError } from '../base/errno.ts';
import { writePrivateFileAsync } from '../base/atomic-file.ts';

export interface WindowState {
  shot?: Shot;
  tree?: ControlNode;
}

type StoredFrame = NonNullable<Moment['frame']>;

/** Stores a recording's frames and trees under their hashes, each once. Use it for one sight at a time. */
export class EvidenceStore {
  /** Why the latest file could not be written. */
  problem?: string;
  readonly #folder: string;
  readonly #stored = new Set<string>();
  #last?: { frame: Frame; stored: StoredFrame };

  constructor(folder: string) {
    this.#folder = folder;
  }

  async store({ shot, tree }: WindowState): Promise<Moment> {
    const moment: Moment = {};
    try {
      if (shot && 'frame' in shot) moment.frame = await this.#storeFrame(shot);
      else moment.missing = shot?.missing;
      if (tree) {
        const json = JSON.stringify(tree);
        const hash = sha256(json);
        await this.#write(treeFile(hash), json);
        moment.tree = hash;
      }
    } catch (error) {
      moment.missing = this.problem = describeDiskError(error);
    }
    return moment;
  }

  async #storeFrame({ frame, window, time }: Extract<Shot, { frame: Frame }>): Promise<StoredFrame> {
    const last = this.#last;
    // Most steps begin with the picture that the last one ended with. Comparing costs far less than encoding.
    if (last && last.stored.provenance.window === window.handle && sameFrame(last.frame, frame)) {
      return { ...last.stored, provenance: { ...last.stored.provenance, time: time.toISOString() } };
    }
    const whole = { maxWidth: Infinity, maxBytes: Infinity };
    const { bytes, width, height, provenance } = await encodePicture(frame, window, time, whole);
    await this.#write(frameFile(provenance.sha256), bytes);
    this.#last = { frame, stored: { width, height, provenance } };
    return this.#last.stored;
  }

  /** A file under its hash is always whole. */
  async #write(name: string, content: string | Buffer): Promise<void> {
    if (this.#stored.has(name)) return;
    const file = path.join(this.#folder, name);
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await writePrivateFileAsync(file, content);
    this.#stored.add(name);
    this.problem = undefined;
  }
}

function sameFrame(a: Frame, b: Frame): boolean {
  const about = (frame: Frame) =>
    JSON.stringify([frame.source, frame.method, frame.maybeCovered, frame.redactions]);
  if (about(a) !== about(b)) return false;
  return Buffer.compare(a.pixels, b.pixels) === 0;
}
