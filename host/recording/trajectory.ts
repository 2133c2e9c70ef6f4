import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { z } from 'zod';
import {
  DeskhandError,
  frameFile,
  LOG_FILE,
  messageOf,
  modifiers,
  TRAJECTORY_FORMAT,
  TRAJECTORY_VERSION,
  TrajectoryLine,
  treeFile,
  type ControlNode,
  type HeaderLine,
  type Outcome,
  type RecordedStep,
  type RecordingView,
  type StepRow,
  type VideoSegment,
} from '../contract/index.ts';
import { errnoOf } from '../base/errno.ts';
import { isTooIntricate, MAX_JSON_VALUES } from '../base/limits.ts';
import { parseJson } from '../base/text.ts';
import { withKeys } from '../session/pipeline/step-record.ts';
import { checkLine } from './chain.ts';
import { openInside, readInside } from './files.ts';
import { addToTally, emptyTally, endingOf, outcomeOf } from './tally.ts';
import { gapsInFilm, isUnfilmed } from './video/gaps.ts';

const LINE_FEED = 0x0a;
/** Small enough that reading a long log never holds up Stop. */
const READ_BYTES = 256 * 1024;
/** A line holds at most one request, with its echo in an error. */
const MAX_LINE_BYTES = 16 << 20;
const MAX_LINE_VALUES = 4 * MAX_JSON_VALUES;
const LINES_A_TURN = 200;
const MAX_PROBLEMS = 20;

/** A recording's folder, read as far as it can be. Nothing in it is trusted. */
export class Trajectory {
  readonly folder: string;
  header?: HeaderLine;
  /** In the order in which they ended. */
  readonly steps: RecordedStep[] = [];
  readonly segments: VideoSegment[] = [];
  readonly tally = emptyTally();
  /** Why this is no recording that this version can vouch for. */
  unreadable?: string;
  /** Where the log is not as it was written. */
  readonly changes: string[] = [];
  /** What went wrong while it was recorded. */
  readonly mishaps = new Set<string>();
  /** It has its last line. */
  ended = false;
  head = '';
  readonly #byNumber = new Map<number, RecordedStep>();
  readonly #segmentsByFile = new Map<string, VideoSegment>();
  #offset = 0;
  #lines = 0;
  /** The pieces of a line whose end has not been read. */
  #rest: Buffer[] = [];
  #restBytes = 0;
  readonly #reading = pLimit(1);

  private constructor(folder: string) {
    this.folder = folder;
  }

  /** Never fails: see `unreadable` and `changes`. */
  static async read(folder: string): Promise<Trajectory> {
    const trajectory = new Trajectory(folder);
    await trajectory.catchUp();
    return trajectory;
  }

