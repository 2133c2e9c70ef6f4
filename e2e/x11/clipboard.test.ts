import { existsSync } from 'node:fs';
import { readlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTethered } from '../../native/linux/tethered.ts';
import { launchFixture } from '../rig/fixtures.ts';
import { superviseDesktop } from '../rig/session.ts';

const COPIED = 'what the person had copied';

/** The person has copied something. The program has no tree, and fetches after `delay`, or when it is signalled. */
async function start(...delay) {
  const scene = await superviseDesktop([{ app: '*', can: ['see', 'input', 'clipboard'] }]);
  const { desktop, host } = scene;
  const clipboard = () => desktop.run('xclip', '-o', '-selection', 'clipboard').catch(() => '');
  async function copy(text) {
    const file = path.join(desktop.home, 'copied');
    await writeFile(file, text);
    const owner = startTethered('xclip', ['-quiet', '-selection', 'clipboard', file], desktop.env);
    onTestFinished(owner.end);
    await expect.poll(clipboard).toBe(text);
    return owner.child;
  }
  const owner = await copy(COPIED);
  const app = await launchFixture(desktop, 'late-paste', delay, { NO_AT_BRIDGE: '1' });
  const agent = await host.agent();
  async function fetch() {
    const from = app.output().length;
    process.kill(app.pid, 'SIGUSR1');
    await expect.poll(() => app.output().slice(from)).toMatch(/got .*\n/);
    return /got (.*)/.exec(app.output().slice(from))[1];
  }
  const call = (tool, args) => agent.call(tool, { window: app.window, ...args });
  const paste = (text = 'lent') => call('type', { text, paste: true });
  const keeper = async () =>
    Number(await desktop.run('pgrep', '-P', String(host.pid), '-f', 'x11-clipboard'));
  return { ...scene, app, owner, clipboard, copy, fetch, call, paste, keeper };
}

test('a program that fetches 600 ms late gets the text; the clipboard outlasts the host until the next copy', async () => {
  const { app, host, paste, clipboard, copy, keeper } = await start('600');
  await paste();
  expect(app.output()).toMatch(/^key\n/);
  await expect.poll(app.output).toBe('key\ngot lent\n');
  const pid = await keeper();
  await host.close();
  expect(await clipboard()).toBe(COPIED);
  await copy('next');
  await expect.poll(() => readlink(`/proc/${pid}/exe`).catch(() => 'gone')).toBe('gone');
});

test('long after the call, the program gets the text and others the clipboard, until a paste is meant', async () => {
  const { desktop, paste, call, fetch, clipboard, keeper } = await start();
  expect((await paste()).field('note')).toContain('has not fetched');
  expect(await clipboard()).toBe(COPIED);
  expect((await paste('second\n')).text).toContain('The keys after it were not pressed');
  expect(await fetch()).not.toBe(COPIED);

  const killed = await keeper();
  process.kill(killed, 'SIGKILL');
  // X hands a request to an owner that is still dying, and xclip would wait for its answer for ever.
  await expect.poll(() => existsSync(`/proc/${killed}`)).toBe(false);
  await expect.poll(clipboard).toBe(COPIED);
  expect(await fetch()).toBe('None');
  await call('press', { keys: 'ctrl+v' });
  expect(await fetch()).toBe(COPIED);

  await paste();
  await desktop.run('xdotool', 'key', 'ctrl+v');
  expect(await fetch()).toBe(COPIED);
});

test.each([
  ['Stop', ({ operator }) => operator.call('stop', { cause: 'button' })],
  ['a killed host', ({ host }) => host.close('SIGKILL')],
])(
  'after %s during a paste, the clipboard is back and the program gets nothing',
  async (_cause, interrupt) => {
    const scene = await start();
    const pasting = scene.paste().catch(() => undefined);
    await expect.poll(scene.app.output).toBe('key\n');
    await interrupt(scene);
    await pasting;
    await expect.poll(scene.clipboard).toBe(COPIED);
    expect(await scene.fetch()).toBe('None');
  },
);

test('an owner that has hung is named, and nothing is sent', async () => {
  const { app, owner, paste, clipboard } = await start('0');
  owner.kill('SIGSTOP');
  const { text, field } = await paste().finally(() => owner.kill('SIGCONT'));
  expect(text).toContain('"xclip", which holds it, does not answer');
  expect([field('input_sent'), app.output(), await clipboard()]).toEqual(['no', '', COPIED]);
});
