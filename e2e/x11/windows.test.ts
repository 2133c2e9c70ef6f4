import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { centre, contains, openDesktop, startVirtualDesktop } from '../../native/index.ts';
import { Connection } from '../../native/x11/server/protocol/connection.ts';
import { Display } from '../../native/x11/server/protocol/display.ts';
import { core } from '../../native/x11/server/protocol/protocol.ts';
import { launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { signal, workbench } from './workbench.ts';

const bench = workbench();

const setProperty = (window: number, name: string, format: string, value: string) =>
  bench.rig.run('xprop', '-id', String(window), '-f', name, format, '-set', name, value);

/** The pixels of a control, cut from a capture of its window. */
async function looks(form, name) {
  const { pixels, source, width, redactions } = await form.driver.capture(await form.info(), signal);
  const { bounds } = await form.control(name);
  expect(redactions).toEqual([]);
  const rows = Array.from({ length: bounds.height }, (_, row) => {
    const start = 4 * ((bounds.y - source.y + row) * width + bounds.x - source.x);
    return pixels.subarray(start, start + 4 * bounds.width);
  });
  return Buffer.concat(rows).toString('base64');
}

test.each(['gtk', 'qt'] as const)(
  'the first picture of a covered, partly off-screen %s window is its own',
  async (toolkit) => {
    const form = await bench.use(launchOrderForm(bench.rig, toolkit));
    await form.moveTo(-200, 40);
    const cover = await bench.use(launchInputLog(bench.rig));
    await cover.moveTo(0, 200);
    const hidden = await looks(form, 'Refund');
    await form.moveTo(500, 40);
    await expect.poll(async () => (await form.control('Refund')).bounds.x).toBeGreaterThan(500);
    expect(new Set(hidden).size).toBeGreaterThan(20);
    expect(await looks(form, 'Refund')).toBe(hidden);
  },
);

test('a hung application times out, shows nothing foreign, and delays no other', async () => {
  const hung = await bench.use(launchOrderForm(bench.rig, 'gtk'));
  // Read by its root, so that the server does not yet keep its pixels.
  const root = `window:${hung.window}`;
  await expect.poll(async () => (await hung.tree({ root })).root.children).not.toEqual([]);
  const other = await bench.use(launchInputLog(bench.rig));
  await hung.moveTo(100, 100);
  await other.moveTo(200, 200);
  const window = await hung.info();
  process.kill(hung.pid, 'SIGSTOP');
  try {
    const giveUp = new AbortController();
    const stuck = hung.driver
      .tree(window, { view: 'raw', maxNodes: 500 }, giveUp.signal)
      .catch((error) => error);
    await other.control('Input');
    // A window that has only just appeared must redraw all of itself, so then there is no picture at all.
    const picture = await hung.driver.capture(window, signal).catch((error) => error);
    const covered = centre((await other.info()).bounds);
    expect(
      picture.code === 'capture_failed' || picture.redactions.some(({ rect }) => contains(rect, covered)),
    ).toBe(true);
    giveUp.abort(new Error('out of time'));
    expect(await stuck).toBe(giveUp.signal.reason);
  } finally {
    process.kill(hung.pid, 'SIGCONT');
  }
  await hung.control('Submit');
});

test('a solid cover takes the point, and a marked overlay lets it through', async () => {
  const { windows } = bench.desktop;
  const below = await bench.use(launchOrderForm(bench.rig, 'gtk'));
  const cover = await bench.use(launchInputLog(bench.rig));
  await below.moveTo(100, 100);
  await cover.moveTo(200, 200);
  const point = centre((await cover.info()).bounds);
  expect(await windows.at(point, signal)).toBe(cover.window);
  await windows.markOverlay(cover.window, signal);
  await expect.poll(() => windows.at(point, signal)).toBe(below.window);
});

test('a window has the process that the server knows, whatever it claims, and is named by its script', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  await setProperty(log.window, '_NET_WM_PID', '32c', '1');
  const fresh = await openDesktop({ env: bench.rig.env });
  onTestFinished(() => fresh.close());
  const listed = (await fresh.windows.list(signal)).find(({ handle }) => handle === log.window);
  expect(listed.process).toMatchObject({ pid: log.pid, app: 'input-log' });
  expect(await fresh.processes.ancestors(log.pid, signal)).toContain(process.pid);
});

test('the list has a change as soon as the server has it', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  for (const title of ['one', 'two', 'three']) {
    await setProperty(log.window, '_NET_WM_NAME', '8u', title);
    expect((await log.info()).title).toBe(title);
  }
});

