import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { workplace } from '../apps/workplace.ts';
import { launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { seatTypist } from '../rig/typist.ts';

describe('beside a person who types one key a second', () => {
  const place = workplace();
  const apps = {};
  let typist;
  const on = async (app, tool, args) => {
    const reply = await place.agent.call(tool, { window: apps[app].window, ...args });
    await typist.expectUndisturbed();
    return reply;
  };

  beforeAll(async () => {
    const { desktop, write } = place;
    apps.mousepad = await desktop.launch('mousepad', [await write('notes.txt', 'alpha')]);
    apps.featherpad = await desktop.launch('featherpad', [await write('code.txt', 'beta')]);
    apps.gtk = await launchOrderForm(desktop, 'gtk');
    apps.qt = await launchOrderForm(desktop, 'qt');
    typist = await seatTypist(desktop);
  });
  afterAll(() => typist?.leave());

  test('Mousepad saves the text and none of their keys; keys and a drag are refused', async () => {
    expect((await on('mousepad', 'type', { selector: 'edit', text: 'hello ' })).code).toBeUndefined();
    const refused = await Promise.all([
      on('mousepad', 'press', { keys: 'ctrl+s' }),
      on('featherpad', 'press', { keys: 'f9' }),
      on('gtk', 'drag', { selector: '[name=Discount]:last', to_selector: 'button[name=Submit]' }),
    ]);
    for (const { code, field } of refused) expect([code, field('input_sent')]).toEqual(['user_active', 'no']);
    await on('mousepad', 'menu', { path: ['File', 'Save'] });
    await expect.poll(place.read('notes.txt')).toMatch(/^(hello alpha|alphahello )\n?$/);
  });

  test('a disabled command is refused unsent, and a posted shortcut saves or points to the menu', async () => {
    const disabled = await on('featherpad', 'menu', { path: ['File', 'Save'] });
    expect([disabled.code, disabled.field('input_sent')]).toEqual(['target_unavailable', 'no']);
    await on('featherpad', 'set_value', { selector: 'edit:first', value: 'gamma' });
    const posted = await on('featherpad', 'press', { keys: 'ctrl+s', route: 'background' });
    expect([posted.code, posted.field('next')]).toEqual([
      'unsupported_action',
      expect.stringContaining('menu'),
    ]);
    await on('featherpad', 'menu', { path: ['File', 'Save'] });
    await expect.poll(place.read('code.txt')).toMatch(/^gamma\n?$/);
  });

  test.each(['gtk', 'qt'])('an order is entered in %s, and a modal dialog is answered', async (toolkit) => {
    await on(toolkit, 'set_value', { selector: 'edit[name=Customer]', value: 'Ada' });
    await on(toolkit, 'click', { selector: 'button[name=Submit]' });
    await expect.poll(async () => (await apps[toolkit].state()).orders).toMatchObject([{ customer: 'Ada' }]);
    await typist.whileFocusMayMove(async () => {
      await on(toolkit, 'click', { selector: 'button[name=Reset]' });
      await on(toolkit, 'wait_for', { selector: 'dialog >> button[name=Yes]' });
      await on(toolkit, 'click', { selector: 'dialog >> button[name=Yes]' });
    });
    await expect.poll(async () => (await apps[toolkit].state()).customer).toBe('');
  });

  test('all of their keys have reached their window', () => typist.expectAllKeys());
});

describe('a person who starts in the middle of real input', () => {
  const place = workplace();

  test('ends it, gets the keyboard back, and loses only that key', async () => {
    const { desktop } = place;
    const slow = await place.open(launchInputLog(desktop, { title: 'Worked', keyMs: 20 }));
    const theirs = await launchInputLog(desktop, { title: 'Theirs' });
    const typing = place.call('type', { text: 'a'.repeat(1000), route: 'foreground' });
    await expect.poll(slow.typed).toMatch(/^aaa/);
    await desktop.person.press('x');
    const reply = await typing;
    expect([reply.code, reply.field('input_sent')]).toEqual(['user_active', 'yes']);
    expect(reply.text).toContain('may have gone');
    await desktop.person.press('y');
    await expect.poll(theirs.typed).toBe('y');
    await expect.poll(slow.typed).toMatch(/^a+xa{0,32}$/);
  });
});
