import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { mockHost } from '../../e2e/rig/mock-host.ts';
import { mockLesson } from '../../e2e/teaching/mock-lesson.ts';
import { filesHolding } from '../../e2e/teaching/rig.ts';
import { MockControl } from '../../native/mock/mock-control.ts';
import { MockDriver } from '../../native/mock/mock-driver.ts';
import { TextBuffer } from '../../native/mock/text-buffer.ts';
import { centre, flatten, frameFile } from '../contract/index.ts';
import { verifyRecording } from '../recording/index.ts';
import { promote } from '../workflow/promotion/promote.ts';

/** Whether every picture of the lesson is black at this place on the screen. */
async function isBlackInAll({ folder, recorded }, { x, y }) {
  const frames = (await recorded()).steps
    .flatMap(({ before, after }) => [before?.frame, after?.frame])
    .filter(Boolean);
  expect(frames.length).toBeGreaterThan(0);
  return frames.every(({ width, provenance: { sha256, source_rect: source } }) => {
    const pixels = new Transformer(readFileSync(path.join(folder, frameFile(sha256)))).rawPixelsSync();
    const at = 4 * ((y - source.y) * width + x - source.x);
    return pixels[at] + pixels[at + 1] + pixels[at + 2] === 0;
  });
}

const withoutPassword = ({ form }) => form.remove('Password');