test('an old application’s title in compound text is read', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  const client = await Display.open(bench.rig.env.DISPLAY);
  onTestFinished(() => client.x.close());
  const { WM_NAME, COMPOUND_TEXT } = client.atoms;
  client.setProperty(log.window, WM_NAME, {
    type: COMPOUND_TEXT,
    format: 8,
    data: Buffer.from('Café', 'latin1'),
  });
  await client.property(log.window, '_NET_WM_NAME', { remove: true });
  expect((await log.info()).title).toBe('Café');
});

test('a window manager that does not offer restacking is not asked for it', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  const client = await Display.open(bench.rig.env.DISPLAY);
  const { x, atoms } = client;
  const restack = () => bench.desktop.windows.restack(log.window, undefined, signal);
  await restack();
  const supported = await client.property(x.root, '_NET_SUPPORTED', { remove: true });
  onTestFinished(async () => {
    client.setProperty(x.root, atoms._NET_SUPPORTED, supported);
    await client.sync();
    x.close();
  });
  await expect(restack()).rejects.toMatchObject({ code: 'unsupported_action', inputSent: 'no' });
});

test('an installed application is launched with its argument as one word', async () => {
  const { rig, desktop } = bench;
  const folder = path.join(rig.env.XDG_DATA_HOME, 'applications');
  const script = path.resolve('e2e/fixtures/input-log.py');
  await mkdir(folder);
  const entry = `[Desktop Entry]\nType=Application\nName=Log\nExec=/usr/bin/python3 "${script}" --title %f\n`;
  await writeFile(path.join(folder, 'log.desktop'), entry);
  const app = (await desktop.processes.installed(signal)).find(({ id }) => id === 'log.desktop');
  expect(app).toMatchObject({ app: 'input-log', label: 'Log' });
  const title = 'a "b" $(c) %u';
  const { pid } = await desktop.processes.launch(app, [title], signal);
  onTestFinished(() => void process.kill(pid));
  const mine = async () => (await desktop.windows.list(signal)).find((window) => window.process.pid === pid);
  await expect.poll(mine).toMatchObject({ title });
});

test('a loopback connection is traced to its process', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const client = connect(port, '127.0.0.1');
  onTestFinished(() => void (client.destroy(), server.close()));
  await once(client, 'connect');
  expect(await bench.desktop.processes.connectedFrom(client.localPort, port, signal)).toEqual([process.pid]);
});

test('with no display it opens, and says why nothing works', async () => {
  const desktop = await openDesktop({ env: {} });
  onTestFinished(() => desktop.close());
  await expect(desktop.windows.list(signal)).rejects.toMatchObject({ code: 'desktop_unavailable' });
  expect(desktop.input.hearsPerson()).toBe(false);
  expect(await desktop.diagnose(signal)).toContainEqual(
    expect.objectContaining({ name: 'Display', status: 'failed' }),
  );
});

test('it recovers when the server goes away and returns', async () => {
  // Far above the numbers that other servers pick for themselves, so that none takes it meanwhile.
  const display = `:${1000 + (process.pid % 30_000)}`;
  const first = await startVirtualDesktop({ display });
  const desktop = await openDesktop({ env: first.env });
  onTestFinished(() => desktop.close());
  expect((await desktop.diagnose(signal)).filter(({ status }) => status !== 'ok')).toEqual([]);
  await first.close();
  await expect(desktop.windows.list(signal)).rejects.toMatchObject({ code: 'desktop_unavailable' });
  expect(desktop.input.hearsPerson()).toBe(false);
  const second = await startVirtualDesktop({ display, width: 800, height: 600 });
  onTestFinished(second.close);
  await expect.poll(() => desktop.input.hearsPerson()).toBe(true);
  expect(await desktop.windows.monitors(signal)).toEqual([
    { bounds: { x: 0, y: 0, width: 800, height: 600 }, scale: 1 },
  ]);
});

test('a virtual desktop names the program that it lacks', async () => {
  await expect(startVirtualDesktop({ env: { PATH: bench.rig.home } })).rejects.toThrow(/needs Xvfb/);
});

test('a virtual desktop admits only its own account', async () => {
  const x = new Connection(bench.rig.env.DISPLAY);
  onTestFinished(() => x.close());
  const hosts = await x.ask([core.listHosts, 0]);
  expect({ enforced: hosts[1], entries: hosts.readUInt16LE(8) }).toEqual({ enforced: 1, entries: 1 });
  expect(hosts.toString()).toContain(`localuser\0#${process.getuid()}`);
});
