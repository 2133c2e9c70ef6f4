import { mkdirSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { attachToHost } from '../../host/client/attach.ts';
import { launchConsole } from '../rig/console.ts';
import { startTestDesktop } from '../rig/desktop.ts';

export { expect };

export const HOSTILE = '<img src=x onerror=window.pwned=1></script><b>bold';

let clients = 0;

/** One desktop and one console serve all tests. Each test has its own agents and applications. */
export const test = base.extend({
  sharedDesktop: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const desktop = await startTestDesktop();
      await use(desktop);
      await desktop.close();
    },
    { scope: 'worker' },
  ],
  deskhand: [
    async ({ sharedDesktop }, use) => {
      const deskhand = await launchConsole(sharedDesktop);
      await use(deskhand);
      await deskhand.close();
    },
    { scope: 'worker', timeout: 90_000 },
  ],
  async desktop({ sharedDesktop }, use) {
    const apps = [];
    const launch = async (...args) => apps[apps.push(await sharedDesktop.launch(...args)) - 1];
    await use({ ...sharedDesktop, launch });
    await Promise.all(apps.map((app) => app.close()));
  },
  /** The console's main window, on the Live page. */
  async page({ deskhand }, use) {
    const page = await deskhand.pageAt('index');
    await goTo(page, 'Live');
    await use(page);
    expect(deskhand.pageErrors.splice(0)).toEqual([]);
  },
  /** Connects agents. Afterwards they are gone, and so are any Stop and standing rules. */
  async connect({ deskhand }, use) {
    const agents = [];
    await use(
      async (client = `agent-${++clients}`) => agents[agents.push(await deskhand.agent({ client })) - 1],
    );
    await Promise.all(agents.map((agent) => agent.close()));
    const { operator, close } = await attachToHost(deskhand.home);
    const { policy } = await new Promise((resolve) => operator.subscribe(resolve));
    await operator.call('resume', {});
    if (policy.rules.length) await operator.call('saveRules', { revision: policy.revision, rules: [] });
    await close();
  },
});

export async function goTo(page, title) {
  await page.getByRole('navigation').getByRole('link', { name: title }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(title);
}

export const requestIn = (page) => page.getByRole('complementary', { name: 'Requests' });
export const button = (scope, name) => scope.getByRole('button', { name, exact: true });

export async function chooseFromMenu(page, menu, item) {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: item }).click();
}

/** Has `agent` ask, and allows it in the main window, after `adjust` has had the request. */
export async function approve(page, agent, request, adjust?) {
  const asking = agent.ok('request_access', { task: 'A test', ...request });
  await adjust?.(requestIn(page));
  await button(requestIn(page), 'Allow').click();
  return asking;
}

/** Runs axe in light and in dark. With DESKHAND_SCREENSHOTS set to a folder, it also leaves pictures there. */
export async function expectAccessible(page, name) {
  const folder = process.env.DESKHAND_SCREENSHOTS;
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    // Electron cannot open the spare page that axe otherwise uses.
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (colorScheme === 'dark' ? axe.withRules(['color-contrast']) : axe).analyze();
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    expect(found, `${name} in ${colorScheme}`).toEqual([]);
    if (!folder) continue;
    mkdirSync(folder, { recursive: true });
    await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
  }
  await page.emulateMedia({ colorScheme: null });
}

export async function expectOnlyText(page) {
  await expect(page.getByText(HOSTILE).first()).toBeVisible();
  await expect(page.locator('img[src=x], b')).toHaveCount(0);
  expect(await page.evaluate(() => window.pwned)).toBeUndefined();
}
