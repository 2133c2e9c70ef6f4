import { setTimeout as pause } from 'node:timers/promises';
import type { Button, Key, Point } from '../../native/port/index.ts';
import { Connection } from '../../native/x11/server/protocol/connection.ts';
import { keysymOf } from '../../native/linux/keysyms.ts';
import {
  core,
  eventType,
  fakeInput,
  inputDevices,
  keyboardMapping,
  pack,
  queryExtension,
  XTEST_FAKE_INPUT,
} from '../../native/x11/server/protocol/protocol.ts';

const buttons = { left: 1, middle: 2, right: 3 };
const BUTTON_MASK = 0x700;
const deviceEvent = { valuator: 0, keyPress: 1, keyRelease: 2, buttonPress: 3, buttonRelease: 4, motion: 5 };

export type Person = Awaited<ReturnType<typeof seatPerson>>;

/** Works Xvfb's own keyboard and mouse, whose input no program can tell from a physical device's. */
export async function seatPerson(display: string) {
  const x = new Connection(display);
  const xtest = await queryExtension(x, 'XTEST');
  const xinput = await queryExtension(x, 'XInputExtension');
  const devices = await inputDevices(x, xinput);
  const [keyboard, mouse] = ['Xvfb keyboard', 'Xvfb mouse'].map(
    (name) => devices.find((device) => device.name === name)?.id,
  );
  const fromDevice = (type: number, detail: number, device?: number) =>
    fakeInput(xinput.firstEvent + type, detail, 0, undefined, device);

  /** Resolves once the server has taken it. */
  async function send(...requests: Buffer[]): Promise<void> {
    for (const request of requests) x.tell(xtest.op(XTEST_FAKE_INPUT), request);
    await x.ask([core.getInputFocus, 0]);
  }

  /** A number is a keycode. */
  async function key(name: Key | number, down: boolean): Promise<void> {
    const found = [...(await keyboardMapping(x))].find(([keycode, [plain]]) =>
      typeof name === 'number' ? keycode === name : plain === keysymOf(name),
    );
    if (!found) throw new Error(`The keyboard has no key "${name}".`);
    await send(fromDevice(down ? deviceEvent.keyPress : deviceEvent.keyRelease, found[0], keyboard));
  }

  function button(name: Button, down: boolean): Promise<void> {
    return send(fromDevice(down ? deviceEvent.buttonPress : deviceEvent.buttonRelease, buttons[name], mouse));
  }

  /** The window manager holds a click until it has seen it, and keys that followed would arrive first. */
  async function untilClickArrives(): Promise<void> {
    const isHeld = async () =>
      (await x.ask([core.queryPointer, 0], pack('l', x.root))).readUInt16LE(24) & BUTTON_MASK;
    while (await isHeld()) await pause(2);
  }

  /** The mouse counts in units of its own, so XTest places the pointer, and the mouse then moves by nothing. */
  function move(to: Point): Promise<void> {
    const axes = pack('bbwlwbbllllll', xinput.firstEvent + deviceEvent.valuator, mouse ?? 0, 0, 0, 0, 2);
    const nudge = Buffer.concat([fromDevice(deviceEvent.motion, 1, mouse), axes]);
    return send(fakeInput(eventType.motion, 0, x.root, to), nudge);
  }

  return {
    key,
    button,
    move,
    untilClickArrives,
    /** Presses and releases a key or a chord, such as "escape" or "ctrl+alt+s". */
    async press(chord: string): Promise<void> {
      const keys = chord.split('+');
      for (const name of keys) await key(name, true);
      for (const name of keys.toReversed()) await key(name, false);
    },
    async click(at: Point, name: Button = 'left'): Promise<void> {
      await move(at);
      await button(name, true);
      await button(name, false);
    },
    leave: () => x.close(),
  };
}
