import { Listeners, modifiers, type Key, type Modifier, type PersonInput } from '../../../port/index.ts';
import type { Display } from '../protocol/display.ts';
import { keyOf } from '../../../linux/keysyms.ts';
import { eventType, keyboardMapping, pack, type Keymap } from '../protocol/protocol.ts';

export const CORE_KEYBOARD = 0x100;

/** XInput 2 numbers its raw events as the core ones, plus this. */
const RAW = 11;
const { keyPress, keyRelease, buttonPress, buttonRelease, motion } = eventType;
/** A finger on a touch screen moves and presses the pointer with no raw event of those kinds. */
const [touchBegin, touchUpdate, touchEnd] = [22 - RAW, 23 - RAW, 24 - RAW];

/** AltGr. */
const THIRD_LEVEL = 0xfe03;

/** A key that went down, or a button by its number, with all that the listener knows of it. */
export type Press = { modifiers: Modifier[] } & (
  | { type: 'key'; key: Key; keysyms: number[]; thirdLevel: boolean }
  | { type: 'button'; number: number; down: boolean }
);

export interface RawEvent {
  /** As a core event type. */
  type: number;
  detail: number;
  /** Each event comes twice: from its device at once, and from the master when no grab holds it back. */
  fromMaster: boolean;
  /** The last of our requests that the server had begun. */
  sequence: number;
}

export function readRaw({ extensions }: Display, event: Buffer): RawEvent | undefined {
  if (event[0] !== eventType.generic || event[1] !== extensions.xinput.major) return undefined;
  return {
    type: event.readUInt16LE(8) - RAW,
    detail: event.readUInt32LE(16),
    fromMaster: event.readUInt16LE(10) !== event.readUInt16LE(20),
    sequence: event.readUInt32LE(32),
  };
}

/**
 * Hears all input and reports what we did not send. Remote desktops use XTest as we do, so the device proves
 * nothing: an event is ours only if the server made it while it ran the very request that asked for it.
 */
export class PersonListener {
  readonly inputs = new Listeners<PersonInput>();
  readonly presses = new Listeners<Press>();
  readonly #display: Display;
  readonly #ours = new Map<number, { type: number; detail: number }>();
  readonly #down = new Map<number, Key>();
  #keymap: Keymap = new Map();
  readonly #refreshKeymap = coalesced(
    async () => void (this.#keymap = await keyboardMapping(this.#display.x)),
  );
  readonly #reportMove = coalesced(async () =>
    this.inputs.emit({ type: 'move', to: await this.#display.pointer() }),
  );

  constructor(display: Display) {
    this.#display = display;
  }

  /** False where the server cannot tell us of input. */
  async start(): Promise<boolean> {
    const XI_SELECT_EVENTS = 46;
    const XKB_SELECT_EVENTS = 1;
    const KEYMAP_EVENTS = 3;
    const { x, extensions } = this.#display;
    const { xinput, xkb } = extensions;
    if (!xinput.present || !xkb.present) return false;
    x.events.subscribe((event) => {
      const raw = readRaw(this.#display, event);
      if (raw && !raw.fromMaster) this.#hear(raw);
      else if (event[0] === xkb.firstEvent) this.#refreshKeymap();
    });
    const kinds = [
      keyPress,
      keyRelease,
      buttonPress,
      buttonRelease,
      motion,
      touchBegin,
      touchUpdate,
      touchEnd,
    ];
    const mask = kinds.reduce((all, type) => all | (1 << (type + RAW)), 0);
    x.tell(xinput.op(XI_SELECT_EVENTS), pack('lwwwwl', x.root, 1, 0, 0, 1, mask));
    x.tell(
      xkb.op(XKB_SELECT_EVENTS),
      pack('wwwwww', CORE_KEYBOARD, KEYMAP_EVENTS, 0, KEYMAP_EVENTS, 0xff, 0xff),
    );
    this.#keymap = await keyboardMapping(x);
    return true;
  }

  expectOwn(sequence: number, type: number, detail: number): void {
    this.#ours.set(sequence, { type, detail });
  }

  #hear({ type, detail, sequence }: RawEvent): void {
    for (const earlier of this.#ours.keys()) {
      if (earlier >= sequence) break;
      this.#ours.delete(earlier);
    }
    const own = this.#ours.get(sequence);
    if (own?.type === type && own.detail === detail) this.#ours.delete(sequence);
    else if (type === motion || type === touchUpdate) this.#reportMove();
    else if (type >= touchBegin) this.#reportButton(1, type === touchBegin);
    else if (type >= buttonPress) this.#reportButton(detail, type === buttonPress);
    else this.#reportKey(detail, type === keyPress);
  }

  #heldModifiers(): Modifier[] {
    const held = [...this.#down.values()];
    return modifiers.filter((name) => held.includes(name));
  }

  #reportButton(number: number, down: boolean): void {
    this.inputs.emit({ type: 'button', down });
    this.presses.emit({ type: 'button', number, down, modifiers: this.#heldModifiers() });
  }

  #reportKey(keycode: number, down: boolean): void {
    // Under a layout such as "ru,us" a chord's letter is in a later group.
    const keysyms = this.#keymap.get(keycode) ?? [];
    const [first = 0, , second = 0] = keysyms;
    const key = this.#down.get(keycode) ?? (keyOf(first) || keyOf(second));
    this.#down.delete(keycode);
    const held = this.#heldModifiers();
    if (down) this.#down.set(keycode, key);
    this.inputs.emit({ type: 'key', key, down, modifiers: held });
    if (!down || first === THIRD_LEVEL) return;
    const thirdLevel = [...this.#down.keys()].some((other) => this.#keymap.get(other)?.[0] === THIRD_LEVEL);
    this.presses.emit({ type: 'key', key, keysyms, thirdLevel, modifiers: held });
  }
}

/** Calls that come while `work` runs make it run once more. It can fail only with the server, which is told elsewhere. */
function coalesced(work: () => Promise<void>): () => void {
  let running = false;
  let again = false;
  const run = () => {
    again = running;
    if (running) return;
    running = true;
    void work()
      .catch(() => undefined)
      .then(() => {
        running = false;
        if (again) run();
      });
  };
  return run;
}
