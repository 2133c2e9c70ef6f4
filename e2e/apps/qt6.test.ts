import { describe, expect, test } from 'vitest';
import { click, dialogOpens, menu, saveAs, set, workplace } from './workplace.ts';

describe('FocusWriter', () => {
  const place = workplace(({ desktop }) => desktop.launch('focuswriter'));

  test('writes a chapter and saves it as plain text', async () => {
    await place.confirmed('type', { text: 'Zoë met 東京 🎉\nThe cat left.' });
    await place.steps(
      menu('File', 'Save As'),
      dialogOpens,
      set('combo box[name^=OpenDocument Text]', 'Plain Text (*.txt *.text)'),
      ...saveAs(place.file('chapter.txt')),
    );
    await expect.poll(place.read('chapter.txt')).toContain('Zoë met 東京 🎉\nThe cat left.');
  });

  test('replaces a word through its dialog', async () => {
    await place.steps(
      menu('Tools', 'Replace'),
      dialogOpens,
      set('dialog >> edit:nth(0)', 'cat'),
      set('dialog >> edit:nth(1)', 'fox'),
      click('dialog >> button[name=Replace All]'),
      click('dialog >> button[name=Yes]'),
      click('dialog >> button[name=Close]'),
      menu('File', 'Save'),
    );
    await expect.poll(place.read('chapter.txt')).toContain('The fox left.');
  });
});

describe('Qt6 Configuration Tool', () => {
  const place = workplace(({ desktop }) => desktop.launch('qt6ct'));
  const settings = place.read('.config/qt6ct/qt6ct.conf');

  test('chooses a style', async () => {
    await place.confirmed('set_value', { selector: 'combo box[name=Fusion]', value: 'Windows' });
    await place.steps(click('button[name=Apply]'));
    await expect.poll(settings).toContain('style=Windows');
  });

  test('sets a number and a check box on another tab', async () => {
    await place.confirmed('click', { selector: '[role=tab item][name=Interface]' });
    await place.confirmed('set_value', { selector: 'spinner:nth(0)', value: '650' });
    await place.confirmed('set_value', { selector: '[role=check box][name=Menus have icons]', value: false });
    await place.steps(click('button[name=Apply]'));
    await expect.poll(settings).toMatch(/double_click_interval=650[^]*menus_have_icons=false/);
  });
});
