import {
  DeskhandError,
  modifiers,
  namedKeys,
  type InputEvent,
  type Key,
  type Modifier,
} from '../../native/port/index.ts';
import { quote } from '../base/text.ts';

export interface Chord {
  modifiers: readonly Modifier[];
  key: Key;
}

// prettier-ignore
const aliases = new Map(Object.entries({
  control: 'ctrl', option: 'alt', win: 'super', windows: 'super', meta: 'super', cmd: 'super', command: 'super',
  return: 'enter', esc: 'escape', del: 'delete', ins: 'insert', back: 'backspace', pgup: 'pageup', pgdn: 'pagedown',
  prior: 'pageup', next: 'pagedown', arrowup: 'up', arrowdown: 'down', arrowleft: 'left', arrowright: 'right',
  spacebar: 'space', apps: 'menu', contextmenu: 'menu', print: 'printscreen', prtsc: 'printscreen',
  plus: '+', minus: '-', comma: ',', period: '.', slash: '/', backslash: '\\', equal: '=',
  equals: '=', semicolon: ';', dot: '.', grave: '`', backtick: '`', leftbracket: '[', bracketleft: '[',
  rightbracket: ']', bracketright: ']', apostrophe: "'", quote: "'",
}));

const known = new Set<string>([...modifiers, ...namedKeys]);

export function isModifier(key: Key): key is Modifier {
  return (modifiers as readonly string[]).includes(key);
}

/** One key by any of its usual names, in any letter case. */
export function parseKey(name: string): Key {
  if (/^[\p{L}\p{N}\p{P}\p{S}]$/u.test(name))
    return [...name.toLowerCase()].length === 1 ? name.toLowerCase() : name;
  const plain = name
    .toLowerCase()
    .replace(/[_-]/g, '')
    .replace(/^numpad/, 'kp')
    // Applications take the left and the right one alike.
    .replace(/^(?:l|r|left|right)?(ctrl|control|shift|alt)[lr]?$/, '$1');
  const key = aliases.get(plain) ?? plain;
  if (known.has(key) || aliases.has(plain)) return key;
  throw new DeskhandError('invalid_request', `There is no key called ${quote(name, 40)}.`, {
    hint: 'Use one character, or ctrl, alt, shift, enter, tab, escape, backspace, delete, insert, home, end, pageup, pagedown, up, down, left, right, space, menu, f1 to f24 or kp0 to kp9. Text goes through type.',
  });
}

/** Keys pressed together: any modifiers, and one other key last. */
export function chordOf(names: readonly string[]): Chord {
  const keys = names.map(parseKey);
  const key = keys.pop();
  const stray = keys.find((other) => !isModifier(other));
  if (key === undefined) throw new DeskhandError('invalid_request', 'No key was named.');
  if (stray !== undefined) {
    throw new DeskhandError('invalid_request', `${quote(stray)} is not a modifier, so it cannot be held.`, {
      hint: 'To press keys one after another, put spaces between them.',
    });
  }
  return { modifiers: modifiers.filter((modifier) => modifier !== key && keys.includes(modifier)), key };
}

/** `ctrl+s`, `Ctrl + Shift + Tab`, `ctrl++`. */
export function parseChord(text: string): Chord {
  const [chord, ...more] = parseChords(text);
  if (!chord || more.length)
    throw new DeskhandError('invalid_request', `${quote(text, 40)} is not one chord.`);
  return chord;
}

/** Chords with spaces between them: `ctrl+a delete`. */
export function parseChords(text: string): Chord[] {
  const chords = text
    .replace(/\b(ctrl|control|alt|shift|super|win|meta|cmd)\s*\+\s*/gi, '$1+')
    .split(/\s+/)
    .filter(Boolean)
    .map((chord) => chordOf(chord.split(/(?<=[^+])\+/)));
  if (!chords.length) throw new DeskhandError('invalid_request', 'No key was named.');
  return chords;
}

/** One spelling for each chord, so that they can be compared. */
export function chordLabel(chord: Chord): string {
  return [...modifiers.filter((modifier) => chord.modifiers.includes(modifier)), chord.key].join('+');
}

export function displayChord(chord: Chord): string {
  return chordLabel(chord).replace(/(?<=^|\+)[a-z]/g, (letter) => letter.toUpperCase());
}

export function keysDown(keys: readonly Key[]): InputEvent[] {
  return keys.map((key) => ({ type: 'key', key, down: true }));
}

export function keysUp(keys: readonly Key[]): InputEvent[] {
  return keys.toReversed().map((key) => ({ type: 'key', key, down: false }));
}

export function tap({ modifiers, key }: Chord): InputEvent[] {
  return [...keysDown([...modifiers, key]), ...keysUp([...modifiers, key])];
}
