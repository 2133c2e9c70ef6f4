import { chordLabel, type Chord } from '../../keys/chord.ts';

/** Stands for a key whose character the driver could not tell. */
export const UNKNOWN = '\uFFFD';

/** They move the caret or the selection, in a field or in a list. */
export const MOVES = /^((ctrl\+)?(shift\+)?(left|right|up|down|home|end)|(shift\+)?page(up|down))$/;

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a field that shows `value` has taken `text`, perhaps in a spelling of its own. */
export function holds(value: string, text: string): boolean {
  const letters = lettersOf(text);
  return letters ? lettersOf(value).includes(letters) : value.includes(text);
}

/** The keys of one edit. They stay in memory, and serve to tell which field took them, and whether it has them all. */
export class Typed {
  /** Texts, less what Backspace took back, and the other keys between them. */
  readonly pieces: (string | Chord)[] = [];
  #caretMoved = false;

  get hasText(): boolean {
    return this.pieces.some((piece) => typeof piece === 'string');
  }

  get onlyMoves(): boolean {
    return this.pieces.every((piece) => typeof piece !== 'string' && MOVES.test(chordLabel(piece)));
  }

  /** What has been typed since the caret last moved, and since the last character that is not known. */
  get tail(): string {
    const last = this.pieces.at(-1);
    return typeof last === 'string' && !this.#caretMoved ? (last.split(UNKNOWN).at(-1) ?? '') : '';
  }

  add(key: string | Chord): void {
    const last = this.pieces.at(-1);
    const goesOn = typeof last === 'string' && !this.#caretMoved;
    this.#caretMoved = false;
    if (goesOn && typeof key === 'string') this.pieces.splice(-1, 1, last + key);
    else if (goesOn && typeof key !== 'string' && key.key === 'backspace' && !key.modifiers.length) {
      const rest = [...last].slice(0, -1).join('');
      this.pieces.splice(-1, 1, ...(rest ? [rest] : []));
    } else this.pieces.push(key);
  }

  moveCaret(): void {
    this.#caretMoved = true;
  }

  /** A field that was last read with only the start of the text in it, as it was with the rest. */
  completing(value: string): string | undefined {
    const { tail } = this;
    if (this.pieces.length === 1 && this.pieces[0] === tail && tail.startsWith(value)) return tail;
    // A few characters at its end could fit by chance.
    for (let length = Math.min(tail.length, value.length); length > tail.length / 2; length--)
      if (value.endsWith(tail.slice(0, length))) return value + tail.slice(length);
    return undefined;
  }
}
