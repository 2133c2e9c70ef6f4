import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { writeRecording } from '../rig/recordings.ts';
import { test } from './browser-fixtures.ts';
import { approve, button, expect, expectAccessible, goTo } from './fixtures.ts';

const rule = { app: 'order-form', can: ['see', 'act', 'input', 'launch'], record: true };
const listedIn = (page) => page.getByRole('list', { name: 'Recordings', exact: true }).getByRole('listitem');
const selectedIn = (page) =>
  page.getByRole('listbox', { name: 'Steps' }).getByRole('option', { selected: true });
const look = (page, name) => page.getByRole('radio', { name, exact: true });

test('damage shows on opening and stays in the list; a failure is found whatever followed', async ({
  page,
  host,
}) => {
  const folder = await writeRecording(path.join(host.home, 'recordings', 'swapped'), { title: 'Swapped' });
  writeFileSync(path.join(folder, 'frames', readdirSync(path.join(folder, 'frames'))[0]), 'another');
  await host.allow(rule);
  const [failing, leaving] = await Promise.all(['failing', 'leaving'].map(host.agent));
  for (const agent of [failing, leaving]) await agent.ok('snapshot', { window: host.window });
  await failing.call('snapshot', { window: 1 });
  const { grants } = host.operator.state.sessions.find(({ client }) => client === 'failing');
  await host.operator.call('revokeGrant', { grantId: grants[0].id });
  await Promise.all([failing.close(), leaving.close()]);
  await expect.poll(() => host.engine.recorder.library.live.size).toBe(0);

  await goTo(page, 'Recordings');
  const row = (text) => listedIn(page).filter({ hasText: text });
  await expect(row('leaving')).toContainText('Disconnected');
  await expect(row('Swapped')).toContainText('Not checked');
  await expect(row('Swapped').locator('.tone-good')).toHaveCount(0);
  await row('Swapped').getByRole('link').click();
  await expect(page.getByRole('alert')).toContainText('was changed after it was recorded');
  await expect(page.locator('.recording-heading')).toContainText('Damaged');
  await expectAccessible(page, 'damaged');
  await page.goBack();
  await expect(row('Swapped')).toContainText('Damaged');
  await expectAccessible(page, 'outcomes');

  await page.getByLabel('Outcome').selectOption('Failed');
  await expect(listedIn(page)).toHaveText([/1 failed.*failing/]);
  for (const back of [() => page.goBack(), () => page.getByLabel('All recordings').click()]) {
    await listedIn(page).getByRole('link').click();
    await expect(selectedIn(page)).toContainText('missing_window');
    await back();
    await expect(page.getByLabel('Outcome')).toHaveValue('failed');
  }
});

test('the viewer keeps its place, steps by keys, names keys, zooms and pans', async ({ page, host }) => {
  await host.allow(rule);
  const agent = await host.agent();
  const window = parseInt((await agent.ok('launch', { app: 'order-form' })).field('window'));
  await agent.ok('type', { window, selector: 'edit[name=Customer]', text: 'Ada' });
  await agent.ok('press', { window, keys: 'ctrl+a' });
  await agent.ok('release');
  await goTo(page, 'Recordings');
  await listedIn(page).getByRole('link').click();
  await expect(page.locator('.recording-heading')).toContainText(/Intact\s*Completed/);
  const length = (await page.locator('.timeline-clock').innerText()).split(' / ')[1];
  await expect(page.locator('.recording-heading')).toContainText(` · ${length} · `);

  await page.getByRole('option', { name: /Confirmed launch/ }).click();
  await look(page, 'Before').click();
  await expect(page.getByText('There was no window before this step.')).toBeVisible();
  await page.keyboard.press('ArrowDown');
  await expect(selectedIn(page)).toContainText('type');
  await page.keyboard.press('ArrowDown');
  await expect(selectedIn(page)).toContainText(/press\s*ctrl\+a/);
  await page.reload();
  await expect(selectedIn(page)).toContainText('press');
  await expect(look(page, 'Before')).toBeChecked();

  await look(page, 'Action').click();
  const picture = page.getByRole('img', { name: /The window before/ });
  const { width } = await picture.boundingBox();
  await button(page, 'Zoom in').click({ clickCount: 3 });
  expect((await picture.boundingBox()).width / width).toBeCloseTo(1.5 ** 3, 1);
  await expect(page.locator('.picture-mark')).toBeInViewport();
  await expectAccessible(page, 'zoomed');
  const { y } = await picture.boundingBox();
  const frame = await page.getByRole('group', { name: 'The picture' }).boundingBox();
  const middle = [frame.x + frame.width / 2, frame.y + frame.height / 2];
  await page.mouse.move(...middle);
  await page.mouse.down();
  await page.mouse.move(middle[0], middle[1] - 60, { steps: 3 });
  await page.mouse.up();
  expect((await picture.boundingBox()).y).toBeCloseTo(y - 60, -1);
  await page.keyboard.press('0');
  expect((await picture.boundingBox()).width).toBeCloseTo(width, 0);
});

