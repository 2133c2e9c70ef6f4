import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { pixelsOf } from '../browser/bench.ts';
import { launchFixture, launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { gnomeDesk } from './desk.ts';

const byKeys = { route: 'foreground' };
const hasIbus = (desk) => desk.gnome.shell('!!Main.inputMethod._context');

describe.each([true, false])('with IBus running: %s', (ibus) => {
  const desk = gnomeDesk({ gnome: { ibus } });

  test('an agent’s own Escape stops nothing', async () => {
    await expect.poll(() => hasIbus(desk)).toBe(ibus);
    const log = await launchInputLog(desk);
    await desk.agent.ok('press', { window: log.window, keys: 'escape', ...byKeys });
    await desk.agent.ok('type', { window: log.window, text: 'on', ...byKeys });
    expect(log.events().flatMap(({ down, key }) => (down ? key : []))).toEqual(['Escape', 'o', 'n']);
    expect(desk.state.stop).toBeUndefined();
  });

  test('the person’s Escape ends a long text, and no key follows it but the one under way', async () => {
    const log = await launchInputLog(desk, { keyMs: 30 });
    const typing = desk.agent.call('type', { window: log.window, text: 'a'.repeat(1000), ...byKeys });
    await expect.poll(() => log.typed().length).toBeGreaterThan(10);
    await desk.person.press('escape');
    expect((await typing).code).toBe('user_interrupted');
    await pause(500);
    expect(log.typed()).toMatch(/^a+.a{0,1}$/);
    expect(desk.state.stop).toMatchObject({ cause: 'escape' });
  });
});

describe('beside the Shell', () => {
  const desk = gnomeDesk();
  const overlays = () =>
    desk.gnome.shell(`Main.uiGroup.get_children().filter(({ name }) => name === 'deskhand-overlay').length`);
  const held = () => desk.gnome.shell('global.get_pointer()[2]');

  test('an Escape that the input method swallows is heard all the same', async () => {
    const log = await launchInputLog(desk);
    await desk.agent.ok('type', { window: log.window, text: 'a', ...byKeys });
    await expect
      .poll(() => desk.gnome.shell('!!(Main.inputMethod._context && Main.inputMethod.currentFocus)'))
      .toBe(true);
    // As an engine does while it composes.
    await desk.gnome.shell('Main.inputMethod._context.process_key_event_async = () => {}; 0');
    await desk.agent.ok('type', { window: log.window, text: 'b', ...byKeys });
    await desk.person.press('escape');
    await expect.poll(() => desk.state.stop).toMatchObject({ cause: 'escape' });
    await desk.gnome.shell('delete Main.inputMethod._context.process_key_event_async');
    expect(log.typed()).toBe('ab');
  });

  test('border and banner show, take no click, are in no picture, and go with a killed host', async () => {
    const { window, state } = await launchOrderForm(desk, 'gtk');
    // At the screen's edges they lie on the window.
    await desk.agent.ok('window', { window, action: 'maximize' });
    await desk.agent.ok('click', { window, selector: '[name=Gift wrap]', ...byKeys });
    expect(await state()).toMatchObject({ giftWrap: true });
    await expect.poll(overlays).toBeGreaterThanOrEqual(2);
    const colour = parseInt(desk.state.sessions[0].colour.slice(1), 16);
    expect(await pixelsOf({ images: [await desk.gnome.screenshot()] }, colour)).not.toEqual([]);
    expect(await pixelsOf(await desk.agent.ok('snapshot', { window, image: true }), colour)).toEqual([]);
    await desk.endHost('SIGKILL');
    await expect.poll(overlays).toBe(0);
  });

  test('a picture is the same by the way that is left in GNOME 51', async () => {
    const dots = await launchFixture(desk, 'qt-dots');
    const red = async () =>
      pixelsOf(await desk.agent.ok('snapshot', { window: dots.window, image: true }), 0xff0000);
    await expect.poll(red).not.toEqual([]);
    const usual = await red();
    await desk.gnome.shell('(globalThis.actor = global.get_window_actors().at(-1)).get_image = undefined');
    await desk.agent.ok('window', { window: dots.window, action: 'move', x: 100, y: 100 });
    expect(await red()).toEqual(usual);
  });

  test('a host that is killed in mid-drag leaves no button or key down', async () => {
    const log = await launchInputLog(desk);
    const { field } = await desk.agent.ok('snapshot', { window: log.window, image: true });
    const path = Array.from({ length: 200 }, (_, step) => [50 + step, 150]);
    const dragging = { window: log.window, observation: field('observation'), path, modifiers: ['shift'] };
    desk.agent.call('drag', dragging).catch(() => undefined);
    const downs = () => log.events().map(({ type, down }) => `${type} ${down}`);
    await expect.poll(downs).toEqual(['key true', 'button true']);
    await desk.endHost('SIGKILL');
    await expect.poll(downs).toEqual(['key true', 'button true', 'button false', 'key false']);
    expect(await held()).toBe(0);
  });

  test.each([
    ['the overview', 'Main.overview.show()'],
    ['a system dialog', 'Main.openRunDialog()'],
  ])('%s gets no input, and stays open', async (_, open) => {
    const log = await launchInputLog(desk);
    await desk.gnome
      .shell(`globalThis.pressed = 0; globalThis.listening = global.stage.connect('captured-event', (_, event) => {
      if ([1, 6].includes(event.type())) pressed++; return false; }); ${open}; 0`);
    await expect.poll(() => desk.gnome.shell('Main.modalCount')).toBe(1);
    const refused = [
      await desk.agent.call('type', { window: log.window, text: 'xterm', ...byKeys }),
      await desk.agent.call('click', { window: log.window, selector: 'edit', ...byKeys }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(['user_active', 'user_active']);
    expect(await desk.gnome.shell('global.stage.disconnect(listening); [pressed, Main.modalCount]')).toEqual([
      0, 1,
    ]);
    await desk.person.press('escape');
    await expect.poll(() => desk.gnome.shell('Main.modalCount')).toBe(0);
    expect(log.events().filter(({ down }) => down)).toEqual([]);
  });

  test('while the screen is locked nothing is seen or done, and afterwards work goes on', async () => {
    const { window, state } = await launchOrderForm(desk, 'gtk');
    const submit = () => desk.agent.call('click', { window, selector: 'button[name=Submit]' });
    // The lock screen itself needs GDM. This is how it tells the rest of the Shell.
    await desk.gnome.shell(`Main.sessionMode.pushMode('unlock-dialog')`);
    await expect
      .poll(async () => (await desk.agent.call('snapshot', { window })).code)
      .toBe('desktop_unavailable');
    expect((await submit()).code).toBe('desktop_unavailable');
    await desk.gnome.shell(`Main.sessionMode.popMode('unlock-dialog')`);
    await expect.poll(async () => (await desk.agent.call('snapshot', { window })).code).toBeUndefined();
    await submit();
    await expect.poll(state).toMatchObject({ commands: ['Submit'] });
  });

  test('where the Shell’s input cannot be heard, none is sent', async () => {
    await desk.endHost();
    const monitor = 'global.backend.get_core_idle_monitor()';
    await desk.gnome.shell(`globalThis.monitor = ${monitor}; monitor.add_user_active_watch = () => 0; 0`);
    await desk.startHost();
    const log = await launchInputLog(desk);
    const reply = await desk.agent.call('type', { window: log.window, text: 'abc', ...byKeys });
    const checks = await desk.operator.call('diagnose', {});
    await desk.gnome.shell('delete monitor.add_user_active_watch');
    await desk.endHost();
    expect([reply.code, log.typed()]).toEqual(['backend_unavailable', '']);
    expect(checks[0]).toMatchObject({ status: 'failed', detail: expect.stringContaining('not heard') });
  });
});
