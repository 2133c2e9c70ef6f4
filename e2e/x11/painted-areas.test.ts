import { expect, test } from 'vitest';
import { launchFixture } from '../rig/fixtures.ts';
import { superviseDesktop } from '../rig/session.ts';

test('a snapshot has what a form paints, the labels of its fields, and the numbers that show', async () => {
  const { desktop, host } = await superviseDesktop([{ app: '*', can: ['see', 'act', 'input'] }]);
  const { window, output } = await launchFixture(desktop, 'painted');
  const agent = await host.agent();
  const ok = (tool, args = {}) => agent.ok(tool, { window, ...args });
  await ok('wait_for', { text: 'Hammer', timeout_ms: 40_000 });

  const { text } = await ok('snapshot');
  const plain = text.replace(/ \[(ref=|focused|\d+x)[^\]]*\]/g, '');
  expect(plain).toContain('- area "Opened": "March 2031"');
  expect(plain).toContain('  - "Article" | "Amount"\n  - "Hammer" | "Twelve"');
  expect(plain).toContain('- spinner "Zoom": "25%"');
  expect(plain).toContain('- spinner "Price" [range=0..100]: "19.90"');

  await ok('set_value', { selector: 'edit[name=Company]', value: 'Acme' });
  await ok('click', { ref: /"Twelve" \[ref=(e\d+)/.exec(text)[1] });
  await expect.poll(output).toMatch(/Acme\nTwelve\n$/);
});
