import { setTimeout as pause } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Decision } from '../authority/decisions.ts';
import { DeskhandError, messageOf, type Ending, type WindowHandle } from '../contract/index.ts';
import type { Session } from '../session/pipeline/session.ts';
import type { StepObserver } from '../session/pipeline/step-record.ts';
import type { Step } from '../session/pipeline/step.ts';
import { version } from '../base/version.ts';
import { entryOfCall, entryOfDecision } from '../audit/audit-entries.ts';
import { AuditLog, type AuditDraft } from '../audit/audit-log.ts';
import { ChangeLog } from '../audit/change-log.ts';
import { TypedWords } from '../audit/typed-words.ts';
import { ClockWatch } from './library/clock-watch.ts';
import { Library } from './library/library.ts';
import { Recording, type Heading } from './recording.ts';
import { applyRetention } from './library/retention.ts';
import { SessionRecorder, type Take } from './session-recorder.ts';
import { freeSpace } from './library/space.ts';
import type { VideoEncoder } from './video/encoder.ts';
import { ffmpegEncoder } from './video/ffmpeg.ts';
import { describeDiskError } from '../base/errno.ts';
import type { Listeners } from '../contract/index.ts';
import type { Authority } from '../authority/authority.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Sessions } from '../session/registry/sessions.ts';

/** The parts of the host that it follows. */
export interface RecorderServices {
  home: string;
  /** Tells the console that something has changed. */
  changes: Listeners;
  authority: Authority;
  sessions: Sessions;
  settings: SettingsStore;
}

interface StartOptions {
  by: Heading['startedBy'];
  /** Only this window, with its dialogs and popups. */
  only?: WindowHandle;
  /** A new or empty folder to write to, in place of one in the home. */
  folder?: string;
}

const UNWIND_MS = 5000;
const TIDY_EVERY_MS = 60_000;
/** Going through the recordings costs more than going through loose files. */
const TIDIES_A_FULL_ONE = 60;

/** Writes the audit log for every session, and recordings for those that have them. */
export class Recorder implements StepObserver {
  readonly library: Library;
  readonly audit: AuditLog;
  readonly changeLog: ChangeLog;
  readonly clock: ClockWatch;
  /** The free bytes of the home's disk, while they are few. */
  spaceLeft?: number;
  /** Sessions that close from now on were not left by their agents. */
  hostIsEnding = false;
  /** The first that works here makes the video. */
  readonly encoders: VideoEncoder[] = [ffmpegEncoder];
  readonly #services: RecorderServices;
  readonly #sessions = new Map<string, SessionRecorder>();
  /** Sessions whose task is over, and whose recordings end once their last step has. */
  readonly #done = new Map<SessionRecorder, Ending>();
  /** Recordings that are being finished, or could not be. */
  readonly #unfinished = new Set<Recording>();
  readonly #timer: NodeJS.Timeout;
  readonly #tidying = pLimit(1);
  readonly #typed = new TypedWords();

