import { DeskhandError, EVERY_ORIGIN, type Point, type WindowInfo } from '../contract/index.ts';
import type { PickedControl } from '../contract/picking.ts';
import { ancestorsOf, bestSelector, parentsIn } from '../selector/index.ts';
import { orThrow } from '../session/desktop/shared-desktop.ts';
import { handBack } from '../session/input/delivery.ts';
import { ANSWER_TIMEOUT_MS } from '../session/reading/window-reader.ts';
import { isOfApp, topOf } from './apps.ts';
import { hit } from './hit.ts';
import { readWindow } from './seeing/read-window.ts';
import type { TeachingServices } from './services.ts';

/** The pointer is never kept from the person for longer. */
const PATIENCE_MS = 60_000;

/** Lets the person name a place on the screen by a click that reaches no application. */
export class Picker {
  /** Their next click will be kept back. */
  waiting = false;
  readonly #services: TeachingServices;
  #current?: AbortController;

  constructor(services: TeachingServices) {
    this.#services = services;
    services.authority.stop.changes.subscribe(() => this.cancel());
  }

  cancel(): void {
    this.#current?.abort();
  }

  /** The topmost window that `raises` accepts comes to the front first. A new call ends one that still waits. */
  async place(raises?: (window: WindowInfo) => boolean): Promise<Point | undefined> {
    const { authority, desktops } = this.#services;
    orThrow(authority.stop.error());
    this.cancel();
    const current = (this.#current = new AbortController());
    const { signal } = current;
    const timer = setTimeout(() => current.abort(), PATIENCE_MS);
    let at: Point | undefined;
    const over = new Promise((resolve) => signal.addEventListener('abort', resolve));
    try {
      const { main } = desktops;
      const windows = authority.protection.unprotected(await main.windows(signal));
      const window = windows.find((one) => one.kind !== 'popup' && raises?.(one));
      if (window) await handBack.activate(main.native, window.handle, signal);
      await main.native.hand.catchClick((place) => {
        at = place;
        current.abort();
      }, signal);
      this.#show(current, true);
      await over;
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      clearTimeout(timer);
      current.abort();
      this.#show(current, false);
    }
    return at;
  }

  /** A console that was in front comes back there, since the person goes on in it. */
  async control(app?: string): Promise<PickedControl | undefined> {
    const { main } = this.#services.desktops;
    const inTime = () => AbortSignal.timeout(ANSWER_TIMEOUT_MS);
    const all = await main.windows(inTime());
    const asker = all.find((one) => one.active && this.#services.authority.protection.showsConsole(one, all));
    try {
      return await this.#clicked(app);
    } finally {
      if (asker) await handBack.activate(main.native, asker.handle, inTime()).catch(() => undefined);
    }
  }

  async #clicked(app?: string): Promise<PickedControl | undefined> {
    const point = await this.place((window) => !!app && isOfApp(window, app));
    if (!point) return undefined;
    const { authority, desktops } = this.#services;
    const { main } = desktops;
    const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
    const [handle, all] = await Promise.all([main.native.windows.at(point, signal), main.windows(signal)]);
    const holder = all.find((window) => window.handle === handle);
    if (!holder || authority.protection.showsConsole(holder, all)) return undefined;
    authority.protection.requireWindow(holder, all);
    orThrow(authority.holds.whyPrivate(holder, all));
    const top = topOf(holder, all);
    const driver = await main.native.driverFor(top, signal, EVERY_ORIGIN);
    const { tree } = await readWindow(authority, main, { driver, top }, signal);
    const [node] = hit(tree, holder.handle, point) ?? [];
    if (!node || tree.unavailable)
      throw new DeskhandError('not_found', 'That window shows no controls.', { hint: tree.unavailable });
    const { children: _children, ...control } = node;
    const ancestors = ancestorsOf(node, parentsIn(tree.root))
      .reverse()
      .map(({ id, role, name }) => ({ id, role, name }));
    return { window: top, point, control, ancestors, selector: bestSelector(tree.root, node) };
  }

  #show(current: AbortController, waiting: boolean): void {
    if (current !== this.#current) return;
    this.waiting = waiting;
    this.#services.changes.emit();
  }
}
