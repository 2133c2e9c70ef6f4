import { mkdirSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { click, dialogOpens, menu, press, saveIn, set, type, waitFor } from '../workplace.ts';
import { promotedTask } from './rig.ts';

promotedTask('DB Browser: a cell of the row that is named', {
  async open({ desktop, file }) {
    rmSync(file('stock.db'), { force: true });
    const parts = "('Nut', 30), ('Bolt', 12), ('Cap', 5), ('Rivet', 12)";
    const making = `create table parts(name text, qty integer); insert into parts values ${parts};`;
    await desktop.run('sqlite3', file('stock.db'), making);
    return desktop.launch('sqlitebrowser', [file('stock.db')]);
  },
  async work({ steps, ok }, { name, qty }) {
    await steps(click('[role=tab item][name=Browse Data]'), waitFor(`[name=${name}]`));
    const ref = /ref=(e\d+)] \[rows=4]/.exec((await ok('find', { selector: 'table' })).text)[1];
    await steps(['set_value', { ref, row: name, column: 'qty', value: qty }], menu('File', 'Write Changes'));
  },
  saved: ({ output, file }, { name, qty }) =>
    expect
      .poll(output('sqlite3', file('stock.db'), `select name from parts where qty = ${qty}`))
      .toBe(`${name}\n`),
  shown: { name: 'Bolt', qty: '70' },
  others: [
    { name: 'Nut', qty: '1' },
    { name: 'Rivet', qty: '400' },
    { name: 'Cap', qty: '0' },
  ],
});

promotedTask('Thunar: the file that is chosen is renamed', {
  open({ desktop, file, write }) {
    rmSync(file('papers'), { force: true, recursive: true });
    mkdirSync(file('papers'));
    for (const name of ['draft.txt', 'memo.txt', 'plan 2.txt', 'Zoë.txt']) write(`papers/${name}`, name);
    return desktop.launch('thunar', [file('papers')]);
  },
  work: ({ steps }, { name, enter_the_new_name: renamed }) =>
    steps(
      menu('View', 'List View'),
      click(`[name=${name}]`),
      menu('Edit', 'Rename'),
      dialogOpens,
      set('dialog >> edit', renamed),
      click('dialog >> button[name=Rename]'),
    ),
  saved: ({ read }, { name, enter_the_new_name: renamed }) =>
    expect.poll(read(`papers/${renamed}`)).toBe(name),
  shown: { name: 'draft.txt', enter_the_new_name: 'final.txt' },
  others: [
    { name: 'memo.txt', enter_the_new_name: 'März.txt' },
    { name: 'plan 2.txt', enter_the_new_name: 'plan.md' },
    { name: 'Zoë.txt', enter_the_new_name: 'letter' },
  ],
});

promotedTask('FeatherPad: a text is written, a word of it is replaced, and it is saved', {
  open: ({ desktop }) => desktop.launch('featherpad', ['--standalone']),
  work: ({ steps }, { text, find: word, replace_with: by, file }) =>
    steps(
      type(text),
      menu('Search', 'Replace'),
      set('edit[name=Find:]', word),
      set('edit[name=Replace with:]', by),
      press('f10'),
      menu('File', 'Save As'),
      ...saveIn(file),
    ),
  saved: ({ output }, { text, find: word, replace_with: by, file }) =>
    expect.poll(output('cat', file)).toBe(`${text.replaceAll(word, by)}\n`),
  shown: { text: 'The cat sat.', find: 'cat', replace_with: 'fox', file: '~/one.txt' },
  others: [
    { text: 'a b\na b', find: 'b', replace_with: 'c', file: '~/two.txt' },
    { text: 'Zoë met 東京', find: 'met', replace_with: 'left', file: '~/März 3.txt' },
    { text: '{param.x}: "1"', find: '1', replace_with: '2', file: '~/four.md' },
  ],
});

promotedTask('Qt6 Configuration Tool: an option, a number and a tick', {
  open({ desktop, file }) {
    rmSync(file('.config/qt6ct'), { force: true, recursive: true });
    return desktop.launch('qt6ct');
  },
  work: ({ steps }, { style, double_click_interval: interval }) =>
    steps(
      click('combo box[name=Fusion]'),
      click(`[role=list item][name=${style}]`),
      click('[role=tab item][name=Interface]'),
      set('spinner:nth(0)', interval),
      click('[role=check box][name=Menus have icons]'),
      click('button[name=Apply]'),
    ),
  async saved({ read }, { style, double_click_interval: interval, menus_have_icons: icons }) {
    const settings = read('.config/qt6ct/qt6ct.conf');
    await expect.poll(settings).toContain(`double_click_interval=${interval}\n`);
    expect(settings()).toContain(`menus_have_icons=${icons === 'yes'}\n`);
    expect(settings()).toContain(`style=${style}\n`);
  },
  shown: { style: 'Windows', double_click_interval: '650', menus_have_icons: 'no' },
  others: [
    { style: 'Fusion', double_click_interval: '300', menus_have_icons: 'yes' },
    { style: 'Windows', double_click_interval: '1200', menus_have_icons: '' },
    { style: 'Windows', double_click_interval: '450', menus_have_icons: 'yes' },
  ],
});

