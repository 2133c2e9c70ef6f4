// Everything that calls into one application, and so may hang with it.
import { emitToHost, serveHelper } from '../helper/serve-helper.ts';
import { DeskhandError, messageOf } from '../port/index.ts';
import type { ControlAction, ControlId, InputEvent, Point, Span, TreeOptions } from '../port/index.ts';
import { enterApartment, Scope } from './api/com.ts';
import { enlargeAsyncStacks, user32 } from './api/ffi.ts';
import { Controls } from './app/controls.ts';
import { openMenus, runNativeMenu } from './app/menus.ts';
import { carryOut, explain } from './app/outcome.ts';
import { captureWindow } from './capture/capture.ts';
import { captureFactories } from './capture/graphics-capture.ts';
import { coalescing } from './coalesce.ts';
import { Poster } from './input/post.ts';
import { requireWindow } from './system/access.ts';
import { usePhysicalPixels } from './system/session.ts';
import { locate } from './system/window-list.ts';
import { Client } from './uia/client.ts';
import { ChangeWatcher } from './uia/events.ts';

enlargeAsyncStacks();
usePhysicalPixels();
enterApartment('multithreaded');

let client: Client | undefined;
let noAutomation: string | undefined;
try {
  client = new Client();
} catch (error) {
  noAutomation = messageOf(error);
}

let pid = 0;
const emit = coalescing(emitToHost);
const watcher = client && new ChangeWatcher(client, (change) => emit({ type: 'controls', pid, change }));
const posters = new Map<number, Poster>();
/** Calls that are still running on other threads. */
const unfinished = new Set<Promise<unknown>>();

type Work<Argument, Result> = (
  controls: Controls,
  argument: Argument & { window: number },
  call: { signal: AbortSignal; keepFor(pending: Promise<unknown>): void },
) => Promise<Result>;

function withControls<Argument, Result>(work: Work<Argument, Result>) {
  return async (argument: Argument & { window: number }, signal: AbortSignal): Promise<Result> => {
    requireWindow(argument.window);
    const scope = new Scope();
    const users: Promise<unknown>[] = [];
    const controls = new Controls(argument.window, client, scope, signal);
    const result = work(controls, argument, { signal, keepFor: (pending) => users.push(pending) });
    const released = Promise.allSettled([result])
      .then(() => Promise.allSettled(users))
      .then(() => {
        scope.release();
        unfinished.delete(released);
      });
    unfinished.add(released);
    return result.catch((error) => Promise.reject(explain(error, argument.window)));
  };
}

const api = {
  tree: withControls(async (controls, { window, options }: { window: number; options: TreeOptions }) => {
    const tree = await controls.tree(options);
    pid ||= locate(window).window.process.pid;
    watcher?.watch(window);
    return tree;
  }),
  read: withControls((controls, { id }: { id: ControlId }) => controls.read(id)),
  focused: withControls((controls, _: object) => controls.focused()),
  controlAt: withControls((controls, { point }: { point: Point }) => controls.controlAt(point)),
  text: withControls(async (controls, { id, span }: { id: ControlId; span: Span }) =>
    controls.source(id).text(id, span),
  ),
  table: withControls(async (controls, { id, rows }: { id: ControlId; rows: Span }) =>
    controls.table(id, rows),
  ),
  findItem: withControls(async (controls, { id, name }: { id: ControlId; name: string }) =>
    controls.findItem(id, name),
  ),
  cellAt: withControls(
    async (controls, { id, place }: { id: ControlId; place: { row: number; column: number } }) =>
      controls.cellAt(id, place),
  ),
  perform: withControls(
    async (
      controls,
      { window, id, action }: { window: number; id: ControlId; action: ControlAction },
      { signal, keepFor },
    ) => {
      const deed = await controls.prepare(id, action);
      // Choosing opens a list of its own, and is not done when that shows.
      const { outcome, pending } = await carryOut(window, deed, {
        signal,
        mayBeHeld: action.type !== 'choose',
      });
      keepFor(pending);
      return outcome;
    },
  ),
  setByValuePattern: withControls((controls, { id, text }: { id: ControlId; text: string }) =>
    controls.source(id).setValue(id, text),
  ),
  menu: withControls(
    async (controls, { window, path }: { window: number; path: readonly string[] }, { signal, keepFor }) => {
      if (!user32.IsWindowEnabled(window)) {
        throw new DeskhandError('invalid_target', 'The menus are disabled while a dialog is open.', {
          hint: 'Close the dialog first.',
        });
      }
      if (await runNativeMenu(window, path, signal)) return 'done';
      const { outcome, pending } = await carryOut(window, await openMenus(controls, path, signal), {
        signal,
        mayBeHeld: true,
      });
      keepFor(pending);
      return outcome;
    },
  ),
  capture({ window, only }: { window: number; only?: string }, signal: AbortSignal) {
    requireWindow(window);
    return captureWindow(window, signal, only);
  },
  async post({ window, events }: { window: number; events: readonly InputEvent[] }, signal: AbortSignal) {
    requireWindow(window);
    const poster = posters.get(window) ?? new Poster(window);
    posters.set(window, poster);
    await poster.post(events, signal);
  },
  facts: async () => ({
    noAutomation,
    noGraphicsCapture: await Scope.run(captureFactories).then(() => undefined, messageOf),
  }),
};

export type AppApi = typeof api;

serveHelper(api, async () => {
  await Promise.all([...unfinished, watcher?.close()]);
  client?.close();
});
