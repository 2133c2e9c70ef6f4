import { describe, expect, test } from 'vitest';
import { click, menu, press, saveAs, set, type, waitFor, workplace } from './workplace.ts';

describe('GNOME Text Editor', () => {
  const place = workplace(({ desktop }) => desktop.launch('gnome-text-editor'));
  const text = 'Grüße 日本語 🎉\nthe cat sat\n';

  test('writes a note and saves it through the popover menu', async () => {
    await place.confirmed('type', { text: text.trimEnd() });
    await place.steps(menu('Menu', 'Save As'), ...saveAs(place.file('note.txt')));
    await expect.poll(place.read('note.txt')).toBe(text);
  });

  test('moved to 400,300, takes a click in its text without an edit, and real keys after it', async () => {
    await place.confirmed('window', { action: 'move', x: 400, y: 300 });
    await place.steps(
      click('edit'),
      press('ctrl+end'),
      type(' down', { route: 'foreground' }),
      press('ctrl+s'),
    );
    await expect.poll(place.read('note.txt')).toBe(text.replace('sat', 'sat down'));
  });

  test('replaces a word, with the pointer in a popover', async () => {
    const pointer = { route: 'foreground' };
    await place.steps(
      click('button[name=Menu]', pointer),
      click('[role=menu item][name^=Find]', pointer),
      waitFor('button[name^=Search & Replace]'),
      type('cat'),
      click('button[name^=Search & Replace]'),
      waitFor('button[name=Replace All]'),
      set('edit:nth(2)', 'dog'),
      click('button[name=Replace All]'),
      press('ctrl+s'),
    );
    await expect.poll(place.read('note.txt')).toContain('the dog sat');
  });

  test('opens a file from a chooser whose files are not in the tree', async () => {
    await place.write('Shopping list.txt', 'milk\n');
    await place.steps(
      press('ctrl+o'),
      waitFor('[role=list item][name=Home]'),
      click('[role=list item][name=Home]'),
    );
    await place.ok('wait_for', { text: 'Shopping', timeout_ms: 30_000 });
    expect((await place.ok('snapshot')).text).toContain('its items are not in the tree');
    const seen = await place.ok('find', { text: 'Shopping' });
    await place.steps(
      ['click', { ref: seen.ref('Shopping" [') }],
      click('dialog >> button[name=Open]'),
      ['wait_for', { text: 'milk', timeout_ms: 30_000 }],
      // The first tab's text is still in GTK's tree, behind this one.
      set('edit', 'tea'),
      press('ctrl+s'),
    );
    await expect.poll(place.read('Shopping list.txt')).toBe('tea\n');
  });
});

describe('GNOME Calculator', () => {
  const place = workplace(({ desktop }) => desktop.launch('gnome-calculator'));
  const copied = () => place.output('xclip', '-o', '-selection', 'clipboard')();

  test('multiplies by its buttons', async () => {
    await place.steps(...[...'12×34='].map((key) => click(`button[name^="${key}"]`)), press('ctrl+a ctrl+c'));
    await expect.poll(copied).toBe('408');
  });

  test('works out a typed expression', async () => {
    await place.steps(
      press('escape'),
      type('2^10+1', { route: 'foreground' }),
      press('enter'),
      press('ctrl+a ctrl+c'),
    );
    await expect.poll(copied).toBe('1025');
  });
});
