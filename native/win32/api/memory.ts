import type { Point, Rect } from '../../port/index.ts';
import { addressOf, msvcrt } from './ffi.ts';
import type { Scalar } from './function-table.ts';
import { structTable, type Layout } from './struct-table.ts';

type Structs = typeof structTable;
type Fields<Name extends keyof Structs> = {
  [Field in keyof Structs[Name]['fields']]: Structs[Name]['fields'][Field] extends readonly [number, 'text']
    ? string
    : number;
};

const accessors = {
  int: 'Int32LE',
  uint: 'UInt32LE',
  short: 'Int16LE',
  ushort: 'UInt16LE',
  byte: 'UInt8',
  float: 'FloatLE',
  double: 'DoubleLE',
} as const;

export function readScalar(memory: Buffer, type: Scalar, offset = 0): number {
  return type === 'ptr' ? Number(memory.readBigInt64LE(offset)) : memory[`read${accessors[type]}`](offset);
}

export function writeScalar(memory: Buffer, type: Scalar, value: number, offset = 0): void {
  if (type === 'ptr') memory.writeBigInt64LE(BigInt(value), offset);
  else memory[`write${accessors[type]}`](type === 'uint' ? value >>> 0 : value, offset);
}

/** From Node's pool, as reading a tree needs thousands of small ones. They are aligned to 8 bytes. */
const zeroed = (size: number): Buffer => Buffer.allocUnsafe(size).fill(0);

const fieldLists = new Map(
  Object.entries<Layout>(structTable).map(([name, { fields }]) => [name, Object.entries(fields)]),
);

/** Room for one value that a function reads or writes through a pointer. */
export function cell(type: Scalar = 'ptr', value = 0): Buffer & { readonly value: number } {
  const memory = zeroed(8);
  writeScalar(memory, type, value);
  return Object.defineProperty(memory as Buffer & { value: number }, 'value', {
    get: () => readScalar(memory, type),
  });
}

export const sizeOf = (name: keyof Structs): number => structTable[name].size;

export function struct<Name extends keyof Structs>(
  name: Name,
  values: Partial<Record<keyof Fields<Name>, number>> = {},
  memory: Buffer = zeroed(sizeOf(name)),
): Buffer {
  for (const [field, [offset, type]] of fieldLists.get(name) ?? []) {
    const value = values[field as keyof Fields<Name>];
    if (value !== undefined && type !== 'text') writeScalar(memory, type, value, offset);
  }
  return memory;
}

/** Reads a struct from our memory, or from an address that Windows gave. */
export function fieldsOf<Name extends keyof Structs>(name: Name, from: Buffer | number): Fields<Name> {
  const memory = typeof from === 'number' ? copyFrom(from, sizeOf(name)) : from;
  const fields: Record<string, number | string> = {};
  for (const [field, [offset, type]] of fieldLists.get(name) ?? []) {
    fields[field] = type === 'text' ? textIn(memory.subarray(offset)) : readScalar(memory, type, offset);
  }
  return fields as Fields<Name>;
}

/** A copy, because Electron aborts on a view of foreign memory. */
export function copyFrom(address: number, length: number): Buffer {
  const copy = Buffer.allocUnsafe(length);
  if (length) msvcrt.memcpy(copy, address, length);
  return copy;
}

export const pointerAt = (address: number): number => readScalar(copyFrom(address, 8), 'ptr');

export const textBuffer = (units: number): Buffer => Buffer.alloc(units * 2);

export function textIn(memory: Buffer): string {
  const text = memory.toString('utf16le');
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}

/** The text at an address: so many units of it, or all up to its terminator. */
export function textAt(address: number, units?: number): string {
  if (units !== undefined) return copyFrom(address, units * 2).toString('utf16le');
  let length = 0;
  while (copyFrom(address + length * 2, 2).readUInt16LE()) length++;
  return textAt(address, length);
}

export function rectOf(from: Buffer | number): Rect {
  const { left, top, right, bottom } = fieldsOf('RECT', from);
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** A large struct goes by value as the address of a copy, which the callee may take to be aligned to 16 bytes. */
export function largeByValue(value: Buffer): Buffer {
  const room = zeroed(value.length + 16);
  const start = (16 - (addressOf(room) % 16)) % 16;
  return room.subarray(start, start + value.copy(room, start));
}

export const pointByValue = (point: Point): bigint => struct('POINT', point).readBigUInt64LE();

export function guid(text: string): Buffer {
  const bytes = Buffer.from(text.replaceAll('-', ''), 'hex');
  bytes.subarray(0, 4).swap32();
  bytes.subarray(4, 8).swap16();
  return bytes;
}
