import { DeskhandError, type DesktopCapabilities } from '../port/index.ts';
import type {
  Check,
  Clipboard,
  Desktop,
  InputEvent,
  InstalledApp,
  PersonInput,
  Processes,
  RawInput,
  Rect,
  WindowDriver,
  WindowInfo,
  WindowOperation,
  Windows,
} from '../port/index.ts';
import { InputDevice } from './input-device.ts';
import { MockHand } from './mock-hand.ts';
import { MockDriver } from './mock-driver.ts';
import { MockWindow, type WindowOptions } from './mock-window.ts';
import { MockOrderForm, ORDER_FORM_APP, type OrderFormOptions } from './order-form.ts';
import { Screen, SCREEN_BOUNDS } from './screen.ts';

/** A desktop in memory, whose windows really change. It starts empty. */
export class MockDesktop implements Desktop {
  readonly platform = 'mock';
  readonly capabilities: DesktopCapabilities = { reactsAtOnce: true };
  /** Runs after each chunk of raw input has been handled; `send` waits for it. */
  afterChunk?: (events: readonly InputEvent[]) => void | Promise<void>;
  /** Each one opens an order form under its name. */
  readonly installed: InstalledApp[] = [{ app: ORDER_FORM_APP, label: 'Order Form', id: ORDER_FORM_APP }];
  readonly launched: { app: string; args: readonly string[]; form: MockOrderForm }[] = [];
  /** A process's parent, by pid. */
  readonly parents = new Map<number, number>();
  /** How often a window has been asked to change its place in the stack. */
  restacks = 0;
  /** What `connectedFrom` answers. */
  connectedPids: number[] = [];
  /** Nothing on this desktop is drawn with letters. A test may put another reader here. */
  ocr: Desktop['ocr'] = { name: 'mock', read: () => Promise.resolve([]) };
  readonly #screen = new Screen();
  readonly #device = new InputDevice(this.#screen);
  readonly #driver = new MockDriver(this.#screen);
  readonly #beforeMaximize = new WeakMap<MockWindow, Rect>();
  #hearing = true;

