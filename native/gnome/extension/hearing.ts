import type { Point } from '../../port/index.ts';
import { XKB_OFFSET, type Heard } from '../protocol.ts';
import type { Devices } from './devices.ts';
import { noteInput } from './popups.ts';
import { Clutter, imports, shell, ui } from './shell.ts';
import type { InputEvent } from './shell-types.ts';

const Type = Clutter.EventType;
/** Flags of an event that has been heard before: the input method has given it back, or a held key repeats. */
const ECHO = (1 << 1) | (1 << 2);
const WHEEL = 4;
const MOVES_EVERY_MS = 50;

type KeyFilter = (this: unknown, event: InputEvent) => boolean;

/** Hears all input, keeps none back, and reports what our own devices did not make. */
export class Hearing {
  /** Whether a press is told with its place or its text. */
  tellsAll = (): boolean => false;
  readonly #devices: Devices;
  readonly #report: (input: Heard) => void;
  readonly #monitor = shell.backend.get_core_idle_monitor();
  readonly #restoreFilter: () => void;
  #watch = 0;
  #lastKey = '';
  #moving?: { timer: ReturnType<typeof setTimeout>; to?: Point };

  constructor(devices: Devices, report: (input: Heard) => void) {
    this.#devices = devices;
    this.#report = report;
    this.#arm();
    // The input method may swallow the person's Escape, and would delay, compose or reorder our own keys.
    this.#restoreFilter = filterKeys((event) => {
      if (!devices.made(event)) this.#hear(event);
      return !devices.made(event);
    });
  }

  close(): void {
    this.#monitor.remove_watch(this.#watch);
    this.#restoreFilter();
    clearTimeout(this.#moving?.timer);
  }

  /** No filter hears what goes to a client. The watch for the end of idleness does, once each time. */
  #arm(): void {
    this.#watch = this.#monitor.add_user_active_watch(() => {
      this.#arm();
      const event = Clutter.get_current_event();
      if (!event) return;
      noteInput(event.type() === Type.MOTION);
      if (this.#devices.made(event)) this.#devices.arrived(event.type());
      else this.#hear(event);
    });
  }

  #hear(event: InputEvent): void {
    if (event.get_flags() & ECHO) return;
    const type = event.type();
    const [x = 0, y = 0] = event.get_coords().map(Math.floor);
    const button = (number: number, down: boolean) =>
      this.#report({ type: 'button', number, down, at: this.tellsAll() ? { x, y } : undefined });
    if (type === Type.KEY_PRESS || type === Type.KEY_RELEASE) this.#hearKey(event, type === Type.KEY_PRESS);
    else if (type === Type.MOTION || type === Type.TOUCH_UPDATE) this.#hearMove({ x, y });
    else if (type === Type.BUTTON_PRESS || type === Type.BUTTON_RELEASE)
      button(event.get_button(), type === Type.BUTTON_PRESS);
    else if (type === Type.TOUCH_BEGIN) button(1, true);
    else if (type === Type.TOUCH_END || type === Type.TOUCH_CANCEL) button(1, false);
    else if (type === Type.SCROLL) for (const down of [true, false]) button(WHEEL, down);
  }

  /** A mouse may move a thousand times a second. The first and the last place of each while are told. */
  #hearMove(to: Point): void {
    if (this.#moving) return void (this.#moving.to = to);
    this.#report({ type: 'move', to });
    const timer = setTimeout(() => {
      const last = this.#moving?.to;
      this.#moving = undefined;
      if (last) this.#hearMove(last);
    }, MOVES_EVERY_MS);
    this.#moving = { timer };
  }

  #hearKey(event: InputEvent, down: boolean): void {
    const code = event.get_key_code() - XKB_OFFSET;
    // A key may pass both the watch and the filter.
    const key = `${code} ${down} ${event.get_time()}`;
    if (key === this.#lastKey) return;
    this.#lastKey = key;
    const point = down && this.tellsAll() ? Clutter.keysym_to_unicode(event.get_key_symbol()) : undefined;
    this.#report({
      type: 'key',
      code,
      down,
      text: point === undefined ? point : String.fromCodePoint(point),
    });
  }
}

/** The Shell's input method gets only the keys that `passes` accepts, until the returned function is called. */
function filterKeys(passes: (event: InputEvent) => boolean): () => void {
  const { gobject_prototype_symbol: inner, hook_up_vfunc_symbol: hookUp } = imports._gi;
  const prototype = Object.getPrototypeOf(ui.Main.inputMethod) as {
    vfunc_filter_key_event: KeyFilter;
  } & Record<symbol, Record<symbol, (name: string, filter: KeyFilter) => void>>;
  const original = prototype.vfunc_filter_key_event;
  const install = (filter: KeyFilter) => prototype[inner]?.[hookUp]?.('filter_key_event', filter);
  install(function (event) {
    return passes(event) && original.call(this, event);
  });
  return () => install(original);
}
