import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Socket } from 'node:net';
import { Listeners } from '../../native/port/index.ts';
import { windowsTitled } from '../rig/desktop.ts';
import { browserBench } from './bench.ts';

/** Chromium stands in for an application that lacks `commands`: it gets names that it does not know. */
async function lacking(bench, commands) {
  const { write } = Socket.prototype;
  const renaming = vi.spyOn(Socket.prototype, 'write').mockImplementation(function (data, ...more) {
    return write.call(
      this,
      typeof data === 'string' ? data.replace(commands, 'Browser.unknown') : data,
      ...more,
    );
  });
  const browser = await bench.openBrowser();
  const tab = await browser.attach((await browser.targets())[0].targetId);
  onTestFinished(() => {
    renaming.mockRestore();
    browser.connection.close();
  });
  const run = (expression) => tab.send('Runtime.evaluate', { expression, userGesture: true });
  await tab.send('Page.navigate', { url: `${bench.site.origin}/exits` });
  const rules = { changes: new Listeners(), state: 'held', downloading: vi.fn() };
  return { browser, tab, run, rules, guard: () => browser.guards.add(tab.id, rules) };
}

describe('where the download setting is refused', () => {
  const bench = browserBench(() => []);
  const setting = /\w+\.setDownloadBehavior/;
  const blob = "URL.createObjectURL(new Blob(['figures'], { type: 'application/zip' }))";
  const saveAs = (address) =>
    `Object.assign(document.createElement('a'), { href: ${address}, download: 'a' }).click()`;

  test.each([
    ['an attachment', "location = '/report'"],
    [
      'an attachment in a frame',
      "document.body.append(Object.assign(document.createElement('iframe'), { src: '/report' }))",
    ],
    ['a link that asks to be saved', saveAs("'/exits'")],
    ['a file that a script made', saveAs(blob)],
    ['a file that a script goes to', `location = ${blob}`],
  ])('%s is stopped where it begins', async (_kind, script) => {
    const { browser, tab, run, guard } = await lacking(bench, setting);
    const begun = vi.fn();
    browser.connection.events.subscribe(({ method }) => method.endsWith('.downloadWillBegin') && begun());
    await guard();
    await run(script);
    await expect.poll(() => tab.blocked).toMatch(/^Download blocked/);
    await run("location = '/private'");
    await expect.poll(() => windowsTitled(bench.desktop, 'Page private')).toHaveLength(1);
    expect(begun).not.toHaveBeenCalled();
    expect(bench.filesWith('figures')).toEqual([]);
  });

  test('`download` says so and presses nothing, and the person downloads once the guard is lifted', async () => {
    const { browser, tab, run, guard, rules } = await lacking(bench, setting);
    await guard();
    const start = vi.fn();
    await expect(browser.downloads.fetch(tab, start, AbortSignal.timeout(20_000))).rejects.toMatchObject({
      code: 'unsupported_action',
    });
    expect(start).not.toHaveBeenCalled();
    rules.state = 'lifted';
    await browser.guards.apply();
    await run(saveAs(blob));
    await expect.poll(() => bench.filesWith('figures')).toEqual([expect.stringContaining('Downloads')]);
  });

  test('and requests cannot be seen either, no action is allowed', async () => {
    const { guard } = await lacking(bench, /\w+\.setDownloadBehavior|Fetch\.enable/);
    await expect(guard()).rejects.toMatchObject({ code: 'unsupported_action' });
  });
});
