import pLimit from 'p-limit';
import { DeskhandError, Listeners, messageOf, type WindowInfo } from '../contract/index.ts';
import type { LessonEnding, LessonView, Pointing } from '../contract/teaching.ts';
import { controlLabel, word } from '../base/text.ts';
import type { Recording } from '../recording/recording.ts';
import { controlledWindow } from '../session/registry/controlled-windows.ts';
import { topOf } from './apps.ts';
import { blindSpots } from './blind-spots.ts';
import { Notebook } from './notebook.ts';
import type { Picker } from './picker.ts';
import { Ears, type Gesture } from './seeing/ears.ts';
import { Lookout } from './seeing/lookout.ts';
import type { TeachingServices } from './services.ts';
import { Pictures } from './understanding/by-picture.ts';
import { Clicks } from './understanding/clicks.ts';
import { isField } from './understanding/fields.ts';
import { Keys } from './understanding/keys.ts';
import { answersPage } from './understanding/page-dialogs.ts';
import { pointedAt } from './understanding/pointed.ts';
import { Task } from './understanding/task.ts';

/** One task that a person shows by hand, from its start until its recording is on the disk. */
export class Lesson {
  readonly ended = new Listeners();
  readonly #services: TeachingServices;
  readonly #picker: Picker;
  readonly #apps: string[];
  readonly #name: string;
  readonly #recording: Recording;
  readonly #notebook: Notebook;
  readonly #lookout: Lookout;
  readonly #ears: Ears;
  readonly #pictures: Pictures;
  readonly #task: Task;
  readonly #hearing = new AbortController();
  readonly #looking = new AbortController();
  /** Gestures and the operator's commands are understood one after another. */
  readonly #inTurn = pLimit(1);
  /** The times of those that wait, and of the one in hand. */
  readonly #behind: number[] = [];
  #status: LessonView['status'] = 'starting';
  #pointing?: Pointing;
  #problem?: string;
  #ending?: { why: LessonEnding; done: Promise<void> };

