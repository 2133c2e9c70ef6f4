// What the twin test cannot show: refusals, values that the application turns down, and places that are hard to reach.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { step } from '../rig/workflows.ts';
import { startNativeTwin } from './native-fixtures.ts';

const field = { selector: 'edit[name=Field]' };
const save = { selector: 'button[name=Save]' };

function fixtureOf(name) {
  const on = {
    show: (scene) => on.twin.fixture.show(scene),
    model: () => on.twin.fixture.model(),
    call: (tool, args = {}) => on.agent.call(tool, { window: on.twin.window, ...args }),
    async effect(tool, args) {
      const reply = await on.call(tool, args);
      return reply.field('effect') ?? reply.text;
    },
    async refused(tool, args, code) {
      const reply = await on.call(tool, args);
      expect([reply.code, reply.field('input_sent')], reply.text).toEqual([code, 'no']);
      return reply.text;
    },
  };
  beforeAll(async () => {
    on.twin = await startNativeTwin(name);
    const rule = { app: '*', actions_per_minute: 10_000 };
    const allow = [
      { ...rule, client: 'test-agent', can: ['see', 'act', 'input', 'window'] },
      { ...rule, client: 'no-input', can: ['see', 'act'] },
    ];
    on.host = await serveHost({ env: on.twin.desktop.env, allow });
    on.agent = await on.host.agent();
  });
  afterAll(async () => {
    await on.host?.close();
    await on.twin?.close();
  });
  return on;
}

