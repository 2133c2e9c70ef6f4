import {
  LAST_KEY,
  MAX_COMMIT_CHARACTERS,
  MAX_STROKES,
  XKB_OFFSET,
  type KeyboardState,
  type Stroke,
} from '../protocol.ts';
import {
  Clutter,
  coordinate,
  Gio,
  GLib,
  Handlers,
  Refusal,
  requireDesktop,
  shell,
  ui,
  within,
} from './shell.ts';
import type { InputEvent, VirtualDevice } from './shell-types.ts';

const { KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION, SCROLL } = Clutter.EventType;
const { UP, DOWN, LEFT, RIGHT } = Clutter.ScrollDirection;
/** The kernel's code for a key that means nothing. */
const KEY_UNKNOWN = 240;
const MAX_NOTCHES = 100;
/** Mutter drops a press of what the person holds already, so an event may never come. */
const ARRIVES_WITHIN_MS = 1000;
const [PROBE_TRIES, PROBE_MS] = [4, 3000];
/** A part of a pixel, by which the probe's move is known. */
const PROBE_OFFSET = 0.375;

interface Batch {
  types: number[];
  settle(hasCome: boolean): void;
}

const seatOfShell = () =>
  (shell.stage.context?.get_backend() ?? Clutter.get_default_backend()).get_default_seat();
const devices = new Map<number, VirtualDevice>();

/** They stay for as long as the Shell runs: Mutter 48 crashes if one goes while its last events are under way. */
function deviceOf(type: number): VirtualDevice {
  const device = devices.get(type) ?? seatOfShell().create_virtual_device(type);
  devices.set(type, device);
  return device;
}

function untilUpdated(): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      handlers.close();
      resolve();
    };
    const timer = setTimeout(end, ARRIVES_WITHIN_MS);
    const handlers = new Handlers().on(shell.stage, ['after-update'], end);
    shell.stage.schedule_update();
  });
}

/** Mutter writes to its clients when nothing more urgent is to do. This comes after that, and before drawing. */
function untilFlushed(): Promise<void> {
  const AFTER_WAYLAND = 100;
  return new Promise((resolve) => GLib.idle_add(AFTER_WAYLAND, () => (resolve(), false)));
}

/** A pointer and keyboard of our own. */
export class Devices {
  readonly #seat = seatOfShell();
  readonly #settings = new Gio.Settings({ schema_id: 'org.gnome.desktop.input-sources' });
  readonly #pointer = deviceOf(Clutter.InputDeviceType.POINTER_DEVICE);
  readonly #keyboard = deviceOf(Clutter.InputDeviceType.KEYBOARD_DEVICE);
  /** What Mutter made of those two, as the probe's events have shown. */
  readonly #own = new Set<unknown>();
  #isProbe?: (event: InputEvent) => boolean;
  #withinPixel = 0;
  #isClosed = false;
  readonly #held = { key: new Set<number>(), button: new Set<number>() };
  readonly #awaited = new Set<Batch>();