  /** Reads what has been appended since. */
  async catchUp(): Promise<void> {
    await this.#reading(() =>
      this.#readOn().catch((error) => {
        this.unreadable =
          errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR'
            ? `This is not a Deskhand recording: there is no ${LOG_FILE}.`
            : `${LOG_FILE} cannot be read: ${messageOf(error)}`;
      }),
    );
  }

  /** Step `n`, with evidence that was promised and never came marked as missing. */
  step(n: number, live = false): RecordedStep {
    const step = this.#byNumber.get(n);
    if (!step) throw new DeskhandError('not_found', `The recording has no step ${n}.`);
    if (!step.evidence || step.before || step.after) return step;
    const lost = { missing: live ? 'It is still being written.' : 'The host ended before this was written.' };
    return { ...step, before: lost, after: lost };
  }

  /** The tree that a moment names. */
  async tree(sha256: string): Promise<ControlNode> {
    return JSON.parse((await readInside(this.folder, treeFile(sha256))).toString()) as ControlNode;
  }

  /** A frame, tree or video segment, if it is as the log says. */
  file(name: string): Promise<Buffer> {
    return readInside(this.folder, name, this.#segmentsByFile.get(name)?.sha256);
  }

  /** Every frame and tree that the log names. */
  evidenceFiles(): Set<string> {
    const files = new Set<string>();
    for (const moment of this.steps.flatMap(({ before, after }) => [before, after])) {
      if (moment?.frame) files.add(frameFile(moment.frame.provenance.sha256));
      if (moment?.tree) files.add(treeFile(moment.tree));
    }
    return files;
  }

  /** `live` says that the host is still writing it. */
  view(id: string, live = false): RecordingView {
    const outcome = this.#outcome(live);
    const cutShort =
      'The log has no end. The host ended or it was copied before it was stopped, or its last lines were removed.';
    const startedAt = this.header?.at ?? this.steps[0]?.startedAt ?? 0;
    const firstStepAt = this.steps[0]?.startedAt ?? startedAt;
    const whole = { from: Math.min(startedAt, firstStepAt), to: this.tally.lastAt };
    const filmGaps = this.tally.video ? gapsInFilm(this.segments, whole) : [];
    return {
      ...this.tally,
      id,
      header: this.header,
      startedAt,
      outcome,
      rows: this.steps.map((step) => ({ ...rowOf(step), unfilmed: isUnfilmed(step, filmGaps) || undefined })),
      filmGaps,
      segments: this.segments,
      problems: [
        ...(this.unreadable ? [this.unreadable] : this.changes),
        ...(outcome === 'cut_short' ? [cutShort] : []),
        ...[...this.mishaps].slice(0, MAX_PROBLEMS),
      ],
    };
  }

  #outcome(live: boolean): Outcome {
    if (this.unreadable || this.changes.length) return 'damaged';
    if (this.ended) return outcomeOf(this.tally);
    return live ? 'recording' : 'cut_short';
  }

  async #readOn(): Promise<void> {
    const file = await openInside(this.folder, LOG_FILE);
    try {
      for (;;) {
        const { buffer, bytesRead } = await file.read(
          Buffer.allocUnsafe(READ_BYTES),
          0,
          READ_BYTES,
          this.#offset,
        );
        if (bytesRead === 0) break;
        this.#offset += bytesRead;
        await this.#split(buffer.subarray(0, bytesRead));
      }
    } finally {
      await file.close();
    }
    if (this.#lines === 0)
      this.unreadable = `This is not a Deskhand recording: ${LOG_FILE} has no whole line.`;
    // A crash can cut a line short. It cannot put anything after a whole line, or after the last.
    const afterWholeLine = checkLine(this.head, Buffer.concat(this.#rest).subarray(0, -1)).holds;
    if (this.#restBytes && (this.ended || afterWholeLine)) this.#changed('The end of the log was changed.');
  }

  async #split(bytes: Buffer): Promise<void> {
    let [start, lines] = [0, 0];
    for (let end = bytes.indexOf(LINE_FEED); end >= 0; end = bytes.indexOf(LINE_FEED, start)) {
      this.#take(Buffer.concat([...this.#rest, bytes.subarray(start, end)]));
      [this.#rest, this.#restBytes] = [[], 0];
      start = end + 1;
      if (++lines % LINES_A_TURN === 0) await nextTurn();
    }
    if (start < bytes.length) this.#rest.push(bytes.subarray(start));
    this.#restBytes += bytes.length - start;
    if (this.#restBytes > MAX_LINE_BYTES)
      throw new Error(`line ${this.#lines + 1} is over the limit of 16 MB.`);
  }

  #take(bytes: Buffer): void {
    const number = ++this.#lines;
    const { hash, holds } = checkLine(this.head, bytes);
    // Going on from the claimed hash keeps one change from casting doubt on every later line.
    this.head = hash ?? this.head;
    const text = bytes.toString();
    const json = isTooIntricate(text, MAX_LINE_VALUES) ? undefined : parseJson(text);
    const line = TrajectoryLine.safeParse(json).data;
    if (number === 1) this.unreadable = whyUnreadable(json, hash !== undefined, holds);

    if (!holds) this.#changed(`Line ${number} of the log was changed, or a line before it was removed.`);
    else if (this.ended) this.#changed(`Line ${number} was added after the end of the log.`);
    else if (!line || (line.kind === 'header') !== (number === 1)) {
      this.#changed(`Line ${number} of the log is not one that Deskhand writes.`);
    }
    if (line) this.#apply(line);
  }

  #apply(line: TrajectoryLine): void {
    addToTally(this.tally, line);
    switch (line.kind) {
      case 'header':
        this.header ??= line;
        break;
      case 'step':
        if (this.#byNumber.has(line.n)) return this.#changed(`Step ${line.n} is in the log twice.`);
        this.steps.push(line);
        this.#byNumber.set(line.n, line);
        break;
      case 'evidence':
        Object.assign(this.#byNumber.get(line.n) ?? {}, { before: line.before, after: line.after });
        break;
      case 'state':
        if (line.state === 'degraded' || line.state === 'failed') {
          this.mishaps.add(`For a time, the recording was ${line.state}. ${line.reason ?? ''}`.trim());
        }
        break;
      case 'video_started':
        this.segments.push(line);
        this.#segmentsByFile.set(line.file, line);
        break;
      case 'video_sealed':
        Object.assign(this.#segmentsByFile.get(line.file) ?? {}, line);
        break;
      case 'end':
        this.ended = true;
        this.tally.ending = endingOf(line.tally, this.header, this.steps.at(-1));
    }
  }

  #changed(problem: string): void {
    if (this.changes.length < MAX_PROBLEMS && !this.changes.includes(problem)) this.changes.push(problem);
  }
}

function whyUnreadable(first: unknown, sealed: boolean, holds: boolean): string | undefined {
  const { format, version } = (first ?? {}) as { format?: unknown; version?: unknown };
  if (format !== TRAJECTORY_FORMAT) {
    return sealed && !holds
      ? undefined
      : `This is not a Deskhand recording: ${LOG_FILE} is in another format.`;
  }
  if (typeof version === 'number' && version > TRAJECTORY_VERSION) {
    return `This recording has format version ${version}, from a newer Deskhand. Update to read all of it.`;
  }
}

const Chords = z.array(z.object({ key: z.string(), modifiers: z.array(z.enum(modifiers)) }));

function rowOf({
  n,
  by,
  verb,
  target,
  startedAt,
  durationMs,
  effect,
  error,
  before,
  after,
  action,
}: RecordedStep): StepRow {
  const frame = (after?.frame ?? before?.frame)?.provenance.sha256;
  if (action?.chords) target = withKeys(target, Chords.safeParse(action.chords).data);
  return { n, by, verb, target, startedAt, durationMs, effect, error: error && { code: error.code }, frame };
}
