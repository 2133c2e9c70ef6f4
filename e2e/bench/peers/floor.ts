import { CompressionType, FilterType, Transformer } from '@napi-rs/image';
import { Listeners } from '../../../native/port/index.ts';
import { Accessible, ifUnanswered } from '../../../native/atspi/objects/accessible.ts';
import { ROOT_PATH } from '../../../native/atspi/objects/application.ts';
import { accessibilityBusAddress } from '../../../native/atspi/objects/bus.ts';
import { Grid } from '../../../native/atspi/reading/grid.ts';
import { Registry } from '../../../native/atspi/objects/registry.ts';
import { Frames } from '../../../native/x11/frames.ts';
import { Capturer } from '../../../native/x11/server/capture/capturer.ts';
import { Display } from '../../../native/x11/server/protocol/display.ts';
import { InputSender } from '../../../native/x11/server/input/input-sender.ts';
import { PersonListener } from '../../../native/x11/server/input/person-listener.ts';
import { WindowList } from '../../../native/x11/server/windows/window-list.ts';
import { operate } from '../../../native/x11/server/windows/window-operations.ts';
import { until } from './race.ts';

const signal = new AbortController().signal;

/** Role, name, state and place of all that shows, and nothing else. */
async function walk(node) {
  const states = await node.states();
  if (node.path !== ROOT_PATH && !states.has('showing')) return [];
  const [role, name, extents] = await Promise.all([node.role(), node.name(), node.extents()]);
  const isTable = /^(tree )?table$/.test(role) && node.app.toolkit !== 'chromium';
  const children = isTable ? await cellsIn(await Grid.of(node), extents) : await node.children();
  const below = await Promise.all(children.map((child) => child && walk(child).catch(ifUnanswered)));
  return [{ node, role, name, extents, states }, ...below.flatMap((nodes) => nodes ?? [])];
}

async function cellsIn(grid, extents) {
  const columns = [...Array(grid.columns).keys()];
  const rows = extents ? await grid.rowsIn(extents) : [];
  return Promise.all(rows.flatMap((row) => columns.map((column) => grid.cell(row, column))));
}

/** Bare D-Bus, XShm and XTest in this process: no MCP, guards, audit log or text. It also sets up each round. */
export async function startFloor(env) {
  const registry = await Registry.open(await accessibilityBusAddress(env), new Listeners());
  const display = await Display.open(env.DISPLAY);
  const windows = new WindowList(display);
  const capturer = new Capturer(display, windows, true);
  const frames = new Frames((window) => capturer.capture(window));
  const input = new InputSender(display, new PersonListener(display));
  const applications = new Map();

  async function tree({ pid }) {
    if (!applications.get(pid)) applications.set(pid, (await registry.applicationsOf(pid))[0]);
    const application = applications.get(pid);
    return application ? walk(new Accessible(application, ROOT_PATH, signal)) : [];
  }

  return {
    tree,
    find: (app, fits) => until(async () => (await tree(app)).find(fits)),
    async screenshot({ window }) {
      const { pixels, width, height } = await frames.take(window);
      const options = { compressionType: CompressionType.Fast, filterType: FilterType.Paeth };
      return Transformer.fromRgbaPixels(pixels, width, height).png(options);
    },
    async send({ window }, ...events) {
      await input.send(events, window, signal);
      await input.release();
    },
    async activate({ window }) {
      await operate(display, await windows.find(window), { type: 'activate' });
      await until(async () => (await windows.layout()).find(({ active }) => active)?.handle === window);
      await display.caughtUp(window, signal);
    },
    close() {
      registry.bus.close();
      display.x.close();
    },
  };
}
