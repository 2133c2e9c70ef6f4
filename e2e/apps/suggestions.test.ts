import { expect, onTestFinished, test } from 'vitest';
import { step } from '../rig/workflows.ts';
import { sharedHost } from '../workflows/rig.ts';
import { launchStock, runOn } from '../tables/rig.ts';

const rig = sharedHost();
const set = (name, value) =>
  step({ type: 'SetValue', scope: 'app', selector: `>> edit[name=${name}]`, value });
const save = step({ type: 'Invoke', scope: 'app', selector: '>> button[name=Save]' });

async function open(toolkit) {
  const app = await launchStock(rig.desktop, toolkit, [], ['customer']);
  onTestFinished(app.close);
  return { ...app, run: (...steps) => runOn(rig.host, { process: `stock-${toolkit}` }, steps) };
}

test('in GTK, the suggestion that is the value is chosen, though 200 come before it, and none of two', async () => {
  const app = await open('gtk');
  const { error } = await app.run(set('Customer', 'Berg'), set('Customer', 'Lund'));
  expect(error).toMatchObject({ code: 'ambiguous', message: expect.stringContaining('Lund | Moss') });
  expect(app.last('Customer')).toEqual(['Berg', 'Bodø']);
});

test('in Qt it is too, and neither a completion nor a price that it fills in stays in place of a value', async () => {
  const app = await open('qt');
  const { error } = await app.run(set('Customer', 'Berg'), set('Price', '2.50'), set('Item', 'bolt'), save);
  expect(error).toBeUndefined();
  expect(app.last('Customer')).toEqual(['Berg']);
  await expect.poll(() => app.last('Saved')).toEqual(['bolt', '2.50']);
});
