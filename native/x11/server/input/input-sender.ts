import { DeskhandError, Listeners, type InputEvent, type Point } from '../../../port/index.ts';
import { atMost } from '../../../port/at-most.ts';
import { nothingBorrowed, type Borrowed } from './borrowed.ts';
import type { Display } from '../protocol/display.ts';
import { CORE_KEYBOARD, readRaw, type PersonListener } from './person-listener.ts';
import {
  core,
  eventType,
  fakeInput,
  inputDevices,
  keyboardMapping,
  pack,
  XTEST_FAKE_INPUT,
} from '../protocol/protocol.ts';
import { requireKeysym, strokesOf, toSteps, type Step, type Stroke } from './strokes.ts';

const { keyPress, keyRelease, buttonPress, buttonRelease, motion } = eventType;
const XKB_GET_STATE = 4;
const XKB_LATCH_LOCK_STATE = 5;
const SHIFT_AND_CAPS_LOCK = 3;
const SHIFT = requireKeysym('shift');
const CAPS_LOCK = requireKeysym('capslock');
/** How long a window manager may hold back a click while it gives the focus. */
const CLICK_REPLAY_MS = 1000;

/** One run of input, from its first `send` until `release`. */
interface Run {
  strokes: Map<number, Stroke>;
  spare: number[];
  /** The keysyms now on spare keycodes, least recently used first. */
  lent: Map<number, number>;
  /** For each logical button from 1, the physical one. */
  buttons: number[];
  locks: NonNullable<Borrowed['locks']>;
  /** Keys that are down with a Shift of their own. */
  shiftedKeys: Set<number>;
}

/** The real pointer and keyboard, through XTest. */
export class InputSender {
  /** Told before the server hears of a new debt, and after it has heard of the last repayment. */
  readonly borrowings = new Listeners<Borrowed>();
  readonly #display: Display;
  readonly #listener: PersonListener;
  #borrowed = nothingBorrowed();
  #run?: Promise<Run>;
  #remaps = 0;
  readonly #sends = new Set<AbortController>();

  constructor(display: Display, listener: PersonListener) {
    this.#display = display;
    this.#listener = listener;
  }

