import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { readPage } from '../../native/browser/page-tree.ts';
import { WindowPages } from '../../native/browser/window-pages.ts';
import { windowsTitled } from '../rig/desktop.ts';
import { browserBench } from './bench.ts';

const { signal } = new AbortController();
const reach = { refusal: () => undefined };

/** Chromium stands in for an application that lacks `command`: it gets a name that it does not know. */
async function lacking(bench, command) {
  const { send } = WebSocket.prototype;
  const renaming = vi.spyOn(WebSocket.prototype, 'send').mockImplementation(function (text) {
    send.call(this, text.replace(`"${command}"`, '"Browser.unknown"'));
  });
  const browser = await bench.openBrowser();
  const listed = await browser.targets();
  const tab = await browser.attach(listed[0].targetId);
  onTestFinished(async () => {
    renaming.mockRestore();
    await tab.send('Page.setDownloadBehavior', { behavior: 'default' });
    await browser.connection.send('Browser.setDownloadBehavior', { behavior: 'default' });
    browser.connection.close();
  });
  const window = { handle: bench.window, bounds: { x: 0, y: 0, width: 800, height: 600 } };
  const pages = new WindowPages({ browser, window, reach }, listed);
  const request = { expression: `location = '${bench.site.origin}/report'`, userGesture: true };
  const start = vi.fn(() => tab.send('Runtime.evaluate', request));
  return {
    start,
    relent: () => renaming.mockRestore(),
    act: () => pages.act(tab, signal, async () => undefined, start),
    fetch: () => browser.downloads.fetch(tab, bench.host.home, reach, start, AbortSignal.timeout(20_000)),
    note: async () => (await pages.read(tab, signal, (scene) => readPage(scene, false))).children[0].name,
  };
}

describe.each([
  ['the usual profile', [], 'Browser.setDownloadBehavior'],
  ['an incognito window', ['--incognito'], 'Page.setDownloadBehavior'],
])('where %s refuses the download setting', (_profile, flags, command) => {
  const bench = browserBench(() => [], flags);
  const escaped = async () =>
    existsSync(path.join(bench.desktop.home, 'Downloads/report.txt')) ||
    (await windowsTitled(bench.desktop, 'Save File')).length > 0;

  test('`download` says so and presses nothing, and the next action asks again', async () => {
    const { fetch, start, relent, act, note } = await lacking(bench, command);
    await expect(fetch()).rejects.toMatchObject({ code: 'unsupported_action' });
    expect(start).not.toHaveBeenCalled();
    relent();
    await act();
    await expect.poll(note).toMatch(/^Download blocked.*: report.txt$/);
    expect(await escaped()).toBe(false);
  });

  test('an action goes on, and the snapshot tells of a download that it set off', async () => {
    const { act, note } = await lacking(bench, command);
    await act();
    await expect.poll(escaped).toBe(true);
    await expect.poll(note).toMatch(/^Download not blocked.*: report.txt$/);
  });
});
