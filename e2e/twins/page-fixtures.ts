import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { build } from 'esbuild';
import { vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { ensurePageLibraries } from '../../build/setup/page-libraries.mjs';
import { antCases, editorCases, htmlCases, muiCases } from '../../native/conformance/twins/page-cases.ts';
import { packageRoot } from '../../native/helper/package-root.ts';
import { installChromium, testFlags } from '../browser/bench.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchFixture } from '../rig/fixtures.ts';
import { callersOn, handsOf, onScreen, WITHOUT_IBUS } from './bench.ts';

const SOURCES = {
  html: 'html.js',
  antd: 'antd.jsx',
  mui: 'mui.jsx',
  editors: 'editors.js',
  rigged: 'rigged.js',
  tables: 'tables.js',
};
const ANSWER_MS = 30_000;

/** Serves one page of e2e/fixtures/pages, and asks it things over its WebSocket. */
export async function servePage(library: keyof typeof SOURCES) {
  const { outputFiles } = await build({
    entryPoints: [path.join(packageRoot, 'e2e/fixtures/pages', SOURCES[library])],
    nodePaths: [
      ...(/^(html|rigged)$/.test(library) ? [] : [ensurePageLibraries()]),
      path.join(packageRoot, 'node_modules'),
    ],
    bundle: true,
    minify: true,
    write: false,
    jsx: 'automatic',
  });
  const server = createServer((request, response) => {
    const isScript = request.url === '/page.js';
    response.setHeader('content-type', `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(
      isScript
        ? outputFiles[0].text
        : '<!doctype html><html lang=en><title>Twins</title><body><script src=/page.js></script>',
    );
  });
  let page;
  const sockets = new WebSocketServer({ server }).on('connection', (socket) => {
    page = socket.on('message', (data) => {
      const answer = JSON.parse(data);
      socket.emit(`answer ${answer.id}`, answer);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let asked = 0;
  async function ask(command, argument?) {
    if (!page) await once(sockets, 'connection', { signal: AbortSignal.timeout(2 * ANSWER_MS) });
    page.send(JSON.stringify({ id: ++asked, command, argument }));
    const [{ result, error }] = await once(page, `answer ${asked}`, {
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    if (error) throw new Error(error);
    return result;
  }
  return {
    address: `http://127.0.0.1:${server.address().port}/`,
    ask,
    fixture: {
      show: (scene) => ask('show', scene),
      model: () => ask('model'),
      place: (part) => ask('place', part),
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}

/** With a new profile that shows no first-run pages and keeps off the network. */
export function launchFirefox(desktop, address) {
  const profile = mkdtempSync(path.join(desktop.home, 'firefox-'));
  const preferences = {
    'browser.aboutwelcome.enabled': false,
    'browser.preonboarding.enabled': false,
    'browser.shell.checkDefaultBrowser': false,
    'browser.startup.homepage_override.mstone': 'ignore',
    'datareporting.policy.dataSubmissionEnabled': false,
    'security.sandbox.warn_unprivileged_namespaces': false,
    'termsofuse.bypassNotification': true,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'network.dns.disabled': true,
    'network.proxy.type': 0,
    'network.trr.mode': 5,
  };
  const lines = Object.entries(preferences).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
  );
  writeFileSync(path.join(profile, 'user.js'), lines.join('\n'));
  return desktop.launch('firefox-esr', ['--no-remote', '--profile', profile, address], {
    GNOME_ACCESSIBILITY: '1',
  });
}

/** As `launch` starts it, so that a later host on the same home reaches it by its protocol. */
async function launchConnected(desktop, address, home) {
  installChromium(desktop, []);
  mkdirSync(home, { recursive: true });
  const host = await serveHost({
    env: desktop.env,
    home,
    allow: [{ app: 'chromium', can: ['see', 'launch'] }],
  });
  try {
    const reply = await (await host.agent()).ok('launch', { app: 'chromium', args: [address] });
    const pid = Number(readlinkSync(path.join(home, 'browsers/chromium/SingletonLock')).split('-').at(-1));
    return { window: parseInt(reply.field('window')), close: () => process.kill(-pid, 'SIGKILL') };
  } finally {
    await host.close();
  }
}

/** A desktop with one page open in `browser`. Its host's home is `home`. */
export async function openPage(browser: 'cdp' | 'chromium' | 'firefox', library: keyof typeof SOURCES) {
  const page = await servePage(library);
  const desktop = await startTestDesktop({ gnome: WITHOUT_IBUS });
  const home = path.join(desktop.home, 'twins');
  const launch = {
    cdp: () => launchConnected(desktop, page.address, home),
    chromium: () =>
      desktop.launch(
        'chromium',
        [...testFlags, '--no-first-run', '--force-renderer-accessibility', page.address],
        { ACCESSIBILITY_ENABLED: '1' },
      ),
    firefox: () => launchFirefox(desktop, page.address),
  };
  const app = await launch[browser]();
  await page.ask('model');
  return {
    ...page,
    desktop,
    home,
    window: app.window,
    async close() {
      await app.close();
      page.close();
      await desktop.close();
    },
  };
}

/** For `describeTwins`. With `behind`, the calls are made while another window has the keyboard. */
export async function startPageTwins(browser, library, { behind = false } = {}) {
  const page = await openPage(browser, library);
  const { desktop } = page;
  let nudge = 0;
  const knowsItsPlace = () =>
    desktop.person.move({ x: 500 + (nudge++ % 2), y: 500 }).then(() => page.ask('corner'));
  await vi.waitUntil(knowsItsPlace, { timeout: ANSWER_MS, interval: 50 });
  const callers = callersOn(desktop, { app: '*', actions_per_minute: 100_000 }, () => page.window);
  let cover;
  return {
    fixture: onScreen(page.fixture, desktop, page.window),
    hands: handsOf(desktop),
    async caller(abilities) {
      if (behind) cover ??= await launchFixture(desktop, 'input-log');
      return callers.caller(abilities);
    },
    async close() {
      await callers.close();
      await page.close();
    },
  };
}

/** Every library's jobs in one browser. */
export function pageTwins(browser, { behind = false, isWanted = (_library, _job) => true } = {}) {
  const jobs = { html: htmlCases, antd: antCases, mui: muiCases, editors: editorCases };
  return Object.fromEntries(
    Object.keys(jobs).map((library) => [
      `${library} by ${browser}${behind ? ', behind' : ''}`,
      {
        jobs: jobs[library].filter((job) => isWanted(library, job)),
        start: () => startPageTwins(browser, library, { behind }),
      },
    ]),
  );
}
