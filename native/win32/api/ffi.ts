import koffi from 'koffi';
import { callbackTable, functionTable, type Scalar, type Signature } from './function-table.ts';

/** An address or handle, memory of ours, or text that is passed as UTF-16. */
export type Pointer = number | bigint | Uint8Array | string | null;

type Arguments<Types> = { -readonly [I in keyof Types]: Types[I] extends 'ptr' ? Pointer : number };

export interface NativeFunction<Args extends unknown[] = Pointer[]> {
  (...args: Args): number;
  /** Runs on another thread, so that a call that waits for an application blocks nothing here. */
  async(...args: Args): Promise<number>;
}

type Library<Table> = {
  [Name in keyof Table]: Table[Name] extends readonly [unknown, ...infer Types]
    ? NativeFunction<Arguments<Types>>
    : never;
};

type KoffiFunction = ReturnType<ReturnType<typeof koffi.load>['func']>;

const isWide = (type: string) => type === 'ptr';
const numberType = (type: Scalar | 'void') => (type === 'ptr' ? 'int64' : type === 'byte' ? 'uint8' : type);
const parameterType = (type: Scalar) => (isWide(type) ? 'void *' : numberType(type));

export const utf16 = (text: string): Buffer => Buffer.from(`${text}\0`, 'utf16le');

function toPointer(value: Pointer | undefined): unknown {
  if (typeof value === 'string') return utf16(value);
  return typeof value === 'number' ? BigInt.asUintN(64, BigInt(value)) : value;
}

/** Memory that a call on another thread still uses, kept from the garbage collector. */
const inUse = new Set<unknown[]>();

function wrap([, ...types]: Signature, load: () => KoffiFunction): NativeFunction {
  let native: KoffiFunction | undefined;
  const convert = (args: Pointer[]) => types.map((type, i) => (isWide(type) ? toPointer(args[i]) : args[i]));
  return Object.assign((...args: Pointer[]) => Number((native ??= load())(...convert(args))), {
    async: (...args: Pointer[]) =>
      new Promise<number>((resolve, reject) => {
        const converted = convert(args);
        (native ??= load()).async(...converted, (error: unknown, result: unknown) => {
          inUse.delete(converted);
          if (error) reject(error);
          else resolve(Number(result));
        });
        inUse.add(converted);
      }),
  });
}

const loaded = new Map<string, ReturnType<typeof koffi.load>>();

function load(name: string) {
  const dll = loaded.get(name) ?? koffi.load(`${name}.dll`);
  loaded.set(name, dll);
  return dll;
}

/** Each function is looked up at its first call, so one that an older Windows lacks fails only there. */
function library<Name extends keyof typeof functionTable>(dll: Name) {
  const entries = Object.entries<Signature>(functionTable[dll]).map(([name, signature]) => {
    const [result, ...types] = signature;
    return [name, wrap(signature, () => load(dll).func(name, numberType(result), types.map(parameterType)))];
  });
  return Object.fromEntries(entries) as Library<(typeof functionTable)[Name]>;
}

export const advapi32 = library('advapi32');
export const combase = library('combase');
export const d3d11 = library('d3d11');
export const dwmapi = library('dwmapi');
export const gdi32 = library('gdi32');
export const iphlpapi = library('iphlpapi');
export const kernel32 = library('kernel32');
export const msvcrt = library('msvcrt');
export const ntdll = library('ntdll');
export const ole32 = library('ole32');
export const oleacc = library('oleacc');
export const oleaut32 = library('oleaut32');
export const shcore = library('shcore');
export const shell32 = library('shell32');
export const user32 = library('user32');
export const userenv = library('userenv');
export const wtsapi32 = library('wtsapi32');

export function addressOfExport(name: keyof typeof functionTable.kernel32): number {
  return addressOf(load('kernel32').symbol(name));
}

export function addressOf(memory: Uint8Array): number {
  return Number(koffi.address(memory));
}

export function functionAt(address: number, signature: Signature): NativeFunction {
  const [result, ...types] = signature;
  return wrap(signature, () =>
    koffi.decode(BigInt(address), koffi.proto(numberType(result), types.map(parameterType))),
  );
}

/** Gives the address of a function that Windows can call for as long as this thread lives. */
export function callback<Args extends number[]>(
  type: keyof typeof callbackTable | Signature,
  handler: (...args: Args) => number | void,
): number {
  const [result, ...types]: Signature = typeof type === 'string' ? callbackTable[type] : type;
  const prototype = koffi.proto(numberType(result), types.map(numberType));
  const adapter = (...args: unknown[]) => handler(...(args.map(Number) as Args));
  return Number(koffi.register(adapter, koffi.pointer(prototype)));
}

/** Accessibility proxies and graphics drivers run on the calling thread, and expect an ordinary stack. */
export function enlargeAsyncStacks(): void {
  koffi.config({ ...koffi.config(), async_stack_size: 1 << 20 });
}
