import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test as base } from '@playwright/test';
import { serveHost } from '../../rig/agent.ts';
import { startTestDesktop } from '../../rig/desktop.ts';
import { launchOrderForm } from '../../rig/fixtures.ts';
import { startFloor } from './floor.ts';
import { ensurePeers } from './install.mjs';
import { launchOrderPage } from './order-page.ts';
import { startComputerUse, startCua } from './peers.ts';

const allow = [{ app: '*', can: ['see', 'act', 'input'], actions_per_minute: 6000 }];

export const forms = {
  'GTK form': (desktop) => launchOrderForm(desktop, 'gtk', { rows: 8 }),
  'Qt form': (desktop) => launchOrderForm(desktop, 'qt', { rows: 5 }),
  'Chromium page': launchOrderPage,
};

export const applications = {
  'GTK widget factory': (desktop) => desktop.launch('gtk3-widget-factory'),
  'Mousepad (GTK)': (desktop) => desktop.launch('mousepad', ['--disable-server']),
  'FeatherPad (Qt)': (desktop) => desktop.launch('featherpad', ['--standalone']),
  'Chromium page': launchOrderPage,
};

/** Each contestant gets an instance of its own, so that none warms an application up, or slows it, for another. */
export async function withInstances({ desktop, agent }, launch, names, work) {
  const apps = {};
  try {
    for (const name of names) apps[name] = await launch(desktop);
    // A new window may have the handle of one that has closed, which Deskhand refuses until it is listed.
    await agent.ok('list_windows');
    return await work(apps);
  } finally {
    await Promise.all(Object.keys(apps).map((name) => apps[name].close()));
  }
}

function closing(start) {
  return async ({ desktop }, use) => {
    const started = await start(desktop.env);
    await use(started);
    await started.close();
  };
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async desktop({}, use) {
    ensurePeers();
    const desktop = await startTestDesktop({ width: 1366, height: 900 });
    // Spinners in several instances would use up the processor.
    const settings = path.join(desktop.env.XDG_CONFIG_HOME, 'gtk-3.0');
    mkdirSync(settings);
    writeFileSync(path.join(settings, 'settings.ini'), '[Settings]\ngtk-enable-animations=false\n');
    await use(desktop);
    await desktop.close();
  },
  host: closing((env) => serveHost({ env, allow })),
  agent: async ({ host }, use) => use(await host.agent()),
  cua: closing(startCua),
  computerUse: closing(startComputerUse),
  floor: closing(startFloor),
});