  constructor(services: RecorderServices) {
    this.#services = services;
    this.clock = new ClockWatch(services.home);
    this.library = new Library(services.home);
    this.audit = new AuditLog(services.home);
    this.changeLog = new ChangeLog(services.home, this.audit, {
      policy: () => services.authority.policy.view(),
      settings: () => services.settings.current,
    });
    services.settings.confined.subscribe(() => this.changeLog.noteSettings());
    services.authority.decisions.subscribe((decision) => this.#decided(decision));
    services.sessions.opened.subscribe((session) => this.#follow(session));
    let tidies = 0;
    this.#timer = setInterval(
      () => void this.tidy(tidies++ % TIDIES_A_FULL_ONE === 0),
      TIDY_EVERY_MS,
    ).unref();
    void this.#measureSpace();
  }

  of(session: Session): SessionRecorder {
    const recorder = this.#sessions.get(session.id);
    if (!recorder) throw new DeskhandError('not_found', 'That session has ended.');
    return recorder;
  }

  bound(step: Step): void {
    this.#sessions.get(step.session.id)?.bound(step);
  }

  keepsTrees({ session }: Step): boolean {
    return !!this.#sessions.get(session.id)?.takes.length;
  }

  async acting(step: Step): Promise<void> {
    await this.#sessions.get(step.session.id)?.acting(step);
  }

  async ended(step: Step): Promise<void> {
    const { session, record } = step;
    this.audit.write(entryOfCall(step, this.#typed));
    if (this.audit.problem) session.notices.add(this.audit.problem);
    const recorder = this.#sessions.get(session.id);
    if (!recorder) return;
    recorder.ended(step);
    if (record.verb === 'release' && !record.error) this.#done.set(recorder, 'task');
    await this.#finishIfDone(recorder);
  }

  /** Gives the recording that is running for `by`, or begins one. The caller has checked the authority. */
  start(session: Session, { by, only, folder }: StartOptions): Take {
    const recorder = this.of(session);
    const slot = by === 'agent' ? 'agents' : 'operators';
    const running = recorder.takes.find((take) => take === recorder[slot]);
    if (running?.recording.open) return running;
    if (running) this.#unfinished.add(running.recording);

    const recording = this.#createFor(session, by, folder);
    const take = (recorder[slot] = { recording, only });
    this.#note(session, 'recording_started', `${recording.id}, by the ${by}`, { recording: recording.id });
    recorder.refresh();
    return take;
  }

  /** Call it before releasing a session's grants for an agent that has not asked for that. */
  endTask(session: Session, ending: Ending): void {
    const recorder = this.#sessions.get(session.id);
    if (recorder) this.#endTask(recorder, ending);
  }

  /** Fails, with what to install, where no video can be made. */
  async findEncoder(): Promise<VideoEncoder> {
    let failure: unknown;
    for (const encoder of this.encoders) {
      if (
        await encoder.check().then(
          () => true,
          (error) => void (failure = error),
        )
      )
        return encoder;
    }
    throw failure;
  }

  addVideo(session: Session, take: Take, encoder: VideoEncoder): void {
    const recorder = this.of(session);
    take.recording.addVideo({ encoder, look: () => recorder.look(take) });
  }

  async stop(recording: Recording, ending: Ending, session?: Session): Promise<void> {
    this.#unfinished.add(recording);
    const failedBefore = recording.status.state === 'failed';
    try {
      await recording.stop(ending);
    } catch (error) {
      if (!failedBefore) this.#note(session, 'recording_failed', `${recording.id}: ${messageOf(error)}`);
      throw error;
    }
    if (!this.#unfinished.delete(recording)) return;
    this.library.live.delete(recording.id);
    // Kept apart from the recording, this hash shows if its end is later cut off.
    this.#note(session, 'recording_stopped', `${recording.id}, last hash ${recording.head}`, {
      recording: recording.id,
      hash: recording.head,
    });
    void this.tidy(true);
  }

  /** Deletes what is past its time. `all` also goes through the recordings and the audit log. Never fails. */
  tidy(all: boolean): Promise<void> {
    return this.#tidying(async () => {
      const note = (id: string) =>
        this.#note(undefined, 'recording_deleted', `${id}, by retention`, { recording: id, by: 'retention' });
      await applyRetention(this.#services.home, all ? this : undefined, note).catch((error) =>
        this.#note(undefined, 'retention_failed', messageOf(error)),
      );
      await this.audit.noteMissingFiles();
      await this.#measureSpace();
      if (all) this.#services.changes.emit();
    });
  }

  async #measureSpace(): Promise<void> {
    const space = await freeSpace(this.#services.home).catch(() => undefined);
    const before = this.spaceLeft;
    this.spaceLeft = space?.low ? space.bytes : undefined;
    if (this.spaceLeft !== before) this.#services.changes.emit();
  }

