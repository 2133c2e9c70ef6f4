// What can die under an agent. Each takes a moment, and the options of its scene.
import { expect, onTestFinished } from 'vitest';
import { BANNER } from '../../host/contract/overlay-layout.ts';
import { startVirtualDesktop } from '../../native/index.ts';
import { windowsTitled } from '../rig/desktop.ts';
import { processOn } from '../rig/processes.ts';
import { begin, expectNothingLeft, expectRecordingsReadable } from './scene.ts';

export const deaths = {
  async 'the application'(moment, options) {
    const scene = await begin(moment, options);
    process.kill(scene.app.pid, 'SIGKILL');
    await scene.finish();
    await expect
      .poll(async () => (await scene.agent.call('snapshot', { window: scene.app.window })).code)
      .toBe('missing_window');
    await expect.poll(() => scene.state().sessions[0].windows).toEqual([]);
    await expect.poll(scene.overlays).toEqual([]);
    await expectNothingLeft(scene);
  },

  async 'the client'(moment, options) {
    const scene = await begin(moment, options);
    process.kill(scene.agent.pid, 'SIGKILL');
    await scene.finish();
    await expect.poll(() => scene.state().sessions).toEqual([]);
    await expect.poll(scene.overlays).toEqual([]);
    await expectNothingLeft(scene);
  },

  async 'the helper that sends input'(moment, options) {
    const scene = await begin(moment, options);
    process.kill(processOn(scene.desktop, 'helpers/x11.js'), 'SIGKILL');
    expect([undefined, 'backend_unavailable']).toContain((await scene.finish())?.code);
    await expectNothingLeft(scene);
  },

  async 'the accessibility bus'(moment, options) {
    const scene = await begin(moment, options);
    process.kill(processOn(scene.desktop, 'accessibility.conf'), 'SIGKILL');
    await scene.finish();
    await expectNothingLeft(scene);
  },

  /** Keys, keymap, clipboard and overlays all go with it. So does Electron, and the host inside it. */
  async 'the X server'(moment, options) {
    // Far above the numbers that other servers pick for themselves, so that none takes it meanwhile.
    const display = `:${31_000 + (process.pid % 20_000)}`;
    const scene = await begin(moment, { ...options, display });
    const listing = async () => (await scene.agent.call('list_windows')).code;
    process.kill(processOn(scene.desktop, 'Xvfb'), 'SIGTERM');
    await scene.finish();
    // The client outlives the host, and says that it cannot reach one.
    await expect.poll(listing).toBe(options.host === 'console' ? 'transport_error' : 'desktop_unavailable');
    if (options.host === 'serve') {
      await expect.poll(() => scene.state().desktop.problem).toBeTruthy();
      await expect.poll(() => scene.state().sessions[0].windows).toEqual([]);
      onTestFinished((await startVirtualDesktop({ display })).close);
      await expect.poll(listing).toBeUndefined();
    }
    await expectRecordingsReadable(scene);
  },
};

/** The console's window, a waiting prompt and a banner lose their pages at once, while work goes on. */
export async function killRenderers(moment) {
  const scene = await begin(moment, { host: 'console' });
  const { app } = scene.running;
  // Playwright gives up a page that has crashed, so pages are reached through the main process.
  const inPage = (name, script) =>
    app.evaluate(
      ({ webContents }, [name, script]) => {
        const page = webContents.getAllWebContents().find((one) => one.getURL().includes(`/${name}.html`));
        if (!page || page.isCrashed() || page.isLoading()) return '';
        // A page that goes away meanwhile never answers.
        const unanswered = new Promise((resolve) => setTimeout(resolve, 3000, ''));
        return Promise.race([page.executeJavaScript(script), unanswered]);
      },
      [name, script],
    );
  const words = { index: 'Stop', prompt: 'Still waiting', banner: 'is working here' };
  const expectPages = async (...names) => {
    for (const name of names)
      await expect
        .poll(() => inPage(name, 'document.body.innerText'), { interval: 200 })
        .toContain(words[name]);
  };
  const renderers = () =>
    app.evaluate(({ webContents }) => [
      ...new Set(webContents.getAllWebContents().map((one) => one.getOSProcessId())),
    ]);

  // The window opens minimised, so that it covers no work and the prompt has a window of its own.
  await app.evaluate(({ app }) => {
    app.once('browser-window-created', (_event, window) => {
      window.show = () => (delete window.show, window.showInactive(), window.minimize());
    });
    app.emit('second-instance', {}, []);
  });
  const asker = await scene.connect();
  const ask = () => asker.call('request_access', { task: words.prompt, apps: ['mousepad'], can: ['launch'] });
  ask().catch(() => undefined);
  await expectPages('index', 'prompt', 'banner');
  const killed = await renderers();
  for (const pid of killed) process.kill(pid, 'SIGKILL');
  await expect.poll(async () => (await renderers()).some((pid) => killed.includes(pid))).toBe(false);
  await expectPages('prompt', 'banner');
  await expect
    .poll(async () => (await scene.running.overlays()).map(({ bounds }) => bounds.height))
    .toContain(BANNER.height);
  await expect.poll(() => windowsTitled(scene.desktop, '^Request .* Deskhand Console')).toHaveLength(1);
  expect(Number(await scene.desktop.run('xdotool', 'getactivewindow'))).toBe(scene.app.window);
  await scene.finish();

  expect(scene.state().prompts).toHaveLength(1);
  const deny = '[...document.querySelectorAll("button")].find((one) => one.innerText === "Deny")';
  await expect.poll(() => inPage('prompt', `${deny}.disabled`)).toBe(false);
  inPage('prompt', `${deny}.click()`).catch(() => undefined);
  await expect.poll(() => scene.state().prompts).toEqual([]);
  expect((await ask()).code).toBe('denied');
  await app.evaluate(({ app }) => app.emit('second-instance', {}, []));
  await expectPages('index');
  await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()
      .find((one) => one.webContents.getURL().includes('/index.html'))
      ?.close(),
  );
  await expectNothingLeft(scene);
}
