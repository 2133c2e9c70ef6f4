// The Fleet page, from starting a fleet to deciding about a row. `npm run test:fleet` runs it.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { ensureTemporal } from '../../build/setup/fleet.mjs';
import { test } from '../console/browser-fixtures.ts';
import { freePort } from '../rig/temporal.ts';

const step = (intent, action, more = {}) => ({ intent, action, expect: { type: 'Always' }, ...more });
const at = (name) => ({ scope: 'form', selector: `>> [name=${name}]` });
const workflow = {
  name: 'enter_orders',
  params: [{ name: 'customer' }],
  anchors: { form: { type: 'Root', process: 'order-form', selector: '*' } },
  phases: [
    {
      name: 'order',
      mount: ['form'],
      steps: [
        step('wait for the form', { type: 'Sleep', duration: '1s' }),
        step('enter the customer', { type: 'SetValue', ...at('Customer'), value: '{param.customer}' }),
        step(
          'submit',
          { type: 'Invoke', ...at('Submit') },
          {
            once: true,
            timeout: '1s',
            expect: { type: 'EvalCondition', expr: "param.customer != 'Unknown'" },
          },
        ),
      ],
    },
  ],
};

test.use({ actionTimeout: 60_000, hostEnv: { DESKHAND_DRIVER: 'mock' } });

test('an operator starts a fleet, gives it a sheet, stops and resumes it, and reviews a row', async ({
  host,
  page,
}, info) => {
  process.env.PATH += `${path.delimiter}${path.dirname(ensureTemporal())}`;
  const patiently = expect.configure({ timeout: 90_000 });
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const look = async (name) => {
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    await page.screenshot({ path: info.outputPath(`${name}.png`) });
  };
  const file = path.join(host.home, 'workflows', 'orders.yaml');
  mkdirSync(path.dirname(file));
  writeFileSync(file, JSON.stringify(workflow));
  await page.getByRole('link', { name: 'Fleet' }).click();

  await page.getByLabel('Server').fill(`127.0.0.1:${await freePort()}`);
  await button('Find it').click();
  await patiently(page.getByRole('alert')).toContainText('cannot be reached');
  await look('choose');
  await page.getByLabel('Port').fill(String(await freePort()));
  await button('Start it').click();
  await patiently(page.getByText('3 desktops, 0 at work')).toBeVisible();

  await page.evaluate(
    (hash) => (location.hash = hash),
    `#/workflows?item=${encodeURIComponent(`batch:${file}`)}`,
  );
  const rows = Array.from(
    { length: 90 },
    (_, row) => `A-${row + 1},${row % 12 ? `Customer ${row + 1}` : 'Unknown'}`,
  );
  const buffer = Buffer.from(['order,customer', ...rows].join('\n'));
  await page.locator('input[type=file]').setInputFiles({ name: 'orders.csv', mimeType: 'text/csv', buffer });
  await button('Run in the fleet').click();
  await page.getByRole('link', { name: 'See the fleet' }).click();
  await patiently(page.getByText('Takes no rows', { exact: true })).toHaveCount(3);
  await look('no-rule');
  await host.allow({ app: 'order-form', can: ['see', 'act', 'input'], actions_per_minute: 6000 });

  const batch = page.getByRole('group', { name: 'enter_orders' });
  await patiently(batch).toContainText(/rows a minute · about .* left/);
  // Stop adds rows to review, which have no picture.
  const doubtful = page.getByRole('button', { name: /^A-\d+ .*Submitted/ }).first();
  await patiently(doubtful).toContainText(/-\d+\/\d/);
  await look('running');
  await button('Stop', batch).click();
  await patiently(page.getByText('3 desktops, 0 at work')).toBeVisible();
  await doubtful.click();
  await patiently(page.getByRole('region', { name: 'Rows to review' }).locator('img')).toBeVisible();
  await look('review');
  await button('Mark done').click();
  await patiently(button('Mark done')).toBeHidden();
  await button('Resume', batch).click();
  await button('Stop the pool').click();
  await button('Resume the pool').click();
  await patiently(page.getByText('None is queued.')).toBeVisible();

  const [{ counts }] = await host.operator.call('listRuns', {});
  expect(counts.done + counts.needs_review).toBe(90);
  await button('End this fleet').click();
  await patiently(button('Find it')).toBeEnabled();
});
