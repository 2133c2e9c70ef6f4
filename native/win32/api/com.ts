import { C } from './constants.ts';
import { describeFailure } from './errors.ts';
import { combase, functionAt, ole32, oleaut32, type NativeFunction, type Pointer } from './ffi.ts';
import type { Scalar, Signature } from './function-table.ts';
import { guids, interfaceTable, type Interface, type Method } from './interface-table.ts';
import { cell, guid, largeByValue, pointerAt, readScalar, struct } from './memory.ts';
import {
  newBstr,
  newHstring,
  newVariant,
  takeBstr,
  takeHstring,
  takeVariant,
  type VariantValue,
} from './variant.ts';

type Table = typeof interfaceTable;
export type InterfaceName = keyof Table;
/** The interfaces that can be asked for by their id. */
export type Identified = {
  [Name in InterfaceName]: Table[Name] extends { iid: string } ? Name : never;
}[InterfaceName];
type Methods<Name extends InterfaceName> = Table[Name]['methods'];

type Argument<Type> = Type extends 'ptr'
  ? Pointer | { address: number }
  : Type extends 'bstr' | 'hstring'
    ? string
    : Type extends 'variant'
      ? string | number | boolean
      : number;
type ArgumentList<Types> = { -readonly [I in keyof Types]: Argument<Types[I]> };
type Arguments<M> = M extends readonly [number, infer Types extends readonly unknown[], ...unknown[]]
  ? ArgumentList<Types>
  : never;
type Result<M> = M extends readonly [number, unknown, infer Type]
  ? Type extends InterfaceName
    ? Com<Type>
    : Type extends `${infer Name extends InterfaceName}?`
      ? Com<Name> | undefined
      : Type extends 'bstr' | 'hstring'
        ? string
        : Type extends 'variant'
          ? VariantValue
          : number
  : void;

export class ComError extends Error {
  readonly hresult: number;

  constructor(call: string, hresult: number) {
    super(describeFailure(call, hresult | 0));
    this.hresult = hresult | 0;
  }
}

export function check(call: string, hresult: number): void {
  if (hresult < 0) throw new ComError(call, hresult);
}

export function failedWith(error: unknown, ...hresults: number[]): boolean {
  return error instanceof ComError && hresults.some((hresult) => (hresult | 0) === error.hresult);
}

export const iidOf = (name: Identified): Buffer => guid(interfaceTable[name].iid);

/** On x64 and Arm64 alike, a VARIANT by value travels as the address of a copy. */
export function signatureOf([, parameters, result]: Method): Signature {
  const types = parameters.map((type): Scalar =>
    type === 'bstr' || type === 'hstring' || type === 'variant' ? 'ptr' : type,
  );
  if (result === 'void') return ['void', 'ptr', ...types];
  return ['int', 'ptr', ...types, ...(result ? (['ptr'] as const) : [])];
}

const bound = new Map<Method, Map<number, NativeFunction>>();

function bind(vtable: number, method: Method): NativeFunction {
  const known = bound.get(method) ?? new Map<number, NativeFunction>();
  const native = known.get(vtable) ?? functionAt(pointerAt(vtable + method[0] * 8), signatureOf(method));
  bound.set(method, known.set(vtable, native));
  return native;
}

/** Owns references to COM objects. Whatever one of them returns belongs to the same scope. */
export class Scope {
  readonly #owned: Com<InterfaceName>[] = [];

  /** Runs `work`, then releases every object that it got. */
  static async run<T>(work: (scope: Scope) => T | Promise<T>): Promise<T> {
    const scope = new Scope();
    try {
      return await work(scope);
    } finally {
      scope.release();
    }
  }

  /** Takes over a reference that a call returned. */
  adopt<Name extends InterfaceName>(name: Name, address: number): Com<Name> {
    if (!address) throw new ComError(`Getting ${name}`, C.E_POINTER);
    const object = new Com(name, address, this);
    this.#owned.push(object as Com<InterfaceName>);
    return object;
  }

  /** Takes a reference of its own to an object of another scope. */
  share<Name extends InterfaceName>(object: Com<Name>): Com<Name> {
    bind(object.vtable, interfaceTable.IUnknown.methods.AddRef)(object.address);
    return this.adopt(object.name, object.address);
  }

