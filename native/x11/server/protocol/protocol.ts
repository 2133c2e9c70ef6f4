// Numbers and layouts of the X11 protocol and its extensions, as xcb-proto gives them.
import { DeskhandError, type Rect } from '../../../port/index.ts';
import type { Connection, Opcode } from './connection.ts';

export const core = {
  createWindow: 1,
  changeWindowAttributes: 2,
  getWindowAttributes: 3,
  mapWindow: 8,
  configureWindow: 12,
  getGeometry: 14,
  queryTree: 15,
  internAtom: 16,
  changeProperty: 18,
  getProperty: 20,
  setSelectionOwner: 22,
  getSelectionOwner: 23,
  convertSelection: 24,
  sendEvent: 25,
  grabPointer: 26,
  ungrabPointer: 27,
  grabKeyboard: 31,
  ungrabKeyboard: 32,
  queryPointer: 38,
  translateCoordinates: 40,
  setInputFocus: 42,
  getInputFocus: 43,
  openFont: 45,
  freePixmap: 54,
  clearArea: 61,
  getImage: 73,
  createGlyphCursor: 94,
  queryExtension: 98,
  changeKeyboardMapping: 100,
  getKeyboardMapping: 101,
  changeHosts: 109,
  listHosts: 110,
  getPointerMapping: 117,
} as const;

export const eventType = {
  keyPress: 2,
  keyRelease: 3,
  buttonPress: 4,
  buttonRelease: 5,
  motion: 6,
  focusIn: 9,
  focusOut: 10,
  expose: 12,
  destroy: 17,
  unmap: 18,
  map: 19,
  reparent: 21,
  configure: 22,
  circulate: 26,
  property: 28,
  selectionClear: 29,
  selectionRequest: 30,
  selectionNotify: 31,
  clientMessage: 33,
  generic: 35,
} as const;

export const eventMask = {
  buttonPress: 1 << 2,
  buttonRelease: 1 << 3,
  exposure: 1 << 15,
  structure: 1 << 17,
  substructure: 1 << 19,
  substructureRedirect: 1 << 20,
  focus: 1 << 21,
  property: 1 << 22,
} as const;

/** Without the bit that marks an event as sent by a client. */
export function typeOf(event: Buffer): number {
  return event.readUInt8(0) & 0x7f;
}

const widths: Record<string, number> = { b: 1, w: 2, l: 4 };

/** Lays out numbers, signed or not: each letter of `layout` is a byte, a 16-bit word or a 32-bit long. */
export function pack(layout: string, ...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * layout.length);
  let offset = 0;
  for (let index = 0; index < layout.length; index++) {
    bytes.writeInt32LE((values[index] ?? 0) | 0, offset);
    offset += widths[layout.charAt(index)] ?? 0;
  }
  return bytes.subarray(0, offset);
}

export function longs(...values: number[]): Buffer {
  return pack('l'.repeat(values.length), ...values);
}

export function readLongs(bytes: Buffer): number[] {
  return Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readUInt32LE(4 * index));
}

export function named(name: string): Buffer {
  return Buffer.concat([pack('ww', name.length), Buffer.from(name, 'latin1')]);
}

export interface Extension {
  name: string;
  present: boolean;
  major: number;
  firstEvent: number;
  /** The opcode of one of its requests. */
  op(minor: number): Opcode;
}

export async function queryExtension(x: Connection, name: string): Promise<Extension> {
  const reply = await x.ask([core.queryExtension, 0], named(name));
  const present = reply[8] === 1;
  const major = reply.readUInt8(9);
  return {
    name,
    present,
    major,
    firstEvent: reply.readUInt8(10),
    op(minor) {
      if (!present) throw new DeskhandError('unsupported', `The X server lacks the ${name} extension.`);
      return [major, minor];
    },
  };
}

export interface InputDevice {
  id: number;
  name: string;
}

export async function inputDevices(x: Connection, xinput: Extension): Promise<InputDevice[]> {
  const XI_QUERY_DEVICE = 48;
  const reply = await x.ask(xinput.op(XI_QUERY_DEVICE), pack('ww'));
  let offset = 32;
  return Array.from({ length: reply.readUInt16LE(8) }, () => {
    const id = reply.readUInt16LE(offset);
    let classes = reply.readUInt16LE(offset + 6);
    const length = reply.readUInt16LE(offset + 8);
    const name = reply.toString('utf8', offset + 12, offset + 12 + length);
    for (offset += 12 + ((length + 3) & ~3); classes > 0; classes--)
      offset += 4 * reply.readUInt16LE(offset + 2);
    return { id, name };
  });
}

export const damageRequest = { create: 1, destroy: 2, subtract: 3 };
export const XTEST_FAKE_INPUT = 2;

/** The body of an XTest FakeInput request. */
export function fakeInput(type: number, detail: number, root = 0, to = { x: 0, y: 0 }, device = 0): Buffer {
  return pack('bbwllllwwlwbb', type, detail, 0, 0, root, 0, 0, to.x, to.y, 0, 0, 0, device);
}

/** Each keycode's keysyms: plain and shifted in the first group, then the others. */
export type Keymap = Map<number, number[]>;

/** The core keyboard's map, or that of one device. */
export async function keyboardMapping(
  x: Connection,
  device?: { xinput: Extension; id: number },
): Promise<Keymap> {
  const GET_DEVICE_KEY_MAPPING = 24;
  const { min, max } = x.keycodes;
  const count = max - min + 1;
  const reply = await (device
    ? x.ask(device.xinput.op(GET_DEVICE_KEY_MAPPING), pack('bbbb', device.id, min, count))
    : x.ask([core.getKeyboardMapping, 0], pack('bbw', min, count)));
  const width = reply.readUInt8(device ? 8 : 1);
  const all = readLongs(reply.subarray(32));
  return new Map(Array.from({ length: count }, (_, n) => [min + n, all.slice(n * width, (n + 1) * width)]));
}

export function readRect(bytes: Buffer, offset: number): Rect {
  return {
    x: bytes.readInt16LE(offset),
    y: bytes.readInt16LE(offset + 2),
    width: bytes.readUInt16LE(offset + 4),
    height: bytes.readUInt16LE(offset + 6),
  };
}
