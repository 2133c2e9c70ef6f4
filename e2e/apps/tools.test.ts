import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { click, dialogOpens, menu, press, saveAs, set, type, workplace } from './workplace.ts';

describe('Thunar', () => {
  const place = workplace(async ({ desktop, file, write }) => {
    await mkdir(file('papers'));
    await write('papers/draft.txt', 'words');
    await write('papers/Remove this', 'words');
    return desktop.launch('thunar', [file('papers')]);
  });

  test('says that its icons are not in the tree, and deletes one that OCR finds', async () => {
    await place.ok('wait_for', { text: 'Remove this', timeout_ms: 30_000 });
    expect((await place.ok('snapshot')).text).toContain('its items are not in the tree');
    const seen = await place.ok('find', { text: 'Remove this' });
    await place.steps(
      ['click', { ref: seen.ref('Remove this" [') }],
      press('shift+delete'),
      dialogOpens,
      click('dialog >> button[name=Delete]'),
    );
    await expect.poll(() => readdir(place.file('papers'))).toEqual(['draft.txt']);
  });

  test('makes a folder', async () => {
    await place.steps(
      menu('File', 'Create Folder'),
      dialogOpens,
      set('dialog >> edit', 'März 2030'),
      click('dialog >> button[name=Create]'),
    );
    await expect.poll(() => existsSync(place.file('papers/März 2030'))).toBe(true);
  });

  test('renames a file in the list view', async () => {
    await place.steps(
      menu('View', 'List View'),
      click('[name=draft.txt]'),
      menu('Edit', 'Rename'),
      dialogOpens,
      set('dialog >> edit', 'final.txt'),
      click('dialog >> button[name=Rename]'),
    );
    await expect.poll(place.read('papers/final.txt')).toBe('words');
  });
});

describe('GIMP', () => {
  const place = workplace(async ({ desktop, file }) => {
    await desktop.run(
      'convert',
      '-size',
      '100x80',
      'xc:red',
      '-size',
      '100x80',
      'xc:blue',
      '+append',
      file('flag.bmp'),
    );
    return desktop.launch('gimp', ['--no-splash', '--no-data', '--no-fonts', file('flag.bmp')]);
  });
  const described = (format) => place.output('convert', place.file('flag.bmp'), '-format', format, 'info:');

  test('flips a picture and overwrites its file', async () => {
    await place.steps(
      ['wait_for', { text: 'flag.bmp', timeout_ms: 40_000 }],
      menu('Image', 'Transform', 'Flip Horizontally'),
      menu('File', 'Overwrite flag.bmp'),
    );
    await expect.poll(described('%[hex:p{0,0}]')).toMatch(/^0000FF/);
  });

  test('scales it through a dialog', async () => {
    await place.steps(
      menu('Image', 'Scale Image'),
      dialogOpens,
      type('50\t', { selector: 'dialog >> spinner:nth(0)', replace: true }),
      click('dialog >> button[name=Scale]'),
      menu('File', 'Overwrite flag.bmp'),
    );
    await expect.poll(described('%wx%h')).toBe('50x20');
  });
});

describe('Git Gui, in Tk, which has no accessibility', () => {
  const place = workplace(async ({ desktop, file, write }) => {
    await write('.gitconfig', '[user]\nname = Test\nemail = test@example.invalid\n');
    await desktop.run('git', 'init', file('project'));
    await write('project/readme.txt', 'words\n');
    await desktop.run('git', '-C', file('project'), 'add', '.');
    return desktop.launch('git', ['-C', file('project'), 'gui']);
  });

  test('commits, by OCR and real keys', async () => {
    await place.ok('wait_for', { text: 'readme.txt', timeout_ms: 40_000 });
    await place.steps(type('Add the café’s readme'));
    const seen = await place.ok('find', { text: 'Sign Off' });
    await place.steps(['click', { ref: seen.ref('Sign Off" [') }], press('ctrl+enter'));
    await expect
      .poll(place.output('git', '-C', place.file('project'), 'log', '--format=%B'))
      .toMatch(/^Add the café’s readme\s+Signed-off-by: Test/);
  });
});

describe('Mousepad', () => {
  const place = workplace(({ desktop }) => desktop.launch('mousepad'));

  test('takes a paste, and saves it', async () => {
    await place.confirmed('type', { text: 'one two\nthree', paste: true });
    await place.steps(menu('File', 'Save As'), ...saveAs(place.file('list.txt')));
    await expect.poll(place.read('list.txt')).toBe('one two\nthree');
  });

  test('changes the case of all of it', async () => {
    await place.steps(
      menu('Edit', 'Select All'),
      menu('Edit', 'Convert', 'To Uppercase'),
      menu('File', 'Save'),
    );
    await expect.poll(place.read('list.txt')).toBe('ONE TWO\nTHREE');
  });

  test('is launched again with a document, and edits it in a tab of the same window', async () => {
    const access = await place.agent.ok('request_access', {
      task: 'Edit',
      apps: ['mousepad'],
      can: ['launch', 'see', 'act'],
    });
    const file = path.join(access.field('folder'), 'second.txt');
    await writeFile(file, 'old');
    const launched = await place.agent.ok('launch', { app: 'mousepad', args: [file] });
    expect(parseInt(launched.field('window'))).toBe(place.window);
    await place.steps(['wait_for', { text: 'old' }], set('edit', 'new'), menu('File', 'Save'));
    await expect.poll(() => readFile(file, 'utf8')).toBe('new');
  });
});

describe('FeatherPad', () => {
  const place = workplace(async ({ desktop, write }) =>
    desktop.launch('featherpad', [await write('fruit.txt', 'pear\napple')]),
  );

  test('sorts the lines of a file', async () => {
    await place.steps(
      ['wait_for', { text: 'pear' }],
      menu('Edit', 'Select All'),
      menu('Edit', 'Sort Lines'),
      menu('File', 'Save'),
    );
    await expect.poll(place.read('fruit.txt')).toBe('apple\npear\n');
  });
});