test('a step that is not on film is marked', async ({ page, host }) => {
  host.engine.recorder.encoders.splice(0, 1, { check: () => new Promise(() => undefined) });
  const agent = await host.agent();
  await approve(page, agent, { windows: [host.window] }, (request) =>
    request.getByLabel('Record').selectOption('With video'),
  );
  await agent.ok('type', { window: host.window, selector: 'edit[name=Customer]', text: 'Ada' });
  await agent.ok('release');
  await goTo(page, 'Recordings');
  await listedIn(page).getByRole('link').click();
  await expect(page.getByText('The video has gaps, and does not show 1 step.')).toBeVisible();
  await expect(page.getByRole('option', { name: /Not on film/ })).toContainText('type');
});

test('lowering retention first says what will go', async ({ page, host }) => {
  for (const title of ['Older', 'Newer']) {
    const folder = await writeRecording(path.join(host.home, 'recordings', title), { title });
    mkdirSync(path.join(folder, 'video'));
    writeFileSync(path.join(folder, 'video', '00001.webm'), Buffer.alloc(700_000));
  }
  await goTo(page, 'Recordings');
  await page.getByLabel('Megabytes for recordings').fill('1');
  await button(page, 'Save and apply').dblclick();
  await expect(page.getByRole('list', { name: 'Recordings that would go' })).toHaveText(/^[^·]*· Older$/);
  await expectAccessible(page, 'retention-question');
  expect(readdirSync(path.join(host.home, 'recordings'))).toHaveLength(2);
  await button(page, 'Save and delete').click();
  await expect(listedIn(page)).toHaveText([/Newer/]);
});

test('an auditor filters by agent, and follows a call to its approval, at 800 px', async ({ page, host }) => {
  const agents = await Promise.all(['bot', 'bot-2'].map(host.agent));
  for (const agent of agents) {
    await approve(page, agent, { windows: [host.window], minutes: 7 });
    await agent.ok('snapshot', { window: host.window });
  }
  host.engine.recorder.audit.write({
    kind: 'call',
    event: 'x'.repeat(60),
    client: 'c'.repeat(64),
    app: 'a'.repeat(80),
    detail: 'd'.repeat(300),
    outcome: 'confirmation_cancelled',
  });
  await page.setViewportSize({ width: 800, height: 600 });
  await goTo(page, 'Audit');
  await expect(page.getByRole('cell', { name: 'c'.repeat(64) })).toBeVisible();
  expect(await page.getByRole('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);

  await page.getByLabel('Agent').selectOption('bot');
  await page.reload();
  const rows = page.getByRole('row');
  await expect(rows).toHaveCount(6);
  await rows.filter({ hasText: 'snapshot' }).getByRole('button').click();
  const story = page.getByRole('list', { name: /The story of grant/ });
  await expect(story).toContainText(/granted by \S+ \(browser console 1\): order-form: see, act.*7 min/);
  await button(page, 'Stop').click();
  await expect(rows.nth(1)).toContainText('stopped');
  await expect(story).toBeVisible();
  await expectAccessible(page, 'audit-800');
  await page.getByRole('link', { name: /^g-/ }).click();
  await expect(rows).toHaveText([/Outcome/, /snapshot/, /request_access/, /granted/]);
});
