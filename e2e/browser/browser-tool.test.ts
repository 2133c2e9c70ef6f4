import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { browserBench, named, testFlags } from './bench.ts';

const can = ['see', 'act', 'input'];
const bench = browserBench(({ origin }) => [
  { app: 'chromium', client: 'limited', can: [...can, 'launch'], origins: [origin] },
  { app: 'chromium', client: 'trusted', can: [...can, 'exec'] },
]);
const { received } = bench;

describe('the browser tool', () => {
  test('takes at most 1 KB of the listing', async () => {
    const { tools } = await (await bench.agent()).plain.client.listTools();
    expect(JSON.stringify(tools.find(({ name }) => name === 'browser')).length).toBeLessThanOrEqual(1024);
  });

  test('opens, selects and closes tabs', async () => {
    const { ok, go } = await bench.agent();
    const first = (await go('/exits')).field('tab').split(' ')[0];
    const second = (await ok('browser', { action: 'open', url: `${bench.site.origin}/dialogs` }))
      .field('tab')
      .split(' ')[0];
    expect((await ok('snapshot')).text).toContain('button "Greet"');
    await ok('browser', { action: 'select', tab: first });
    expect((await ok('snapshot')).text).toContain('hyperlink "Leave"');
    await ok('browser', { action: 'close', tab: second });
    expect((await ok('browser', { action: 'tabs' })).text.split('\n')).toHaveLength(1);
  });

  test('waits for the network', async () => {
    const { ok, go } = await bench.agent();
    await go('/busy');
    const idle = ok('browser', { action: 'idle' }).then(() => bench.site.held.length);
    await expect.poll(() => JSON.stringify(bench.state.sessions)).toContain('browser idle');
    await ok('wait_for', { selector: '[name=Never]', timeout_ms: 800 }).catch(() => undefined);
    bench.site.held.pop().end();
    expect(await idle).toBe(0);
  });

  test('uploads and downloads only what the operator approves', async () => {
    const { ok, call, go, plain } = await bench.agent();
    await go('/files');
    const folder = (
      await plain.ok('request_access', { task: 'Files', apps: ['chromium'], can: [...can, 'launch'] })
    ).field('folder');
    writeFileSync(path.join(folder, 'note.txt'), 'attached words');
    const attach = { action: 'upload', ...named('Attach', 'button') };
    expect((await call('browser', { ...attach, files: [import.meta.filename] })).code).toBe(
      'permission_denied',
    );
    const uploading = ok('browser', { ...attach, files: ['note.txt'] });
    expect(await bench.answer('allow')).toMatchObject({
      risk: 'uploading',
      text: expect.stringContaining('note.txt'),
    });
    await uploading;
    await received('attached words');

    const report = named('Report', 'hyperlink');
    await ok('click', report);
    await ok('wait_for', { selector: '[name^="Download blocked"]' });
    expect(existsSync(path.join(bench.desktop.home, 'Downloads/report.txt'))).toBe(false);
    const downloading = ok('browser', { action: 'download', ...report });
    expect(await bench.answer('allow')).toMatchObject({ risk: 'downloading' });
    expect((await downloading).field('path')).toBe(path.join(folder, 'report.txt'));
    expect(readFileSync(path.join(folder, 'report.txt'), 'utf8')).toBe('figures');
  });

  test('files and scripts need exec, also by the address bar; the console is never reached', async () => {
    const file = path.join(bench.desktop.home, 'local.html');
    writeFileSync(file, '<h1>Local words</h1>');
    const usual = await bench.agent();
    await usual.go('/exits');
    const script = "fetch('/sent',{method:'POST',body:1})";
    for (const args of [
      ...[`file://${file}`, 'chrome://version', `javascript:${script}`].map((url) => ({
        action: 'navigate',
        url,
      })),
      { action: 'script', text: script },
    ])
      expect((await usual.call('browser', args)).code).toBe('permission_denied');
    const bar = { ...named('"Address and search bar"', 'edit'), replace: true };
    expect((await usual.call('type', { ...bar, text: `javascript:${script}\n` })).code).toBe(
      'permission_denied',
    );
    expect(bench.site.sent).toEqual([]);
    await usual.plain.ok('release');

    const trusted = await bench.agent('trusted');
    expect((await trusted.ok('type', { ...bar, text: `file://${file}\n` })).field('route')).toBe(
      'foreground',
    );
    await trusted.ok('wait_for', { text: 'Local words' });
    expect((await usual.call('snapshot')).code).toBe('permission_denied');
    expect((await trusted.ok('browser', { action: 'script', text: '6 * 7' })).field('result')).toBe('"42"');
    const url = new URL(bench.host.consoleUrl).origin;
    expect((await trusted.call('browser', { action: 'navigate', url })).code).toBe('hard_denied');
    await trusted.go('/exits');
  });

  test('refuses a browser with no debugging port, and says how to start one', async () => {
    const profile = `--user-data-dir=${bench.desktop.home}/plain`;
    const { window, close } = await bench.desktop.launch('chromium', [
      ...testFlags,
      profile,
      '--no-first-run',
      bench.site.origin,
    ]);
    expect((await (await bench.agent()).call('browser', { window, action: 'tabs' })).text).toMatch(
      /^unsupported_action.*--remote-debugging-port/s,
    );
    expect((await (await bench.agent('limited')).call('snapshot', { window })).code).toBe(
      'permission_denied',
    );
    await close();
  });
});
