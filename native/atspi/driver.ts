import {
  contains,
  DeskhandError,
  flatten,
  hasCode,
  untilAborted,
  type Control,
  type ControlId,
  type Frame,
  type InputEvent,
  type WindowDriver,
  type WindowInfo,
} from '../port/index.ts';
import { controlGone } from './objects/accessible.ts';
import { perform } from './acting/actions.ts';
import { BusError } from './objects/bus.ts';
import { cellAt, findItem, readTable } from './acting/items.ts';
import { runMenu } from './acting/menus.ts';
import { untilQtHasKeys } from './acting/qt-keys.ts';
import { focusedIn, hitTest, keepFocusInMind, readLocated } from './reading/read-control.ts';
import type { Registry } from './objects/registry.ts';
import { WindowFamily } from './reading/window-family.ts';
import type { Poster } from './acting/scrolling.ts';
import { readText } from './reading/text.ts';
import { asWindow, bareWindow, readTree } from './reading/tree.ts';
import type { PlacedWindow } from './objects/placed-window.ts';

export interface WindowSystem {
  /** For a call on `window`. */
  layout(signal: AbortSignal, window: WindowInfo): Promise<PlacedWindow[]>;
  capture(window: number, signal: AbortSignal): Promise<Frame>;
  post(window: number, events: readonly InputEvent[], signal: AbortSignal): Promise<void>;
}

/** Controls through AT-SPI; pictures and posted input through the window system. */
export function createDriver(
  server: WindowSystem,
  registry: () => Promise<Registry | undefined>,
  checkPost?: (window: WindowInfo, events: readonly InputEvent[]) => Promise<void>,
): WindowDriver {
  function inFamily<T>(
    window: WindowInfo,
    signal: AbortSignal,
    work: (family: WindowFamily) => Promise<T>,
  ): Promise<T> {
    const run = async () => {
      const [layout, bus] = await Promise.all([server.layout(signal, window), registry()]);
      for (const app of bus?.known(window.process.pid) ?? []) app.trim();
      try {
        return await work(await WindowFamily.of(window, layout, bus, signal));
      } catch (error) {
        throw error instanceof BusError ? controlGone() : error;
      }
    };
    return untilAborted(run(), signal);
  }

  async function post({ handle, process }: WindowInfo, events: readonly InputEvent[], signal: AbortSignal) {
    await server.post(handle, events, signal);
    await untilQtHasKeys(await registry(), process.pid, events, signal);
  }

  function poster(signal: AbortSignal): Poster {
    return {
      post: ({ window }, events) => post(window, events, signal),
      hasOpenPopup: async ({ window }) =>
        (await server.layout(signal, window)).some(
          (other) => other.grabsInput && other.process.pid === window.process.pid,
        ),
    };
  }

  /** A dialog, a popup or a list's current option may go while it is read; the window is then read as it has become. */
  async function again<T>(read: () => Promise<T>): Promise<T> {
    return read().catch((error: unknown) => {
      if (hasCode(error, 'stale_observation')) return read();
      throw error;
    });
  }

  return {
    route: 'semantic',
    tree(window, options, signal) {
      const patience = options.patienceMs === undefined ? undefined : AbortSignal.timeout(options.patienceMs);
      return again(() => inFamily(window, signal, (family) => readTree(family, options, patience)));
    },
    read: (window, id, signal) => inFamily(window, signal, (family) => read(family, id)),
    focused: (window, signal) => again(() => inFamily(window, signal, focusedIn)),
    controlAt: (window, point, signal) =>
      inFamily(window, signal, async (family) => {
        const under = family.windows.find(({ bounds }) => contains(bounds, point));
        if (!under) return undefined;
        const match = family.matchOf(under.handle);
        if (match) {
          const node = await hitTest(match, point);
          return node && read(family, node.id);
        }
        const { root } = await readTree(family, { view: 'raw', root: bareWindow(under).id, maxNodes: 2000 });
        const hit = flatten(root).findLast(
          ({ bounds, offscreen }) => !offscreen && bounds && contains(bounds, point),
        );
        return hit && read(family, hit.id);
      }),
    text: (window, id, span, signal) =>
      inFamily(window, signal, async (family) => readText((await locate(family, id)).node, span)),
    table: (window, id, rows, signal) =>
      inFamily(window, signal, async (family) => readTable(await locate(family, id), rows)),
    findItem: (window, id, name, signal) =>
      inFamily(window, signal, async (family) =>
        findItem(family, await locate(family, id), name, poster(signal)),
      ),
    cellAt: (window, id, place, signal) =>
      inFamily(window, signal, async (family) => cellAt(family, await locate(family, id), place)),
    perform: (window, id, action, signal) =>
      inFamily(window, signal, async (family) => {
        const target = await readLocated(await locate(family, id));
        if (target.stableFacts.role.endsWith('menu item')) await keepFocusInMind(family);
        return perform(target, action, poster(signal));
      }),
    menu: (window, path, signal) =>
      inFamily(window, signal, async (family) => {
        await keepFocusInMind(family);
        return runMenu(family.matchOf(window.handle), path);
      }),
    capture: (window, signal) => server.capture(window.handle, signal),
    async post(window, events, signal) {
      await checkPost?.(window, events);
      await post(window, events, signal);
    },
  };
}

function bareWindowOf(family: WindowFamily, id: ControlId): Control | undefined {
  const found = family.windows.map(bareWindow).find((node) => node.id === id);
  if (!found) return undefined;
  const { children, ...control } = found;
  return control;
}

function locate(family: WindowFamily, id: ControlId) {
  if (bareWindowOf(family, id))
    throw new DeskhandError('unsupported_action', 'This window is not known to accessibility.');
  return family.locate(id);
}

async function read(family: WindowFamily, id: ControlId): Promise<Control> {
  const bare = bareWindowOf(family, id);
  if (bare) return bare;
  const { control, match, ancestors } = await readLocated(await family.locate(id));
  return ancestors.length ? control : { ...control, ...asWindow(control, match.window) };
}
