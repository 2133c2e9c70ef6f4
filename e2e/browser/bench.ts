import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { Browser } from '../../native/browser/tabs/browser.ts';
import { connectKept } from '../../native/browser/connection/keepers.ts';
import { processStatus } from '../../native/linux/process-identity.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop, windowsTitled } from '../rig/desktop.ts';
import { installChromium, testFlags } from './chromium.ts';
import { startSite } from './site.ts';
import { switchTo } from './person.ts';

export { installChromium, testFlags };

export const named = (name, role = '') => ({ selector: `${role}[name=${name}]` });

/** A host, a site, and a browser that `launch` started, for one file of tests. */
export function browserBench(rulesFor, flags = []) {
  const bench = {};
  const agents = [];
  const closers = [];

  beforeAll(async () => {
    const site = await startSite();
    closers.push(site.close);
    const desktop = await startTestDesktop();
    closers.push(() => desktop.close());
    installChromium(desktop, flags);
    const usual = {
      app: 'chromium',
      client: 'usual',
      can: ['see', 'act', 'input', 'launch'],
      actions_per_minute: 1000,
    };
    const host = await serveHost({ env: desktop.env, allow: [usual, ...rulesFor(site)] });
    closers.push(() => host.close());
    const { operator, close } = await attachToHost(host.home);
    closers.push(close);
    operator.subscribe((state) => (bench.state = state));
    Object.assign(bench, { site, desktop, host, operator });
    const starter = await host.agent({ client: 'usual' });
    bench.window = parseInt((await starter.ok('launch', { app: 'chromium' })).field('window'));
    await starter.ok('release');
    const pid = Number(
      readlinkSync(path.join(host.home, 'browsers/chromium/SingletonLock')).split('-').at(-1),
    );
    bench.pid = pid;
    closers.push(() => process.kill(-pid, 'SIGKILL'));
  });

  afterEach(async () => {
    for (const agent of agents.splice(0)) await agent.call('release');
    bench.site.sent.length = bench.site.elsewhere.length = 0;
  });

  afterAll(async () => {
    for (const close of closers.reverse()) await close();
  });

  /** An agent whose calls are about the browser's window. */
  const connected = new Map();
  bench.agent = async (client = 'usual') => {
    if (!connected.has(client)) connected.set(client, await bench.host.agent({ client }));
    const agent = connected.get(client);
    agents.push(agent);
    const ok = (tool, args) => agent.ok(tool, { window: bench.window, ...args });
    const call = (tool, args) => agent.call(tool, { window: bench.window, ...args });
    const go = (route) => ok('browser', { action: 'navigate', url: bench.site.origin + route });
    return { ok, call, go, plain: agent };
  };

  /** A debugging connection of the test's own, beside the host's. The test closes it. */
  bench.openBrowser = async () => {
    const folder = path.join(bench.host.home, 'browsers');
    const keeper = processStatus(bench.pid).parent;
    const { connection } = await connectKept([keeper], path.join(folder, 'keepers'));
    return new Browser(connection, path.join(folder, 'incoming'));
  };

  /** As the operator does on the client's card. */
  bench.operate = (command, client) => {
    const { sessionId } = bench.state.sessions.findLast((session) => session.client === client);
    return bench.operator.call(command, { sessionId });
  };

  /** As the person would close it. */
  bench.closeWindow = async (window) => {
    await switchTo(bench.desktop, window);
    await bench.desktop.run('xdotool', 'key', 'ctrl+shift+w');
    await expect.poll(async () => windowsTitled(bench.desktop, 'Chromium$')).not.toContain(window);
  };

  /** Every file of the account that holds these words, outside the browser's own profile and cache. */
  bench.filesWith = (words) =>
    readdirSync(bench.desktop.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !/chromium\/(?!deskhand)/.test(entry.parentPath))
      .map((entry) => path.join(entry.parentPath, entry.name))
      .filter((file) => existsSync(file) && readFileSync(file, 'latin1') === words);

  /** Waits until the site has been sent exactly these. */
  bench.received = (...values) => expect.poll(() => bench.site.sent).toEqual(values);

  /** `end` gives every window that has been active since. */
  bench.watchFocus = async () => {
    const spy = spawn('xprop', ['-root', '-spy', '_NET_ACTIVE_WINDOW'], { env: bench.desktop.env });
    let said = '';
    await once(
      spy.stdout.on('data', (chunk) => (said += chunk)),
      'data',
    );
    return { end: () => spy.kill() && [...new Set(said.match(/0x[\da-f]+/g).map(Number))] };
  };

  bench.answer = async (decision) => {
    await expect.poll(() => bench.state.prompts).toHaveLength(1);
    const [prompt] = bench.state.prompts;
    await bench.operator.call('answerPrompt', { id: prompt.id, decision });
    await expect.poll(() => bench.state.prompts).toHaveLength(0);
    return prompt;
  };
  return bench;
}

/** The places in a reply's image that have exactly this colour. */
export async function pixelsOf({ images: [image] }, colour) {
  const { width, height } = await new Transformer(image).metadata();
  const pixels = await new Transformer(image).rawPixels();
  const channels = pixels.length / (width * height);
  const found = [];
  for (let at = 0; at < width * height; at++)
    if (pixels.readUIntBE(at * channels, 3) === colour)
      found.push({ x: at % width, y: Math.floor(at / width) });
  return found;
}
