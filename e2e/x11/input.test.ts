import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import type { InputEvent } from '../../native/index.ts';
import { accessibilityBusAddress, Bus } from '../../native/atspi/objects/bus.ts';
import { Display } from '../../native/x11/server/protocol/display.ts';
import { core, eventType, longs, typeOf } from '../../native/x11/server/protocol/protocol.ts';
import { startTethered } from '../../native/linux/tethered.ts';
import { launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { signal, tap, unmappedText, workbench } from './workbench.ts';

const NO_PROCESS = -1;

const bench = workbench();
const ascii = String.fromCharCode(...Array.from({ length: 95 }, (_, n) => 32 + n));
const keymap = () => bench.rig.run('xkbcomp', '-w', '0', '-xkb', bench.rig.env.DISPLAY, '-');
const symbols = async () => (await keymap()).match(/key\s+<.*?\};/gs);

async function pressKeycode(keycode: number) {
  for (const down of [true, false]) await bench.rig.person.key(keycode, down);
}

function hearPerson() {
  const heard = [];
  onTestFinished(bench.desktop.subscribe((event) => event.type === 'person' && heard.push(event.input)));
  return heard;
}

test.each(['de', 'us,ru', 'ru,us'])(
  'text is exact under %s with Caps Lock on, and both are kept',
  async (layout) => {
    const { rig, desktop } = bench;
    await rig.run('setxkbmap', '-layout', layout, '-option', 'grp:sclk_toggle');
    onTestFinished(async () => void (await rig.run('setxkbmap', '-layout', 'us', '-option', '')));
    const log = await bench.use(launchInputLog(rig));
    // Keycode 78 is Scroll Lock, which here switches to the second layout.
    if (layout === 'us,ru') await pressKeycode(78);
    await rig.person.press('capslock');
    const before = await symbols();
    await log.send({ type: 'text', text: `${ascii}éÉжЖ` });
    await desktop.input.release();
    await expect.poll(log.typed).toBe(`${ascii}éÉжЖ`);
    expect(await symbols()).toEqual(before);
    // Keycode 38 is A on a Latin layout and Ф on a Russian one.
    await pressKeycode(38);
    await expect.poll(() => log.typed().at(-1)).toBe(layout === 'de' ? 'A' : 'Ф');
    if (layout === 'us,ru') await pressKeycode(78);
    await rig.person.press('capslock');
  },
);

test.each(['gtk', 'qt'] as const)(
  'more unmapped characters than spare keys are exact in %s',
  async (toolkit) => {
    const form = await bench.use(launchOrderForm(bench.rig, toolkit));
    await form.control('Customer');
    await form.send({ type: 'text', text: unmappedText });
    await bench.desktop.input.release();
    expect((await form.state()).customer).toBe(unmappedText);
  },
);

test('keys for Qt resolve only when it has handled them, although it waits for the registry', async () => {
  const form = await bench.use(launchOrderForm(bench.rig, 'qt'));
  await form.control('Customer');
  const bus = await Bus.join(await accessibilityBusAddress(bench.rig.env));
  const registry = await bus.askDaemon('GetConnectionUnixProcessID', 'org.a11y.atspi.Registry');
  bus.close();
  process.kill(registry, 'SIGSTOP');
  onTestFinished(() => process.kill(registry, 'SIGCONT'));

  await form.send({ type: 'text', text: 'sent' });
  expect((await form.state()).customer).toBe('sent');
  await form.driver.post(await form.info(), tap('backspace'), signal);
  expect((await form.state()).customer).toBe('sen');
});

test('a send resolves only when a slow application has handled it', async () => {
  const log = await bench.use(launchInputLog(bench.rig, { keyMs: 40 }));
  await log.send({ type: 'text', text: 'abcdef' });
  const resolved = Date.now();
  await expect.poll(log.typed).toBe('abcdef');
  expect(log.events().filter((event) => event.time > resolved + 1)).toEqual([]);
});

