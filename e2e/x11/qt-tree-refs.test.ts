import { expect, test } from 'vitest';
import { launchFixture } from '../rig/fixtures.ts';
import { superviseDesktop } from '../rig/session.ts';

test("a Qt tree's items keep their refs, also when the rows above them are folded away", async () => {
  const { desktop, host } = await superviseDesktop([{ app: '*', can: ['see', 'act', 'input'] }]);
  const { window, output } = await launchFixture(desktop, 'qt-tree');
  const agent = await host.agent();
  const ok = (tool, args = {}) => agent.ok(tool, { window, ...args });
  await ok('wait_for', { selector: '[name=Saw]' });
  const refsIn = ({ text }) => text.match(/"\w+" \[ref=e\d+/g);
  const first = await ok('snapshot');
  expect(refsIn(await ok('snapshot'))).toEqual(refsIn(first));

  await ok('click', { ref: first.ref('"Fruit"') });
  await ok('press', { keys: 'minus' });
  await ok('wait_for', { selector: '[name=Apple]', state: 'gone' });
  const folded = await ok('snapshot');
  expect([folded.ref('"Saw"'), folded.ref('"Name"')]).toEqual([first.ref('"Saw"'), first.ref('"Name"')]);
  await ok('click', { ref: first.ref('"Saw"') });
  await expect.poll(output).toMatch(/Saw\n$/);
});
