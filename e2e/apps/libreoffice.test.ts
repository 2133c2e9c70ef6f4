import { describe, expect, test } from 'vitest';
import { launchLibreOffice } from '../rig/libreoffice.ts';
import {
  click,
  dialogOpens,
  maximize,
  menu,
  press,
  saveAs,
  set,
  type,
  waitFor,
  workplace,
} from './workplace.ts';

const contentOf = (place, name) => place.output('unzip', '-p', place.file(name), 'content.xml');

describe('LibreOffice Calc', () => {
  const place = workplace(({ desktop }) => launchLibreOffice(desktop, 'localc'));
  const saved = () => contentOf(place, 'stock.ods')();

  test('enters a table with a sum, reads it, and saves it', async () => {
    await place.steps(maximize, waitFor('table'), type('Part\tQty\nNut\t30\nBolt\t12\nSum\t=B2+B3\n'));
    expect((await place.ok('read_text', { selector: 'table' })).text).toContain('Nut\t30\nBolt\t12\nSum\t42');
    await place.steps(menu('File', 'Save As'), ...saveAs(place.file('stock.ods')));
    await expect.poll(saved).toMatch(/formula="of:=\[.B2]\+\[.B3]"[^>]*office:value="42"/);
  });

  test('corrects cells by their addresses, one of them off the screen', async () => {
    await place.confirmed('set_value', { selector: '[name=B3]', value: '70' });
    await place.confirmed('set_value', { selector: '[name=AE9000]', value: 'Checked' });
    await place.steps(set('[name=A2]', ''), press('ctrl+s'));
    await expect
      .poll(saved)
      .toMatch(/office:value="100"[^]*rows-repeated="8995"[^]*columns-repeated="30"[^]*Checked/);
    expect((await saved()).match(/Nut|Bolt/g)).toEqual(['Bolt']);
  });

  test.each([
    [['Format', 'Conditional', 'Data Bar'], 'Conditional Formatting'],
    [['File', 'Save As'], 'Save'],
  ])('the reply to %j leads with its dialog', async (path, title) => {
    const { text } = await place.ok('menu', { path });
    expect(text).toMatch(new RegExp(`changes:\\n\\+ dialog "${title}[^]*button "Cancel"`, 'i'));
    await place.steps(click('dialog >> button[name=Cancel]'), waitFor('dialog', 'gone'));
  });

  test('renames the sheet', async () => {
    await place.steps(
      menu('Sheet', 'Rename Sheet'),
      dialogOpens,
      set('dialog >> edit', 'Lager März'),
      click('dialog >> button[name=OK]'),
      menu('File', 'Save'),
    );
    await expect.poll(saved).toContain('table:name="Lager März"');
  });
});

describe('a sort in LibreOffice Calc', () => {
  const place = workplace(({ desktop }) => launchLibreOffice(desktop, 'localc'));
  const key = '[name=Sort Key 1] >> combo box';
  const savedParts = async () => (await contentOf(place, 'parts.ods')()).match(/Nut|Bolt|Cap/g);

  test('selects a range, and sorts it by a column that is chosen in the closed drop-down', async () => {
    await place.steps(maximize, waitFor('table'), type('Part\tQty\nNut\t30\nBolt\t12\nCap\t5\n'));
    await place.confirmed('click', { selector: 'table', select_text: 'A1:B4' });
    await place.steps(menu('Data', 'Sort'), dialogOpens);
    await place.confirmed('set_value', { selector: key, value: 'Qty' });
    await place.steps(
      click('dialog >> button[name=OK]'),
      menu('File', 'Save As'),
      ...saveAs(place.file('parts.ods')),
    );
    await expect.poll(savedParts).toEqual(['Cap', 'Bolt', 'Nut']);
  });

  test('a click on an option of the open list chooses it, and closes the list', async () => {
    await place.steps(menu('Data', 'Sort'), dialogOpens, click(key));
    await place.confirmed('click', { selector: 'menu >> [name=Part]' });
    await place.steps(
      waitFor('dialog >> menu', 'gone'),
      click('dialog >> button[name=OK]'),
      menu('File', 'Save'),
    );
    await expect.poll(savedParts).toEqual(['Bolt', 'Cap', 'Nut']);
  });
});

describe('LibreOffice Impress', () => {
  const place = workplace(({ desktop }) => launchLibreOffice(desktop, 'loimpress'));

  test('paragraphs that are typed into a shape are confirmed, and saved', async () => {
    await place.turnTo('Untitled 1 - LibreOffice Impress');
    await place.steps(waitFor('dialog >> button[name=Close]'), click('dialog >> button[name=Close]'));
    await place.steps(maximize, click('[name^=PresentationSubtitle]'));
    await place.confirmed('type', { text: 'First point\nSecond point' });
    await place.confirmed('type', { text: ' too\nThird point' });
    await place.steps(menu('File', 'Save As'), ...saveAs(place.file('talk.odp')));
    await expect
      .poll(contentOf(place, 'talk.odp'))
      .toMatch(/First point<[^]*Second point too<[^]*Third point</);
  });
});

describe('LibreOffice Writer', () => {
  const place = workplace(({ desktop }) => launchLibreOffice(desktop, 'lowriter'));
  const saved = () => contentOf(place, 'letter.odt')();

  test('writes a letter, reads it, and saves it', async () => {
    await place.steps(maximize, waitFor('document >> edit'));
    await place.confirmed('type', { text: 'Dear Zoë,\nYour parcel left' });
    await place.confirmed('type', { text: ' 東京 today.' });
    const { text } = await place.ok('read_text', { selector: 'document' });
    expect(text).toContain('Dear Zoë,\nYour parcel left 東京 today.');
    await place.steps(menu('File', 'Save As'), ...saveAs(place.file('letter.odt')));
    await expect.poll(saved).toMatch(/Dear Zoë,<\/text:p>.*Your parcel left 東京 today\./);
  });

  test('replaces a word, and makes all of it bold', async () => {
    await place.steps(menu('Edit', 'Find and Replace'), dialogOpens);
    // The dialog keeps fields that it never shows.
    expect((await place.ok('find', { selector: 'dialog >> edit' })).text).toMatch(/^found 2 /);
    await place.steps(
      set('[name=Search For] >> edit', 'parcel'),
      set('[name=Replace With] >> edit', 'order'),
      click('dialog >> button[name=Replace All]'),
      click('dialog >> button[name=Close]'),
      menu('Edit', 'Select All'),
      click('button[name=Bold]'),
      menu('File', 'Save'),
    );
    await expect.poll(saved).toMatch(/font-weight="bold"[^]*Your order left/);
  });

  test('exports a PDF', async () => {
    await place.steps(click('button[name$=PDF]'), ...saveAs(place.file('letter.pdf'), 'Export'));
    await expect.poll(place.output('pdftotext', place.file('letter.pdf'), '-')).toContain('Dear Zoë,');
  });
});
