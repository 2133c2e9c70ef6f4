// Large programs for pictures and models, each started by `launch` and judged by what it saved.
import { describe, expect, test } from 'vitest';
import { click, dialogOpens, menu, saveIn, set, waitFor, workplace } from './workplace.ts';

describe('Inkscape', () => {
  const place = workplace();

  test('has its menus and canvas on the first page, and draws a rectangle of a given width', async () => {
    await place.launch('inkscape');
    await place.steps(click('[name=Time to Draw]'), click('button[name=New Document]'));
    await place.turnTo('New document 1 - Inkscape');
    await place.steps(waitFor('[help^=Create rectangles]'));
    const first = await place.ok('snapshot');
    expect(first.text).toMatch(/^observation: .*\n- window .*\n {2}- menu bar/);
    expect(first.text).toMatch(/\(\d+ more like it[^]*\[help="Zoom"\]: "\d+%"/);
    const [x, y] = /area \[\d{3,}x\d{3,} at (\d+),(\d+)\]: a picture/.exec(first.text).slice(1).map(Number);
    const tool = await place.ok('click', { selector: '[help^=Create rectangles]' });
    const corners = { x: x + 200, y: y + 200, to_x: x + 300, to_y: y + 280 };
    await place.steps(['drag', { observation: tool.field('observation'), ...corners }]);
    await place.confirmed('set_value', { selector: 'spinner[help=Width of rectangle]', value: '40' });
    await place.steps(menu('Object', 'Fill and Stroke'), waitFor('edit[name=RGBA:]'));
    await place.confirmed('set_value', { selector: 'edit[name=RGBA:]', value: '336699ff' });
    await place.steps(menu('File', 'Save'), ...saveIn(place.file('box.svg')));
    await expect.poll(place.read('box.svg')).toMatch(/<rect[^>]*fill:#336699[^>]*width="40"/);
  });
});

describe('FreeCAD', () => {
  // Its start page is a Chromium, which otherwise refuses to run as root.
  const place = workplace(undefined, { env: { QTWEBENGINE_DISABLE_SANDBOX: '1' } });

  test('passes its splash screen, and saves a cube of a given length', async () => {
    expect((await place.launch('freecad')).field('window')).toMatch(/"FreeCAD \d/);
    await place.steps(
      menu('File', 'New'),
      set('[name=Workbench] >> combo box', 'Part'),
      waitFor('[role=menu item][name=Part]'),
      menu('Part', 'Primitives', 'Cube'),
      click('[role=tree item][name=Cube]'),
      set('[role=tree item][name=10.00 mm]:nth(0)', '25.00 mm'),
      menu('File', 'Save'),
      ...saveIn(place.file('cube.FCStd')),
    );
    await expect
      .poll(place.output('unzip', '-p', place.file('cube.FCStd'), 'Document.xml'))
      .toMatch(/name="Length"[^>]*>\s*<Float value="25\.0/);
  });
});

describe('Krita', () => {
  const place = workplace();

  test('is read in place of its hidden splash screen, and saves a filled picture', async () => {
    await place.launch('krita');
    await place.steps(
      menu('File', 'New'),
      dialogOpens,
      set('spinner[name=Width:]', '64'),
      set('spinner[name=Height:]', '48'),
      click('button[name=Create]'),
      waitFor('[help^=Freehand Brush]', 'enabled'),
      menu('Edit', 'Fill with Foreground Color'),
      menu('File', 'Save'),
      ...saveIn(place.file('night.kra')),
    );
    const describing = `unzip -p "$0" mergedimage.png | convert - -format '%wx%h %[hex:p{3,3}]' info:`;
    await expect.poll(place.output('sh', '-c', describing, place.file('night.kra'))).toBe('64x48 000000FF');
  });
});

describe('Scribus', () => {
  const place = workplace();

  test('makes a document with a colour of its own', async () => {
    await place.launch('scribus');
    await place.steps(
      dialogOpens,
      set('spinner[name=Number of Pages:]', '3'),
      click('dialog >> button[name=OK]'),
      menu('Edit', 'Colors and Fills'),
      dialogOpens,
      click('dialog >> button[name=Add]'),
      waitFor('dialog > dialog >> edit'),
    );
    await place.steps(
      set('dialog > dialog >> edit:nth(0)', 'Heather'),
      click('dialog > dialog >> button[name=OK]'),
      waitFor('dialog > dialog', 'gone'),
      click('dialog >> button[name=OK]'),
      menu('File', 'Save'),
      ...saveIn(place.file('flyer.sla')),
    );
    await expect.poll(place.read('flyer.sla')).toMatch(/ANZPAGES="3"[^]*<COLOR NAME="Heather"/);
  });
});

describe('KolourPaint', () => {
  const place = workplace();

  test('narrows a picture, and inverts it', async () => {
    await place.launch('kolourpaint');
    await place.steps(
      menu('Image', 'Resize / Scale'),
      dialogOpens,
      set('spinner[name=New:]', '120'),
      click('dialog >> button[name=OK]'),
      menu('Image', 'Invert Colors'),
      menu('File', 'Save'),
      ...saveIn(place.file('night.png')),
    );
    await expect
      .poll(place.output('convert', place.file('night.png'), '-format', '%wx%h %[hex:p{3,3}]', 'info:'))
      .toMatch(/^120x300 000000/);
  });
});
