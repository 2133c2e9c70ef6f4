import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectToHost } from '../../host/client/connect.ts';
import { windowsTitled } from '../rig/desktop.ts';
import { browserBench, named } from './bench.ts';
import { send } from './site.ts';

const bench = browserBench(() => []);
const button = (script) => `<button onclick="${script}">Go</button>`;
const attachment = (words, afterMs = 0) =>
  bench.site.add((_request, response) =>
    setTimeout(
      () => response.writeHead(200, { 'content-disposition': 'attachment; filename=a.txt' }).end(words),
      afterMs,
    ),
  );
const blob = (words) => `window.URL.createObjectURL(new Blob(['${words}']))`;
const saveAs = (address) =>
  `Object.assign(document.createElement('a'), { href: ${address}, download: 'a.txt' }).click()`;
const asked = () => expect.poll(() => bench.state.prompts).toHaveLength(1);

describe('a download', () => {
  const routes = {
    'a link': (words) => `<a href="${attachment(words)}">Go</a>`,
    'a new tab': (words) => `<a target=_blank href="${attachment(words)}">Go</a>`,
    'a popup': (words) => button(`open('${attachment(words)}', '', 'popup,noopener')`),
    'a frame of another origin': (words) =>
      `<iframe src="${bench.site.other}${bench.site.add(`<a href="${attachment(words)}">Go</a>`)}"></iframe>`,
    'a script': (words) => button(saveAs(blob(words))),
  };

  test.each(Object.keys(routes))('by %s is saved only once it is approved', async (route) => {
    const { ok, go, plain } = await bench.agent();
    await go(bench.site.add(routes[route](route)));
    await ok('click', named('Go'));
    await asked();
    await expect.poll(() => bench.filesWith(route)).toEqual([]);
    expect(await bench.answer('allow')).toMatchObject({ risk: 'downloading' });
    const saved = [expect.stringMatching(/sessions.*a( \(\d\))?\.txt$/)];
    await expect.poll(() => bench.filesWith(route)).toEqual(saved);
    await expect.poll(async () => (await plain.ok('list_windows')).text).toContain(bench.filesWith(route)[0]);
  });

  test('that starts 6 s after the click asks too, and a denial leaves nothing', async () => {
    const { ok, go } = await bench.agent();
    await go(bench.site.add(button(`setTimeout(() => (location = '${attachment('late')}'), 6000)`)));
    await ok('click', named('Go'));
    await bench.answer('deny');
    await expect.poll(async () => (await ok('snapshot')).text).toContain('A download was discarded');
    expect(bench.filesWith('late')).toEqual([]);
  });

  test.each([
    ['allow', 'completed', 1, 0],
    ['deny', 'discarded', 0, 0],
    ['deny', 'discarded', 0, 4000],
  ])(
    "at a run's last step is waited for (%s, %s, %i files, after %i ms)",
    async (decision, ending, files, afterMs) => {
      const { go, plain } = await bench.agent();
      await go(bench.site.add(`<a href="${attachment(decision, afterMs)}">Go</a>`));
      // A run asks only while a console is there to answer.
      const console = await connectToHost(bench.host.home, { role: 'operator', consolePid: process.pid });
      onTestFinished(() => void console.destroy());
      const action = { type: 'Invoke', scope: 'page', selector: '>> [name=Go]' };
      const phases = [
        { name: 'get', mount: ['page'], steps: [{ intent: 'Get', action, expect: { type: 'Always' } }] },
      ];
      const anchors = { page: { type: 'Browser', process: 'chromium', selector: '[name^=Page]' } };
      const run = plain.call('workflow', {
        action: 'run',
        yaml: JSON.stringify({ name: 'get', anchors, phases }),
      });
      await asked();
      await plain.call('wait_for', { window: bench.window, ...named('Never'), timeout_ms: 300 });
      await bench.answer(decision);
      expect((await run).text).toContain(ending);
      await expect.poll(() => bench.filesWith(decision)).toHaveLength(files);
    },
  );

  test('at an address that is launched asks too', async () => {
    const { plain } = await bench.agent();
    const launched = await plain.ok('launch', {
      app: 'chromium',
      args: [bench.site.origin + attachment('launched')],
    });
    await bench.answer('deny');
    await bench.closeWindow(parseInt(launched.field('window')));
    await expect.poll(() => bench.filesWith('launched')).toEqual([]);
  });
});

describe('a file picker', () => {
  const field = () =>
    `<input type=file aria-label=File autofocus onchange="this.files[0].text().then((text) => ${send('text')})">`;
  const secret = () => {
    const file = path.join(bench.desktop.home, 'secret.txt');
    writeFileSync(file, 'secret words');
    return file;
  };
  const pickers = () => windowsTitled(bench.desktop, 'Open File');

  test.each([
    ['in the page', (html) => html],
    [
      'in a frame of another origin',
      (html) => `<iframe src="${bench.site.other}${bench.site.add(html)}"></iframe>`,
    ],
  ])('%s does not open by real keys', async (_where, placed) => {
    const { ok, go } = await bench.agent();
    await go(bench.site.add(placed(field())));
    await ok('type', { ...named('File'), text: ' ', route: 'foreground' });
    await ok('wait_for', { selector: '[name^="File picker blocked"]' });
    expect(await pickers()).toEqual([]);
  });

  test("and downloads are the person's during a take-over; a picker that they leave open needs approval", async () => {
    const { go, call, plain } = await bench.agent();
    await go(bench.site.add(`${field()}<a href="${attachment('theirs')}">Go</a>`));
    await call('press', { keys: 'shift', route: 'foreground' });
    await bench.operate('takeOver', 'usual');
    await bench.desktop.run('xdotool', 'key', 'Tab', 'Return');
    await expect
      .poll(() => bench.filesWith('theirs'))
      .toEqual([path.join(bench.desktop.home, 'Downloads/a.txt')]);
    await bench.desktop.run('xdotool', 'key', 'shift+Tab', 'space');
    await expect.poll(pickers).toHaveLength(1);
    await bench.operate('continueSession', 'usual');

    const [window] = await pickers();
    expect((await call('type', { window, text: `${secret()}\n` })).text).toMatch(
      /^permission_denied.*"exec"/,
    );
    const folder = (
      await plain.ok('request_access', {
        task: 'Files',
        apps: ['chromium'],
        can: ['see', 'act', 'input', 'launch'],
      })
    ).field('folder');
    writeFileSync(path.join(folder, 'note.txt'), 'offered words');
    for (const [tool, args] of [
      ['type', { text: path.join(folder, 'note.txt') }],
      ['press', { keys: 'alt+o' }],
    ]) {
      const choosing = call(tool, { window, ...args });
      expect(await bench.answer('allow')).toMatchObject({ risk: expect.stringContaining('choosing a file') });
      await choosing;
    }
    await bench.received('offered words');
  });
});
