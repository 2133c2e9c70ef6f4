import { describe, expect, test } from 'vitest';
import { prepareLibreOffice } from '../rig/libreoffice.ts';
import { testFileDialogs } from './file-dialogs.ts';
import { click, press, set, waitFor, workplace } from './workplace.ts';

describe("GTK 4's file dialogs", () =>
  testFileDialogs('gnome-text-editor', ['--standalone'], {
    open: press('ctrl+o'),
    saveAs: press('ctrl+shift+s'),
  }));
describe("Qt 5's file dialogs", () => testFileDialogs('featherpad', ['--standalone']));
describe("Qt 6's file dialogs", () => testFileDialogs('focuswriter'));

describe('LibreOffice, as it starts', () => {
  const place = workplace(({ desktop }) => desktop.launch('localc'));

  test('says so, or has its tree', async () => {
    const { code, text } = await place.call('snapshot');
    expect(code === 'missing_window' || /still (be )?starting|menu bar/.test(text), text).toBe(true);
  });
});

describe('LibreOffice', () => {
  const place = workplace(undefined, { can: ['exec'] });

  test('starts by its display name, is handed a CSV, and saves that under a path', async () => {
    prepareLibreOffice(place.desktop);
    const launch = async (args) => {
      const reply = await place.agent.ok('launch', args);
      place.window = parseInt(reply.field('window'));
      return reply.field('window');
    };
    await launch({ app: 'LibreOffice Calc' });
    await place.steps(waitFor('[name=A1]'));
    const sheet = await place.write('stock.csv', 'Nut,30\n');
    expect(await launch({ app: 'libreoffice', args: [sheet] })).toContain('Text Import');
    await place.steps(click('button[name=OK]'));
    place.window = parseInt(
      (await place.ok('wait_for', { title: 'stock.csv - ', timeout_ms: 30_000 })).field('window'),
    );
    await place.steps(waitFor('[name=A1]'), press('ctrl+shift+s'), waitFor('dialog >> button[name=Cancel]'));
    await place.steps(set('dialog', place.file('stock.fods')));
    await expect.poll(place.read('stock.fods')).toContain('<text:p>Nut</text:p>');
  });
});
