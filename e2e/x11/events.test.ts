import { expect, onTestFinished, test } from 'vitest';
import { accessibilityBusAddress, Bus } from '../../native/atspi/objects/bus.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { workbench } from './workbench.ts';

const bench = workbench();

/** Registers for every event of controls, as a screen reader does, and lists the signals that come. */
async function listenToAll() {
  const bus = await Bus.join(await accessibilityBusAddress(bench.rig.env));
  onTestFinished(() => bus.close());
  const heard = [];
  bus.signals.subscribe(({ member }) => heard.push(member));
  await bus.askDaemon('AddMatch', "type='signal'");
  const registry = 'org.a11y.atspi.Registry';
  const to = { destination: registry, path: '/org/a11y/atspi/registry', interface: registry };
  await bus.call({ ...to, member: 'RegisterEvent', signature: 's', body: ['object:'] });
  return heard;
}

function changesOf(pid) {
  const changes = [];
  onTestFinished(
    bench.desktop.subscribe(
      (event) => event.type === 'controls' && event.pid === pid && changes.push(event.change),
    ),
  );
  return changes;
}

test('in GTK 3, what only a screen reader has asked to hear is no news of a change', async () => {
  const overheard = await listenToAll();
  const app = await bench.use(launchOrderForm(bench.rig, 'gtk', { rows: 0 }));
  await app.control('Notes');
  const changes = changesOf((await app.info()).process.pid);
  overheard.length = 0;

  await app.perform('Notes', { type: 'setText', text: 'One\nTwo' });
  await expect.poll(() => overheard).toContain('BoundsChanged');
  // Events come in order, so once this one is here, so are those of the text.
  await app.perform('Gift wrap', { type: 'toggle' });
  await expect.poll(() => changes).toContain('state');

  expect(changes).toContain('value');
  expect(changes).not.toContain('structure');
});

test('in GTK 3, a control that goes and a focus that moves are heard of', async () => {
  const app = await bench.use(launchOrderForm(bench.rig, 'gtk', { rows: 0 }));
  await app.control('Coupon');
  const changes = changesOf((await app.info()).process.pid);
  await app.perform('Notes', { type: 'focus' });
  await expect.poll(() => changes).toContain('focus');
  await app.perform('Coupon', { type: 'invoke' });
  await expect.poll(() => changes).toContain('structure');
});
