import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { centre, flatten, openDesktop } from '../../native/index.ts';
import type { Desktop, InputEvent, TreeOptions } from '../../native/index.ts';
import { startTestDesktop, type TestApp, type TestDesktop } from '../rig/desktop.ts';
import { EVERY_ORIGIN } from '../../native/port/index.ts';

export const signal = new AbortController().signal;

/** 200 CJK characters and emoji, all different. */
export const unmappedText = String.fromCodePoint(
  ...Array.from({ length: 200 }, (_, n) => (n % 5 ? 0x4e00 : 0x1f400) + n),
);

export const tap = (key: string): InputEvent[] => [true, false].map((down) => ({ type: 'key', key, down }));

/** One desktop and driver for a test file. Applications given to `use` end after each test. */
export function workbench() {
  const apps: TestApp[] = [];
  const bench = {
    rig: undefined as unknown as TestDesktop,
    desktop: undefined as unknown as Desktop,
    async use<App extends TestApp>(launching: Promise<App>) {
      const app = await launching;
      apps.push(app);
      return { ...app, ...(await handleOf(bench.desktop, app.window)) };
    },
  };
  beforeAll(async () => {
    bench.rig = await startTestDesktop();
    bench.desktop = await openDesktop({ env: bench.rig.env });
  });
  afterEach(async () => {
    await bench.desktop.input.release();
    await Promise.all(apps.splice(0).map((app) => app.close()));
  });
  afterAll(async () => {
    await bench.desktop?.close();
    await bench.rig?.close();
  });
  return bench;
}

export async function handleOf(desktop: Desktop, handle: number) {
  const info = async () => (await desktop.windows.list(signal)).find((window) => window.handle === handle);
  await expect.poll(info).toMatchObject({ active: true });
  const driver = await desktop.driverFor(await info(), signal, EVERY_ORIGIN);
  const tree = async (options: Partial<TreeOptions> = {}) =>
    driver.tree(await info(), { view: 'control', maxNodes: 2000, ...options }, signal);
  const nodes = async () => flatten((await tree()).root);
  /** Waits for a control that shows, by its name or by a test. */
  async function control(wanted) {
    const fits = typeof wanted === 'string' ? (node) => node.name === wanted && node.role !== 'text' : wanted;
    let found;
    await expect
      .poll(async () => (found = (await nodes()).find(fits)), { message: String(wanted) })
      .toBeDefined();
    return found;
  }
  const send = (...events: InputEvent[]) => desktop.input.send(events, handle, signal);
  return {
    info,
    driver,
    tree,
    nodes,
    control,
    send,
    perform: async (wanted, action) =>
      driver.perform(await info(), (await control(wanted)).id, action, signal),
    click: async (wanted, button: 'left' | 'right' = 'left') =>
      send(
        { type: 'move', to: centre((await control(wanted)).bounds) },
        { type: 'button', button, down: true },
        { type: 'button', button, down: false },
      ),
    async moveTo(x: number, y: number) {
      const bounds = { ...(await info()).bounds, x, y };
      await desktop.windows.operate(handle, { type: 'frame', bounds }, signal);
      await expect.poll(info).toMatchObject({ bounds });
    },
  };
}
