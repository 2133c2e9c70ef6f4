import path from 'node:path';
import { _electron, chromium, expect } from '@playwright/test';
import { ensureElectron } from '../../build/setup/electron.mjs';
import { packageRoot } from '../../native/helper/package-root.ts';
import { connectAgent } from './agent.ts';

/** Chromium's sandbox refuses to run as root. */
export const sandboxArguments = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

/** The real Electron application on a test desktop, with its host inside it. */
export async function launchConsole(
  desktop,
  { home = path.join(desktop.home, 'deskhand'), args = [], env = {} } = {},
) {
  const app = await _electron.launch({
    executablePath: ensureElectron(),
    args: [...sandboxArguments, packageRoot, ...args],
    env: { ...desktop.env, DESKHAND_HOME: home, DESKHAND_PORT: '0', ...env },
    colorScheme: null,
  });
  app.context().setDefaultTimeout(30_000);
  const pageErrors = [];
  app.context().on('weberror', (error) => pageErrors.push(error.error().message));
  app.context().on('console', (message) => message.type() === 'error' && pageErrors.push(message.text()));
  // The menu is set once the host listens.
  await expect
    .poll(() => app.evaluate(({ Menu }) => Menu.getApplicationMenu()?.items[0].label), { timeout: 60_000 })
    .toBe('Deskhand');

  const pagesAt = (name) => app.windows().filter((page) => page.url().includes(`/${name}.html`));
  /** Waits for the window that shows `index`, `prompt` or `banner`. */
  async function pageAt(name) {
    await expect
      .poll(() => pagesAt(name).length, { message: `the ${name} window`, timeout: 30_000 })
      .toBeGreaterThan(0);
    return pagesAt(name)[0];
  }

  /** Every window that shows, overlays included. */
  const windows = () =>
    app.evaluate(({ BaseWindow }) =>
      BaseWindow.getAllWindows()
        .filter((window) => window.isVisible())
        .map((window) => ({
          handle: window.getNativeWindowHandle().readUInt32LE(),
          title: window.getTitle(),
          bounds: window.getContentBounds(),
          focused: window.isFocused(),
        })),
    );

  return {
    app,
    home,
    pageErrors,
    pagesAt,
    pageAt,
    windows,
    overlays: async () => (await windows()).filter(({ title }) => title === 'Deskhand overlay'),
    agent: (options?) => connectAgent(home, options),
    /** The middle of an element, on the screen. */
    async placeOf(locator) {
      const title = await locator.page().title();
      await expect.poll(async () => (await windows()).map((window) => window.title)).toContain(title);
      const { bounds } = (await windows()).find((window) => window.title === title);
      const { x, y, width, height } = await locator.boundingBox();
      return { x: Math.round(bounds.x + x + width / 2), y: Math.round(bounds.y + y + height / 2) };
    },
    /** Takes the place of the save dialog for the download that `start` sets off. */
    async download(file, start) {
      const saving = await app.evaluateHandle(({ session }, file) => {
        const done = new Promise((resolve) =>
          session.defaultSession.once('will-download', (_event, item) => {
            item.setSavePath(file);
            item.once('done', (_event, state) => resolve(state));
          }),
        );
        return { done };
      }, file);
      await start();
      expect(await saving.evaluate(({ done }) => done)).toBe('completed');
      return file;
    },
    close: () => app.close(),
  };
}

/** The system's Chromium or Edge, on the test desktop if one is given, else headless. */
export function launchChromium(desktop?) {
  return chromium.launch({
    ...(process.platform === 'win32' ? { channel: 'msedge' } : { executablePath: '/usr/bin/chromium' }),
    headless: !desktop,
    env: desktop && { ...desktop.env, ACCESSIBILITY_ENABLED: '1' },
  });
}