  /** Call it after the sessions have closed, and while their desktops are still open. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    // A step that was cut off is recorded once it has unwound.
    const busy = () => [...this.#sessions.values()].some(({ session }) => session.busy);
    for (const until = performance.now() + UNWIND_MS; busy() && performance.now() < until;) await pause(5);
    // A recording whose last step never came gets no end, and so is known as cut short.
    const running = [...this.#sessions.values()].flatMap(({ takes, session }) =>
      session.busy ? [] : takes.map(({ recording }) => recording),
    );
    await Promise.allSettled(
      [...new Set([...running, ...this.#unfinished])].map((recording) => this.stop(recording, 'host')),
    );
    await this.#tidying(() => undefined);
    this.audit.close();
  }

  #createFor(session: Session, startedBy: StartOptions['by'], elsewhere?: string): Recording {
    const { sessionId, client, claimedName } = session.access.requester;
    const heading = {
      agent: { sessionId, client, claimedName, toolSet: session.options.toolSet },
      task: session.access.live().findLast(({ task }) => task)?.task ?? '',
      startedBy,
    };
    return this.create(session.desktop.native.platform, heading, elsewhere);
  }

  /** Begins a recording, which the caller fills and must `stop`. */
  create(platform: string, heading: Omit<Heading, 'deskhand' | 'platform'>, elsewhere?: string): Recording {
    try {
      const { id, folder } = this.library.create(elsewhere);
      const recording = new Recording(id, folder, { deskhand: version, platform, ...heading });
      recording.changes.subscribe(() => this.#services.changes.emit());
      this.library.live.add(id);
      return recording;
    } catch (error) {
      if (error instanceof DeskhandError) throw error;
      throw new DeskhandError(
        'backend_error',
        `The recording could not be started. ${describeDiskError(error)}`,
      );
    }
  }

  #follow(session: Session): void {
    const recorder = new SessionRecorder(session);
    this.#sessions.set(session.id, recorder);
    session.closed.subscribe(() => this.#endTask(recorder, this.#whyGone(session)));
  }

  #decided(decision: Decision): void {
    const recorder = this.#sessions.get(decision.sessionId ?? '');
    const gone = decision.type === 'released' && recorder?.session.ended && this.#whyGone(recorder.session);
    const event = gone ? (gone === 'disconnected' ? gone : 'ended') : decision.type;
    const { decider } = this.audit;
    if (decision.type === 'policy_changed') {
      if (!this.changeLog.notePolicy(decider)) return;
    } else
      this.audit.write({ ...entryOfDecision(decision, recorder?.session.options.client, decider), event });
    if (recorder && decision.type === 'granted') {
      this.#done.delete(recorder);
      const { session, standingOrder } = recorder;
      const by = decision.record && decision.grant.origin === 'rule' ? 'rule' : 'operator';
      if (decision.record || standingOrder)
        this.#startForGrant(session, by, decision.video || standingOrder?.video);
    }
    const { sessionId, client } = decision;
    const ofClient = ({ session }: SessionRecorder) => !client || session.options.client === client;
    for (const one of sessionId ? [recorder] : [...this.#sessions.values()].filter(ofClient))
      one?.decided(decision, event);
    if (recorder && decision.type === 'released') this.#endTask(recorder, gone || 'task');
    this.#services.changes.emit();
  }

  #startForGrant(session: Session, by: StartOptions['by'], video?: boolean): void {
    try {
      const take = this.start(session, { by });
      if (!video) return;
      take.recording.wantsVideo = true;
      this.findEncoder()
        .then((encoder) => this.addVideo(session, take, encoder))
        .catch((error) => take.recording.failVideo(messageOf(error)));
    } catch (error) {
      session.notices.add(messageOf(error));
      this.#note(session, 'recording_failed', messageOf(error));
    }
  }

  #whyGone({ options }: Session): Ending {
    return this.hostIsEnding ? 'host' : options.workflow ? 'run' : 'disconnected';
  }

  #endTask(recorder: SessionRecorder, ending: Ending): void {
    if (!this.#done.has(recorder)) this.#done.set(recorder, ending);
    const { desktop } = recorder.session;
    setImmediate(() => {
      // Being moved to another desktop also releases its grants.
      if (recorder.session.desktop !== desktop && this.#done.has(recorder))
        this.#done.set(recorder, 'operator');
      void this.#finishIfDone(recorder);
    });
  }

  async #finishIfDone(recorder: SessionRecorder): Promise<void> {
    const { session, takes } = recorder;
    const ending = this.#done.get(recorder);
    if (session.busy || !ending) return;
    this.#done.delete(recorder);
    if (!this.#services.sessions.has(session.id)) this.#sessions.delete(session.id);
    const stop = async ({ recording }: Take) => {
      await this.stop(recording, ending, session).catch((error) => {
        // It is listed as cut short, which is what is on the disk. Closing the host tries once more.
        this.library.live.delete(recording.id);
        session.notices.add(messageOf(error));
      });
    };
    await Promise.all(takes.map(stop));
  }

  #note(session: Session | undefined, event: string, detail: string, more?: Partial<AuditDraft>): void {
    this.audit.write({
      kind: 'decision',
      event,
      session: session?.id,
      client: session?.options.client,
      detail,
      ...more,
    });
    this.#services.changes.emit();
  }
}