test('the person is heard from a device and through XTest, and our own Escape is not', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  const heard = hearPerson();
  await log.send(...tap('escape'), { type: 'move', to: { x: 0, y: 0 } });
  await bench.rig.person.press('ctrl+escape');
  await log.send(...tap('escape'));
  await bench.rig.run('xdotool', 'key', 'Escape');
  await bench.rig.person.move({ x: 3, y: 4 });
  await expect.poll(() => heard.at(-1)).toEqual({ type: 'move', to: { x: 3, y: 4 } });
  expect(heard.filter((input) => input.down)).toEqual([
    { type: 'key', key: 'ctrl', down: true, modifiers: [] },
    { type: 'key', key: 'escape', down: true, modifiers: ['ctrl'] },
    { type: 'key', key: 'escape', down: true, modifiers: [] },
  ]);
  expect(heard).not.toContainEqual({ type: 'move', to: { x: 0, y: 0 } });
});

function holdEverything({ x, y }): InputEvent[] {
  return [
    { type: 'text', text: '漢' },
    { type: 'move', to: { x: x + 50, y: y + 50 } },
    { type: 'key', key: 'ctrl', down: true },
    { type: 'button', button: 'left', down: true },
  ];
}

async function expectLetGo(log, before) {
  const ups = () => log.events().filter((event) => event.down === false);
  await expect.poll(ups).toContainEqual(expect.objectContaining({ button: 1 }));
  await expect.poll(ups).toContainEqual(expect.objectContaining({ key: 'Control_L' }));
  await expect.poll(symbols).toEqual(before);
}

test('a killed helper leaves nothing held, remapped or lent, and the person is heard again', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  const before = await symbols();
  await log.send(...holdEverything((await log.info()).bounds));
  expect(await symbols()).not.toEqual(before);
  await bench.desktop.clipboard.writeText('before', signal);
  await bench.desktop.clipboard.lend('lent', NO_PROCESS, signal);
  process.kill(
    Number(await bench.rig.run('pgrep', '-P', String(process.pid), '-f', 'helpers/x11.js')),
    'SIGKILL',
  );
  await expectLetGo(log, before);
  await expect.poll(() => bench.desktop.input.hearsPerson()).toBe(true);
  await expect.poll(() => bench.desktop.clipboard.readText(signal)).toBe('before');
});

test('nothing stays held or remapped when the host is killed', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  const before = await symbols();
  const argument = { events: holdEverything((await log.info()).bounds), window: log.window };
  const script = `
    const helper = require('node:child_process').fork('dist/helpers/x11.js', { execArgv: [] });
    helper.send({ type: 'call', id: 0, method: 'send', argument: JSON.parse(process.argv[1]) });
    helper.on('message', ({ type }) => type === 'result' && process.kill(process.pid, 'SIGKILL'));`;
  spawn(process.execPath, ['-e', script, JSON.stringify(argument)], { env: bench.rig.env, stdio: 'ignore' });
  await expectLetGo(log, before);
});

test('a release ends a send that is under way', async () => {
  const log = await bench.use(launchInputLog(bench.rig, { keyMs: 20 }));
  const sending = log.send({ type: 'text', text: unmappedText }).catch((error) => error);
  await expect.poll(log.typed).not.toBe('');
  await bench.desktop.input.release();
  expect(await sending).toMatchObject({ code: 'cancelled', inputSent: 'yes' });
});

test('a text with a character that no key types sends nothing', async () => {
  const log = await bench.use(launchInputLog(bench.rig));
  await expect(log.send({ type: 'text', text: 'ab\u001b' })).rejects.toMatchObject({
    code: 'invalid_request',
    inputSent: 'no',
  });
  await log.send({ type: 'text', text: 'z' });
  await expect.poll(log.typed).toBe('z');
});

