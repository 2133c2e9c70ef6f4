import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { CANARY } from '../../native/port/order-form-spec.ts';
import { writePolicy } from '../rig/agent.ts';
import { launchChromium, launchConsole } from '../rig/console.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { everythingUnder, framesInVideo, rewriteLog, writeRecording } from '../rig/recordings.ts';
import {
  approve,
  button,
  chooseFromMenu,
  expect,
  expectAccessible,
  expectOnlyText,
  goTo,
  HOSTILE,
  test,
} from './fixtures.ts';

const TYPED = 'Ada Lovelace';
const REFUSED = 'canary-typed-secret';

const selectedStep = (page) =>
  page.getByRole('listbox', { name: 'Steps' }).getByRole('option', { selected: true });
const show = (page, name) => page.getByRole('radio', { name, exact: true }).click();

/** What the console and an exported page must both do with the recording that the first test makes. */
async function review(page, name) {
  await expect(selectedStep(page)).toContainText('hard_denied');
  await expect(page.getByText('is a password field')).toBeVisible();

  await page.getByRole('listbox').press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await expect(selectedStep(page)).toContainText('edit "Customer"');
  await expect(page.getByText(TYPED)).toBeVisible();
  await expect(page.locator('.picture-mark')).toBeVisible();
  await expect(page.locator('.picture-point')).toBeVisible();
  await expect(page.getByRole('radio', { name: 'Details' })).toBeInViewport();
  await expectOnlyText(page);
  await expectAccessible(page, name);

  await show(page, 'Tree');
  await expect(page.locator('.tree [aria-current]')).not.toContainText(TYPED);
  await page.getByRole('listbox').press('ArrowRight');
  await expect(page.getByRole('img', { name: /The window after step/ })).toBeVisible();
  await expect(page.locator('.tree [aria-current]')).toContainText(TYPED);
  await page.keyboard.press('ArrowRight');
  await expect(page.getByRole('img', { name: /pixels changed/ })).toBeVisible();
  await expectAccessible(page, `${name}-difference`);
  await show(page, 'Provenance');
  await expect(page.getByText(/^order-form-gtk \(\d+\)$/)).toBeVisible();

  await show(page, 'Video');
  const video = page.locator('video');
  await expect.poll(() => video.evaluate(({ videoWidth }) => videoWidth)).toBeGreaterThan(300);
  await expect(selectedStep(page)).toContainText('edit "Customer"');
  await video.evaluate((video) => video.play());
  await expect(selectedStep(page)).not.toContainText('edit "Customer"');
  await video.evaluate((video) => video.pause());
  await expectAccessible(page, `${name}-video`);
}

test('a run is recorded, reviewed, exported, opened in Chromium and imported', async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  await goTo(page, 'Recordings');
  await expectAccessible(page, 'no-recordings');
  await goTo(page, 'Live');
  const [{ window }, agent] = await Promise.all([
    launchOrderForm(desktop, 'gtk', { title: HOSTILE }),
    connect('clerk'),
  ]);
  await approve(page, agent, { task: 'Enter an order for Ada', windows: [window] }, (request) =>
    request.getByLabel('Record').selectOption('With video'),
  );
  await expect(page.getByText(/steps, with video/)).toBeVisible();
  await expect((await deskhand.pageAt('banner')).locator('body')).toContainText('recording');
  await expectAccessible(page, 'live-recording');
  await page.getByRole('link', { name: 'Open in the viewer' }).click();

  await agent.ok('snapshot', { window });
  await agent.ok('type', { window, selector: 'edit[name=Customer]', text: TYPED });
  await expect(selectedStep(page)).toContainText('edit "Customer"');
  await agent.ok('click', { window, selector: '[name="Gift wrap"]' });
  await agent.call('type', { window, selector: 'edit[name=Password]', text: REFUSED });
  await agent.ok('click', { window, selector: 'button[name=Submit]' });
  await agent.ok('release');

  await goTo(page, 'Recordings');
  const listed = page.getByRole('list', { name: 'Recordings' }).getByRole('listitem');
  await page.getByRole('searchbox').fill('clerk order-form');
  await page.getByLabel('Outcome').selectOption('Completed');
  await expect(page.getByText('No recording fits')).toBeVisible();
  await page.getByLabel('Outcome').selectOption('Failed');
  await page.getByLabel('To', { exact: true }).fill('2001-01-01');
  await expect(listed).toHaveCount(0);
  await page.getByLabel('To', { exact: true }).clear();
  await listed.getByRole('link').click();
  await review(page, 'viewer');

  const saved = (name, item) =>
    deskhand.download(path.join(desktop.home, name), () => chooseFromMenu(page, 'Export', item));
  const [html, zip] = [await saved('run.html', 'HTML'), await saved('run.zip', 'zip')];
  const browser = await launchChromium();
  try {
    const exported = await (
      await browser.newContext({ offline: true, viewport: { width: 1500, height: 800 } })
    ).newPage();
    const errors = [];
    exported.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await exported.goto(pathToFileURL(html).href);
    await review(exported, 'export');
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }

  await goTo(page, 'Recordings');
  await page.locator('input[type=file]').setInputFiles(zip);
  await button(page, 'Verify').click();
  await expect(page.getByRole('main').getByText('The recording is intact')).toBeVisible();

  await goTo(page, 'Audit');
  await page.getByRole('searchbox').fill('clerk');
  await expect(page.getByRole('row').filter({ hasText: 'text redacted' })).toHaveCount(2);
  await expectAccessible(page, 'audit');
  await page.getByLabel('Show').selectOption('Refused or failed');
  await expect(page.getByRole('row')).toHaveText([/Outcome/, /hard_denied/]);
  expect(
    readFileSync(await saved('audit.csv', 'CSV'), 'utf8')
      .trim()
      .split('\n'),
  ).toHaveLength(2);

  const files = everythingUnder(deskhand.home) + readFileSync(html, 'latin1');
  expect([CANARY, REFUSED, TYPED].map((text) => files.includes(text))).toEqual([false, false, true]);
  expect(everythingUnder(path.join(deskhand.home, 'audit'))).not.toContain(TYPED);
});

