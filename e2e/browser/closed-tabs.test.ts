import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tabsOf } from '../../native/browser/tab-commands.ts';
import { shortId, WindowPages } from '../../native/browser/window-pages.ts';
import { Listeners } from '../../native/port/index.ts';
import { browserBench } from './bench.ts';

const bench = browserBench(() => [], ['--incognito']);
const { signal } = new AbortController();
const reach = { refusal: () => undefined };

const run = (tab, expression) => tab.send('Runtime.evaluate', { expression, userGesture: true });

/** A tab can close between its listing and its use. Through the host that is a race, so this keeps the listing. */
async function listedThenClosed() {
  const browser = await bench.openBrowser();
  onTestFinished(() => browser.connection.close());
  const closed = await browser.attach((await browser.targets())[0].targetId);
  await run(closed, `open('${bench.site.origin}/files', '', 'noopener')`);
  await expect.poll(async () => (await browser.targets())[1]?.title).toBe('Page files');
  const listed = await browser.targets();
  const left = await browser.attach(listed[1].targetId);
  const gone = browser.connection.next(
    ({ method, params }) =>
      (method === 'Target.targetDestroyed' && params.targetId === closed.id) || undefined,
    signal,
  );
  await browser.connection.send('Target.closeTarget', { targetId: closed.id });
  await gone;

  const window = { handle: bench.window, title: 'Not yet retitled' };
  browser.noteShowing(window, closed);
  const tabsAmong = (pages) => tabsOf(new WindowPages({ browser, window, reach }, pages));
  return { browser, listed, closed, left, tabsAmong };
}

test('the tab that is left is taken to show', async () => {
  const { listed, left, tabsAmong } = await listedThenClosed();
  // As in a covered window, it cannot say that it is visible.
  await left.setAwake(true);
  expect((await tabsAmong(listed).list(signal)).find(({ showing }) => showing).id).toBe(shortId(left.id));
  await expect(tabsAmong([listed[0]]).list(signal)).rejects.toMatchObject({ code: 'missing_window' });
});

test('the closed tab is not found, whatever is asked of it', async () => {
  const { listed, closed, tabsAmong } = await listedThenClosed();
  const { html, activity, actions } = tabsAmong(listed);
  for (const ask of [html, activity, actions.select, actions.close])
    await expect(ask(closed.id, signal)).rejects.toMatchObject({ code: 'not_found' });
});

test("an incognito window's downloads are set through the tab that is left", async () => {
  const { browser, listed, left } = await listedThenClosed();
  vi.spyOn(browser, 'targets').mockResolvedValue(listed);
  const start = () => run(left, "location = '/report'");
  await browser.guards.add(left.id, { changes: new Listeners(), state: 'held' });
  const file = await browser.downloads.fetch(left, start, AbortSignal.timeout(20_000));
  await file.keep(`${bench.host.home}/kept`);
  expect(readFileSync(`${bench.host.home}/kept`, 'utf8')).toBe('figures');
});

// Chromium answers such a navigation as if it had begun well.
test('an agent is not told that a page loaded in a tab that closed first', async () => {
  const { browser, left } = await listedThenClosed();
  await run(left, "open('about:blank', '', 'noopener')");
  await expect.poll(() => browser.targets()).toHaveLength(2);
  const { call } = await bench.agent();
  const url = `${bench.site.origin}/held`;
  const going = call('browser', { action: 'navigate', tab: shortId(left.id), url });
  await expect.poll(() => bench.site.held).toHaveLength(1);
  await browser.connection.send('Target.closeTarget', { targetId: left.id });
  bench.site.held.pop();
  expect((await going).text).toContain('not_found');
});

test('a tab that closes as it is sent anywhere says that the page did not load', async () => {
  const { browser, listed, closed, tabsAmong } = await listedThenClosed();
  vi.spyOn(browser, 'attach').mockResolvedValue(closed);
  for (const to of ['reload', 'back', { url: `${bench.site.origin}/files` }])
    await expect(tabsAmong(listed).actions.navigate(closed.id, to, signal)).rejects.toMatchObject({
      code: 'target_unavailable',
    });
});