  constructor(services: TeachingServices, picker: Picker, { apps, name }: { apps: string[]; name: string }) {
    this.#services = services;
    this.#picker = picker;
    this.#apps = apps;
    this.#name = name;
    this.#recording = services.recorder.create(services.desktops.main.native.platform, {
      agent: { sessionId: '', client: 'by hand', toolSet: 'lesson' },
      task: name,
      startedBy: 'operator',
      lesson: { apps },
    });
    this.#notebook = new Notebook(this.#recording);
    this.#lookout = new Lookout(apps, {
      services,
      signal: this.#looking.signal,
      behindSince: () => this.#behind[0] ?? performance.now(),
      nextPress: (time) => this.#ears.pressAfter(time)?.time,
    });
    this.#ears = new Ears(this.#lookout);
    this.#pictures = new Pictures(services);
    this.#task = new Task(this.#pictures, (deeds) => void this.#notebook.write(deeds).catch(this.#report));
    this.#notebook.changes.subscribe(() => services.changes.emit());
  }

  get isOver(): boolean {
    return !!this.#ending;
  }

  get view(): LessonView {
    const all = this.#services.desktops.main.known;
    const isMain = (one: WindowInfo) => one.kind !== 'popup' && topOf(one, all) === one;
    const taught = this.isOver ? [] : all.filter((one) => isMain(one) && this.#lookout.isTaught(one, all));
    const unheard = this.isOver ? [] : blindSpots(this.#services, this.#lookout, this.#apps);
    const { id, reason } = this.#recording.status;
    const field = this.#task.edit?.focusBy(Infinity);
    return {
      id,
      name: this.#name,
      apps: this.#apps,
      status: this.#status,
      ending: this.#ending?.why,
      steps: this.#notebook.steps,
      editing: field && isField(field) ? controlLabel(field) : undefined,
      pointing: this.#picker.waiting ? this.#pointing : undefined,
      windows: taught.map((window) => controlledWindow(window, all)),
      notices: [reason, this.#problem, ...unheard].flatMap((one) => one ?? []),
    };
  }

  async start(): Promise<void> {
    const desktop = this.#services.desktops.main;
    const [clicks, keys] = [new Clicks(this.#task, this.#ears), new Keys(this.#task)];
    const understand = async (gesture: Gesture) => {
      if (gesture.type === 'away') await this.#task.leave({ time: gesture.time, commits: false });
      else if (!(await answersPage(this.#task, gesture)))
        await (gesture.type === 'click' ? clicks.take(gesture) : keys.take(gesture));
      this.#services.changes.emit();
    };
    this.#ears.gestures.subscribe(({ time, gesture }) => {
      this.#after(time, async () => understand(await gesture)).catch(this.#report);
    });
    const unsubscribe = desktop.events.subscribe((event) => {
      if (event.type === 'person' && event.input.type === 'move') this.#ears.moved(event.input.to);
      if (event.type === 'windows') this.#services.changes.emit();
    });
    const { signal } = this.#hearing;
    signal.addEventListener('abort', unsubscribe);
    await this.#lookout.ready();
    await desktop.native.hand.follow((event) => this.#ears.hear(event), signal);
    this.#status = 'listening';
    this.#services.changes.emit();
  }

  async dropLast(): Promise<void> {
    await this.#leaveField();
    await this.#notebook.dropLast();
  }

  /** Has the person point at a control that must show, or that is to be read out. */
  async point(purpose: Pointing): Promise<void> {
    await this.#leaveField();
    this.#pointing = purpose;
    const { main } = this.#services.desktops;
    const at = await this.#picker.place((window) => this.#lookout.isTaught(window, main.known));
    if (this.#pointing === purpose) this.#pointing = undefined;
    if (!at || this.isOver) return;
    const spot = this.#lookout.spotAt(at, Infinity);
    if (!spot) {
      const hint = `Point at a control of ${this.#apps.map(word).join(' or ')}.`;
      throw new DeskhandError('invalid_target', 'That is outside the lesson.', { hint });
    }
    const deeds = async () => [await pointedAt(spot, at, purpose, this.#pictures)];
    await this.#after(performance.now(), () => this.#notebook.write(deeds()));
  }

  /** Resolves once the recording is on the disk. Only `finished` lets the last step be looked at. */
  end(why: LessonEnding): Promise<void> {
    if (why !== 'finished') this.#looking.abort();
    return (this.#ending ??= { why, done: this.#finish(why) }).done;
  }

  async #finish(why: LessonEnding): Promise<void> {
    const { recorder, changes } = this.#services;
    this.#status = 'ending';
    this.#hearing.abort();
    if (this.#pointing) this.#picker.cancel();
    this.#ears.letGo();
    changes.emit();
    try {
      await this.#leaveField().catch(this.#report);
      this.#looking.abort();
      await this.#notebook.write(Promise.resolve([]));
      if (why === 'stopped') {
        const stop = {
          verb: 'stopped',
          target: 'Stop ended the lesson',
          startedAt: Date.now(),
          durationMs: 0,
        };
        this.#recording.addStep({ by: 'operator', ...stop, log: [] });
      }
      await recorder.stop(this.#recording, why === 'finished' ? 'task' : why === 'host' ? why : 'operator');
    } finally {
      this.#status = 'ended';
      this.ended.emit();
      changes.emit();
    }
  }

  #leaveField(): Promise<unknown> {
    const time = performance.now();
    return this.#after(time, () => this.#task.leave({ time, commits: false }));
  }

  #after<T>(time: number, work: () => Promise<T>): Promise<T> {
    this.#behind.push(time);
    return this.#inTurn(work).finally(() => this.#behind.shift());
  }

  readonly #report = (error: unknown): void => {
    this.#problem = `A step may be missing. ${messageOf(error)}`;
    this.#services.changes.emit();
  };
}
