import { modifiers, namedKeys, type Key, type Modifier } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { mistake, suggest } from './mistake.ts';
import { fill, isOneToken, TOKEN, tokensIn, type Lookup } from './template.ts';

/** `isValue` marks text that a token gave, in which a line break or tab is never a key. */
export type Stroke = { text: string; isValue?: true } | { modifiers: Modifier[]; key: Key };

// prettier-ignore
const otherNames: Record<string, string> = {
  control: 'ctrl', win: 'super', windows: 'super', lwin: 'super', return: 'enter', esc: 'escape', back: 'backspace',
  del: 'delete', ins: 'insert', page_up: 'pageup', pgup: 'pageup', page_down: 'pagedown', pgdn: 'pagedown',
  apps: 'menu', print: 'printscreen', caps: 'capslock', capital: 'capslock', prior: 'pageup', next: 'pagedown',
  lctrl: 'ctrl', rctrl: 'ctrl', lcontrol: 'ctrl', rcontrol: 'ctrl', lshift: 'shift', rshift: 'shift',
  lalt: 'alt', ralt: 'alt', lmenu: 'alt', rmenu: 'alt', rwin: 'super', lwindows: 'super', rwindows: 'super',
};
const names = new Map([
  ...[...modifiers, ...namedKeys].map((name) => [name, name] as const),
  ...Object.entries(otherNames),
]);

const isModifier = (key: string): key is Modifier => modifiers.some((modifier) => modifier === key);

const LEADING_MODIFIER = /^(ctrl|alt|shift|win)\+(?=.)/is;
/** A token; one character in braces, which is that character; a name in braces; any other character. */
const PIECE = new RegExp(
  String.raw`(?<token>${TOKEN.source})|\{(?<escaped>.)\}|\{(?<name>[^{}]*)\}|.`,
  'gsu',
);

/**
 * Reads `{ctrl}a`, `{shift}(ab)`, `ctrl+shift+s` and `text{enter}`. A token that is the whole text gives the keys;
 * inside other text, its value is typed as it is.
 */
export function parseKeys(written: string, lookup: Lookup = () => undefined): Stroke[] {
  const whole = isOneToken(written) && tokensIn(written).every((token) => lookup(token) !== undefined);
  if (whole) {
    return parseKeys(fill(written, lookup)).map((stroke) =>
      'text' in stroke ? { ...stroke, isValue: true } : stroke,
    );
  }

  let rest = written;
  let next: Modifier[] = [];
  for (let lead; (lead = LEADING_MODIFIER.exec(rest)); rest = rest.slice(lead[0].length)) {
    next.push(names.get(lead[1]?.toLowerCase() ?? '') as Modifier);
  }
  if (next.length && names.has(rest.toLowerCase())) rest = `{${rest}}`;

  const strokes: Stroke[] = [];
  let group: Modifier[] | undefined;
  const add = (key: string, named: boolean, isValue?: true) => {
    const held = modifiers.filter((modifier) => next.includes(modifier) || group?.includes(modifier));
    const last = strokes.at(-1);
    next = [];
    if (named || held.length)
      strokes.push({ modifiers: held, key: key === ' ' ? 'space' : key.toLowerCase() });
    else if (last && 'text' in last && last.isValue === isValue) last.text += key;
    else strokes.push({ text: key, ...(isValue && { isValue }) });
  };

  for (const { 0: piece, groups: { token, escaped, name } = {} } of rest.matchAll(PIECE)) {
    if (name !== undefined) {
      const key = names.get(name.toLowerCase());
      if (!key) throw mistake(`There is no key called ${quote(name)}.`, suggest(name, [...names.keys()]));
      if (isModifier(key)) next.push(key);
      else add(key, true);
    } else if (token) for (const character of fill(piece, lookup)) add(character, false, true);
    else if (escaped) add(escaped, false);
    else if (piece === '{') throw mistake('A "{" is never closed.', 'Write {{} for the key itself.');
    else if (piece === '(' && next.length && !group) [group, next] = [next, []];
    else if (piece === ')' && group) group = undefined;
    else add(piece, false);
  }
  if (group) throw mistake('A "(" is never closed.');
  const alone = next.pop();
  if (alone) add(alone, true);
  if (!strokes.length && !tokensIn(written).length) throw mistake('There is no key to press.');
  return strokes;
}

/** Writes a chord as `parseKeys` reads it. */
export function formatChord(held: readonly Modifier[], key: Key): string {
  const braced = [...held, ...(/^[a-z\d]$/.test(key) ? [] : [key])].map((name) => `{${name}}`).join('');
  return /^[a-z\d]$/.test(key) ? braced + key : braced;
}
