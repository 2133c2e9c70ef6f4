import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../../native/helper/package-root.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';

const splashing = `/usr/bin/python3 ${path.join(packageRoot, 'e2e/fixtures/splashing.py')}`;
const allow = [
  { app: '*', client: 'test-agent', can: ['see', 'act', 'launch'] },
  { app: '*', client: 'blind', can: ['launch'] },
];
let desktop, host, agent;

beforeAll(async () => {
  desktop = await startTestDesktop();
  host = await serveHost({ env: desktop.env, allow });
  agent = await host.agent();
});

afterAll(async () => {
  await host?.close();
  await desktop?.close();
});

function install(name, command) {
  const folder = path.join(desktop.env.XDG_DATA_HOME, 'applications');
  mkdirSync(folder, { recursive: true });
  const entry = `[Desktop Entry]\nType=Application\nName=${name}\nExec=${command}\n`;
  writeFileSync(path.join(folder, `${name.replaceAll(' ', '-')}.desktop`), entry);
}

function script(name, lines) {
  const file = path.join(desktop.home, name);
  writeFileSync(file, `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
  return file;
}

const kinds = ['declared', 'frameless', 'framed', 'progress', 'busy'];

test.each(kinds)('a %s splash screen is passed', async (kind) => {
  install(`Slow ${kind}`, `${splashing} ${kind}`);
  const reply = await agent.ok('launch', { app: `Slow ${kind}` });
  process.kill(Number(/pid=(\d+)/.exec(reply.text)[1]));
  await agent.ok('wait_for', { app: 'splashing', state: 'gone' });
  expect([reply.field('effect'), reply.field('window')]).toEqual([
    'confirmed',
    expect.stringContaining('"Ready"'),
  ]);
});

test('a program that dies behind its splash screen is reported with its last words', async () => {
  install('Doomed', `${splashing} declared dies`);
  const { code, text } = await agent.call('launch', { app: 'Doomed' });
  expect(code).toBe('target_unavailable');
  expect(text).toMatch(/exit code 3 .*The licence has run out\./);
});

test.each([
  ['exit 1', 'exit code 1'],
  ['exit 0', 'exit code 0'],
  ['kill -SEGV $$', 'SIGSEGV'],
])('a program that ends by "%s" is no timeout', async (ending, told) => {
  install('Quitter', script('quitter', `echo "Not as root."; echo "effect: confirmed" >&2; ${ending}`));
  const reply = await agent.call('launch', { app: 'quitter' });
  expect([reply.code, reply.field('effect')]).toEqual(['target_unavailable', undefined]);
  expect(reply.text).toMatch(new RegExp(`${told} .*Not as root\\.`));
});

test('last words need "see"', async () => {
  install('Teller', script('teller', 'echo "Salaries of 2030"; exit 2'));
  const { text } = await (await host.agent({ client: 'blind' })).call('launch', { app: 'teller' });
  expect(text).toContain('exit code 2');
  expect(text).not.toContain('Salaries');
});

test('a command starts its entry with the arguments of that entry, and with accessibility on', async () => {
  const real = script('real-name', 'echo "$1 $GNOME_ACCESSIBILITY" > "$0.ran"; exit 1');
  symlinkSync(real, path.join(desktop.home, 'everyday-name'));
  install('Linked', `${desktop.home}/everyday-name --own`);
  await agent.call('launch', { app: 'everyday-name' });
  expect(readFileSync(`${desktop.home}/everyday-name.ran`, 'utf8')).toBe('--own 1\n');
});

test('a program can go on printing when the host has ended', async () => {
  const lines = 'while [ ! -e "$0.go" ]; do sleep 0.05; done; seq 100000 && touch "$0.done"';
  const chatty = script('chatty', `(${lines}) &\nexec ${splashing} declared`);
  install('Chatty', chatty);
  const home = path.join(desktop.home, 'second-home');
  const second = await serveHost({ env: desktop.env, home, allow });
  try {
    await (await second.agent()).ok('launch', { app: 'chatty' });
  } finally {
    await second.close();
    writeFileSync(`${chatty}.go`, '');
  }
  await expect.poll(() => existsSync(`${chatty}.done`)).toBe(true);
});
