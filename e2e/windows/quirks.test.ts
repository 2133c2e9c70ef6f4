// Each way in which real Windows is reported to depart from its documentation, played by a double or a fixture.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { signal } from '../../native/conformance/form-under-test.ts';
import { EVERY_ORIGIN, flatten } from '../../native/port/index.ts';
import { serveUnderWine } from './rig/host.ts';
import { openRemoteDesktop } from './rig/remote-desktop.ts';
import { startWine, type Wine } from './rig/wine.ts';

let wine: Wine;
beforeAll(async () => void (wine = await startWine({ uia: 'double' })));
afterAll(() => wine?.close());

/** A form has the quirks that its title names. */
async function formWith(title) {
  const form = await wine.openOrderForm({ title });
  onTestFinished(form.close);
  return form;
}

describe('an agent', () => {
  let host, withInput, actAlone;
  beforeAll(async () => {
    const rule = (client, ...can) => ({ client, app: 'order-form', can: ['see', 'act', ...can] });
    host = await serveUnderWine(wine, [rule('hands', 'input'), rule('act')]);
    [withInput, actAlone] = [await host.agent('hands'), await host.agent('act')];
  });
  afterAll(() => host?.kill());

  async function open(title) {
    const form = await formWith(title);
    const listed = async () =>
      new RegExp(`^- (\\d+) order-form "${title}"`, 'm').exec((await actAlone.ok('list_windows')).text);
    await expect.poll(listed).toBeTruthy();
    const window = Number((await listed())[1]);
    const set = (agent, name, value) =>
      agent.call('set_value', { window, selector: `[role=edit|combo box][name=${name}]`, value });
    return { ...form, window, set };
  }

  test("fills a native field whose Value pattern changes only what shows, as Save As's does (FlaUI/FlaUI#652)", async () => {
    const form = await open('shows-only');
    await form.set(actAlone, 'Customer', 'new name.txt');
    await expect.poll(form.state).toMatchObject({ customer: 'new name.txt' });
  });

  test.each([
    ['shows-only', 'FlaUI/FlaUI#652'],
    ['ignores-value', 'mmarquee/ui-automation#39'],
  ])('is never told confirmed by a field that is %s (%s), and fills it with keys', async (quirk) => {
    const form = await open(`${quirk} foreign`);
    expect((await form.set(actAlone, 'Customer', 'Ann')).field('effect')).not.toBe('confirmed');
    expect((await form.state()).customer).toBe('');
    for (const value of ['Bo', `C:\\${'a long folder\\'.repeat(6)}name.txt`]) {
      const reply = await form.set(withInput, 'Customer', value);
      expect([reply.field('effect'), (await form.state()).customer], reply.text).toEqual([
        'confirmed',
        value,
      ]);
    }
  });

  test('chooses in a drop-down that offers a Value pattern and ignores it (dotnet/winforms#7762)', async () => {
    const form = await open('drop-down-value');
    await form.set(actAlone, 'Size', 'Medium');
    await expect.poll(form.state).toMatchObject({ size: 'Medium' });
    expect((await form.set(withInput, 'Size', 'Large')).field('effect')).toBe('confirmed');
    expect((await form.state()).size).toBe('Large');
  });

  test("gets the call, its code and Windows' words for a failure that nobody foresaw, and goes on", async () => {
    const form = await open('out-of-memory');
    const { text } = await actAlone.call('click', { window: form.window, selector: 'button[name=Submit]' });
    expect(text).toMatch(
      /^backend_error: .*IUIAutomationInvokePattern::Invoke failed with 0x8007000e: \w.*memory/i,
    );
    await actAlone.ok('click', { window: form.window, selector: '[name=Gift wrap]' });
    await expect.poll(form.state).toMatchObject({ giftWrap: true });
  });

  test("waits for the person before a call that raises the window (trycua/cua's fg_bypass.rs)", async () => {
    const behind = await open('raises');
    const theirs = await open('theirs');
    await withInput.ok('click', { window: theirs.window, selector: 'edit[name=Customer]' });
    await withInput.ok('release');
    let typed = '';
    const press = async () => {
      await wine.display.person.press('a');
      await expect.poll(theirs.state).toMatchObject({ customer: (typed += 'a') });
    };
    await press();
    // A key that is held counts as work for as long as it is, however slow this machine.
    await wine.display.person.key('shift', true);
    const { code } = await actAlone.call('click', { window: behind.window, selector: 'button[name=Submit]' });
    await wine.display.person.key('shift', false);
    await press();
    expect([code, (await behind.state()).orders]).toEqual(['user_active', []]);
  });
});

