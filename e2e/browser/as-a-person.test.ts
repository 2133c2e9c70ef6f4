import { describe, expect, test } from 'vitest';
import { seatTypist } from '../rig/typist.ts';
import { control, describePageFaults, onPage } from './page-faults.ts';

describePageFaults('cdp');

describe('a covered page beside a person who types', () => {
  const place = onPage('cdp', 'html');
  const { show, holds } = place;

  test('is worked from behind, and only a drag is refused', async () => {
    const typist = await seatTypist(place.page.desktop);
    const ok = (tool, args) => place.ok(tool, args).then(typist.expectUndisturbed);
    try {
      await show('drop-down');
      await ok('click', control('combo box'));
      await ok('set_value', { ...control('combo box'), value: 'Medium' });
      await holds({ change: 'Medium' });
      await show('empty text');
      await ok('type', { ...control('edit'), text: 'Bob' });
      await ok('press', { keys: 'enter' });
      await holds({ change: 'Bob' });
      await show('context menu');
      await ok('click', { ...control('button'), button: 'right' });
      await ok('click', control('menu item', 'Rename'));
      await holds({ click: 'Rename' });
      await show('cards', control('button', 'Tray'));
      const drag = await place.call('drag', {
        ...control('button', 'Card 2'),
        to_selector: 'button[name=Tray]',
      });
      expect([drag.code, drag.field('input_sent')]).toEqual(['user_active', 'no']);
      await typist.expectAllKeys();
    } finally {
      await typist.leave();
    }
  });
});

describe('AG Grid', () => {
  const { show, ok, holds } = onPage('cdp', 'editors');

  test('scrolls at a cell, and its rows keep their numbers', async () => {
    const cell = control('data item', 'Crate 2');
    await show('grid', cell);
    expect((await ok('scroll', { ...cell, direction: 'down', amount: 15 })).field('effect')).toBe(
      'confirmed',
    );
    await holds({ scrolled: true });
    await ok('wait_for', control('data item', 'Crate 39'));
    await ok('set_value', { selector: '[role="data grid"]', row: 39, column: 'Bay', value: 'Dock' });
    await holds({ change: { name: 'Crate 39', bay: 'Dock' } });
  });
});