test('the Live page starts and ends a recording; damaged ones open, and can be pinned and deleted', async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  const [{ window }, agent] = await Promise.all([launchOrderForm(desktop, 'gtk'), connect()]);
  await approve(page, agent, { windows: [window] });
  await chooseFromMenu(page, 'Record', 'Steps and pictures');
  await expect(page.getByText('0 steps')).toBeVisible();
  await agent.ok('snapshot', { window });
  await button(page, 'End recording').click();
  await expect(button(page, 'Record')).toBeVisible();

  const damaged = await writeRecording(path.join(deskhand.home, 'recordings', 'damaged'), {
    title: 'Tampered with',
  });
  rewriteLog(damaged, (log) => log.toString().replace('Item 1', 'Item 9'));
  await goTo(page, 'Recordings');
  await expect(page.getByRole('listitem').filter({ hasText: 'A test' })).toContainText(/1 step.*Unfinished/);
  await expectAccessible(page, 'recordings');
  const row = page.getByRole('listitem').filter({ hasText: 'Tampered with' });
  await expect(row).toContainText('Damaged');
  await row.getByRole('link').click();
  await expect(page.getByRole('alert').first()).toContainText('Line 4 of the log was changed');
  await expect(page.getByRole('listbox').getByRole('option')).toHaveCount(3);

  await goTo(page, 'Recordings');
  await button(row, 'Pin').click();
  await expect(button(row, 'Delete')).toBeDisabled();
  await button(row, 'Pin').click();
  await button(row, 'Delete').click();
  await button(row, 'Delete for good').click();
  await expect(row).toHaveCount(0);
  await expect(
    page.getByText(/Recordings take .* the audit log [1-9].* The disk has [1-9].* free/),
  ).toBeVisible();
  await expect(page.getByLabel('Days to keep recordings')).toHaveValue('');
  await expectAccessible(page, 'retention');
  await page.getByLabel('Days to keep recordings').fill('7');
  await button(page, 'Save and apply').click();
  await expect
    .poll(async () => readFileSync(path.join(deskhand.home, 'retention.json'), 'utf8'))
    .toContain('"max_age_days": 7');
});

test('started in the tray with no ffmpeg, the console makes video itself, which outlives a crash', async ({
  desktop,
}) => {
  const home = path.join(desktop.home, 'no-ffmpeg');
  writePolicy(home, [{ app: 'order-form-gtk', can: ['see', 'record'] }]);
  const [deskhand, { window }] = await Promise.all([
    launchConsole(desktop, { home, args: ['--background'], env: { PATH: home } }),
    launchOrderForm(desktop, 'gtk'),
  ]);
  const agent = await deskhand.agent();
  const framesIn = (folder) => framesInVideo(path.join(folder, 'video', '00001.webm'));
  const film = async () => {
    const folder = (await agent.ok('recording', { action: 'start', window, video: true })).field('path');
    await expect(() => expect(framesIn(folder)).toBeGreaterThan(5)).toPass({
      timeout: 30_000,
      intervals: [500],
    });
    return folder;
  };
  try {
    expect(await deskhand.windows()).toEqual([]);
    const finished = await film();
    expect((await agent.ok('recording', { action: 'stop' })).field('state')).toBe('stopped');
    expect(readFileSync(path.join(finished, 'trajectory.jsonl'), 'utf8')).toContain('video_sealed');
    expect(framesIn(finished)).toBeGreaterThan(10);
    const cutShort = await film();
    deskhand.app.process().kill('SIGKILL');
    expect(framesIn(cutShort)).toBeGreaterThan(5);
  } finally {
    await Promise.all([agent.close(), deskhand.close()]);
  }
});
