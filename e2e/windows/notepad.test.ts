// The real host on node.exe, with nothing stood in: Wine's Notepad, and Wine's own accessibility.
import { readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cli } from '../rig/agent.ts';
import { SERVE, serveUnderWine } from './rig/host.ts';
import { startWine, windowsPath, type Wine } from './rig/wine.ts';

let wine: Wine;
beforeAll(async () => void (wine = await startWine({ uia: 'wine' })));
afterAll(() => wine?.close());

test('doctor --self-test drives Notepad, and reports just what Wine lacks', async () => {
  const { code, stdout } = await wine.runNode(cli, ['doctor', '--self-test', '--json']);
  const { checks } = JSON.parse(stdout);
  expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
  expect(checks.filter(({ status }) => status === 'warning').map(({ name }) => name)).toEqual([
    'Windows.Graphics.Capture',
    'Privileges',
    'Capture by printwindow',
    'Capture by wgc',
    'Windows OCR',
    'Save by menu',
  ]);
  expect(checks.at(-1).name).toBe('Close');
  expect(code).toBe(0);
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

  test('the picture’s provenance names the method that gave it', async () => {
    const { text, images } = await agent.ok('snapshot', { window, image: true });
    expect(images).toHaveLength(1);
    expect(text).toContain('screen-region');
  });

  test('Wine’s own UI Automation answers through the same bindings', async () => {
    const [UIA_WINDOW, NATIVE_ID] = [50032, 42];
    expect(await wine.probe('ownAutomation', String(window))).toMatchObject({
      name: expect.stringContaining('a letter.txt'),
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