  made(event: InputEvent): boolean {
    if (this.#isProbe?.(event)) this.#own.add(event.get_source_device());
    return this.#own.has(event.get_source_device());
  }

  /** One of our own events has come through. Mutter merges moves, and doubles a turn of the wheel. */
  arrived(type: number): void {
    for (const awaited of this.#awaited) {
      const { types } = awaited;
      if (type === MOTION || type === SCROLL) awaited.types = types.filter((other) => other !== type);
      else if (types.includes(type)) types.splice(types.indexOf(type), 1);
      if (!awaited.types.length) awaited.settle(true);
    }
  }

  /** Input is heard only as a side effect of Mutter's own order of work, so that is tried with input that does nothing. */
  async probe(): Promise<string | null> {
    let hasCome = false;
    // Mutter may merge the move with one of the person's.
    for (let tries = 0; tries < PROBE_TRIES && !hasCome && !this.#isClosed; tries++) {
      const [time, [x, y]] = [GLib.get_monotonic_time(), shell.get_pointer()];
      this.#isProbe = (event) =>
        event.get_time() === Math.floor(time / 1000) % 2 ** 32 &&
        (event.type() === MOTION
          ? event.get_coords()[0] === x + PROBE_OFFSET
          : event.type() === KEY_PRESS && event.get_key_code() === KEY_UNKNOWN + XKB_OFFSET);
      this.#pointer.notify_absolute_motion(time, x + PROBE_OFFSET, y);
      for (const state of [1, 0]) this.#keyboard.notify_key(time, KEY_UNKNOWN, state);
      hasCome = await this.#await([MOTION, KEY_PRESS, KEY_RELEASE], PROBE_MS);
    }
    this.#isProbe = undefined;
    return hasCome ? null : 'A key and a move that the extension made for a test were not heard.';
  }

  keyboard(): KeyboardState {
    const source = ui.keyboard.getInputSourceManager().currentSource;
    const keymap = this.#seat.get_keymap();
    return {
      layout: source?.xkbId ?? 'us',
      options: this.#settings.get_strv('xkb-options'),
      capsLock: keymap.get_caps_lock_state(),
      numLock: keymap.get_num_lock_state(),
      composes: source?.type === 'ibus',
      takesText: !!ui.Main.inputMethod.currentFocus,
    };
  }

  /** Resolves once Mutter has passed all of it on. */
  async send(strokes: Stroke[]): Promise<void> {
    within(strokes.length, 0, MAX_STROKES);
    requireDesktop();
    await this.#play(strokes);
    // From 46, input to an open menu or a drag waits for the next frame.
    if (shell.stage.get_grab_actor()) await untilUpdated();
    await untilFlushed();
  }

  async commit(text: string): Promise<void> {
    within(text.length, 1, 2 * MAX_COMMIT_CHARACTERS);
    requireDesktop();
    if (!ui.Main.inputMethod.currentFocus) throw new Refusal('focus_lost', 'No control takes text now.');
    ui.Main.inputMethod.commit(text);
    // Of several commits that a client is sent together, it keeps only the last.
    await untilFlushed();
  }

  async release(): Promise<void> {
    const up = (type: 'key' | 'button') =>
      [...this.#held[type]].reverse().map((code): Stroke => ({ type, code, down: false }));
    await this.#play([...up('button'), ...up('key')]);
  }

  close(): void {
    void this.release();
    this.#isClosed = true;
    for (const awaited of this.#awaited) awaited.settle(false);
  }

  #play(strokes: Stroke[]): Promise<boolean> {
    return this.#await(
      strokes.flatMap((stroke) => this.#emit(stroke)),
      ARRIVES_WITHIN_MS,
    );
  }

  #await(types: number[], patienceMs: number): Promise<boolean> {
    if (!types.length) return Promise.resolve(true);
    return new Promise((resolve) => {
      const timer = setTimeout(() => settle(false), patienceMs);
      const settle = (hasCome: boolean) => {
        clearTimeout(timer);
        this.#awaited.delete(awaited);
        resolve(hasCome);
      };
      const awaited = { types, settle };
      this.#awaited.add(awaited);
    });
  }

  /** Gives the type of each event that will come of it. */
  #emit(stroke: Stroke): number[] {
    const now = GLib.get_monotonic_time();
    if (stroke.type === 'move') {
      // A client is told of no move to where the pointer is, and would give the click to what used to be there.
      this.#withinPixel = this.#withinPixel ? 0 : 0.25;
      this.#pointer.notify_absolute_motion(
        now,
        coordinate(stroke.to.x) + this.#withinPixel,
        coordinate(stroke.to.y),
      );
      return [MOTION];
    }
    if (stroke.type === 'wheel') {
      const turns = (notches: number, back: number, on: number) =>
        Array<number>(Math.abs(within(notches, -MAX_NOTCHES, MAX_NOTCHES))).fill(notches < 0 ? back : on);
      return [...turns(stroke.dy, UP, DOWN), ...turns(stroke.dx, LEFT, RIGHT)].map((direction) => {
        this.#pointer.notify_discrete_scroll(now, direction, Clutter.ScrollSource.WHEEL);
        return SCROLL;
      });
    }
    const [isKey, down] = [stroke.type === 'key', stroke.down === true];
    const held = this.#held[isKey ? 'key' : 'button'];
    const code = within(stroke.code, 1, isKey ? LAST_KEY : 3);
    if (held.has(code) === down) return [];
    held[down ? 'add' : 'delete'](code);
    if (isKey) this.#keyboard.notify_key(now, code, Number(down));
    else this.#pointer.notify_button(now, code, Number(down));
    return [isKey ? (down ? KEY_PRESS : KEY_RELEASE) : down ? BUTTON_PRESS : BUTTON_RELEASE];
  }
}
