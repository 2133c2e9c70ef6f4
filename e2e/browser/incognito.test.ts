import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { browserBench, named } from './bench.ts';

const bench = browserBench(
  () => [{ app: 'chromium', client: 'trusted', can: ['see', 'act', 'input', 'exec'] }],
  ['--incognito'],
);
const report = named('Report', 'hyperlink');

test('an incognito window downloads only what the operator approves', async () => {
  const { ok, go } = await bench.agent();
  await go('/files');
  await ok('click', report);
  await ok('wait_for', { selector: '[name^="Download blocked"]' });

  const downloading = ok('browser', { action: 'download', ...report });
  await bench.answer('allow');
  expect(readFileSync((await downloading).field('path'), 'utf8')).toBe('figures');
});

test('a tab that is asked for there is not opened in the usual profile', async () => {
  const { call, plain } = await bench.agent();
  const refused = await call('browser', { action: 'open', url: `${bench.site.origin}/dialogs` });
  expect(refused.text).toMatch(/^unsupported_action: .*incognito.*ctrl\+t/s);
  expect((await plain.ok('list_windows')).text.split('\n')).toHaveLength(1);
});

test('it downloads as usual again afterwards, even if the tab that was worked has closed', async () => {
  const { ok, go, plain } = await bench.agent('trusted');
  const first = (await go('/files')).field('tab').split(' ')[0];
  await ok('browser', {
    action: 'script',
    text: "void fetch('/held').then(() => setInterval(() => (location = '/report'), 1000))",
  });
  await expect.poll(() => bench.site.held).toHaveLength(1);
  await ok('press', { keys: 'ctrl+t', route: 'foreground' });
  await expect.poll(async () => (await ok('browser', { action: 'tabs' })).text.split('\n')).toHaveLength(2);
  const second = (await go('/exits')).field('tab').split(' ')[0];
  expect(second).not.toBe(first);
  await ok('browser', { action: 'close', tab: second });
  await plain.ok('release');

  // The page tries until the guard has ended.
  bench.site.held.pop().end();
  // There, Chromium always asks where to save.
  await expect.poll(async () => (await plain.ok('list_windows')).text).toContain('"Save File"');
});