  readonly hand = new MockHand(this.#device, (input) => this.person(input));

  readonly subscribe = this.#screen.events.subscribe;

  readonly windows: Windows = {
    list: (signal) => this.#answer(signal, () => this.#screen.stack.map((window) => window.info)),
    at: (point, signal) => this.#answer(signal, () => this.#screen.at(point)?.handle),
    operate: (handle, operation, signal) =>
      this.#answer(signal, () => this.#operate(this.window(handle), operation)),
    restack: (handle, below, signal) =>
      this.#answer(signal, () => {
        this.restacks++;
        this.#screen.restack(this.window(handle), below);
      }),
    monitors: (signal) => this.#answer(signal, () => [{ bounds: SCREEN_BOUNDS, scale: 1 }]),
    markOverlay: (handle, signal) =>
      this.#answer(signal, () => void (this.window(handle).clickThrough = true)),
  };

  readonly input: RawInput = {
    send: async (events, handle, signal) => {
      signal.throwIfAborted();
      if (!this.#screen.available) await this.#screen.reach(signal);
      const pid = this.#screen.stack.find((window) => window.handle === handle)?.process.pid;
      for (const event of events) this.#device.deliver(event);
      await this.afterChunk?.(events);
      await this.#screen.reach(signal, pid);
    },
    release: async () => {
      const device = this.#device;
      for (const key of device.keys) device.deliver({ type: 'key', key, down: false });
      for (const button of device.buttons) device.deliver({ type: 'button', button, down: false });
    },
    pointer: (signal) => this.#answer(signal, () => this.#device.pointer),
    hearsPerson: () => this.#hearing && this.#screen.available,
  };

  readonly clipboard: Clipboard = {
    readText: (signal) => this.#answer(signal, () => this.#screen.clipboard),
    writeText: (text, signal) => this.#answer(signal, () => void (this.#screen.clipboard = text)),
    settle: (_borrower, signal) => this.#answer(signal, () => undefined),
    lend: async (text, _borrower, signal) => {
      const before = await this.clipboard.readText(signal);
      this.#screen.clipboard = text;
      // Its applications fetch as they get the key.
      return { fetched: async () => undefined, giveBack: async () => void (this.#screen.clipboard = before) };
    },
  };

  readonly processes: Processes = {
    installed: (signal) => this.#answer(signal, () => [...this.installed]),
    launch: ({ app, id }, args, signal) =>
      this.#answer(signal, () => {
        if (!this.installed.some((known) => known.id === id)) {
          throw new DeskhandError('not_found', `"${app}" is not installed.`);
        }
        const form = this.openOrderForm({ app });
        this.launched.push({ app, args, form });
        return { pid: form.process.pid };
      }),
    ancestors: (pid, signal) =>
      this.#answer(signal, () => {
        const chain: number[] = [];
        for (let up = this.parents.get(pid); up; up = this.parents.get(up)) chain.push(up);
        return chain;
      }),
    connectedFrom: (_clientPort, _serverPort, signal) => this.#answer(signal, () => this.connectedPids),
    listening: (_pid, signal) => this.#answer(signal, () => []),
  };

  driverFor(_window: WindowInfo, signal: AbortSignal): Promise<WindowDriver> {
    return this.#answer(signal, () => this.#driver);
  }

  async diagnose(): Promise<Check[]> {
    const status = this.#screen.available ? 'warning' : 'failed';
    return [{ name: 'Desktop', status, detail: 'This is the mock desktop: no real application is worked.' }];
  }

  async close(): Promise<void> {
    await this.input.release();
  }

  /** To replace a window, close it and open another with its `handle`. */
  openOrderForm(options?: OrderFormOptions): MockOrderForm {
    return new MockOrderForm(this.#screen, options);
  }

  /** An empty window; `add` gives it controls. */
  openWindow(options?: WindowOptions): MockWindow {
    return new MockWindow(this.#screen, options);
  }

  /** Lays another application's window over `window`, leaving the keyboard where it is. */
  cover(window: MockWindow, options?: WindowOptions): MockWindow {
    return this.openWindow({
      app: 'cover',
      title: 'Cover',
      bounds: window.bounds,
      activate: false,
      ...options,
    });
  }

  window(handle: number): MockWindow {
    return this.#screen.find(handle);
  }

  /** The keys and buttons that are down. */
  get held(): string[] {
    return [...this.#device.keys, ...this.#device.buttons];
  }

  /** Calls on that application wait until the returned function runs. */
  hang(window: MockWindow): () => void {
    return this.#screen.hang(window.process.pid);
  }

  /** Plays the person's input. It moves the pointer and is heard, but reaches no window. */
  person(input: PersonInput): void {
    if (input.type === 'move') this.#device.pointer = input.to;
    if (this.input.hearsPerson()) this.#screen.events.emit({ type: 'person', input });
  }

  setHearing(hearing: boolean): void {
    this.#hearing = hearing;
  }

  setAvailable(available: boolean): void {
    this.#screen.available = available;
    this.#screen.events.emit({ type: 'display' });
  }

  async #answer<T>(signal: AbortSignal, answer: () => T): Promise<T> {
    await this.#screen.reach(signal);
    return answer();
  }

  #operate(window: MockWindow, operation: WindowOperation): void {
    window.log.push({ kind: 'operation', operation });
    switch (operation.type) {
      case 'activate':
        return window.raise();
      case 'close':
        return window.refusesToClose ? undefined : window.close();
      case 'minimize':
        window.placement = 'minimized';
        return this.#screen.passFocusFrom(window);
      case 'maximize':
        if (window.placement !== 'maximized') this.#beforeMaximize.set(window, window.bounds);
        window.placement = 'maximized';
        return window.move(SCREEN_BOUNDS);
      case 'restore':
      case 'frame': {
        const before = this.#beforeMaximize.get(window);
        this.#beforeMaximize.delete(window);
        window.placement = 'normal';
        return window.move(operation.type === 'frame' ? operation.bounds : (before ?? {}));
      }
    }
  }
}
