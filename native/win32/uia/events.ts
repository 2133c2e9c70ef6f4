import pLimit from 'p-limit';
import { iidOf, Scope, signatureOf, type Identified } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { addressOf, addressOfExport, callback, msvcrt } from '../api/ffi.ts';
import { interfaceTable, type Method } from '../api/interface-table.ts';
import { cell, copyFrom, writeScalar } from '../api/memory.ts';
import type { Client } from './client.ts';
import { properties } from './control.ts';
import { unlessFaulty } from './visit.ts';

export type Change = 'focus' | 'structure' | 'state' | 'value';

const watched = new Map<number, Change>([
  [properties.focused, 'focus'],
  [properties.name, 'value'],
  [properties.value, 'value'],
  [properties.rangeValue, 'value'],
  [properties.enabled, 'state'],
  [properties.toggleState, 'state'],
  [properties.selected, 'state'],
  [properties.expandState, 'state'],
]);

/** The memory of the handlers, which live as long as the process. */
const immortal: Buffer[] = [];

/**
 * A COM object with one method. UI Automation counts references from its own threads, perhaps under a lock,
 * where waiting for JavaScript could deadlock. So those two slots hold a native function that does nothing.
 */
function handler(name: Identified, method: Method, handle: (...args: number[]) => void): number {
  const { QueryInterface, AddRef, Release } = interfaceTable.IUnknown.methods;
  const query = (self: number, iid: number, result: number) => {
    const known = [iidOf('IUnknown'), iidOf(name)].some((own) => own.equals(copyFrom(iid, own.length)));
    msvcrt.memcpy(result, cell('ptr', known ? self : 0), 8);
    return known ? 0 : C.E_NOINTERFACE | 0;
  };
  const vtable = Buffer.alloc((method[0] + 1) * 8);
  const fill = ([slot]: Method, address: number) => writeScalar(vtable, 'ptr', address, slot * 8);
  fill(QueryInterface, callback(signatureOf(QueryInterface), query));
  for (const counter of [AddRef, Release]) fill(counter, addressOfExport('GetCurrentProcessId'));
  fill(
    method,
    callback(signatureOf(method), (_self: number, ...args: number[]) => (handle(...args), 0)),
  );
  const object = cell('ptr', addressOf(vtable));
  immortal.push(vtable, object);
  return addressOf(object);
}

/** Hears of changes inside windows, which toolkits that draw their own controls tell only to UI Automation. */
export class ChangeWatcher {
  readonly #client: Client;
  readonly #onProperty: number;
  readonly #onStructure: number;
  readonly #windows = new Set<number>();
  /** Adding or removing a handler must never overlap with another such call. */
  readonly #inTurn = pLimit(1);
  #closed = false;

  constructor(client: Client, changed: (change: Change) => void) {
    const {
      IUIAutomationPropertyChangedEventHandler: property,
      IUIAutomationStructureChangedEventHandler: structure,
    } = interfaceTable;
    this.#client = client;
    this.#onProperty = handler(
      'IUIAutomationPropertyChangedEventHandler',
      property.methods.HandlePropertyChangedEvent,
      (_sender, id) => changed(watched.get(id) ?? 'state'),
    );
    this.#onStructure = handler(
      'IUIAutomationStructureChangedEventHandler',
      structure.methods.HandleStructureChangedEvent,
      () => changed('structure'),
    );
  }

  /** Does not wait. After a failure, the next call for that window tries again. */
  watch(window: number): void {
    if (this.#closed || this.#windows.has(window)) return;
    this.#windows.add(window);
    this.#inTurn(() => this.#add(window)).catch(() => this.#windows.delete(window));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#inTurn(async () => {
      if (this.#windows.size) await unlessFaulty(this.#client.automation.ask('RemoveAllEventHandlers'));
    });
  }

  #add(window: number): Promise<void> {
    return Scope.run(async (scope) => {
      const automation = scope.share(this.#client.automation);
      const element = await automation.ask('ElementFromHandle', window);
      const ids = Buffer.from(Int32Array.from(watched.keys()).buffer);
      await automation.ask(
        'AddPropertyChangedEventHandlerNativeArray',
        element,
        C.TreeScope_Subtree,
        null,
        this.#onProperty,
        ids,
        watched.size,
      );
      await automation.ask(
        'AddStructureChangedEventHandler',
        element,
        C.TreeScope_Subtree,
        null,
        this.#onStructure,
      );
    });
  }
}
