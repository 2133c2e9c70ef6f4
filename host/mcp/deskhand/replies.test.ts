// What saves an agent another call.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { everyday, mockHost } from '../../../e2e/rig/mock-host.ts';
import { MockControl } from '../../../native/mock/index.ts';
import { MockDriver } from '../../../native/mock/mock-driver.ts';

const control = (role, name, y, more = {}) =>
  new MockControl({ role, name, box: { x: 10, y, width: 80, height: 20 }, ...more });

async function scene(options?) {
  const host = mockHost(options);
  const shown = host.desktop.openWindow({ app: 'order-form', title: 'Scene' });
  const agent = await host.agent();
  const ok = async (tool, args = {}) =>
    (await agent.ok(tool, { window: shown.handle, ...args })).text.replace(/ \[ref=e\d+\]/g, '');
  return { ...host, shown, agent, ok };
}

describe('a dialog that is closed by its own handle', () => {
  async function withDialog(options?) {
    const made = await scene(options);
    made.shown.add(control('text', 'Draft', 10));
    const dialog = made.shown.openDialog('Post', 'Post it?', {
      OK() {
        made.shown.change('Draft', { name: 'Posted' });
        made.shown.openDialog('Print', 'Print it too?', { Yes() {} });
      },
    });
    const close = () => made.ok('click', { window: dialog.handle, selector: 'button[name=OK]' });
    return { ...made, dialog, close };
  }

  test('tells what changed in its owner, and the next dialog', async () => {
    const text = await (await withDialog()).close();
    expect(text).toMatch(/closed: the window\n.*\n\+ dialog "Print".*\n {2}- text "Print it too\?"/);
    expect(text).toContain('~ text "Posted" (was "Draft")');
  });

  test('tells nothing of an owner that was not granted', async () => {
    const { agent, answer, dialog, close } = await withDialog({ allow: [] });
    const asking = agent.ok('request_access', { task: 'Post', windows: [dialog.handle], can: everyday });
    await answer('allow');
    await asking;
    expect(await close()).not.toMatch(/Posted|Draft|Print it/);
  });
});

test('a dialog with no owner comes with its text and buttons', async () => {
  const { desktop, shown, ok } = await scene();
  const onInvoke = () =>
    desktop
      .openWindow({ app: 'order-form', pid: shown.process.pid, title: 'Error' })
      .add(control('text', 'Disk full', 10), control('button', 'Close', 40));
  shown.add(control('button', 'Save', 10, { onInvoke }));
  expect(await ok('click', { selector: 'button' })).toMatch(
    /opened: .*"Error".*\n {2}- text "Disk full"\n {2}- button "Close"/,
  );
});

test('a batch tells its net change once, and the messages that have gone since', async () => {
  const { shown, ok } = await scene();
  const [count, status] = [control('text', '0', 40), control('text', 'Ready', 70)];
  const onInvoke = () => {
    count.name = String(Number(count.name) + 1);
    status.name = count.name === '2' ? 'Out of stock' : 'Added';
  };
  shown.add(control('button', 'Add', 10, { onInvoke }), count, status);
  const lines = (await ok('batch', { steps: Array(40).fill({ tool: 'click', selector: 'button' }) })).split(
    '\n',
  );
  expect(lines[2]).toBe('showed: text "Out of stock"');
  expect(lines.slice(42)).toEqual([
    'changes, over the last 40 steps:',
    '~ text "40" (was "0")',
    '~ text "Added" (was "Ready")',
  ]);
});

test('a wait between two actions does not part their net change', async () => {
  const { shown, ok } = await scene();
  const onInvoke = () => shown.openDialog('Confirm', 'Are you sure?', { Yes() {} });
  shown.add(control('button', 'Clear', 10, { onInvoke }));
  const steps = ['click', 'wait_for', 'click'].map((tool, index) => ({
    tool,
    selector: `button[name=${index ? 'Yes' : 'Clear'}]`,
  }));
  const text = await ok('batch', { steps });
  expect(text).toContain('showed: dialog "Confirm", text "Are you sure?"\n2. visible');
  expect(text).not.toContain('+ dialog');
});

test('a window with no tree says where its pixels changed, which confirms nothing', async () => {
  const { shown, ok, agent } = await scene();
  const lamp = control('text', 'Off', 200);
  shown.add(control('button', 'Light', 10, { onInvoke: () => (lamp.name = 'On') }), lamp);
  shown.unavailable = 'It has no tree.';
  const click = async () => {
    const observation = (await agent.ok('snapshot', { window: shown.handle, view: 'image' })).field(
      'observation',
    );
    return ok('click', { x: 20, y: 20, observation });
  };
  expect(await click()).toMatch(/effect: unverified\n[^]*pixels: changed in 80x20 at 10,200$/);
  expect(await click()).toMatch(/pixels: unchanged$/);
});

test('the first page has the dialog and the menu bar, and names the landmarks of later pages', async () => {
  const { shown, ok } = await scene();
  const buttons = Array.from({ length: 400 }, (_, index) => control('button', `Tool ${index}`, 40));
  const menus = [control('menu item', 'File', 0)];
  shown.add(...buttons, control('table', 'Orders', 80), control('menu bar', '', 0, { children: menus }));
  shown.openDialog('Tip', 'Did you know?', { OK() {} });
  const text = await ok('snapshot');
  expect(text).toMatch(/dialog "Tip"[^]*menu item "File"[^]*button "Tool 0"/);
  expect(text).toMatch(/cursor .*\non later pages:\n- table "Orders"$/);
});

test('a slow application gives a part that says so, but no action and no wait goes by a part', async () => {
  const { shown, ok, agent } = await scene();
  shown.add(control('button', 'Save', 10));
  const { tree } = MockDriver.prototype;
  const slowly = vi.spyOn(MockDriver.prototype, 'tree').mockImplementation(async function (...args) {
    return { ...(await tree.apply(this, args)), slow: true };
  });
  onTestFinished(() => slowly.mockRestore());
  expect(await ok('snapshot')).toMatch(/button "Save"[^]*only a part of its tree/);
  expect(await ok('find', { selector: 'edit' })).toContain('only a part of its tree');
  const window = shown.handle;
  expect((await agent.call('wait_for', { window, selector: 'edit', state: 'gone' })).text).toContain(
    'too slowly',
  );
  expect((await agent.call('click', { window, selector: 'button' })).text).toContain('too slowly');
});
