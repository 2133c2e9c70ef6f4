import { centre, flatten, EVERY_ORIGIN } from '../port/index.ts';
import type { ControlAction, InputEvent, TreeOptions, WindowOperation } from '../port/index.ts';
import type { OrderFormState } from '../port/order-form-spec.ts';
import { expect } from './expect.ts';
import type { Harness } from './harness.ts';

export const signal = new AbortController().signal;
export const patiently = { timeout: 20_000, interval: 20 };

let opened = 0;

/** Opens an order form, brings it to the front, and wraps the port's calls on it. */
export async function openForm(harness: Harness, rows?: number) {
  const { desktop } = harness;
  const title = `Order Form ${++opened}`;
  const running = await harness.open({ title, rows });
  const listed = async () => (await desktop.windows.list(signal)).find((window) => window.title === title);
  const info = async () => {
    const window = await listed();
    if (!window) throw new Error(`"${title}" is not listed.`);
    return window;
  };
  await expect.poll(listed, patiently).toBeDefined();
  const { handle } = await info();
  const driver = await desktop.driverFor(await info(), signal, EVERY_ORIGIN);

  const tree = async (options: Partial<TreeOptions> = {}) =>
    driver.tree(await info(), { view: 'control', maxNodes: 2000, ...options }, signal);
  const nodes = async (options?: Partial<TreeOptions>) => flatten((await tree(options)).root);
  /** Labels beside fields share their names, so they are passed over. */
  const lookUp = async (name: string) =>
    (await nodes()).find((node) => node.name === name && node.role !== 'text' && !node.offscreen);
  const control = async (name: string) => {
    await expect.poll(() => lookUp(name), { ...patiently, message: `"${name}" shows` }).toBeDefined();
    const node = await lookUp(name);
    if (!node) throw new Error(`"${name}" went away.`);
    return node;
  };
  const middleOf = async (name: string) => {
    const { bounds } = await control(name);
    if (!bounds) throw new Error(`"${name}" has no bounds.`);
    return centre(bounds);
  };
  const send = (...events: InputEvent[]) => desktop.input.send(events, handle, signal);
  const operate = (operation: WindowOperation) => desktop.windows.operate(handle, operation, signal);
  const activate = async () => {
    await operate({ type: 'activate' });
    await expect.poll(listed, patiently).toMatchObject({ active: true });
  };
  await activate();
  await control('Submit');

  return {
    title,
    handle,
    driver,
    listed,
    info,
    tree,
    nodes,
    control,
    middleOf,
    send,
    operate,
    activate,
    state: () => running.state(),
    close: () => running.close(),
    reaches: (state: Partial<OrderFormState>) =>
      expect.poll(() => running.state(), patiently).toMatchObject(state),
    perform: async (name: string, action: ControlAction) =>
      driver.perform(await info(), (await control(name)).id, action, signal),
    click: async (name: string) =>
      send(
        { type: 'move', to: await middleOf(name) },
        { type: 'button', button: 'left', down: true },
        { type: 'button', button: 'left', down: false },
      ),
    chord: (...keys: string[]) =>
      send(
        ...keys.map((key) => ({ type: 'key', key, down: true }) as const),
        ...keys.toReversed().map((key) => ({ type: 'key', key, down: false }) as const),
      ),
  };
}

export type FormUnderTest = Awaited<ReturnType<typeof openForm>>;
