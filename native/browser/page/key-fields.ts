/** What `Input.dispatchKeyEvent` is told of a key. Chromium goes by Windows' key codes on every system. */
export interface KeyFields {
  key: string;
  code: string;
  windowsVirtualKeyCode: number;
  text?: string;
  location?: number;
}

const LEFT = 1;
const KEYPAD = 3;
const F1 = 112;

/** The name of each key in the DOM, and its Windows code. */
// prettier-ignore
const namedKeys = new Map(Object.entries<[key: string, number: number, more?: Partial<KeyFields>]>({
  enter: ['Enter', 13, { text: '\r' }], tab: ['Tab', 9], escape: ['Escape', 27], backspace: ['Backspace', 8],
  delete: ['Delete', 46], insert: ['Insert', 45], home: ['Home', 36], end: ['End', 35], pageup: ['PageUp', 33],
  pagedown: ['PageDown', 34], up: ['ArrowUp', 38], down: ['ArrowDown', 40], left: ['ArrowLeft', 37],
  right: ['ArrowRight', 39], space: [' ', 32, { code: 'Space', text: ' ' }], menu: ['ContextMenu', 93],
  capslock: ['CapsLock', 20], numlock: ['NumLock', 144], scrolllock: ['ScrollLock', 145], pause: ['Pause', 19],
  printscreen: ['PrintScreen', 44],
  ctrl: ['Control', 17, { code: 'ControlLeft', location: LEFT }], alt: ['Alt', 18, { code: 'AltLeft', location: LEFT }],
  shift: ['Shift', 16, { code: 'ShiftLeft', location: LEFT }], super: ['Meta', 91, { code: 'MetaLeft', location: LEFT }],
}));

// prettier-ignore
const keypad: CharacterKey[] = [
  ...[...'0123456789'].map((digit, at): CharacterKey => [digit, digit, 96 + at]),
  ['*', 'Multiply', 106], ['+', 'Add', 107], ['-', 'Subtract', 109], ['.', 'Decimal', 110], ['/', 'Divide', 111],
];
for (const [text, name, number] of keypad)
  namedKeys.set(`kp${name.toLowerCase()}`, [text, number, { code: `Numpad${name}`, text, location: KEYPAD }]);

type CharacterKey = [plainAndShifted: string, code: string, number: number];

/** The keys of a US keyboard that type. Pages know their shortcuts by these places. */
// prettier-ignore
const characterKeys: CharacterKey[] = [
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((upper): CharacterKey => [upper.toLowerCase() + upper, `Key${upper}`, upper.charCodeAt(0)]),
  ...[...')!@#$%^&*('].map((sign, digit): CharacterKey => [`${digit}${sign}`, `Digit${digit}`, 48 + digit]),
  [';:', 'Semicolon', 186], ['=+', 'Equal', 187], [',<', 'Comma', 188], ['-_', 'Minus', 189], ['.>', 'Period', 190],
  ['/?', 'Slash', 191], ['`~', 'Backquote', 192], ['[{', 'BracketLeft', 219], ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221], ['\'"', 'Quote', 222],
];

export function keyFields(name: string, shift = false): KeyFields {
  const number = Number(/^f(\d+)$/.exec(name)?.[1]);
  const named = namedKeys.get(name) ?? (number ? ([`F${number}`, F1 + number - 1] as const) : undefined);
  if (named) return { key: named[0], code: named[0], windowsVirtualKeyCode: named[1], ...named[2] };
  const [both, code = '', windowsVirtualKeyCode = 0] =
    characterKeys.find(([pair]) => [...pair].includes(name)) ?? [];
  const key = shift ? (both?.[1] ?? name.toUpperCase()) : name;
  return { key, code, windowsVirtualKeyCode, text: key };
}
