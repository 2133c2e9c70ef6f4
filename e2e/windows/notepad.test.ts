// The real host on node.exe, with nothing stood in: Wine's Notepad, and Wine's own accessibility.
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SERVE, serveUnderWine } from './rig/host.ts';
import { startWine, windowsPath, type Wine } from './rig/wine.ts';

let wine: Wine;
beforeAll(async () => void (wine = await startWine({ uia: 'wine' })));
afterAll(() => wine?.close());

test('the demo writes into a scratch file, and not into a note that is open', async () => {
  const note = path.join(wine.display.home, 'note.txt');
  await writeFile(note, 'theirs');
  const theirs = wine.start('notepad', windowsPath(note));
  const host = await serveUnderWine(wine, [
    { client: 'demo', app: 'notepad', can: ['see', 'act', 'input', 'launch'] },
  ]);
  const { stdout, stderr } = await host.deskhand('demo');
  expect(stdout, stderr).toContain('Done: notepad showed Hello');
  await host.kill();
  await theirs.end();
  for (const pid of await wine.processIds('notepad.exe')) process.kill(pid);
  const [scratch] = (await readdir(host.home, { recursive: true })).filter((name) =>
    /demo \d+\.txt$/.test(name),
  );
  expect(await readFile(path.join(host.home, scratch), 'utf8')).toContain('Hello from Deskhand.');
  expect(await readFile(note, 'utf8')).toBe('theirs');
  await rm(host.home, { recursive: true });
});

describe('an MCP client and Notepad', () => {
  const BYTE_ORDER_MARK = '\uFEFF';
  let host, agent, file: string, window: number;

  beforeAll(async () => {
    file = path.join(wine.display.home, 'a letter.txt');
    await writeFile(file, BYTE_ORDER_MARK);
    host = await serveUnderWine(wine, [{ app: 'notepad', can: ['see', 'act', 'input', 'launch', 'exec'] }]);
    agent = await host.agent();
    window = parseInt(
      (await agent.ok('launch', { app: 'notepad', args: [windowsPath(file)] })).field('window'),
    );
  });
  afterAll(() => host?.kill());

  test('what is typed and saved is exactly in the file', async () => {
    const [byKeys, byInterface] = [
      'Grüße, café\t— 日本語 🎉👩‍💻\n{second} +^%~ line: ctrl+s\n',
      'inserted\nlast',
    ];
    const typed = await agent.ok('type', { window, text: byKeys, route: 'foreground' });
    expect([typed.field('route'), typed.field('effect')]).toEqual(['foreground', 'confirmed']);
    expect((await agent.ok('type', { window, selector: 'edit', text: byInterface })).field('effect')).toBe(
      'confirmed',
    );
    await agent.ok('press', { window, keys: 'ctrl+s' });
    await expect
      .poll(() => readFile(file, 'utf8'))
      .toBe(BYTE_ORDER_MARK + (byKeys + byInterface).replaceAll('\n', '\r\n'));
  });

  test('a file dialog takes its path in one call', async () => {
    const copy = path.join(wine.display.home, 'a copy.txt');
    await agent.ok('press', { window, keys: 'alt+f a' });
    await agent.ok('wait_for', { window, selector: 'dialog >> edit', timeout_ms: 30_000 });
    const reply = await agent.ok('set_value', { window, selector: 'dialog', value: windowsPath(copy) });
    expect(reply.field('effect'), reply.text).toBe('confirmed');
    await expect.poll(() => readFile(copy, 'utf8').catch(() => '')).toContain('inserted');
    await agent.ok('wait_for', { title: 'a copy.txt' });
  });

  test('the picture’s provenance names the method that gave it', async () => {
    const { text, images } = await agent.ok('snapshot', { window, image: true });
    expect(images).toHaveLength(1);
    expect(text).toContain('screen-region');
  });

  test('Wine’s own UI Automation answers through the same bindings', async () => {
    const [UIA_WINDOW, NATIVE_ID] = [50032, 42];
    expect(await wine.probe('ownAutomation', String(window))).toMatchObject({
      name: expect.stringContaining('a copy.txt'),
      type: UIA_WINDOW,
      handle: window,
      runtimeId: [NATIVE_ID, window],
    });
  });

  test('the agent’s own Escape stops nothing; the person’s ends typing halfway', async () => {
    await agent.ok('press', { window, keys: 'escape' });
    await agent.ok('set_value', { window, selector: 'edit', value: '' });
    const typing = agent.call('type', { window, text: 'x'.repeat(8000), route: 'foreground' });
    await expect.poll(() => wine.probe('textLength', String(window))).toBeGreaterThan(0);
    await wine.display.person.press('escape');
    expect((await typing).code).toBe('user_interrupted');
    const typed = await wine.probe('textLength', String(window));
    expect(typed).toBeLessThan(8000);
    expect((await agent.call('press', { window, keys: 'a' })).code).toBe('user_interrupted');
    expect(await wine.probe('textLength', String(window))).toBe(typed);
  });

  test('one host has a home; the pipe that a killed one leaves is not trusted, and the next has another', async () => {
    const pipe = () => readFile(path.join(host.home, 'host.pipe'), 'utf8');
    const first = await pipe();
    expect((await host.deskhand(...SERVE)).stderr).toContain('already running');
    expect(await pipe()).toBe(first);
    await host.kill();
    await expect.poll(() => wine.processIds('helpers')).toEqual([]);
    expect(await wine.probe('publishedPipe', windowsPath(host.home))).toBeNull();
    expect(await wine.processIds('notepad.exe')).toHaveLength(1);
    host = await serveUnderWine(wine, []);
    expect(await wine.probe('publishedPipe', windowsPath(host.home))).toBe(await pipe());
    expect(await pipe()).not.toBe(first);
  });

  test('stop works, and a second host is refused, after the name of the pipe has been deleted', async () => {
    await rm(path.join(host.home, 'stop.json'), { force: true });
    await host.kill();
    host = await serveUnderWine(wine, []);
    const agent = await host.agent();
    await agent.ok('list_windows');
    await rm(path.join(host.home, 'host.pipe'));
    expect((await host.deskhand('stop')).stdout).toMatch(/^Stopped/);
    expect((await agent.call('list_windows')).code).toBe('user_interrupted');
    expect((await host.deskhand(...SERVE)).stderr).toContain('already running');
  });
});
