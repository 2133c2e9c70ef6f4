import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';

test('a saved chord works at once, and the file keeps what was edited by hand', async () => {
  const { home, operator, desktop } = mockHost();
  const file = path.join(home, 'settings.json');
  writeFileSync(file, '{"version": 1, "port": 4000}');
  await operator.call('saveSettings', { stop_chord: 'ctrl+f9' });
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({ version: 1, port: 4000, stop_chord: 'ctrl+f9' });
  desktop.person({ type: 'key', key: 'f9', down: true, modifiers: ['ctrl'] });
  expect(operator.state.stop?.cause).toBe('chord');
});

test.each([
  [{ stop_key: 'nope' }, /^There is no key called "nope"/],
  [{ stop_chord: 'shift+a' }, /whenever you type it/],
  [{ stop_chord: 'ctrl' }, /modifier alone/],
  [{ stop_key: 'ctrl+shift' }, /modifier alone/],
  ...['e', 'É', 'shift+1', 'space', 'enter', 'left'].map((stop_key) => [
    { stop_key },
    /whenever you type it/,
  ]),
  [{ ocr_languages: ['eng', 'deu'] }, /"deu" is not installed/],
  [{ port: 1.5 }, /^The port must be a whole number\.$/],
  [{ port: 10788 }, /different ports/],
  [{ port: 70_000 }, /^The port must be at most 65535\.$/],
  [{ ocr_languages: ['../x'] }, /Tesseract code/],
])('%j is refused, and changes nothing', async (changes, cause) => {
  const { home, operator, desktop } = mockHost();
  vi.spyOn(desktop.ocr, 'read').mockResolvedValue(undefined);
  const before = operator.state.settings;
  await expect(operator.call('saveSettings', changes)).rejects.toThrow(cause);
  expect([operator.state.settings, existsSync(path.join(home, 'settings.json'))]).toEqual([before, false]);
});

test('an installed language is taken, the change is noted, and a Stop key that was stored earlier still loads', async () => {
  const home = temporaryHome();
  writeFileSync(path.join(home, 'settings.json'), '{"version": 1, "stop_key": "e"}');
  mkdirSync(path.join(home, 'tessdata'));
  writeFileSync(path.join(home, 'tessdata', 'deu.traineddata'), '');
  const { operator, desktop } = mockHost({ home });
  vi.spyOn(desktop.ocr, 'read').mockResolvedValue(undefined);
  await operator.call('saveSettings', { ocr_languages: ['eng', 'deu'] }, 'browser console 2');
  expect(operator.state.settings).toMatchObject({ stop_key: 'e', ocr_languages: ['eng', 'deu'] });
  expect((await operator.call('readAudit', { limit: 9 })).entries).toMatchObject([
    {
      event: 'settings_changed',
      detail: 'ocr_languages: from eng to eng,deu',
      by: expect.stringContaining('(browser console 2)'),
    },
  ]);
});
