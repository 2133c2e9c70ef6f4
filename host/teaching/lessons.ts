import { appKey } from '../authority/policy/rules.ts';
import { word } from '../base/text.ts';
import { DeskhandError } from '../contract/index.ts';
import type { LessonRequest, LessonView } from '../contract/teaching.ts';
import { orThrow } from '../session/desktop/shared-desktop.ts';
import { Lesson } from './lesson.ts';
import { openPage } from './open-page.ts';
import { Picker } from './picker.ts';
import type { TeachingServices } from './services.ts';

const LOOK_MS = 250;
/** Time for a console's page to be loaded again. */
const UNWATCHED_MS = 10_000;

/** Starts and ends the one lesson that a host can have at a time. */
export class Lessons {
  readonly picker: Picker;
  readonly #services: TeachingServices;
  #current?: Lesson;
  /** Of a lesson that has ended, nothing else stays in memory. */
  #last?: LessonView;

  constructor(services: TeachingServices) {
    this.#services = services;
    this.picker = new Picker(services);
    const { stop } = services.authority;
    stop.changes.subscribe(() => stop.state && void this.#current?.end('stopped').catch(shownInView));
  }

  /** The one that runs, or else the last. */
  get view(): LessonView | undefined {
    return this.#current?.view ?? this.#last;
  }

  get running(): Lesson {
    if (this.#current && !this.#current.isOver) return this.#current;
    throw new DeskhandError('not_found', 'No lesson is running.');
  }

  /** `isWatched` says whether anything still shows the operator that the lesson runs. */
  async start(
    { apps: given, name = '', url, endsWith }: LessonRequest,
    isWatched: () => boolean,
  ): Promise<string> {
    const { authority, desktops, recorder } = this.#services;
    const apps = [...new Set(given.map(appKey))];
    const check = () => {
      orThrow(authority.stop.error());
      if (this.#current)
        throw new DeskhandError('user_active', 'A lesson is already running.', {
          hint: 'Finish that one first.',
        });
    };
    check();
    for (const app of apps) authority.protection.requireApp(app);
    if (!apps.length && !url)
      throw new DeskhandError('invalid_request', 'Name an application, or a page to open.');
    const by = recorder.audit.decider;
    await desktops.main.windows(AbortSignal.timeout(5000));
    if (!desktops.main.native.input.hearsPerson())
      throw new DeskhandError('backend_unavailable', 'The pointer and keyboard cannot be heard.', {
        hint: 'Run "deskhand doctor".',
      });
    const browser = url && (await openPage(this.#services, url, apps));
    if (browser && !apps.includes(browser)) apps.push(browser);
    check();
    const lesson = (this.#current = new Lesson(this.#services, this.picker, { apps, name }));
    lesson.ended.subscribe(() => ([this.#current, this.#last] = [undefined, lesson.view]));
    const { id } = lesson.view;
    recorder.audit.note('lesson_started', `${id}, in ${apps.map(word).join(', ')}`, { recording: id, by });
    this.#attend(lesson, isWatched, endsWith);
    await lesson.start().catch(async (error: unknown) => {
      await lesson.end('abandoned');
      throw authority.stop.error() ?? error;
    });
    return id;
  }

  /** Ends the one that runs, and deletes its recording; or that of the last, which has ended. */
  async discard(): Promise<void> {
    const id = this.view?.id;
    if (!id) return;
    const { recorder, changes } = this.#services;
    const by = recorder.audit.decider;
    await this.#current?.end('abandoned');
    await recorder.library.delete(id);
    recorder.audit.note('recording_deleted', id, { recording: id, by });
    this.#last = undefined;
    changes.emit();
  }

  async close(): Promise<void> {
    this.picker.cancel();
    await this.#current?.end('host').catch(shownInView);
  }

  /** Nobody is listened to unawares: a lesson ends with the command that started it, and with the last console. */
  #attend(lesson: Lesson, isWatched: () => boolean, pid?: number): void {
    let watchedAt = performance.now();
    const timer = setInterval(() => {
      if (isWatched()) watchedAt = performance.now();
      const isLeft = performance.now() - watchedAt > UNWATCHED_MS || (pid !== undefined && !isAlive(pid));
      if (isLeft) lesson.end('abandoned').catch(shownInView);
      if (lesson.isOver) clearInterval(timer);
    }, LOOK_MS).unref();
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A recording that could not be finished says so among the lesson's notices. */
function shownInView(): void {}
