import type { ControlId, DesktopEvent, Frame, WindowDriver, WindowInfo } from '../port/index.ts';
import type { HelperPool } from './helper-pool.ts';
import type { AppApi } from './win32-app.helper.ts';

export interface Win32Driver extends WindowDriver {
  /** `only` names the one method to try. */
  capture(window: WindowInfo, signal: AbortSignal, only?: string): Promise<Frame>;
  /** For the self-test, which asks what that pattern does by itself. */
  setByValuePattern(window: WindowInfo, id: ControlId, text: string, signal: AbortSignal): Promise<void>;
}

/** Each application is read and worked from a process of its own, so one that hangs holds up no other. */
export function windowDriver(apps: HelperPool<AppApi, DesktopEvent>): Win32Driver {
  const keyOf = ({ process }: WindowInfo) => `${process.pid} ${process.started}`;

  function call<Method extends keyof AppApi>(
    method: Method,
    window: WindowInfo,
    rest: Omit<Parameters<AppApi[Method]>[0], 'window'>,
    signal: AbortSignal,
  ) {
    return apps.call(
      keyOf(window),
      method,
      { ...rest, window: window.handle } as Parameters<AppApi[Method]>[0],
      signal,
    );
  }

  /** While a call is held inside a modal dialog, the application answers no other on that connection. */
  async function act(window: WindowInfo, outcome: Promise<'done' | 'held'>): Promise<void> {
    if ((await outcome) === 'held') apps.replace(keyOf(window));
  }

  return {
    route: 'semantic',
    tree: (window, options, signal) => call('tree', window, { options }, signal),
    read: (window, id, signal) => call('read', window, { id }, signal),
    focused: (window, signal) => call('focused', window, {}, signal),
    controlAt: (window, point, signal) => call('controlAt', window, { point }, signal),
    text: (window, id, span, signal) => call('text', window, { id, span }, signal),
    table: (window, id, rows, signal) => call('table', window, { id, rows }, signal),
    findItem: (window, id, name, signal) => call('findItem', window, { id, name }, signal),
    cellAt: (window, id, place, signal) => call('cellAt', window, { id, place }, signal),
    perform: (window, id, action, signal) => act(window, call('perform', window, { id, action }, signal)),
    setByValuePattern: (window, id, text, signal) => call('setByValuePattern', window, { id, text }, signal),
    menu: (window, path, signal) => act(window, call('menu', window, { path }, signal)),
    capture: (window, signal, only) => call('capture', window, { only }, signal),
    post: (window, events, signal) => call('post', window, { events }, signal),
  };
}