promotedTask('GIMP: a number in a dialog, and a command that is named after the file', {
  async open({ desktop, file }, { picture }) {
    // It would offer to recover the picture of the last run.
    rmSync(file('.config/GIMP/2.10/backups'), { force: true, recursive: true });
    await desktop.run('convert', '-size', '200x80', 'xc:red', file(picture));
    return desktop.launch('gimp', ['--no-splash', '--no-data', '--no-fonts', file(picture)]);
  },
  work: ({ steps }, { picture, width }) =>
    steps(
      ['wait_for', { text: picture, timeout_ms: 40_000 }],
      menu('Image', 'Scale Image'),
      type(`${width}\t`, { selector: 'dialog >> spinner:nth(0)', replace: true }),
      click('dialog >> button[name=Scale]'),
      menu('File', `Overwrite ${picture}`),
    ),
  saved: ({ output, file }, { picture, width }) =>
    expect
      .poll(output('convert', file(picture), '-format', '%wx%h', 'info:'))
      .toBe(`${width}x${width * 0.4}`),
  unasked: ['picture'],
  shown: { picture: 'flag.bmp', width: '50' },
  others: [
    { picture: 'März.bmp', width: '100' },
    { picture: 'a b.bmp', width: '25' },
    { picture: 'sign.bmp', width: '400' },
  ],
});

const stock = (...rows) => rows.map(([part, count]) => ({ column_1: part, column_2: count }));

promotedTask('Gnumeric: rows that are typed in one go', {
  open: ({ desktop }) => desktop.launch('gnumeric'),
  work: ({ steps }, { lines, file }) =>
    steps(
      type(lines.map((line) => `${Object.values(line).join('\t')}\n`).join('')),
      menu('File', 'Save As'),
      ...saveIn(file),
    ),
  saved: ({ output }, { lines, file }) =>
    expect
      .poll(async () =>
        [...(await output('zcat', file)()).matchAll(/<gnm:Cell .*Col="(\d)".*>(.*)</g)].map(
          ([, ...cell]) => cell,
        ),
      )
      .toEqual(lines.flatMap((line) => Object.values(line).map((cell, column) => [`${column}`, cell]))),
  shown: { file: '~/one.gnumeric', lines: stock(['Washer', '300'], ['Bolt', '125']) },
  others: [
    { file: '~/two.gnumeric', lines: stock(['Nut', '1']) },
    { file: '~/three.gnumeric', lines: stock(['Oil', '2'], ['Rope', '2.5'], ['Zoë', '7']) },
    { file: '~/four.gnumeric', lines: stock(['Hinge', '10'], ['Latch', '20']) },
  ],
});

promotedTask('Git Gui, which has no tree: a message is typed where OCR read a text', {
  async open({ desktop, file, write }) {
    rmSync(file('project'), { force: true, recursive: true });
    write('.gitconfig', '[user]\nname = Test\nemail = test@example.invalid\n');
    await desktop.run('git', 'init', file('project'));
    write('project/readme.txt', 'words\n');
    write('project/.git/GITGUI_MSG', 'Summary\n');
    await desktop.run('git', '-C', file('project'), 'add', '.');
    return desktop.launch('git', ['-C', file('project'), 'gui']);
  },
  async work({ steps, ok }, { summary }) {
    await ok('wait_for', { text: 'readme.txt', timeout_ms: 40_000 });
    const ref = (await ok('find', { text: 'Summary' })).ref('- text "');
    await steps(type(summary, { ref }), press('ctrl+enter'));
  },
  async saved({ output, file }, { summary }) {
    const message = output('git', '-C', file('project'), 'log', '--format=%B');
    await expect.poll(message).toContain(summary);
    expect((await message()).replace(summary, '').trim()).toBe('Summary');
  },
  inspect: (text) => expect(text).toMatch(/ClickText[^]*TypeText/),
  shown: { summary: 'Add the readme' },
  others: [{ summary: 'Café' }, { summary: 'Two words' }, { summary: '[a] "b"' }],
});