describe('what becomes a step', () => {
  test('final values, choices and commands do; slips, the caret and a closed menu do not', async () => {
    const lesson = await mockLesson();
    const { click, type, press } = lesson;
    await click('Customer');
    await type('Acme Ltf');
    await press('backspace');
    await type('d');
    await press('tab');
    await type('12');
    await click(
      'Help',
      'Notes',
      'Gift wrap',
      'Express',
      'Size',
      'Large',
      'Item 3',
      'File',
      'Export',
      'As CSV',
    );
    await press('ctrl+s');
    await click('Reset', 'No', 'Submit');
    expect(await lesson.finish()).toEqual([
      'Set edit "Customer" to "Acme Ltd"',
      'Set edit "Quantity" to "12"',
      'Tick check box "Gift wrap"',
      'Click radio button "Express"',
      'Set combo box "Size" to "Large"',
      'Click data item "Item 3"',
      'Choose "File" > "Export" > "As CSV"',
      'Press Ctrl+S',
      'Click button "Reset"',
      'Click button "No"',
      'Click button "Submit"',
    ]);
    const { header, steps } = await lesson.recorded();
    expect(header).toMatchObject({ version: 2, task: 'An order', lesson: { apps: ['order-form'] } });
    expect(steps[0]).toMatchObject({
      by: 'person',
      app: 'order-form',
      route: 'foreground',
      action: { type: 'set_value', value: 'Acme Ltd' },
      before: { tree: expect.any(String), frame: expect.any(Object) },
      after: { tree: expect.any(String), frame: expect.any(Object) },
    });
    expect(filesHolding(lesson.home, 'Ltf')).toEqual([]);
    expect((await verifyRecording(lesson.folder)).status).toBe('intact');
  });

  test('a field or an option that is put right later has only its last value', async () => {
    const { click, type, press, finish } = await mockLesson();
    await click('Customer');
    await type('Akme');
    await click('Express', 'Customer');
    await press('ctrl+a');
    await type('Acme');
    await click('Standard', 'Submit', 'Customer');
    await type('s');
    expect(await finish()).toEqual([
      'Set edit "Customer" to "Acme"',
      'Click radio button "Standard"',
      'Click button "Submit"',
      'Set edit "Customer" to "Acmes"',
    ]);
  });

  test('however a field is edited, its step has the value that the application was given', async () => {
    const { form, click, press, finish, recorded } = await mockLesson();
    const key = fc.constantFrom(...'a b 7 shift+c space backspace delete left home end ctrl+a'.split(' '));
    for (const keys of fc.sample(fc.array(key, { maxLength: 12 }), 8)) {
      await click('Customer');
      await press(...keys, 'z');
      await click('Submit');
    }
    await finish();
    const values = (await recorded()).steps.flatMap(({ action }) => action.value ?? []);
    expect(values).toEqual(form.state.orders.map(({ customer }) => customer));
  });

  test('keys that come faster than the focus is read go to the fields that took them', async () => {
    const { desktop, doing, finish } = await mockLesson(withoutPassword);
    await doing(() => {
      desktop.hand.type('Ann');
      desktop.hand.press('tab');
      desktop.hand.type('25');
      for (const key of ['tab', 'space', 'tab']) desktop.hand.press(key);
    });
    expect(await finish()).toEqual([
      'Set edit "Customer" to "Ann"',
      'Set edit "Quantity" to "25"',
      'Tick check box "Gift wrap"',
    ]);
  });

  test('a field that Enter empties at once has the value that it was sent with', async () => {
    const { desktop, form, click, type, doing, finish } = await mockLesson(withoutPassword);
    const field = form.control('Customer');
    field.onEnter = () => field.buffer.replace('');
    await click('Customer');
    await type('Hello th');
    await doing(() => {
      desktop.hand.type('ere');
      desktop.hand.press('enter');
    });
    expect(await finish()).toEqual(['Set edit "Customer" to "Hello there"', 'Press Enter']);
  });

  test('a field that passes the focus on by itself has its step too', async () => {
    const { form, click, type, doing, finish } = await mockLesson();
    await click('Customer');
    await type('DE44');
    await doing(() => form.focusOn('Quantity'));
    await type('5001');
    expect(await finish()).toEqual([
      'Set edit "Customer" to "DE44"',
      expect.stringMatching(/"Quantity" to ".*5001/),
    ]);
  });

  test('a menu that was closed from another window swallows no later click', async () => {
    const { desktop, form, click, doing, finish } = await mockLesson();
    form.control('Submit').onInvoke = undefined;
    await click('Help');
    await doing(() => {
      desktop.hand.click({ x: 1, y: 1 });
      form.closePopups();
    });
    await click('Submit');
    expect(await finish()).toEqual(['Click button "Submit"']);
  });

  test.each([
    ['its items but not its window', true],
    ['nothing of it', false],
  ])('a menu that is closed again is no step, though the readings show %s', async (_, showsItems) => {
    const { tree: read } = MockDriver.prototype;
    const spy = vi.spyOn(MockDriver.prototype, 'tree').mockImplementation(async function (...args) {
      const tree = await read.apply(this, args);
      const title = flatten(tree.root).find(({ name }) => name === 'Help');
      const popup = tree.root.children.find(({ role }) => role === 'menu');
      tree.root.children = tree.root.children.filter((child) => child !== popup);
      // As in GTK, a title does not say that it has a menu.
      Object.assign(title, { expanded: undefined, children: popup && showsItems ? popup.children : [] });
      return tree;
    });
    onTestFinished(() => spy.mockRestore());
    const { click, press, finish } = await mockLesson();
    await click('Help');
    await press('escape');
    await click('Submit');
    expect(await finish()).toEqual(['Click button "Submit"']);
  });

  test('a dropped step is in no workflow, and nor is its effect expected of the step before', async () => {
    const { click, operator, finish, recorded } = await mockLesson();
    await click('File', 'New', 'Submit');
    await operator.call('dropLessonStep', {});
    await click('Gift wrap');
    await finish();
    expect((await promote(await recorded())).yaml).not.toMatch(/Submit/);
  });

  test('two quick clicks are one on a row, and two on a button', async () => {
    const { desktop, doing, placeOf, finish } = await mockLesson();
    for (const name of ['Item 2', 'Submit'])
      await doing(() => [1, 2].forEach(() => desktop.hand.click(placeOf(name))));
    expect(await finish()).toEqual([
      'Double-click data item "Item 2"',
      'Click button "Submit"',
      'Click button "Submit"',
    ]);
  });

  test('a click in a window that was gone before it could be read is said to be missing', async () => {
    const lesson = await mockLesson();
    const { desktop, placeOf } = lesson;
    const release = desktop.hang(lesson.form);
    desktop.hand.click(placeOf('Reset'));
    await new Promise((resolve) => setImmediate(resolve));
    desktop.hand.click(placeOf('No'));
    release();
    expect(await lesson.finish()).toEqual(['Click button "Reset"', expect.stringContaining('Do it again')]);
  });
});

describe('the operator', () => {
  test('drops the last step, and points at what must show and what is read out', async () => {
    const lesson = await mockLesson();
    const { click, point, placeOf, operator, form } = lesson;
    await click('Submit', 'Coupon');
    await operator.call('dropLessonStep', {});
    await point('expect', placeOf('Submitted 1'));
    await point('read', placeOf('Quantity'));
    await point('expect', placeOf('Submit'));
    await expect(point('read', placeOf('Password'))).rejects.toMatchObject({ code: 'hard_denied' });
    await expect(point('read', { x: 1, y: 1 })).rejects.toMatchObject({ code: 'invalid_target' });
    await lesson.finish();
    expect(form.state.orders).toHaveLength(1);
    expect(
      (await lesson.recorded()).steps.slice(2).map(({ action, control }) => [action, control?.name]),
    ).toEqual([
      [{ type: 'drop', n: 2 }, undefined],
      [{ type: 'expect', text: 'Submitted 1' }, 'Submitted 1'],
      [{ type: 'read_text' }, 'Quantity'],
      [{ type: 'expect', text: 'Submit' }, 'Submit'],
    ]);
  });

  test('ends it by Stop, after which nothing is heard and none starts', async () => {
    const { operator, desktop, placeOf, click, steps, recorded } = await mockLesson();
    await click('Submit');
    await operator.call('stop', { cause: 'button' });
    desktop.hand.click(placeOf('Coupon'));
    await expect
      .poll(() => operator.state.lesson)
      .toMatchObject({ status: 'ended', ending: 'stopped', windows: [] });
    expect(steps()).toEqual(['Click button "Submit"']);
    expect((await recorded()).view('').outcome).toBe('stopped');
    await expect(operator.call('startLesson', { apps: ['order-form'] })).rejects.toMatchObject({
      code: 'user_interrupted',
    });
  });

  test('cannot have two lessons, or one in a protected application, and can discard one', async () => {
    const { operator } = await mockLesson();
    const start = (app) => operator.call('startLesson', { apps: [app] });
    await expect(start('other')).rejects.toThrow('already running');
    await operator.call('discardLesson', {});
    expect(await operator.call('listRecordings', {})).toEqual([]);
    await expect(start('KeePassXC')).rejects.toMatchObject({ code: 'hard_denied' });
  });

  test('is not listened to once the command that started it has gone', async () => {
    const { operator } = mockHost();
    operator.subscribe(() => {});
    await operator.call('startLesson', { apps: ['order-form'], endsWith: 2 ** 30 });
    await expect.poll(() => operator.state.lesson.ending).toBe('abandoned');
  });
});

describe('what is never kept', () => {
  test('anything of another window: its keys, its clicks, its title or its pixels', async () => {
    let other;
    const lesson = await mockLesson(({ desktop, form }) => {
      other = desktop.openWindow({
        app: 'diary',
        title: 'Dearest',
        bounds: { ...form.boundsOf('Notes'), width: 200 },
      });
      other.add(
        new MockControl({
          role: 'edit',
          name: 'Entry',
          box: { ...other.bounds, x: 0, y: 0 },
          buffer: new TextBuffer(''),
        }),
      );
    });
    const { desktop, doing, click } = lesson;
    await doing(() => desktop.hand.click(centre(other.bounds)));
    await doing(() => desktop.hand.type('confidential'));
    await doing(() => desktop.hand.press('ctrl', 's'));
    await doing(() => desktop.hand.click(lesson.placeOf('Submit')));
    await click('Customer');
    // No list of windows comes between the click and the keys.
    await doing(() => {
      other.raise();
      desktop.hand.type('confidential');
      desktop.hand.press('enter');
    });
    expect(other.control('Entry').text).toBe('confidentialconfidential');
    expect(await lesson.finish()).toEqual(['Click button "Submit"']);
    for (const word of ['confid', 'Dearest', 'diary']) expect(filesHolding(lesson.home, word)).toEqual([]);
    const [{ before }] = (await lesson.recorded()).steps;
    const recorded = async () => ({ steps: [{ before }] });
    expect(await isBlackInAll({ ...lesson, recorded }, centre(other.bounds))).toBe(true);
    expect(await isBlackInAll(lesson, lesson.placeOf('Submit'))).toBe(false);
  });

  test('keys of a visit to another window that was over before the windows could be listed', async () => {
    const lesson = await mockLesson(withoutPassword);
    const { desktop, form, click, doing } = lesson;
    await click('Submit');
    await doing(() => {
      desktop.openWindow({ app: 'diary' });
      desktop.hand.type('confidential');
      form.raise();
    });
    await lesson.finish();
    expect(filesHolding(lesson.home, 'confid')).toEqual([]);
  });

  test('a password, also once its field has been told to show it', async () => {
    const lesson = await mockLesson();
    const { form, click, type, doing } = lesson;
    await click('Password');
    await type('hunter2');
    await doing(() => form.change('Password', { password: false }));
    await type('swordfish');
    await click('Submit');
    expect(await lesson.finish()).toEqual([
      'Wait for you to fill in edit "Password"',
      'Click button "Submit"',
    ]);
    for (const word of ['hunter', 'fish', 'canary']) expect(filesHolding(lesson.home, word)).toEqual([]);
    expect(await isBlackInAll(lesson, lesson.placeOf('Password'))).toBe(true);
  });

  test('a password whose start fits the field before it, in a form that is emptied at once', async () => {
    const lesson = await mockLesson();
    const { form, desktop, click, type } = lesson;
    await click('Quantity');
    await type('hunter2s');
    // The application moves the focus, and has put all back before that can be read.
    form.focus = form.control('Password');
    form.focus.onEnter = () => {
      form.focus = form.control('Quantity');
      form.focus.buffer.replace('1');
    };
    desktop.hand.type('word');
    desktop.hand.press('enter');
    await lesson.finish();
    expect(filesHolding(lesson.home, '2sword')).toEqual([]);
  });

  test('a password that is typed into a painted field, under a list which that has opened', async () => {
    const lesson = await mockLesson(({ form }) => {
      const box = { x: 330, y: 460, width: 200, height: 30 };
      form.add(new MockControl({ role: 'custom', name: 'Painted', box, expanded: false }));
    });
    const { form, click, doing, type, press } = lesson;
    await click('Painted');
    await type('hunter');
    await doing(() => {
      lesson.desktop.hand.type('2');
      form.closePopups();
    });
    await press('enter');
    expect((await lesson.finish()).filter((step) => /^(Press|Type)/.test(step))).toEqual([
      'Type a text that did not show, and is not kept',
      'Press Enter',
    ]);
    const { params } = parse((await promote(await lesson.recorded())).yaml);
    expect(params.filter(({ secret }) => secret)).toHaveLength(1);
  });

  test('text that does not show in a window with no tree, where steps go by text or place', async () => {
    let shows = 'Save';
    const lesson = await mockLesson(({ form, desktop }) => {
      form.unavailable = 'It has no tree.';
      const box = form.control('Submit').box;
      desktop.ocr = {
        name: 'mock',
        read: async () => shows.split(' ').map((text, n) => [{ text, box: { ...box, x: box.x + 300 * n } }]),
      };
    });
    const { click, type, press, steps } = lesson;
    await click('Submit', 'Password');
    await type('hunter2');
    await press('tab');
    await expect.poll(steps).toHaveLength(4);
    shows = 'Save Acme';
    await click('Customer');
    await type('Acme');
    expect(await lesson.finish()).toEqual([
      'Click text "Save"',
      'Click a place in the window',
      'Type a text that did not show, and is not kept',
      'Press Tab',
      'Click a place in the window',
      'Type "Acme"',
    ]);
    expect(lesson.operator.state.lesson.steps.every(({ doubt }) => doubt === 'fragile')).toBe(true);
    expect(filesHolding(lesson.home, 'hunter')).toEqual([]);
  });
});
