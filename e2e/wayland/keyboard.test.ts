import { describe, expect, test } from 'vitest';
import { launchFixture, launchOrderForm } from '../rig/fixtures.ts';
import { gnomeDesk } from './desk.ts';

const TEXT = 'Zy @{1}^ Grüße щи 日本語 🎉 z';
const SOURCES = ['org.gnome.desktop.input-sources', 'sources'];
const desk = gnomeDesk({
  gnome: { settings: [[...SOURCES, "[('xkb', 'us'), ('xkb', 'de'), ('xkb', 'ru')]"]] },
});
const toolkits = [
  ['GTK', 'gtk'],
  ['Qt', 'qt'],
  ['XWayland', 'gtk', { GDK_BACKEND: 'x11' }],
];
const customer = { selector: 'edit[name=Customer]', route: 'foreground' };
const useLayout = (index) =>
  desk.gnome.shell(`Main.inputMethod._inputSourceManager.inputSources[${index}].activate(false)`);

describe.each([
  ['US, with Caps Lock', 0, true],
  ['German', 1],
  ['Russian', 2],
])('under %s', (_, index, capsLock) => {
  test.each(toolkits)('a text is exact in %s, and Ctrl+A selects it', async (_name, toolkit, env) => {
    const { window, state } = await launchOrderForm(desk, toolkit, { env });
    await useLayout(index);
    if (capsLock) await desk.person.press('capslock');
    try {
      await desk.agent.ok('type', { window, text: TEXT, ...customer });
      await expect.poll(state).toMatchObject({ customer: TEXT });
      await desk.agent.ok('press', { window, keys: 'ctrl+a x', route: 'foreground' });
      await expect.poll(state).toMatchObject({ customer: 'x' });
    } finally {
      if (capsLock) await desk.person.press('capslock');
    }
  });
});

// Under Wayland, Qt 5 itself gives no more than a pipe holds.
test.each([
  ['wayland', '60000'],
  ['xcb', '300000'],
])(
  'a paste leaves every format of what the person copied in %s, also when the host is then killed',
  async (platform, size) => {
    await useLayout(0);
    const copier = await launchFixture(desk, 'formats', [size], { QT_QPA_PLATFORM: platform });
    const asPerson = async (keys) => {
      await desk.gnome.shell(
        `global.get_window_actors().map((one) => one.meta_window).find((one) => one.get_stable_sequence() === ${copier.window}).activate(global.display.get_current_time_roundtrip())`,
      );
      await desk.person.press(keys);
    };
    await asPerson('c');
    await expect.poll(copier.output).toContain('copied');
    const { window, state } = await launchOrderForm(desk, 'gtk');
    await desk.agent.ok('type', { window, text: 'lent', paste: true, ...customer });
    await expect.poll(state).toMatchObject({ customer: 'lent' });
    await desk.endHost('SIGKILL');
    await asPerson('v');
    await expect.poll(copier.output).toContain(`plain words | <b>rich words</b> | ${size}`);
  },
);
