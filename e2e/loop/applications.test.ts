import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { cli, serveHost } from '../rig/agent.ts';
import { temporaryHome } from '../rig/mock-host.ts';
import { allowEveryPrompt } from '../rig/operator.ts';
import { superviseDesktop } from '../rig/session.ts';

const text = 'Grüße, café\t— 日本語と中文 🎉👩‍💻\n{second} line: ctrl+s\n';

test.each([
  ['the text interface', 'auto'],
  ['real keys', 'foreground'],
])('under a standing rule, a Qt editor saves exactly what was typed through %s', async (_how, route) => {
  const { desktop, host } = await superviseDesktop([{ app: 'FeatherPad', can: ['see', 'act', 'input'] }]);
  const { window } = await desktop.launch('featherpad');
  const agent = await host.agent();
  const file = path.join(desktop.home, 'letter.txt');
  expect((await agent.ok('type', { window, text, route })).field('effect')).toBe('confirmed');
  await agent.ok('batch', {
    window,
    steps: [
      { tool: 'menu', path: ['File', 'Save As'] },
      { tool: 'set_value', selector: 'dialog >> edit[name^=File name]', value: file },
      { tool: 'click', selector: 'dialog >> button[name=Save]' },
    ],
  });
  await expect.poll(() => readFile(file, 'utf8').catch(() => '')).toBe(text);
});

test('galculator works out a sum, with no repeated digit lost', async () => {
  const { desktop, host } = await superviseDesktop([
    { app: 'galculator', can: ['see', 'act', 'input', 'clipboard'] },
  ]);
  const { window } = await desktop.launch('galculator');
  const agent = await host.agent();
  const steps = [...'1188+4004='].map((key) => ({ tool: 'click', selector: `button[name="${key}"]` }));
  await agent.ok('batch', {
    window,
    steps: [...steps, { tool: 'menu', path: ['Edit', 'Copy Display Value'] }],
  });
  // Its own Copy command is the judge.
  await expect.poll(() => desktop.run('xclip', '-o', '-selection', 'clipboard').catch(() => '')).toBe('5192');
});

test('with no display, "serve --virtual" has a desktop of its own, on which the demo asks and works', async () => {
  const HOME = temporaryHome();
  const env = { PATH: process.env.PATH, HOME };
  const host = await serveHost({ env, args: ['--virtual'] });
  onTestFinished(() => host.close());
  const asked = await allowEveryPrompt(host.home);
  const deskhand = (...args) =>
    promisify(execFile)(process.execPath, [cli, ...args], { env: { DESKHAND_HOME: host.home } });
  const demo = deskhand('demo');
  // The calculator stays for a few seconds after it shows the answer; holding the demo keeps it for longer.
  await new Promise((shown) => demo.child.stdout.on('data', (said) => said.includes('shows') && shown()));
  demo.child.kill('SIGSTOP');
  const tree = await deskhand('tree', 'galculator').finally(() => demo.child.kill('SIGCONT'));
  expect(tree.stdout).toContain('"69104"');
  await demo;
  expect(asked).toMatchObject([{ from: { client: 'demo' }, targets: [{ app: 'galculator' }] }]);
  await expect.poll(async () => (await deskhand('windows')).stdout).not.toContain('galculator');
});
