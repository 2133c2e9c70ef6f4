import path from 'node:path';
import pLimit from 'p-limit';
import {
  DeskhandError,
  Listeners,
  LOG_FILE,
  TRAJECTORY_FORMAT,
  TRAJECTORY_VERSION,
  type Ending,
  type HeaderLine,
  type RecordingState,
  type RecordingStatus,
  type TrajectoryLine,
} from '../contract/index.ts';
import type { Shot } from './camera.ts';
import { ChainedLog } from './chained-log.ts';
import { EvidenceStore, type WindowState } from './evidence-store.ts';
import type { StepDraft } from './step-lines.ts';
import { addToTally, emptyTally } from './tally.ts';
import { Video, type VideoSource } from './video/video.ts';
import { describeDiskError } from '../base/errno.ts';

export type Heading = Omit<HeaderLine, 'kind' | 'format' | 'version' | 'at'>;

/** A sight whose picture may still be on its way. */
type ComingSight = Omit<WindowState, 'shot'> & { shot?: Promise<Shot> };

/** Each waiting step holds up to two unencoded frames. */
const MAX_WAITING_STEPS = 12;

/** One recording while it is written. Nothing here but `stop` ever fails the caller: trouble shows in `status`. */
export class Recording {
  readonly changes = new Listeners();
  readonly id: string;
  readonly folder: string;
  readonly startedBy: Heading['startedBy'];
  /** Video has been asked for, though it may not have begun. */
  wantsVideo = false;
  readonly #log: ChainedLog;
  readonly #store: EvidenceStore;
  readonly #tally = emptyTally();
  #video?: Video;
  readonly #evidence = pLimit(1);
  #waiting = 0;
  #revision = 0;
  #pausedBecause?: string;
  #failure?: string;
  #videoFailure?: string;
  /** `ending` takes no more steps; `sealed` has its last line, though perhaps not yet on the disk. */
  #phase: 'open' | 'ending' | 'sealed' | 'stopped' = 'open';
  #stopping?: Promise<void>;
  #loggedState: RecordingState = 'active';

  constructor(id: string, folder: string, heading: Heading) {
    this.id = id;
    this.folder = folder;
    this.startedBy = heading.startedBy;
    this.#log = new ChainedLog(path.join(folder, LOG_FILE));
    this.#store = new EvidenceStore(folder);
    this.#append({
      kind: 'header',
      format: TRAJECTORY_FORMAT,
      version: heading.lesson ? TRAJECTORY_VERSION : 1,
      at: Date.now(),
      ...heading,
    });
  }

  get open(): boolean {
    return this.#phase === 'open';
  }

  get head(): string {
    return this.#log.head;
  }

  get status(): RecordingStatus {
    const { steps } = this.#tally;
    return {
      id: this.id,
      steps,
      video: Boolean(this.#video),
      revision: this.#revision,
      ...this.#condition(),
    };
  }

  /** The step's line is written when this returns. Its frames and trees follow. */
  addStep(draft: StepDraft, before?: ComingSight, after?: ComingSight): void {
    if (!this.open) return;
    if (this.#log.overflowing) {
      this.#failure = 'The disk stayed full, so later steps were lost.';
      this.#phase = 'ending';
      return this.#noteState();
    }
    const n = this.#tally.steps + 1;
    const evidence = Boolean(before ?? after);
    this.#append({
      kind: 'step',
      n,
      ...draft,
      evidence: evidence || undefined,
      video: this.wantsVideo || undefined,
    });
    if (evidence) this.#follow(n, before, after);
    this.#noteState();
  }

  /** No reason means that it goes on. */
  setPaused(reason: string | undefined): void {
    if (reason === this.#pausedBecause) return;
    this.#pausedBecause = reason;
    this.#noteState();
  }

  addVideo(source: VideoSource): void {
    if (this.#video || !this.open) return;
    this.wantsVideo = true;
    this.#video = new Video(this.folder, source, (line) => {
      if (line) this.#append(line);
      this.#noteState();
    });
    this.changes.emit();
  }

  /** Video was asked for, and cannot be made. */
  failVideo(reason: string): void {
    this.#videoFailure = reason;
    this.#noteState();
  }

  /** Resolves only when all is on the disk. If it fails, the files stay as they are, and it can be tried again. */
  stop(ending: Ending = 'task'): Promise<void> {
    this.#tally.ending ??= ending;
    return (this.#stopping ??= this.#finish().catch((error) => {
      this.#stopping = undefined;
      this.#failure = `It could not be finished. ${describeDiskError(error)}`;
      this.changes.emit();
      throw new DeskhandError(
        'backend_error',
        `The recording could not be finished. ${describeDiskError(error)}`,
        {
          hint: 'What was written is kept. Make room on the disk, then stop it again.',
        },
      );
    }));
  }

  async #finish(): Promise<void> {
    if (this.#phase !== 'sealed') {
      this.#phase = 'ending';
      await Promise.all([this.#evidence(() => undefined), this.#video?.stop()]);
      await this.#log.finish();
      const at = Date.now();
      this.#append({ kind: 'end', at, tally: { ...this.#tally, lastAt: Math.max(at, this.#tally.lastAt) } });
      this.#phase = 'sealed';
    }
    await this.#log.finish();
    await this.#log.close();
    this.#phase = 'stopped';
    this.changes.emit();
  }

  #follow(n: number, before?: ComingSight, after?: ComingSight): void {
    if (this.#waiting >= MAX_WAITING_STEPS) {
      const shot = Promise.resolve({ missing: 'Steps came faster than their pictures could be stored.' });
      [before, after] = [before && { ...before, shot }, after && { ...after, shot }];
    }
    const store = async (sight?: ComingSight) =>
      sight && this.#store.store({ ...sight, shot: await sight.shot });
    this.#waiting++;
    void this.#evidence(async () => {
      this.#append({ kind: 'evidence', n, before: await store(before), after: await store(after) });
      this.#waiting--;
      this.#noteState();
    });
  }

  #condition(): Pick<RecordingStatus, 'state' | 'reason'> {
    if (this.#phase === 'stopped') return { state: 'stopped' };
    if (this.#failure) return { state: 'failed', reason: this.#failure };
    const reason =
      (this.#log.problem && `${describeDiskError(this.#log.problem)} Steps wait in memory.`) ??
      (this.#store.problem && `${this.#store.problem} Frames and trees are left out.`) ??
      (this.#video ? this.#video.problem : this.#videoFailure);
    if (reason) return { state: 'degraded', reason };
    return this.#pausedBecause ? { state: 'paused', reason: this.#pausedBecause } : { state: 'active' };
  }

  #noteState(): void {
    const condition = this.#condition();
    if (condition.state !== this.#loggedState && (this.#phase === 'open' || this.#phase === 'ending')) {
      this.#loggedState = condition.state;
      this.#append({ kind: 'state', at: Date.now(), ...condition });
    }
    this.changes.emit();
  }

  #append(line: TrajectoryLine): void {
    addToTally(this.#tally, line);
    this.#log.append(line);
    this.#revision++;
  }
}
