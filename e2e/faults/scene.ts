// An agent in the middle of its work, and what must hold after a fault has come into it.
import { execFile, spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { cli, connectAgent, serveHost, writePolicy } from '../rig/agent.ts';
import { useCompositor } from '../rig/compositor.ts';
import { launchConsole } from '../rig/console.ts';
import { startTestDesktop, windowsTitled } from '../rig/desktop.ts';
import { launchInputLog } from '../rig/fixtures.ts';

/** After how many of the application's input events a fault comes. */
export const moments = (count) => fc.sample(fc.noBias(fc.integer({ min: 1, max: 60 })), count);

const can = ['see', 'act', 'input', 'window', 'clipboard', 'record'];
const allow = [{ app: 'input-log', can, actions_per_minute: 6000, record: true }];
const CLIPBOARD = 'what the person had copied';

/** A lent clipboard, remapped keys, a held chord and a held button, over and over, until a call fails. */
async function workUntilFailure(agent, window, isOver) {
  const steps = [
    ['type', { text: 'pasted ', paste: true }],
    ['type', { text: 'Keys 語漢 ', route: 'foreground' }],
    ['press', { keys: 'shift+left', hold_ms: 100 }],
    ['drag', { selector: 'edit', to_selector: 'edit' }],
  ];
  for (let n = 0; !isOver(); n++) {
    const [tool, args] = steps[n % steps.length];
    const reply = await agent.call(tool, { window, ...args }).catch(() => ({ code: 'transport_error' }));
    if (reply.code) return reply;
  }
  return undefined;
}

/** `host` is `serve` or `console`. `env` is for the host alone. */
export async function begin(
  moment,
  { host, home = undefined, env = {}, compositor = false, display = undefined },
) {
  const desktop = await startTestDesktop({ display });
  onTestFinished(() => desktop.close());
  if (compositor) await useCompositor(desktop);
  home ??= path.join(desktop.home, 'deskhand');
  writePolicy(home, allow);
  const running = await (host === 'console'
    ? launchConsole(desktop, { home, env, args: ['--background'] })
    : serveHost({ env: { ...desktop.env, ...env }, home }));
  onTestFinished(() => running.close());
  const attached = await attachToHost(home);
  onTestFinished(attached.close);
  let state;
  attached.operator.subscribe((next) => (state = next));
  const agents = [];
  const dismissAgents = () => Promise.all(agents.splice(0).map((agent) => agent.close()));
  onTestFinished(dismissAgents);
  const connect = async () => agents[agents.push(await connectAgent(home)) - 1];

  const owner = spawn('xclip', ['-quiet', '-selection', 'clipboard'], {
    env: desktop.env,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  owner.stdin.end(CLIPBOARD);
  onTestFinished(() => void owner.kill());
  const clipboard = () => desktop.run('xclip', '-o', '-selection', 'clipboard').catch(() => '');
  await expect.poll(clipboard).toBe(CLIPBOARD);
  const keymap = async () =>
    (await desktop.run('xkbcomp', '-w', '0', '-xkb', desktop.env.DISPLAY, '-')).match(/key\s+<.*?\};/gs);
  const overlays = () => windowsTitled(desktop, '^Deskhand overlay$');
  const [keysBefore, app, agent] = [
    await keymap(),
    await launchInputLog(desktop, { keyMs: 3 }),
    await connect(),
  ];
  await agent.ok('snapshot', { window: app.window });
  if (host === 'console') await expect.poll(overlays).toHaveLength(2);

  let over = false;
  const work = workUntilFailure(agent, app.window, () => over);
  let failed;
  void work.then((reply) => (failed = reply));
  const untilMoreInput = (count) => {
    const wanted = app.events().length + count;
    return expect.poll(() => failed?.text ?? app.events().length >= wanted, { interval: 2 }).toBe(true);
  };
  await untilMoreInput(moment);
  return {
    desktop,
    home,
    running,
    operator: attached.operator,
    app,
    agent,
    connect,
    dismissAgents,
    clipboard,
    keymap,
    keysBefore,
    overlays,
    untilMoreInput,
    state: () => state,
    /** Ends the work, and gives the reply that failed, if one did. */
    finish: () => ((over = true), work),
  };
}

export async function expectRecordingsReadable({ home }) {
  const store = path.join(home, 'recordings');
  const folders = readdirSync(store, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders).not.toEqual([]);
  for (const { name } of folders)
    await promisify(execFile)(process.execPath, [cli, 'trajectory', 'verify', path.join(store, name)]);
}

/** A new agent and a new application judge the input: a held Shift or button would show in what arrives. */
export async function expectNothingLeft(scene) {
  const { desktop, clipboard, keymap, keysBefore } = scene;
  await expect.poll(clipboard).toBe(CLIPBOARD);
  await expect.poll(keymap).toEqual(keysBefore);
  const fresh = await launchInputLog(desktop);
  const agent = await scene.connect();
  const { window } = fresh;
  await expect
    .poll(async () => (await agent.call('wait_for', { window, selector: 'edit', timeout_ms: 1000 })).code)
    .toBeUndefined();
  await agent.ok('click', { window, selector: 'edit', route: 'foreground' });
  await agent.ok('type', { window, text: 'z', route: 'foreground' });
  await expect
    .poll(() => fresh.events().map(({ key, button, down }) => [key ?? button, down]))
    .toEqual([
      [1, true],
      [1, false],
      ['z', true],
      ['z', false],
    ]);
  await scene.dismissAgents();
  await expect.poll(scene.overlays).toEqual([]);
  await expectRecordingsReadable(scene);
}