  async send(events: readonly InputEvent[], window: number, outer: AbortSignal): Promise<void> {
    let steps = events.flatMap(toSteps);
    const sending = new AbortController();
    const abort = () => sending.abort(outer.reason);
    const { signal } = sending;
    outer.throwIfAborted();
    outer.addEventListener('abort', abort);
    this.#sends.add(sending);
    let sent = false;
    try {
      const run = await (this.#run ??= this.#begin());
      while (steps.length) {
        signal.throwIfAborted();
        const remapsBefore = this.#remaps;
        const count = this.#lendKeycodes(run, steps);
        // Chromium learns of a new keymap on another connection than its keys come by.
        if (this.#remaps > remapsBefore) await this.#display.caughtUp(window, signal);
        signal.throwIfAborted();
        sent = true;
        await this.#play(run, steps.slice(0, count), signal);
        // A lent keycode may get another keysym only after the application has looked this one up.
        await this.#display.caughtUp(window, signal);
        steps = steps.slice(count);
      }
    } catch (error) {
      throw DeskhandError.revive({ ...DeskhandError.from(error).toJSON(), inputSent: sent ? 'yes' : 'no' });
    } finally {
      this.#sends.delete(sending);
      outer.removeEventListener('abort', abort);
    }
  }

  /** Also repays `inherited`, what a helper that died had borrowed. */
  async release(inherited?: Borrowed): Promise<void> {
    for (const sending of this.#sends) sending.abort(new DeskhandError('cancelled', 'Input was ended.'));
    const debts = [this.#borrowed, ...(inherited ? [inherited] : [])];
    this.#borrowed = nothingBorrowed();
    this.#run = undefined;
    for (const { keys, buttons, remapped, locks } of debts) {
      for (const button of buttons) this.#fake(buttonRelease, button);
      for (const keycode of keys.toReversed()) this.#fake(keyRelease, keycode);
      for (const keycode of remapped) this.#remap(keycode, 0);
      if (locks) this.#setLocks(locks);
    }
    await this.#display.sync();
    this.borrowings.emit(this.#borrowed);
  }

  async #begin(): Promise<Run> {
    const { x, extensions } = this.#display;
    const { xinput, xkb } = extensions;
    // Each device has a keymap of its own, and the core keyboard takes that of whichever typed last.
    const device = (await inputDevices(x, xinput)).find(({ name }) => name === 'Virtual core XTEST keyboard');
    const [keymap, state, pointerMap] = await Promise.all([
      keyboardMapping(x, device && { xinput, id: device.id }),
      x.ask(xkb.op(XKB_GET_STATE), pack('ww', CORE_KEYBOARD)),
      x.ask([core.getPointerMapping, 0]),
    ]);
    const logical = pointerMap.subarray(32);
    return {
      strokes: strokesOf(keymap),
      spare: [...keymap].filter(([, keysyms]) => !keysyms.some(Boolean)).map(([keycode]) => keycode),
      lent: new Map(),
      buttons: Array.from({ length: 7 }, (_, n) => logical.indexOf(n + 1) + 1 || n + 1),
      locks: { modifiers: state.readUInt8(11) & SHIFT_AND_CAPS_LOCK, group: state.readUInt8(13) },
      shiftedKeys: new Set(),
    };
  }

  /** Puts the keysyms that the keymap lacks on spare keycodes. Returns how many steps can now be played. */
  #lendKeycodes(run: Run, steps: Step[]): number {
    const busy = new Set(this.#borrowed.keys);
    for (const [index, step] of steps.entries()) {
      if (step.type !== 'key' || !step.down || run.strokes.has(step.keysym)) continue;
      let keycode = run.lent.get(step.keysym);
      if (keycode === undefined) {
        const oldest = [...run.lent].find(([, lent]) => !busy.has(lent));
        keycode = run.spare.pop() ?? oldest?.[1];
        if (keycode === undefined) {
          if (index) return index;
          throw new DeskhandError(
            'input_failed',
            'The keymap has no free key for a character that it lacks.',
          );
        }
        if (keycode === oldest?.[1]) run.lent.delete(oldest[0]);
        else this.#borrow({ remapped: [...this.#borrowed.remapped, keycode] });
        this.#remap(keycode, step.keysym);
      }
      run.lent.delete(step.keysym);
      run.lent.set(step.keysym, keycode);
      busy.add(keycode);
    }
    return steps.length;
  }

  async #play(run: Run, steps: Step[], signal: AbortSignal): Promise<void> {
    const before = this.#borrowed;
    const held = { keys: new Set(before.keys), buttons: new Set(before.buttons) };
    const touched = { keys: new Set(before.keys), buttons: new Set(before.buttons) };
    const fakes: [type: number, detail: number, to?: Point][] = [];
    const set = (device: 'keys' | 'buttons', code: number, down: boolean) => {
      if (!down && !held[device].delete(code)) return;
      if (down) [held, touched].forEach((codes) => codes[device].add(code));
      fakes.push([(device === 'keys' ? keyPress : buttonPress) + Number(!down), code]);
    };
    const shift = run.strokes.get(SHIFT)?.keycode ?? 0;

    for (const step of steps) {
      if (step.type === 'move') fakes.push([motion, 0, step.to]);
      else if (step.type === 'button') set('buttons', run.buttons[step.button - 1] ?? step.button, step.down);
      else {
        const stroke = run.strokes.get(step.keysym);
        const keycode = stroke?.keycode ?? run.lent.get(step.keysym) ?? 0;
        if (step.down && stroke?.shifted && !held.keys.has(shift)) {
          run.shiftedKeys.add(keycode);
          set('keys', shift, true);
        }
        set('keys', keycode, step.down);
        if (!step.down && run.shiftedKeys.delete(keycode)) set('keys', shift, false);
      }
    }

    const types = steps.some((step) => step.type === 'key' && step.keysym !== CAPS_LOCK);
    const unlocks = types && !before.locks && (run.locks.modifiers || run.locks.group);
    this.#borrow({
      keys: [...touched.keys],
      buttons: [...touched.buttons],
      ...(unlocks ? { locks: run.locks } : {}),
    });
    if (unlocks) this.#setLocks({ modifiers: 0, group: 0 });
    for (const fake of fakes) this.#fake(...fake);
    this.#borrowed = { ...this.#borrowed, keys: [...held.keys], buttons: [...held.buttons] };
    await this.#delivered(fakes.filter(([type]) => type === buttonRelease).length, signal);
  }

  /** A window manager's grab freezes the pointer; keys or a ping sent meanwhile would overtake the click. */
  async #delivered(clicks: number, signal: AbortSignal): Promise<void> {
    const isLastClick = (event: Buffer) => {
      const raw = readRaw(this.#display, event);
      return raw?.fromMaster === true && raw.type === buttonRelease && --clicks === 0;
    };
    await Promise.all([
      this.#display.sync(),
      clicks && atMost(CLICK_REPLAY_MS, signal, (limit) => this.#display.awaitEvent(isLastClick, limit)),
    ]);
  }

  #borrow(more: Partial<Borrowed>): void {
    this.#borrowed = { ...this.#borrowed, ...more };
    this.borrowings.emit(this.#borrowed);
  }

  #fake(type: number, detail: number, to?: Point): void {
    const { x, extensions } = this.#display;
    const sequence = x.tell(extensions.xtest.op(XTEST_FAKE_INPUT), fakeInput(type, detail, x.root, to));
    this.#listener.expectOwn(sequence, type, detail);
  }

  /** On both levels, or the server would split a letter into its two cases. */
  #remap(keycode: number, keysym: number): void {
    this.#remaps++;
    this.#display.x.tell([core.changeKeyboardMapping, 1], pack('bbwll', keycode, 2, 0, keysym, keysym));
  }

  #setLocks({ modifiers, group }: Run['locks']): void {
    const { x, extensions } = this.#display;
    const request = pack('wbbbbbbbbw', CORE_KEYBOARD, SHIFT_AND_CAPS_LOCK, modifiers, 1, group);
    x.tell(extensions.xkb.op(XKB_LATCH_LOCK_STATE), request);
  }
}