test('a large image on the clipboard is still there after a paste', async () => {
  const { rig, desktop } = bench;
  const image = randomBytes(3_000_000);
  const file = path.join(rig.home, 'image.png');
  await writeFile(file, image);
  const target = ['-selection', 'clipboard', '-t', 'image/png'];
  const owner = startTethered('xclip', ['-quiet', ...target, file], rig.env);
  onTestFinished(owner.end);
  const offered = () => rig.run('xclip', '-o', '-selection', 'clipboard', '-t', 'TARGETS').catch(() => '');
  await expect.poll(offered).toContain('image/png');

  const { giveBack } = await desktop.clipboard.lend('é漢', NO_PROCESS, signal);
  expect(await rig.run('xclip', '-o', '-selection', 'clipboard')).toBe('é漢');
  await giveBack();
  const options = { env: rig.env, encoding: 'buffer', maxBuffer: 1e7 } as const;
  const { stdout } = await promisify(execFile)('xclip', ['-o', ...target], options);
  expect(stdout.equals(await readFile(file))).toBe(true);
});

test('what is copied during a paste stays', async () => {
  const { rig, desktop } = bench;
  await desktop.clipboard.writeText('before', signal);
  const { giveBack } = await desktop.clipboard.lend('lent', NO_PROCESS, signal);
  const file = path.join(rig.home, 'copied.txt');
  await writeFile(file, 'copied');
  onTestFinished(startTethered('xclip', ['-quiet', '-selection', 'clipboard', file], rig.env).end);
  await expect.poll(() => desktop.clipboard.readText(signal)).toBe('copied');
  await giveBack();
  expect(await desktop.clipboard.readText(signal)).toBe('copied');
});

test('the clipboard tells when it was taken, and answers for several targets at once', async () => {
  const { rig, desktop } = bench;
  const client = await Display.open(rig.env.DISPLAY);
  onTestFinished(() => client.x.close());
  const { ATOM, CLIPBOARD, MULTIPLE, TIMESTAMP, UTF8_STRING, WM_NAME, WM_CLASS, INCR } = client.atoms;
  const before = await client.time();
  await desktop.clipboard.writeText('é漢', signal);
  const pairs = longs(UTF8_STRING, WM_NAME, TIMESTAMP, WM_CLASS, INCR, INCR);
  client.setProperty(client.ownWindow, MULTIPLE, { type: ATOM, format: 32, data: pairs });
  await client.awaitEvent(
    (event) => typeOf(event) === eventType.selectionNotify,
    signal,
    () =>
      void client.x.tell(
        [core.convertSelection, 0],
        longs(client.ownWindow, CLIPBOARD, MULTIPLE, MULTIPLE, 0),
      ),
  );
  expect(await client.text(client.ownWindow, 'WM_NAME')).toBe('é漢');
  expect(await client.numbers(client.ownWindow, 'WM_CLASS')).toEqual([
    expect.toSatisfy((time) => time >= before && time > 0),
  ]);
  expect((await client.numbers(client.ownWindow, 'MULTIPLE')).slice(4)).toEqual([0, INCR]);
});

test('background input reaches Qt, and is refused for GTK, which drops it', async () => {
  const qt = await bench.use(launchOrderForm(bench.rig, 'qt'));
  const gtk = await bench.use(launchOrderForm(bench.rig, 'gtk'));
  const { x, y } = (await qt.control('Gift wrap')).bounds;
  const click: InputEvent[] = [
    { type: 'move', to: { x: x + 8, y: y + 8 } },
    { type: 'button', button: 'left', down: true },
    { type: 'button', button: 'left', down: false },
  ];
  await qt.driver.post(await qt.info(), click, signal);
  await expect.poll(qt.state).toMatchObject({ giftWrap: true });
  await expect(gtk.driver.post(await gtk.info(), click, signal)).rejects.toMatchObject({
    code: 'unsupported_action',
    inputSent: 'no',
  });
});
