import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { messageOf, type Frame, type Period, type TrajectoryLine } from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import type { Shot } from '../camera.ts';
import { FRAMES_A_SECOND, type SegmentWriter, type VideoEncoder } from './encoder.ts';
import { MAX_FRAME_GAP_MS, SEGMENT_MS } from './gaps.ts';

export interface VideoSource {
  encoder: VideoEncoder;
  /** The window to show now. Nothing means a gap in the video. */
  look(): Promise<Shot | undefined>;
}

interface Segment {
  file: string;
  writer: SegmentWriter;
  /** Its window and size, which hold for all its frames. */
  subject: string;
  startedAt: number;
  frames: number;
  last: Frame;
  lastAt: number;
  stalls: Period[];
}

const FRAME_MS = 1000 / FRAMES_A_SECOND;
/** After a longer stall, a new segment begins instead of a run of repeated frames. */
const MAX_LAG_MS = 3000;
const RETRY_MS = 5000;

/** Films a source into `video/`, in segments that are each a whole file. */
export class Video {
  problem?: string;
  readonly #folder: string;
  readonly #source: VideoSource;
  /** Called with each line for the log, and with none when only `problem` has changed. */
  readonly #report: (line?: TrajectoryLine) => void;
  readonly #stopper = new AbortController();
  readonly #running: Promise<void>;
  #segment?: Segment;
  #segments = 0;

  constructor(folder: string, source: VideoSource, report: (line?: TrajectoryLine) => void) {
    this.#folder = folder;
    this.#source = source;
    this.#report = report;
    this.#running = this.#run();
  }

  /** Takes one last frame, so that the video ends on the outcome. */
  stop(): Promise<void> {
    this.#stopper.abort();
    return this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopper;
    for (let last = false; !last;) {
      last = signal.aborted;
      let next = performance.now() + FRAME_MS;
      try {
        await this.#film(await this.#source.look());
        if (last) await this.#seal();
      } catch (error) {
        this.#segment = undefined;
        this.problem = `The video has a gap: ${messageOf(error)}`;
        this.#report();
        next += RETRY_MS;
      }
      await pause(Math.max(0, next - performance.now()), undefined, { signal }).catch(() => undefined);
    }
  }

  async #film(shot: Shot | undefined): Promise<void> {
    if (!shot || 'missing' in shot) return this.#seal();
    const { frame, window } = shot;
    const time = shot.time.getTime();
    const subject = `${window.handle} ${frame.width}x${frame.height}`;
    const segment = this.#segment;
    const age = segment ? time - segment.startedAt : 0;
    if (
      segment?.subject === subject &&
      age < SEGMENT_MS &&
      Math.abs(age - segment.frames * FRAME_MS) < MAX_LAG_MS
    ) {
      // Repeats keep the video's clock with the real one, so that a step's time finds its frame.
      for (; segment.frames < Math.round(age / FRAME_MS); segment.frames++)
        await segment.writer.add(segment.last.pixels);
      await segment.writer.add(frame.pixels);
      segment.frames++;
      if (time - segment.lastAt > MAX_FRAME_GAP_MS) segment.stalls.push({ from: segment.lastAt, to: time });
      segment.last = frame;
      segment.lastAt = time;
      return;
    }

    await this.#seal();
    const file = `video/${String(++this.#segments).padStart(5, '0')}.webm`;
    await mkdir(path.join(this.#folder, 'video'), { recursive: true, mode: 0o700 });
    const writer = this.#source.encoder.open(path.join(this.#folder, file), frame);
    await writer.add(frame.pixels);
    this.#segment = {
      file,
      writer,
      subject,
      startedAt: time,
      frames: 1,
      last: frame,
      lastAt: time,
      stalls: [],
    };
    this.problem = undefined;
    this.#report({
      kind: 'video_started',
      file,
      at: time,
      window: window.handle,
      width: frame.width,
      height: frame.height,
    });
  }

  async #seal(): Promise<void> {
    if (!this.#segment) return;
    const { file, writer, frames, stalls } = this.#segment;
    this.#segment = undefined;
    await writer.finish();
    const hash = sha256(await readFile(path.join(this.#folder, file)));
    this.#report({
      kind: 'video_sealed',
      file,
      durationMs: frames * FRAME_MS,
      stalls: stalls.length ? stalls : undefined,
      sha256: hash,
    });
  }
}
