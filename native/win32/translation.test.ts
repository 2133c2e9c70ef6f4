// The parts of the driver that need no Windows.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { modifiers, namedKeys } from '../port/index.ts';
import { C } from './api/constants.ts';
import { addressOf } from './api/ffi.ts';
import { largeByValue } from './api/memory.ts';
import { isApplication, isInterpreter, scriptName } from './app-name.ts';
import { blackOut, blankness, toRgba } from './capture/pixels.ts';
import { coalescing } from './coalesce.ts';
import { codeOf, nameOf } from './input/keys.ts';
import { onNearestMonitor, toAbsolute } from './input/pointer-places.ts';
import { languageTag } from './language-tag.ts';
import { executableInManifest } from './packaged-apps.ts';
import { kindOf } from './system/window-kinds.ts';
import { pageOf, preview } from './text.ts';

test('SendInput’s coordinates land on the very pixel, also left of and above the main monitor', () => {
  const origin = fc.integer({ min: -8000, max: 0 });
  const size = fc.integer({ min: 640, max: 16_000 });
  fc.assert(
    fc.property(
      fc.record({ x: origin, y: origin, width: size, height: size }),
      fc.nat(),
      fc.nat(),
      (screen, across, down) => {
        const point = { x: screen.x + (across % screen.width), y: screen.y + (down % screen.height) };
        const { x, y } = toAbsolute(point, screen);
        expect({
          x: screen.x + ((x * screen.width) >> 16),
          y: screen.y + ((y * screen.height) >> 16),
        }).toEqual(point);
      },
    ),
  );
});

test('a pointer that is pushed past a corner is in that corner', () => {
  const monitors = [
    { x: 0, y: 0, width: 1920, height: 1080 },
    { x: -1280, y: 200, width: 1280, height: 720 },
  ];
  expect(onNearestMonitor({ x: -9, y: -4 }, monitors)).toEqual({ x: 0, y: 0 });
  expect(onNearestMonitor({ x: -1290, y: 190 }, monitors)).toEqual({ x: -1280, y: 200 });
  expect(onNearestMonitor({ x: -5, y: 300 }, monitors)).toEqual({ x: -5, y: 300 });
});

test('every key of the port has a code, and is heard under the same name', () => {
  for (const key of [...modifiers, ...namedKeys, 'a', '7']) expect(nameOf(codeOf(key))).toBe(key);
});

test.each([
  [['-X', 'utf8', 'C:\\Tools\\Meld.py', 'a.txt'], 'meld'],
  [['-m', 'idlelib'], 'idlelib'],
  [['-Xmx1g', '-cp', 'lib\\*', '-jar', 'D:/apps/JabRef.jar'], 'jabref'],
  [['-c', 'print(1)'], undefined],
  [['.'], undefined],
  [[], undefined],
])('an interpreter given %j is called %s', (args, name) => {
  expect(scriptName(args)).toBe(name);
});

test('interpreters are known by their whole name', () => {
  expect(['C:\\py\\Pythonw3.12.EXE', 'javaw.exe', 'pycharm64.exe', 'notepad.exe'].map(isInterpreter)).toEqual(
    [true, true, false, false],
  );
});

test('a manifest gives the executable of the application asked for, and not a commented one', () => {
  const manifest = `<Applications><!-- <Application Id="App" Executable="old.exe"> -->
    <Application Id="Other" Executable="other.exe"/><Application
      Executable='bin\\Calc.exe' Id="App"></Application><Application Id="Web" StartPage="x.html"/></Applications>`;
  expect(['app', 'Web', 'None'].map((id) => executableInManifest(manifest, id))).toEqual([
    'bin\\Calc.exe',
    undefined,
    undefined,
  ]);
});

test.each([
  ['normal', { style: C.WS_CAPTION }],
  ['normal', { className: 'Chrome_WidgetWin_1' }],
  ['dialog', { className: '#32770', owned: true }],
  ['dialog', { owned: true, modal: true }],
  ['popup', { className: '#32768', owned: true, modal: true }],
  ['popup', { owned: true }],
  ['popup', { extendedStyle: C.WS_EX_TOOLWINDOW }],
  ['shell', { className: 'Shell_TrayWnd' }],
  ['shell', { className: 'Windows.UI.Core.CoreWindow' }],
])('a window is %s with %j', (kind, traits) => {
  expect(
    kindOf({ className: 'Any', style: 0, extendedStyle: 0, owned: false, modal: false, ...traits }),
  ).toBe(kind);
});

test('a bitmap with padded rows is cut, made RGBA and opaque, and blacked out by place on the screen', () => {
  const data = Uint8Array.from([1, 2, 3, 0, 4, 5, 6, 9, 99, 99, 7, 8, 9, 0, 10, 11, 12, 0, 99, 99]);
  const pixels = toRgba({ data, stride: 10, width: 2, height: 2 }, { x: 1, y: 0, width: 2, height: 2 });
  expect([...pixels]).toEqual([6, 5, 4, 255, 0, 0, 0, 255, 12, 11, 10, 255, 0, 0, 0, 255]);
  const source = { x: -50, y: -50, width: 2, height: 2 };
  expect(
    [source, { ...source, x: -49 }, { ...source, width: 1, height: 1 }].map((rect) =>
      blankness(pixels, source, rect),
    ),
  ).toEqual([undefined, 'black', 'plain']);
  blackOut(pixels, source, { x: -60, y: -60, width: 11, height: 99 });
  expect(blankness(pixels, source)).toBe('black');
});

test('a preview is the start of the paged text, whatever its line ends', () => {
  const text = fc.array(fc.constantFrom('a', '😀', '\r\n', '\r', '\n'), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(text, (parts) => {
      const page = pageOf(parts.join(''), { start: 0, count: 200 });
      expect(preview(parts.join(''))).toEqual({ value: page.text, valueCut: page.total > 200 || undefined });
    }),
  );
});

test('a flood of events is thinned, but a key passes at once, after the move before it', () => {
  vi.useFakeTimers();
  const heard = [];
  const emit = coalescing((event) => heard.push(event));
  const move = (x) => ({ type: 'person', input: { type: 'move', to: { x, y: 0 } } });
  const key = { type: 'person', input: { type: 'key', key: 'escape', down: true, modifiers: [] } };
  [move(1), move(2), key, { type: 'windows' }, { type: 'windows' }].forEach(emit);
  expect(heard).toEqual([move(2), key]);
  vi.runAllTimers();
  vi.useRealTimers();
  expect(heard.slice(2)).toEqual([{ type: 'windows' }]);
});

test('Tesseract’s language codes become one language of Windows, or none', () => {
  expect([['eng'], ['eng', 'deu'], ['chi_sim'], ['deu', 'fra'], ['script/Latin']].map(languageTag)).toEqual([
    'en',
    'de',
    'zh-Hans',
    undefined,
    undefined,
  ]);
});

test('a VARIANT that goes by value is aligned to 16 bytes, wherever the pool has got to', () => {
  const variant = Buffer.from(Array.from({ length: 24 }, (_, index) => index));
  for (let round = 0; round < 4; round++) {
    const copy = largeByValue(variant);
    expect([addressOf(copy) % 16, copy]).toEqual([0, variant]);
  }
});

test('an uninstaller, and the icon behind an advertised shortcut, are not applications', () => {
  const targets = [
    'C:\\Program Files\\Editor\\editor.exe',
    'C:\\Program Files\\Editor\\unins000.exe',
    'C:\\Windows\\Installer\\{90160000-0011-0000-1000-0000000FF1CE}\\xlicons.exe',
  ];
  expect(targets.map(isApplication)).toEqual([true, false, false]);
});
