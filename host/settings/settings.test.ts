import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { mockHost } from '../../e2e/rig/mock-host.ts';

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
  [{ stop_key: 'nope' }, /stop_key: There is no key called "nope"/],
  [{ stop_chord: 'shift+a' }, /whenever you type it/],
  [{ port: 10788 }, /different ports/],
  [{ port: 70_000 }, /port: /],
  [{ ocr_languages: ['../x'] }, /Tesseract code/],
])('%j is refused, and changes nothing', async (changes, cause) => {
  const { home, operator } = mockHost();
  const before = operator.state.settings;
  await expect(operator.call('saveSettings', changes)).rejects.toThrow(cause);
  expect([operator.state.settings, existsSync(path.join(home, 'settings.json'))]).toEqual([before, false]);
});
