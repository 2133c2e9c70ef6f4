// Grids that a program paints itself, and that have an editor only over the current cell.
import { mkdir } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { click, dialogOpens, menu, press, waitFor, workplace } from './workplace.ts';

describe('Audacity', () => {
  const settings = '.audacity-data/audacity.cfg';
  const place = workplace(async ({ desktop, file, write }) => {
    await mkdir(file('.audacity-data'));
    // By default, every Audacity of this account shares one folder for its sounds.
    const lines = ['PrefsVersion=1.1.1r1', '[Directories]', `TempDir=${file('sounds')}`];
    await write(settings, [...lines, '[GUI]', 'ShowSplashScreen=0', ''].join('\n'));
    return desktop.launch('audacity', []);
  });

  test('tags that are typed into its grid are confirmed, and stored', async () => {
    await place.turnTo('Audacity');
    await place.steps(menu('Edit', 'Metadata'), waitFor('dialog >> button[name=Add]'), press('right'));
    for (const text of ['Ann Berg', 'Tide']) {
      await place.confirmed('type', { text });
      await place.steps(press('enter'));
    }
    await place.steps(click('dialog >> button[name=Set Default]'));
    await expect.poll(place.read(settings)).toContain('ARTIST=Ann Berg\n');
    expect(await place.read(settings)()).toContain('TITLE=Tide\n');
  });

  test('its painted duration and track are in a snapshot', async () => {
    await place.steps(click('dialog >> button[name=Cancel]'), menu('Generate', 'Tone'), dialogOpens);
    const main = place.window;
    await place.turnTo('Tone');
    // It opens too small to show its last field.
    await place.steps(['window', { action: 'resize', width: 400, height: 260 }]);
    const snapshot = async () => (await place.ok('snapshot')).text;
    await expect.poll(snapshot).toMatch(/- area "Duration:" .*30/);
    await place.steps(click('button[name=Generate]'));
    place.window = main;
    await expect.poll(snapshot).toMatch(/"Mute" \S+ \| "Solo"/);
  });
});

const BOOKS = `<?xml version="1.0" encoding="utf-8"?>
<gnc-v2 ${['gnc', 'book', 'act', 'cmdty'].map((name) => `xmlns:${name}="http://www.gnucash.org/XML/${name}"`).join(' ')}>
<gnc:book version="2.0.0">
<book:id type="guid">${'1'.repeat(32)}</book:id>
<gnc:account version="2.0.0">
  <act:name>Root Account</act:name><act:id type="guid">${'2'.repeat(32)}</act:id><act:type>ROOT</act:type>
</gnc:account>
<gnc:account version="2.0.0">
  <act:name>Wallet</act:name><act:id type="guid">${'3'.repeat(32)}</act:id><act:type>CASH</act:type>
  <act:commodity><cmdty:space>CURRENCY</cmdty:space><cmdty:id>USD</cmdty:id></act:commodity>
  <act:commodity-scu>100</act:commodity-scu>
  <act:parent type="guid">${'2'.repeat(32)}</act:parent>
</gnc:account>
</gnc:book>
</gnc-v2>
`;

describe('GnuCash', () => {
  const place = workplace(async ({ desktop, write }) =>
    desktop.launch('gnucash', [await write('books.gnucash', BOOKS)]),
  );

  test('what is typed into a register is confirmed, and saved', async () => {
    await place.turnTo('GnuCash Tip Of The Day');
    await place.steps(click('button[name=Close]'));
    await place.turnTo('books.gnucash - Accounts - GnuCash');
    await place.steps(click('[name=Wallet]', { count: 2 }), waitFor('[name=Present:]'));
    for (const text of ['01/15/26', 'Baker', '12.5']) {
      await place.confirmed('type', { text });
      await place.steps(...(text === '12.5' ? [press('enter')] : [press('tab'), press('tab')]));
    }
    await place.steps(menu('File', 'Save'));
    await expect
      .poll(place.output('zcat', '-f', place.file('books.gnucash')))
      .toMatch(/2026-01-15[^]*<trn:description>Baker<[^]*<split:value>1250\/100</);
  });

  test('its register is in a snapshot as rows, and its dialogs have named fields and painted dates', async () => {
    const snapshot = async () => (await place.ok('snapshot')).text;
    await expect.poll(snapshot).toMatch(/- "01\/15\/26" .*\| "Baker" .*\| "12.50"/);
    await place.steps(menu('Business', 'Customer', 'New Customer'), dialogOpens);
    await place.confirmed('set_value', { selector: 'edit[name=Company Name]', value: 'Acme' });
    await place.confirmed('set_value', { selector: 'edit[name=Address]', value: 'Mill Road' });
    await place.confirmed('set_value', { selector: 'edit[name=Phone]', value: '555 0100' });
    await place.steps(click('dialog >> button[name=OK]'), menu('File', 'Save'));
    await expect
      .poll(place.output('zcat', '-f', place.file('books.gnucash')))
      .toMatch(/<cust:name>Acme<[^]*<addr:addr1>Mill Road<[^]*<addr:phone>555 0100</);
    await place.steps(menu('Business', 'Customer', 'New Invoice'), dialogOpens);
    expect(await snapshot()).toMatch(/- area "Date Opened" .*: "\d\d\/\d\d\/\d\d/);
  });
});