describe.each(['GTK 3', 'Qt 5'])('%s', (name) => {
  const on = fixtureOf(name);

  test('no key reaches a password field to which a field passes the focus', async () => {
    for (const route of ['auto', 'foreground']) {
      await on.show('login');
      const reply = await on.call('type', { ...field, text: 'abcdefghijklmnopqrstuvwxyz0123', route });
      expect([reply.code, reply.text]).toEqual(['hard_denied', expect.stringContaining('after 6 of 30')]);
      expect(await on.model()).toEqual({ textEdited: 'abcdef' });
    }
  });

  test('what was typed is taken before a button that is pressed through accessibility', async () => {
    await on.show('text');
    await on.call('type', { ...field, text: 'new', replace: true });
    expect((await on.model()).kept).toBe('old');
    expect((await on.call('click', save)).field('route')).toBe('semantic');
    expect(await on.model()).toMatchObject({ kept: 'new', saved: true });
    await on.call('type', { text: 'er' });
    await on.call('click', save);
    expect((await on.model()).kept).toBe('newer');
  });

  test('a value that the application takes back is reported as it stands', async () => {
    for (const rig of ['rejects', 'undoes']) {
      await on.show(`text/${rig}`);
      const reply = await on.call('set_value', { ...field, value: 'new' });
      expect([reply.field('effect'), reply.text]).toEqual([
        'unverified',
        expect.stringContaining('holds "old"'),
      ]);
    }
  });

  test('route: semantic takes no keys, and confirms nothing that the application may not have heard', async () => {
    await on.show('text');
    const reply = await on.call('set_value', { ...field, value: 'new', route: 'semantic' });
    expect([reply.field('route'), reply.field('effect')]).toEqual(['semantic', 'unverified']);
    expect((await on.model()).kept).toBe('old');
    await on.refused('type', { ...field, text: 'x\n', route: 'semantic' }, 'unsupported_action');
  });

  test('a field on another tab is brought forward and edited', async () => {
    await on.show('tabs');
    expect(await on.effect('set_value', { ...field, value: 'new' })).toBe('confirmed');
    expect((await on.model()).kept).toBe('new');
  });

  test('a cell that is out of view both ways is edited', async () => {
    await on.show('large table');
    const cell = { selector: '[name=Field]', row: 'Port 50', column: 'Week 12' };
    expect(await on.effect('set_value', { ...cell, value: 'full' })).toBe('confirmed');
    const { kept, commits } = await on.model();
    expect([kept[49][11], commits]).toEqual(['full', 1]);
  });

  test('type on a cell adds to its text, and never reaches a search box', async () => {
    await on.show('table');
    expect(await on.effect('type', { selector: '[name=Limes]', text: ', ripe' })).toBe('confirmed');
    expect((await on.model()).kept[1]).toEqual(['Limes, ripe', '5']);
  });

  test('an unticked row shows that it is, and a ticked one is cleared', async () => {
    await on.show('check tree');
    expect((await on.call('snapshot')).text.match(/\[unchecked]/g)).toHaveLength(3);
    expect(await on.effect('set_value', { selector: '[name=Cook]', value: 'false' })).toBe('confirmed');
    expect((await on.model()).ticked).toEqual([]);
  });

  test('what a control cannot take is refused unsent, with what it takes', async () => {
    await on.show('table');
    const table = { selector: '[name=Field]', value: '1' };
    expect(await on.refused('set_value', { ...table, row: 4, column: 1 }, 'not_found')).toContain('3 rows');
    expect(await on.refused('set_value', { ...table, row: 1, column: 'Price' }, 'not_found')).toContain(
      '"Count"',
    );
    await on.refused('set_value', { ...table, row: 'Pears', column: 1 }, 'not_found');
    await on.show('long dropdown');
    const box = { selector: 'combo box' };
    expect(await on.refused('set_value', { ...box, value: 'Port' }, 'ambiguous')).toContain('"Port 2"');
    await on.refused('set_value', { ...box, values: ['Port 1', 'Port 2'] }, 'invalid_request');
    await on.show('notes');
    await on.refused('click', { ...field, select_text: 'new' }, 'not_found');
  });

  test('the selection can be read, and Left then places the caret', async () => {
    await on.show('text');
    await on.call('set_value', { ...field, value: 'é🎉 one two' });
    expect((await on.call('click', { ...field, select_text: 'one' })).text).toContain('Selected: "one"');
    expect((await on.call('read_text', field)).text).toContain('selected: 4-6');
    await on.call('press', { keys: 'left' });
    await on.call('type', { text: 'n' });
    await on.call('click', save);
    expect((await on.model()).kept).toBe('é🎉 none two');
  });

  if (name === 'GTK 3') {
    test('a click lands on an icon that changes as the pointer arrives', async () => {
      await on.show('hover icon');
      await on.call('click', { selector: '[name=Field]', route: 'foreground' });
      await expect.poll(on.model).toEqual({ clicked: 1 });
    });

    test('a click follows a control that moves as the pointer arrives', async () => {
      await on.show('moving button');
      await on.call('click', { selector: '[name=Field]', route: 'foreground' });
      await expect.poll(on.model).toEqual({ clicked: 1 });
    });

    test('a window on another workspace comes up, and is worked', async () => {
      const { desktop, window } = on.twin;
      await on.show('text');
      const hide = async () => {
        await desktop.run(
          'xdotool',
          'set_num_desktops',
          '2',
          'set_desktop',
          '0',
          'set_desktop_for_window',
          String(window),
          '1',
        );
        await expect.poll(async () => (await on.agent.ok('list_windows')).text).toContain('[hidden]');
      };
      await hide();
      expect(await on.effect('window', { action: 'activate' })).toBe('confirmed');
      await hide();
      expect(await on.effect('set_value', { ...field, value: 'new' })).toBe('confirmed');
      expect((await on.model()).kept).toBe('new');
    });

    test('without input, a workflow sends nothing that would not be heard, unless the step names that route', async () => {
      const agent = await on.host.agent({ client: 'no-input' });
      const run = async (more) => {
        const action = {
          type: 'SetValue',
          scope: 'twin',
          selector: '>> [name=Field]',
          value: 'new',
          ...more,
        };
        const anchors = { twin: { type: 'Root', process: 'twin-gtk3', selector: '[name=Twin]' } };
        const yaml = JSON.stringify({
          name: 'edit',
          anchors,
          phases: [{ name: 'main', mount: ['twin'], steps: [step(action)] }],
        });
        return (await agent.call('workflow', { action: 'run', yaml })).text;
      };
      await on.show('text');
      expect(await run({})).toMatch(
        /needs the "input" ability[^]*app: twin-gtk3\n\s+can: \[see, act, input]/,
      );
      expect(await on.model()).toEqual({ kept: 'old' });
      expect(await run({ route: 'semantic' })).toMatch(/completed/i);
      expect(await on.model()).toMatchObject({ changed: 'new' });
    });
    return;
  }

  test('several values are not confirmed in a list that takes one, and does not say so', async () => {
    await on.show('list');
    const reply = await on.call('set_value', { selector: '[name=Field]', values: ['Mate', 'Pilot'] });
    expect([reply.field('effect'), reply.text]).toEqual([
      'unverified',
      expect.stringContaining('holds "Pilot"'),
    ]);
  });

  test('a field that caps a number says what it holds', async () => {
    await on.show('capped');
    const reply = await on.call('set_value', { ...field, value: '50' });
    expect([reply.field('effect'), reply.text]).toEqual(['unverified', expect.stringContaining('holds "9"')]);
  });

  test('a box of a date is given it in its own order, or says how it is written', async () => {
    await on.show('date');
    const box = { selector: 'spinner' };
    expect(await on.refused('set_value', { ...box, value: '2026-01-15' }, 'invalid_request')).toContain(
      '"03/04/2020"',
    );
    expect(await on.effect('set_value', { ...box, value: '3/25/2021' })).toBe('confirmed');
    expect(await on.effect('set_value', { ...box, value: '2026-01-15' })).toBe('confirmed');
    expect((await on.model()).editingFinished).toBe('01/15/2026');
  });

  test('a row of which 4 pixels show is scrolled to, and no text replaces a row', async () => {
    await on.show('cut row');
    expect(await on.effect('click', { selector: '[name=Port 3]' })).toBe('confirmed');
    expect((await on.model()).kept).toBe('Port 3');
    await on.show('button');
    await on.call('press', { keys: 'tab' });
    await on.refused('type', { text: ' ', replace: true }, 'invalid_target');
    expect(await on.model()).toEqual({});
  });

  test("a cell's check box is ticked where no other is", async () => {
    await on.show('check table');
    expect(await on.effect('set_value', { selector: '[name=Limes]', value: 'true' })).toBe('confirmed');
    expect(await on.model()).toMatchObject({
      ticked: ['Limes'],
      kept: expect.arrayContaining([['Limes', '5']]),
    });
  });

  test('an option of a disabled drop-down neither shows nor takes a click', async () => {
    await on.show('disabled dropdown');
    const found = await on.call('find', { text: 'Large' });
    expect(found.text).toMatch(/"Large".*\[disabled] \[offscreen]/);
    await on.refused('click', { ref: found.ref('item "Large"') }, 'target_unavailable');
    expect(await on.model()).toEqual({ kept: 'Small' });
  });
});
