import { readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { writePolicy } from '../rig/agent.ts';
import { step } from '../rig/workflows.ts';
import { allowAll } from '../workflows/rig.ts';
import { programs } from './rig/programs.ts';
import { startWine, windowsPath } from './rig/wine.ts';

test('a list view and a list come out whole, and a row is selected by its value', async () => {
  const wine = await startWine({ uia: 'double' });
  onTestFinished(() => wine.close());
  const [home, workflow, selected] = ['deskhand', 'tables.yaml', 'selected'].map(
    (name) => `${wine.display.home}/${name}`,
  );
  const form = await wine.openOrderForm({ rows: 210 });
  wine.start(programs.stock, windowsPath(selected));
  const [stock, products] = [
    { scope: 'stock', selector: '>> table' },
    { scope: 'form', selector: '>> list[name=Products]' },
  ];
  const steps = [
    step({ type: 'ExtractTable', ...stock, key: 'stock' }),
    step({ type: 'SelectRow', ...stock, column: 'Bin', value: '0150' }),
    step({ type: 'ExtractTable', ...products, key: 'products' }),
    step({ type: 'SelectRow', ...products, value: 'Item 180' }),
  ];
  const anchors = {
    stock: { type: 'Root', process: 'stock', selector: '*' },
    form: { type: 'Root', process: 'order-form', selector: '*' },
  };
  const phases = [{ name: 'main', mount: ['stock', 'form'], steps }];
  writeFileSync(workflow, JSON.stringify({ name: 'tables', defaults: { timeout: '1m' }, anchors, phases }));
  writePolicy(home, allowAll);
  const { code, stdout, stderr } = await wine.runNode(
    'dist/cli.js',
    ['run', windowsPath(workflow), '--json'],
    {
      DESKHAND_HOME: windowsPath(home),
    },
  );
  expect(code, stderr).toBe(0);
  const { outputs } = JSON.parse(stdout);
  expect(outputs.stock).toEqual({
    headers: ['SKU', 'Name', 'Bin'],
    rows: Array.from({ length: 210 }, (_, row) => [
      `SKU-${row + 1}`,
      row % 2 ? '' : 'Zoë',
      String(row).padStart(4, '0'),
    ]),
  });
  expect(outputs.products.rows.flat()).toEqual(Array.from({ length: 210 }, (_, row) => `Item ${row + 1}`));
  expect(readFileSync(selected, 'utf8')).toBe('SKU-151');
  await expect.poll(form.state).toMatchObject({ product: 'Item 180' });
}, 240_000);