  create<Name extends Identified>(
    clsid: keyof typeof guids,
    name: Name,
    context = C.CLSCTX_INPROC_SERVER | C.CLSCTX_LOCAL_SERVER,
  ): Com<Name> {
    const object = cell();
    check(
      `Creating ${clsid}`,
      ole32.CoCreateInstance(guid(guids[clsid]), null, context, iidOf(name), object),
    );
    return this.adopt(name, object.value);
  }

  /** The factory of a Windows Runtime class. */
  factory<Name extends Identified>(className: string, name: Name): Com<Name> {
    const [hstring, object] = [newHstring(className), cell()];
    const hresult = combase.RoGetActivationFactory(hstring, iidOf(name), object);
    combase.WindowsDeleteString(hstring);
    check(`Activating ${className}`, hresult);
    return this.adopt(name, object.value);
  }

  release(): void {
    for (const { address, vtable } of this.#owned.splice(0).reverse()) {
      bind(vtable, interfaceTable.IUnknown.methods.Release)(address);
    }
  }
}

export class Com<Name extends InterfaceName> {
  readonly name: Name;
  readonly address: number;
  readonly vtable: number;
  readonly scope: Scope;

  constructor(name: Name, address: number, scope: Scope) {
    this.name = name;
    this.address = address;
    this.vtable = pointerAt(address);
    this.scope = scope;
  }

  /** For a method that answers inside this process. */
  call<M extends keyof Methods<Name> & string>(
    method: M,
    ...args: Arguments<Methods<Name>[M]>
  ): Result<Methods<Name>[M]> {
    const { native, values, finish } = this.#prepare(method, args);
    return finish(native(...values)) as Result<Methods<Name>[M]>;
  }

  /** For a method that may wait for another process. The scope must outlive the answer. */
  async ask<M extends keyof Methods<Name> & string>(
    method: M,
    ...args: Arguments<Methods<Name>[M]>
  ): Promise<Result<Methods<Name>[M]>> {
    const { native, values, finish } = this.#prepare(method, args);
    return finish(await native.async(...values)) as Result<Methods<Name>[M]>;
  }

  as<Other extends Identified>(name: Other): Com<Other> {
    const unknown = new Com('IUnknown', this.address, this.scope);
    return this.scope.adopt(name, unknown.call('QueryInterface', iidOf(name)));
  }

  #prepare(name: string, args: readonly unknown[]) {
    const method = (interfaceTable[this.name] as Interface).methods[name] as Method;
    const [, parameters, result] = method;
    const cleanUps: (() => void)[] = [];
    const values = parameters.map((type, index): Pointer => {
      const value = args[index];
      if (type === 'bstr') {
        const bstr = newBstr(value as string);
        cleanUps.push(() => oleaut32.SysFreeString(bstr));
        return bstr;
      }
      if (type === 'hstring') {
        const hstring = newHstring(value as string);
        cleanUps.push(() => combase.WindowsDeleteString(hstring));
        return hstring;
      }
      if (type !== 'variant') return value instanceof Com ? value.address : (value as Pointer);
      const variant = newVariant(value as string);
      cleanUps.push(() => oleaut32.VariantClear(variant));
      return largeByValue(variant);
    });
    const out = struct('VARIANT');
    const finish = (hresult: number) => {
      for (const cleanUp of cleanUps) cleanUp();
      if (result === 'void') return undefined;
      check(`${this.name}::${name}`, hresult);
      return result && this.#take(result, out);
    };
    return { native: bind(this.vtable, method), values: [this.address, ...values, out], finish };
  }

  #take(type: string, out: Buffer): unknown {
    if (type === 'variant') return takeVariant(out);
    const address = readScalar(out, 'ptr');
    if (type === 'bstr') return takeBstr(address);
    if (type === 'hstring') return takeHstring(address);
    const name = type.replace('?', '');
    if (!(name in interfaceTable)) return readScalar(out, type as Scalar);
    return !address && name !== type ? undefined : this.scope.adopt(name as InterfaceName, address);
  }
}

/** Joining the multithreaded apartment also puts the threads of `ask` into it. The shell needs one of its own. */
export function enterApartment(kind: 'multithreaded' | 'single'): void {
  const model =
    kind === 'single' ? C.COINIT_APARTMENTTHREADED | C.COINIT_DISABLE_OLE1DDE : C.COINIT_MULTITHREADED;
  check('CoInitializeEx', ole32.CoInitializeEx(null, model));
}
