import { execFile } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cli, writePolicy } from '../../../e2e/rig/agent.ts';
import { listeningHost } from '../../../e2e/rig/mock-host.ts';
import { packageRoot } from '../../../native/helper/package-root.ts';
import { attachToHost } from '../../client/attach.ts';

async function shell() {
  const host = await listeningHost();
  const { operator, close } = await attachToHost(host.home);
  onTestFinished(close);
  let state;
  operator.subscribe((now) => (state = now));
  function call(words, { env = {}, input = '' } = {}) {
    const options = { env: { DESKHAND_HOME: host.home, TMPDIR: host.home, ...env } };
    let child;
    const ended = new Promise((resolve) => {
      child = execFile(process.execPath, [cli, 'call', ...words], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, text: stdout + stderr }),
      );
      child.stdin.end(input);
    });
    return Object.assign(ended, { child });
  }
  const on = (args) => JSON.stringify({ window: host.window, ...args });
  return { ...host, operator, call, on, state: () => state };
}

test("the skill's commands enter an order, under one approval", async () => {
  const { home, desktop, operator, call, state } = await shell();
  writePolicy(home, []);
  const skill = readFileSync(path.join(packageRoot, 'docs/SKILL.md'), 'utf8');
  const commands = [...skill.matchAll(/^deskhand call (\w+)(?: '(.*)')?$/gm)];
  const approved = vi
    .waitUntil(() => state()?.prompts[0], { timeout: 25_000 })
    .then(({ id }) => operator.call('answerPrompt', { id, decision: 'allow' }));
  for (const [, tool, json = '{}'] of commands) {
    const { status, text } = await call([tool, json.replace('5001', desktop.launched[0]?.form.handle)]);
    expect(status, text).toBe(0);
  }
  await approved;
  expect(desktop.launched[0].form.state.orders).toMatchObject([{ customer: 'Zoë' }]);
});

test('a ref lasts to the next command of its client, and of no other', async () => {
  const { form, call, on } = await shell();
  const ref = /"Gift wrap" \[ref=(e\d+)/.exec((await call(['snapshot', on()])).text)[1];
  const other = await call(['click', on({ ref }), '--client', 'other']);
  expect([other.status, other.text, form.state.giftWrap]).toEqual([
    1,
    expect.stringMatching(/^stale/),
    false,
  ]);
  await call(['click', '-'], { input: `\ufeff${on({ ref })}\r\n` });
  expect(form.state.giftWrap).toBe(true);
});

test('a variable restricts a command although the session is older, and so does Stop', async () => {
  const { form, operator, call, on } = await shell();
  const click = ['click', on({ selector: '[name=Gift wrap]' })];
  await call(['snapshot', on()]);
  expect((await call(click, { env: { DESKHAND_DRY_RUN: '1' } })).text).toContain('effect: skipped');
  await operator.call('stop', { cause: 'button' });
  expect([(await call(click)).text, form.state.giftWrap]).toEqual([
    expect.stringMatching(/^user_interrupted/),
    false,
  ]);
});

test('a command that is ended takes its call with it', async () => {
  const { call, on, state } = await shell();
  const steps = () => JSON.stringify(state()?.sessions ?? []);
  const waiting = call([
    'batch',
    on({ steps: [{ tool: 'wait_for', selector: '[name=Never]', timeout_ms: 40_000 }] }),
  ]);
  await expect.poll(steps).toContain('Never');
  waiting.child.kill();
  await expect.poll(steps).toContain('cancelled');
});

test('a picture goes to a file that only this account can read', async () => {
  const { call, on } = await shell();
  const [, file] = /^image_file: (.*)$/m.exec((await call(['snapshot', on({ view: 'image' })])).text);
  expect([readFileSync(file, 'latin1').slice(1, 4), path.extname(file)]).toEqual(['PNG', '.png']);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o077).toBe(0);
});

test.each([
  [['snapshot', '{window: 1}'], 2, 'not a JSON object'],
  [['snapshot', '[1]'], 2, 'not a JSON object'],
  [['snapshot', `{"a":${'['.repeat(200)}${']'.repeat(200)}}`], 2, 'nested at most'],
  [['answerPrompt'], 1, 'Unknown tool'],
  [[], 0, 'launch {app, args?'],
])('%j exits with %i', async (words, status, text) => {
  expect(await (await shell()).call(words)).toEqual({ status, text: expect.stringContaining(text) });
});
