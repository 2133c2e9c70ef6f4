import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DeskhandError, modifiers, namedKeys } from '../../native/port/index.ts';
import { chordLabel, parseChord, parseChords } from './chord.ts';

test.each([
  ['Ctrl+S', ['ctrl+s']],
  ['shift + control + Tab', ['ctrl+shift+tab']],
  ['ctrl++', ['ctrl++']],
  ['+ - Page_Down Return', ['+', '-', 'pagedown', 'enter']],
  ['shift', ['shift']],
  ['KP_1 Numpad_Decimal SEMICOLON LCTRL Shift_R+a', ['kp1', 'kpdecimal', ';', 'ctrl', 'shift+a']],
])('%s', (text, labels) => expect(parseChords(text).map(chordLabel)).toEqual(labels));

test.each(['', 'ctrl+', 'hello', 'a+b', 'constructor', '\u0000'])('%j is refused', (text) => {
  expect(() => parseChords(text)).toThrow(DeskhandError);
});

test('a label parses back to its chord', () => {
  const key = fc.constantFrom(...namedKeys, ...'az09+-=/.,é');
  fc.assert(
    fc.property(fc.subarray([...modifiers]), key, (held, last) => {
      const chord = { modifiers: held, key: last };
      expect(parseChord(chordLabel(chord))).toEqual(chord);
    }),
  );
});

test('any text gives chords or a typed error', () => {
  const text = fc.array(
    fc.oneof(fc.constantFrom('ctrl', '+', ' ', 'f1'), fc.string({ unit: 'binary', maxLength: 2 })),
  );
  fc.assert(
    fc.property(text, (parts) => {
      try {
        return parseChords(parts.join('')).every((chord) => chord.key.length > 0);
      } catch (error) {
        return error.code === 'invalid_request';
      }
    }),
  );
});
