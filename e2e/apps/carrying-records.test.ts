import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { step } from '../rig/workflows.ts';
import { stockHeaders, stockRows } from '../tables/stock-rows.ts';
import { openPage } from '../twins/page-fixtures.ts';
import { deskhand } from '../workflows/rig.ts';

test('one workflow reads orders from a page and enters them into a program, with folders and no exec', async () => {
  const page = await openPage('cdp', 'tables');
  onTestFinished(page.close);
  await page.fixture.show('orders');
  const form = await launchOrderForm(page.desktop, 'gtk');
  const [folder, file] = ['out', 'carry.yaml'].map((name) => path.join(page.desktop.home, name));
  mkdirSync(folder);
  const allow = ['chromium', 'order-form-gtk'].map((app) => ({
    app,
    can: ['see', 'act', 'input'],
    folders: { write: [folder] },
  }));
  const host = await serveHost({ env: page.desktop.env, home: page.home, allow });
  onTestFinished(() => host.close());
  const inForm = (selector) => ({ scope: 'form', selector: `>> ${selector}` });
  const phases = [
    {
      name: 'read',
      mount: ['shop'],
      steps: [
        step({ type: 'ExtractTable', scope: 'shop', selector: '>> [role=data grid]', key: 'orders' }),
        step({ type: 'WriteTable', key: 'orders', path: '{param.copy}' }),
      ],
    },
    {
      name: 'enter',
      mount: ['form'],
      for_each: 'orders',
      steps: [
        step({ type: 'SetValue', ...inForm('edit[name=Customer]'), value: '{line.bin}' }),
        step({ type: 'SelectRow', ...inForm('table'), value: 'Item {line.count}' }),
        step({ type: 'Invoke', ...inForm('button[name=Submit]') }, { once: true }),
      ],
    },
  ];
  const anchors = {
    shop: { type: 'Root', process: 'chromium', selector: '*' },
    form: { type: 'Root', process: 'order-form-gtk', selector: '*' },
  };
  writeFileSync(file, JSON.stringify({ name: 'carry', params: [{ name: 'copy' }], anchors, phases }));
  const run = (copy) => deskhand({ DESKHAND_HOME: host.home }, 'run', file, '--param', `copy=${copy}`);

  expect((await run(path.join(folder, '..', 'orders.csv'))).stderr).toContain('permission_denied');
  const { code, stderr } = await run(path.join(folder, 'orders.csv'));
  expect(code, stderr).toBe(0);
  const orders = stockRows(6);
  await expect
    .poll(form.state)
    .toMatchObject({ orders: orders.map(([, , customer]) => ({ customer })), product: 'Item 6' });
  expect(parse(readFileSync(path.join(folder, 'orders.csv')), { bom: true })).toEqual([
    stockHeaders,
    ...orders,
  ]);
});
