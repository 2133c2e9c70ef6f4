import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, vi } from 'vitest';
import { testFlags } from '../browser/bench.ts';
import { serveHost } from '../rig/agent.ts';
import { useCompositor } from '../rig/compositor.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { costMeter } from './costs.ts';
import { expectSteadyReading } from './steady-reading.ts';
import { witness } from './witness.ts';

const can = ['see', 'act', 'input', 'window', 'clipboard', 'launch', 'record'];

/** Under the window manager that this run is for. */
export async function startDesktop(options = {}) {
  // With no graphics card, GTK 4's default renderer takes seconds over a frame.
  const desktop = await startTestDesktop({ ...options, env: { GSK_RENDERER: 'cairo', ...options.env } });
  if (process.env.DESKHAND_APPS_COMPOSITOR) await useCompositor(desktop);
  return desktop;
}

/** A desktop, a host and an agent for one group of tasks, which share the application that `start` gives. */
export function workplace(start?, { can: more = [], ...options } = {}) {
  const meter = costMeter();
  const groups = [];
  const place = {
    /** A tool call on the application's window, which may fail. */
    call: (tool, args = {}) => place.agent.call(tool, { window: place.window, ...args }),
    async ok(tool, args = {}) {
      const reply = await place.agent.ok(tool, { window: place.window, ...args });
      if (reply.field('effect') === 'confirmed')
        await witness({ ...place, agent: place.bystander }, tool, args);
      return reply;
    },
    cost: meter.total,
    /** Each step is `[tool, arguments]`. */
    async steps(...steps) {
      for (const [tool, args] of steps) await place.ok(tool, args);
    },
    async confirmed(tool, args) {
      const reply = await place.ok(tool, args);
      expect(reply.field('effect'), reply.text).toBe('confirmed');
    },
    async open(launching) {
      const app = await launching;
      place.window = app.window;
      // A new window may have the handle of one that has gone.
      await place.agent.ok('list_windows');
      return app;
    },
    /** Starts it as an agent would, and works its window from now on. */
    async launch(app, ...args) {
      const reply = await place.agent.ok('launch', { app, args });
      place.window = parseInt(reply.field('window'));
      groups.push(Number(await place.desktop.run('ps', '-o', 'pgid=', /pid=(\d+)/.exec(reply.text)[1])));
      return reply;
    },
    /** Like `open`, for one test. */
    async borrow(launching) {
      const app = await place.open(launching);
      onTestFinished(() => app.close());
      return app;
    },
    /** Waits for the window with this title, and works it from now on. */
    async turnTo(title) {
      const listed = async () =>
        (await place.agent.ok('list_windows')).text.split('\n').find((line) => line.includes(`"${title}"`));
      place.window = parseInt((await vi.waitUntil(listed, { timeout: 30_000 })).slice('- '.length));
    },
    file: (name) => path.join(place.desktop.home, name),
    write: (name, content) => writeFile(place.file(name), content).then(() => place.file(name)),
    /** For `expect.poll`: a file of the home folder, empty while there is none. */
    read: (name) => () => readFile(place.file(name), 'utf8').catch(() => ''),
    /** For `expect.poll`: what a program prints, empty while it fails. */
    output:
      (...command) =>
      () =>
        place.desktop.run(...command).catch(() => ''),
  };
  beforeAll(async () => {
    place.desktop = await startDesktop(options);
    const allow = [{ app: '*', can: [...can, ...more], actions_per_minute: 1000 }];
    place.host = await serveHost({ env: place.desktop.env, allow });
    // It shares the agent's refs, and what it reads is not counted.
    place.bystander = await place.host.agent();
    place.agent = meter.count(place.bystander);
    if (start) await place.open(start(place));
  });
  beforeEach(meter.reset);
  afterEach(async ({ task }) => {
    task.meta.cost = meter.total();
    if (task.result?.state !== 'fail') await expectSteadyReading(place.bystander, place.window);
  });
  afterAll(async () => {
    for (const group of groups) await place.desktop.run('kill', '-KILL', '--', `-${group}`).catch(() => {});
    await place.host?.close();
    await place.desktop?.close();
  });
  return place;
}

/** LibreOffice's first window is sometimes too small to show its document. */
export const maximize = ['window', { action: 'maximize' }];
export const click = (selector, more = {}) => ['click', { selector, ...more }];
export const set = (selector, value) => ['set_value', { selector, value }];
export const menu = (...labels) => ['menu', { path: labels }];
export const press = (keys) => ['press', { keys }];
export const type = (text, more = {}) => ['type', { text, ...more }];
export const waitFor = (selector, state = 'visible') => ['wait_for', { selector, state, timeout_ms: 30_000 }];

export const dialogOpens = waitFor('dialog >> button');

/** Fills in the file chooser that is opening, GTK's or Qt's. Under GNOME, the label has no colon. */
export const saveAs = (file, button = 'Save') => [
  waitFor('dialog >> edit[name$=Name:|Name]'),
  set('dialog >> edit[name$=Name:|Name]', file),
  click(`dialog >> button[name=${button}]`),
];

/** Gives the file dialog that is opening its path, in one call. */
export const saveIn = (file) => [dialogOpens, set('dialog', file)];

export const launchChromium = (desktop, address, env = {}) =>
  desktop.launch('chromium', [...testFlags, '--no-first-run', address], env);