describe('the driver', () => {
  let desktop;
  beforeAll(async () => void (desktop = await openRemoteDesktop(wine)));
  afterAll(() => desktop?.close());

  async function open(title) {
    const form = await formWith(title);
    const listed = async () => (await desktop.windows.list(signal)).find((one) => one.title === title);
    await expect.poll(listed).toBeDefined();
    const window = await listed();
    const driver = await desktop.driverFor(window, signal, EVERY_ORIGIN);
    const control = async (name) =>
      flatten((await driver.tree(window, { view: 'control', maxNodes: 500 }, signal)).root).findLast(
        (node) => node.name === name,
      );
    return { ...form, window, driver, control, listed };
  }

  test("leaves a grid's cell to the keys, since Excel's accepts a value and ignores it (mmarquee/ui-automation#39)", async () => {
    const { role, can, value } = await (await open('ignores-value foreign cells')).control('Quantity');
    expect([role, value, can.includes('text')]).toEqual(['data item', '1', false]);
  });

  test("types exactly into an editor that takes its keys late, as Notepad's does (rustdesk/rustdesk#15243)", async () => {
    const { window, driver, control, listed, state } = await open('slow-editor');
    await desktop.windows.operate(window.handle, { type: 'activate' }, signal);
    await expect.poll(listed).toMatchObject({ active: true });
    await driver.perform(window, (await control('Notes')).id, { type: 'focus' }, signal);
    await expect.poll(() => driver.focused(window, signal)).toMatchObject({ name: 'Notes' });
    await desktop.input.send([{ type: 'text', text: 'Hello, wörld' }], window.handle, signal);
    await expect.poll(state).toMatchObject({ notes: 'Hello, wörld' });
  });

  test('gives no old picture of a Chromium window that is wholly covered (electron/electron#29280)', async () => {
    const [below, above] = [await open('chromium'), await open('cover')];
    const capture = () =>
      below.driver.capture(below.window, signal).then(
        () => 'a picture',
        ({ message }) => message,
      );
    await expect.poll(capture).toContain('stops drawing');
    await desktop.windows.operate(
      above.window.handle,
      { type: 'frame', bounds: { ...above.window.bounds, x: 400 } },
      signal,
    );
    await expect.poll(capture).toBe('a picture');
  });

  test("never reads the clipboard's OLE links, which makes Word add a bookmark (AutoHotkey's clipboard.cpp)", async () => {
    const formats = ['Link Source', 'ObjectLink', 'OwnerLink', 'Rich Text Format'];
    expect(await wine.probe('clipboardKept', ...formats)).toEqual(['Rich Text Format']);
  });
});

test("an overlay that Electron has made layered gets its opacity (Electron's native_window_views.cc)", async () => {
  expect(await wine.probe('overlayOpacity')).toBe(255);
});

test('a file is replaced although a scanner holds it for a moment (npm/write-file-atomic#227)', async () => {
  expect(await wine.probe('replaceHeld')).toEqual({ byRename: 'EPERM', sync: 'new', async: 'newer' });
});

test('resume asks at the console, where a packaged program has no standard input (electron/electron#27599)', async () => {
  expect(await wine.probe('askAtConsole')).toBe('y');
});

test('an Electron application is known to be running by the lock that it holds', async () => {
  expect(await wine.probe('electronLock')).toEqual({ none: false, held: true, leftBehind: false });
});
