import {
  contains,
  DeskhandError,
  flatten,
  untilAborted,
  type Control,
  type ControlId,
  type InputEvent,
  type WindowDriver,
  type WindowInfo,
} from '../port/index.ts';
import { controlGone } from '../atspi/accessible.ts';
import { perform } from '../atspi/actions.ts';
import { BusError } from '../atspi/bus.ts';
import { findItem, readTable } from '../atspi/items.ts';
import { runMenu } from '../atspi/menus.ts';
import { untilQtHasKeys } from '../atspi/qt-keys.ts';
import { focusedIn, hitTest, readLocated, readToAct } from '../atspi/reading.ts';
import type { Registry } from '../atspi/registry.ts';
import { Scene } from '../atspi/scene.ts';
import type { Poster } from '../atspi/scrolling.ts';
import { readText } from '../atspi/text.ts';
import { asWindow, bareWindow, readTree } from '../atspi/tree.ts';
import { assertTakesPostedInput } from './background-input.ts';
import type { XServer } from './x-server.ts';

/** Controls through AT-SPI; pictures and posted input through the X server. */
export function createDriver(server: XServer, registry: () => Promise<Registry | undefined>): WindowDriver {
  function inScene<T>(
    window: WindowInfo,
    signal: AbortSignal,
    work: (scene: Scene) => Promise<T>,
    doubts?: Promise<boolean>[],
  ): Promise<T> {
    const run = async () => {
      const [layout, bus] = await Promise.all([server.recentLayout(signal), registry()]);
      for (const app of bus?.known(window.process.pid) ?? []) app.trim();
      try {
        return await work(await Scene.of(window, layout, bus, signal, doubts));
      } catch (error) {
        throw error instanceof BusError ? Object.assign(controlGone(), { cause: error }) : error;
      }
    };
    return untilAborted(run(), signal);
  }

  /** For `work` that only reads: it need not wait to hear where the window is, since it can be done again. */
  async function looking<T>(
    window: WindowInfo,
    signal: AbortSignal,
    work: (scene: Scene) => Promise<T>,
  ): Promise<T> {
    const doubts: Promise<boolean>[] = [];
    const seen = inScene(window, signal, work, doubts);
    await seen.catch(() => undefined);
    const held = await untilAborted(Promise.all(doubts), signal);
    return held.every(Boolean) ? seen : inScene(window, signal, work);
  }

  async function post({ handle, process }: WindowInfo, events: readonly InputEvent[], signal: AbortSignal) {
    await server.post(handle, events, signal);
    await untilQtHasKeys(await registry(), process.pid, events, signal);
  }

  function poster(signal: AbortSignal): Poster {
    return {
      post: ({ window }, events) => post(window, events, signal),
      hasOpenPopup: async ({ window }) =>
        (await server.layout(signal)).some(
          (other) => other.grabsInput && other.process.pid === window.process.pid,
        ),
    };
  }

  /** A dialog or popup may close while it is read; the tree is then read as it has become. */
  async function again<T>(read: () => Promise<T>): Promise<T> {
    return read().catch((error: unknown) => {
      if (error instanceof DeskhandError && error.cause instanceof BusError) return read();
      throw error;
    });
  }

  return {
    route: 'semantic',
    tree: (window, options, signal) =>
      again(() =>
        looking(window, signal, (scene) =>
          readTree(scene, options, (request) => server.drawn(request, signal)),
        ),
      ),
    read: (window, id, signal) => looking(window, signal, (scene) => read(scene, id)),
    focused: (window, signal) => again(() => looking(window, signal, focusedIn)),
    controlAt: (window, point, signal) =>
      inScene(window, signal, async (scene) => {
        const under = scene.family.find(({ bounds }) => contains(bounds, point));
        if (!under) return undefined;
        const stage = scene.stageOf(under.handle);
        if (stage) {
          const node = await hitTest(stage, point);
          return node && read(scene, node.id);
        }
        const { root } = await readTree(scene, { view: 'raw', root: bareWindow(under).id, maxNodes: 2000 });
        const hit = flatten(root).findLast(
          ({ bounds, offscreen }) => !offscreen && bounds && contains(bounds, point),
        );
        return hit && read(scene, hit.id);
      }),
    text: (window, id, span, signal) =>
      looking(window, signal, async (scene) => readText((await locate(scene, id)).node, span)),
    table: (window, id, rows, signal) =>
      inScene(window, signal, async (scene) => readTable(await locate(scene, id), rows)),
    findItem: (window, id, name, signal) =>
      inScene(window, signal, async (scene) =>
        findItem(scene, await locate(scene, id), name, poster(signal)),
      ),
    perform: (window, id, action, signal) =>
      inScene(window, signal, async (scene) =>
        perform(await readToAct(await locate(scene, id)), action, poster(signal)),
      ),
    menu: (window, path, signal) =>
      inScene(window, signal, (scene) => runMenu(scene.stageOf(window.handle), path)),
    capture: (window, signal) => server.capture(window.handle, signal),
    async post(window, events, signal) {
      await assertTakesPostedInput(window, events);
      await post(window, events, signal);
    },
  };
}

function bareWindowOf(scene: Scene, id: ControlId): Control | undefined {
  const found = scene.family.map(bareWindow).find((node) => node.id === id);
  if (!found) return undefined;
  const { children, ...control } = found;
  return control;
}

function locate(scene: Scene, id: ControlId) {
  if (bareWindowOf(scene, id))
    throw new DeskhandError('unsupported_action', 'This window is not known to accessibility.');
  return scene.locate(id);
}

async function read(scene: Scene, id: ControlId): Promise<Control> {
  const bare = bareWindowOf(scene, id);
  if (bare) return bare;
  const { control, stage, ancestors } = await readLocated(await scene.locate(id));
  return ancestors.length ? control : { ...control, ...asWindow(control, stage.window) };
}
