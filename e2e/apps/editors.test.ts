// Programs for text and figures, each started by `launch` and judged by what it saved.
import { describe, expect, test } from 'vitest';
import { click, dialogOpens, menu, saveIn, set, type, waitFor, workplace } from './workplace.ts';

describe('jEdit, in Swing', () => {
  const place = workplace();

  test('has a tree, replaces a word through its menus and dialog, and saves', async () => {
    await place.launch('jedit');
    await place.turnTo('jEdit Help');
    await place.turnTo('jEdit - Untitled-1');
    await place.steps(type('Hello there'), menu('Search', 'Find'), dialogOpens);
    await place.confirmed('set_value', { selector: 'edit[name=Search for:]', value: 'there' });
    await place.confirmed('set_value', { selector: 'edit[name=Replace with:]', value: 'Zoë' });
    await place.steps(
      click('button[name=Replace All]'),
      click('dialog >> button[name=Close]'),
      menu('File', 'Save As'),
      waitFor('edit[name=File name:]'),
      set('dialog[name^=File Browser]', place.file('note.txt')),
    );
    await expect.poll(place.read('note.txt')).toBe('Hello Zoë');
  });
});

describe('Meld', () => {
  const place = workplace(undefined, { can: ['exec'] });

  test('reads left to right, and takes a change over', async () => {
    const files = [await place.write('old.txt', 'one\ntwo\n'), await place.write('new.txt', 'one\n2\n')];
    await place.launch('meld', ...files);
    const push = 'button[name=Push current change to the left]';
    await place.steps(waitFor(push, 'enabled'));
    expect((await place.ok('snapshot')).text).toMatch(/to the left[^]*to the right[^]*one\\ntwo[^]*one\\n2/);
    await place.steps(click(push), click('button[name=Save file in this pane]:nth(0)'));
    await expect.poll(place.read('old.txt')).toBe('one\n2\n');
  });
});

describe('Kate', () => {
  const place = workplace();

  test('writes a list, and saves it', async () => {
    await place.launch('kate');
    await place.steps(
      click('button[name=New File]'),
      type('pear\napple', { selector: 'edit[name=Untitled]' }),
      click('button[name=Save As]'),
      ...saveIn(place.file('fruit.txt')),
    );
    await expect.poll(place.read('fruit.txt')).toBe('pear\napple\n');
  });
});

describe('Zim', () => {
  const place = workplace();

  test('makes a notebook, and writes on its first page', async () => {
    await place.launch('zim');
    await place.steps(set('edit[name=Name:]', 'Shed'), click('button[name=OK]'));
    await place.turnTo('Home - Shed');
    await place.steps(
      waitFor('dialog', 'gone'),
      type('Buy nails', { selector: 'edit' }),
      menu('File', 'Save'),
    );
    await expect.poll(place.read('Notebooks/Shed/Home.txt')).toContain('\nBuy nails');
  });
});

describe('AbiWord', () => {
  const place = workplace();

  test('writes in bold on a page that it paints', async () => {
    await place.launch('abiword');
    await place.steps(click('button[name=Bold]'));
    const typed = await place.ok('type', { selector: 'custom', text: 'Dear Zoë' });
    expect(typed.field('pixels')).toMatch(/^changed/);
    await place.steps(menu('File', 'Save As'), ...saveIn(place.file('letter.abw')));
    await expect.poll(place.read('letter.abw')).toContain('font-weight:bold">Dear Zoë<');
  });
});

describe('Gnumeric', () => {
  const place = workplace();

  test('fills a sheet that it paints, which a snapshot has as rows', async () => {
    await place.launch('gnumeric');
    await place.steps(type('Washer\t300\nBolt\t125\n'));
    expect((await place.ok('snapshot')).text).toMatch(/"Washer" \S+ \| "300" \S+\n +- "Bolt" \S+ \| "125"/);
    await place.steps(menu('File', 'Save As'), ...saveIn(place.file('stock.gnumeric')));
    await expect
      .poll(place.output('zcat', place.file('stock.gnumeric')))
      .toMatch(/Row="0" Col="0"[^>]*>Washer<[^]*Row="1" Col="1"[^>]*>125</);
  });
});
