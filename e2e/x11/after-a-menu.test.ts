import { expect, test } from 'vitest';
import { launchOrderForm } from '../rig/fixtures.ts';
import { signal, tap, workbench } from './workbench.ts';

const bench = workbench();

test('after commands of closed GTK 3 menus, the focus is where the keys go', async () => {
  const form = await bench.use(launchOrderForm(bench.rig, 'gtk'));
  const focused = async () => (await form.driver.focused(await form.info(), signal))?.name;
  await form.perform('Customer', { type: 'focus' });
  await expect.poll(focused).toBe('Customer');
  for (const [path, key, customer] of [
    [['File', 'New'], 'a', 'a'],
    [['File', 'Export', 'As CSV'], 'b', 'ab'],
  ]) {
    await form.driver.menu(await form.info(), path, signal);
    await form.send(...tap(key));
    await expect.poll(form.state).toMatchObject({ customer });
    expect(await focused()).toBe('Customer');
  }

  await form.send(...tap('tab'));
  await expect.poll(focused).toSatisfy((name) => name && name !== 'Customer');
  expect((await form.control('Customer')).focused).toBeFalsy();
});
