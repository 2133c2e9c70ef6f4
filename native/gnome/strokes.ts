import { DeskhandError, modifiers, type Button, type InputEvent, type Key } from '../port/index.ts';
import { keysymOf } from '../linux/keysyms.ts';
import { keymapOf, type Keymap } from './keymap.ts';
import { MAX_COMMIT_CHARACTERS, MAX_STROKES, type KeyboardState, type Stroke } from './protocol.ts';

/** What goes to the Shell at one time: strokes, or a text that no keys of the layout type. */
export type Piece = Stroke[] | string;

/** What has been sent cannot be taken back, so a text goes a few keys at a time, and Stop ends it between them. */
const TEXT_STROKES = 16;
const buttonNumbers: Record<Button, number> = { left: 1, middle: 2, right: 3 };
const keysOfText: Partial<Record<string, Key>> = { '\n': 'enter', '\r': 'enter', '\t': 'tab', ' ': 'space' };

const strokesOf = (codes: number[], down: boolean): Stroke[] =>
  (down ? codes : codes.toReversed()).map((code) => ({ type: 'key', code, down }));

const noKeyTypes = (key: Key) =>
  new DeskhandError('invalid_request', `No key of the keyboard layout types ${JSON.stringify(key)}.`);

/** Turns the port's events into pieces, and remembers which keys it has left down for each. */
export class StrokePlanner {
  #held = new Map<Key, number[]>();

  forget(): void {
    this.#held.clear();
  }

  /** Plans all or nothing. */
  plan(events: readonly InputEvent[], keyboard: () => KeyboardState): Piece[] {
    const held = new Map(this.#held);
    const pieces: Piece[] = [];
    const add = (more: Piece, most = MAX_STROKES) => {
      const last = pieces.at(-1);
      if (typeof last === 'string' && typeof more === 'string' && last.length < MAX_COMMIT_CHARACTERS)
        pieces[pieces.length - 1] = last + more;
      else if (Array.isArray(last) && Array.isArray(more) && last.length + more.length <= most)
        last.push(...more);
      else pieces.push(more);
    };
    for (const event of events) {
      if (event.type === 'move')
        add([{ type: 'move', to: { x: Math.round(event.to.x), y: Math.round(event.to.y) } }]);
      else if (event.type === 'button')
        add([{ type: 'button', code: buttonNumbers[event.button], down: event.down }]);
      else if (event.type === 'wheel')
        add([{ type: 'wheel', dx: Math.round(event.dx), dy: Math.round(event.dy) }]);
      else if (event.type === 'key') add(ofKey(event, held, keymapOf(keyboard())));
      else
        for (const character of event.text.replaceAll('\r\n', '\n'))
          add(ofCharacter(character, keyboard()), TEXT_STROKES);
    }
    this.#held = held;
    return pieces.filter((piece) => piece.length);
  }
}

function ofKey({ key, down }: InputEvent & { type: 'key' }, held: Map<Key, number[]>, keymap: Keymap): Piece {
  if (!down) {
    const codes = held.get(key) ?? [];
    held.delete(key);
    return strokesOf(codes, false);
  }
  const inChord = modifiers.some((name) => held.has(name));
  const found = (inChord ? keymap.chordKeysFor : keymap.keysFor).get(keysOfText[key] ?? key);
  if (!found && !inChord && [...key].length === 1 && keysymOf(key)) return key;
  if (!found) throw noKeyTypes(key);
  // A Shift that is held for its own sake stays down after this key.
  const codes = found.filter((code) => ![...held.values()].flat().includes(code));
  if (!held.has(key)) held.set(key, codes);
  return strokesOf(codes, true);
}

function ofCharacter(character: string, keyboard: KeyboardState): Piece {
  if (!keysymOf(character)) throw noKeyTypes(character);
  const key = keysOfText[character] ?? character;
  // Our keys pass the Shell's input method by, but not one that an application talks to by itself.
  const wouldCompose = keyboard.composes && !keyboard.takesText && key !== 'enter' && key !== 'tab';
  const codes = wouldCompose ? undefined : keymapOf(keyboard).keysFor.get(key);
  return codes ? [...strokesOf(codes, true), ...strokesOf(codes, false)] : character;
}
