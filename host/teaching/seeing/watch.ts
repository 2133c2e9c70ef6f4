import { setTimeout as pause } from 'node:timers/promises';
import {
  EVERY_ORIGIN,
  isOnScreen,
  type Control,
  type ControlId,
  type DialogAnswer,
  type Rect,
  type WindowDriver,
  type WindowInfo,
} from '../../contract/index.ts';
import { Progress } from '../../base/progress.ts';
import { captureFamily } from '../../image/picture.ts';
import { ANSWER_TIMEOUT_MS } from '../../session/reading/window-reader.ts';
import { withoutSecret } from '../../session/shown/window-tree.ts';
import type { TeachingServices } from '../services.ts';
import { readWindow } from './read-window.ts';
import { Readings, type Timed } from './readings.ts';
import type { Glance, Sight } from './sight.ts';

/** What a watch needs to know of the lesson around it. */
export interface Surroundings {
  services: TeachingServices;
  signal: AbortSignal;
  /** The time of the first gesture that has not been understood yet. */
  behindSince(): number;
  /** The time of the person's first press after this one, if it has come. */
  nextPress(time: number): number | undefined;
  isTaught(window: WindowInfo, all: readonly WindowInfo[]): boolean;
  coversOf(window: WindowInfo): Rect[];
}

/** The most that a workflow can type. */
const MAX_TEXT = 100_000;
/** A window that has not changed for this long has answered. */
const QUIET_MS = 300;
const MAX_SETTLE_MS = 1500;
const LOOK_AGAIN_MS = 25;
/** A burst of changes, as typing makes, is read once. */
const BURST_MS = 40;
/** Times as long as its last reading took. */
const RESTS_FOR = 3;
const GLANCES_KEPT_MS = 5000;

/**
 * Keeps reading one window of the lesson. An application acts on a click before Deskhand hears of it, so what was
 * clicked can only be found in what was read before.
 */
export class Watch {
  readonly sights: Readings<Omit<Sight, keyof Timed>>;
  readonly glances: Readings<Omit<Glance, keyof Timed>>;
  readonly window: WindowInfo;
  readonly #around: Surroundings;
  /** A field that has been told to show its password no longer says that it holds one. */
  readonly #passwords = new Set<ControlId>();
  #changedAt = -Infinity;
  #isInBurst = false;

  constructor(window: WindowInfo, around: Surroundings) {
    this.window = window;
    this.#around = around;
    const { signal, behindSince } = around;
    this.sights = new Readings(() => this.#ask(this.#look), behindSince, signal);
    this.glances = new Readings(
      () => this.#ask(this.#glance),
      () => behindSince() - GLANCES_KEPT_MS,
      signal,
    );
    this.sights.refresh();
  }

  /** Its application has said that something changed. */
  changed(): void {
    this.#changedAt = performance.now();
    this.touched();
  }

  /** The person has done something here, of which the application may say nothing. */
  touched(): void {
    this.glances.refresh();
    if (this.#isInBurst) return;
    this.#isInBurst = true;
    setTimeout(() => {
      this.#isInBurst = false;
      this.sights.refresh();
    }, BURST_MS);
  }

  /** Looks again unasked, but spends little of an application's time if it is slow to read. */
  poll(): void {
    const { from = 0, to = 0 } = this.before(Infinity) ?? {};
    if (performance.now() - to > RESTS_FOR * (to - from)) this.sights.refresh();
  }

  before(time: number): Sight | undefined {
    return this.sights.upTo(time).at(-1);
  }

  /** The window once it has answered what was done at `time`, and before the next thing. Nothing, if it has gone. */
  async after(time: number): Promise<Sight | undefined> {
    const { nextPress, signal } = this.#around;
    const goesOn = () => nextPress(time) === undefined && !signal.aborted;
    const settlesAt = () => Math.min(Math.max(time, this.#changedAt) + QUIET_MS, time + MAX_SETTLE_MS);
    while (goesOn() && performance.now() < settlesAt()) await pause(LOOK_AGAIN_MS);
    if (goesOn() && !(await this.sights.after(performance.now())) && goesOn()) return undefined;
    return this.sights.between(time, nextPress(time) ?? Infinity).at(-1) ?? this.sights.after(time);
  }

  /** As `after`, for an answer that is known to be coming, and that a busy application gives late. */
  async showing(time: number, test: (sight: Sight) => boolean): Promise<Sight | undefined> {
    const settled = await this.after(time);
    if (settled && test(settled)) return settled;
    await pause(Math.max(0, time + 2 * QUIET_MS - performance.now()));
    await this.sights.after(time + 2 * QUIET_MS);
    return this.sights.between(time, Infinity).find(test);
  }

  /** The control that had the keyboard at `time`, given that it last moved at `movedAt`. */
  async focusAt(time: number, movedAt: number): Promise<Control | undefined> {
    const glance = this.glances.between(movedAt, time).at(-1) ?? (await this.glances.after(movedAt));
    return glance?.focus;
  }

  /** A tree holds only the start of a long text. */
  async wholeText(control: Control): Promise<string | undefined> {
    const read = this.#ask((driver, top, signal) => this.#withWholeText(driver, top, control, signal));
    const whole = await read.catch(() => undefined);
    return whole?.valueCut ? undefined : whole?.value;
  }

  /** How the dialog that its page showed last was answered. */
  lastAnswer(): Promise<DialogAnswer | undefined> {
    return this.#ask(async ({ tabs }, _top, signal) => {
      const showing = (await tabs?.list(signal))?.find((tab) => tab.showing);
      return showing && (await tabs?.activity(showing.id, signal))?.answer;
    });
  }

  #ask<T>(
    ask: (driver: WindowDriver, top: WindowInfo, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const { services, signal: lasting, isTaught } = this.#around;
    const desktop = services.desktops.main;
    const work = async (signal: AbortSignal) => {
      const all = await desktop.windows(signal);
      const top = all.find(({ handle }) => handle === this.window.handle);
      if (!top || !isOnScreen(top) || !isTaught(top, all)) return undefined;
      return ask(await desktop.native.driverFor(top, signal, EVERY_ORIGIN), top, signal);
    };
    return Progress.run({ timeoutMs: ANSWER_TIMEOUT_MS, signal: lasting }, (progress) =>
      progress.race(work(progress.signal)),
    );
  }

  readonly #look = async (driver: WindowDriver, window: WindowInfo, signal: AbortSignal) => {
    const { authority, desktops } = this.#around.services;
    const { tree, all } = await readWindow(authority, desktops.main, { driver, top: window }, signal);
    for (const node of tree.nodes())
      if (this.#isPassword(node)) Object.assign(node, asPassword(node), { children: [] });
    const top = all.find(({ handle }) => handle === window.handle) ?? window;
    const family = authority.protection.familyOf(top, all);
    const capture = async (member: WindowInfo) =>
      (await desktops.main.native.driverFor(member, signal, EVERY_ORIGIN)).capture(member, signal);
    const frame = await captureFamily(top, family, capture).catch(() => undefined);
    await desktops.main.windows(signal);
    return { top, family, tree, frame, covers: this.#around.coversOf(top) };
  };

  readonly #glance = async (driver: WindowDriver, top: WindowInfo, signal: AbortSignal) => {
    const control = await driver.focused(top, signal);
    if (!control) return undefined;
    const focus = this.#isPassword(control)
      ? asPassword(control)
      : await this.#withWholeText(driver, top, control, signal);
    // Its answer comes behind any press that was made meanwhile, so a glance that ends before a press saw none of it.
    await this.#around.services.desktops.main.windows(signal);
    return { focus };
  };

  async #withWholeText(driver: WindowDriver, top: WindowInfo, control: Control, signal: AbortSignal) {
    if (!control.valueCut) return control;
    const { text, total } = await driver.text(top, control.id, { start: 0, count: MAX_TEXT }, signal);
    return total > MAX_TEXT ? control : { ...control, value: text, valueCut: undefined };
  }

  #isPassword({ id, password }: Control): boolean {
    if (password) this.#passwords.add(id);
    return this.#passwords.has(id);
  }
}

const asPassword = (control: Control) => withoutSecret({ ...control, password: true });
