import type { Control, ControlId, Rect } from '../../port/index.ts';

/** Run on into their neighbours, these would say something else: "10" and a raised "2" are not "102". */
const setApart = new Set(['LineBreak', 'superscript', 'subscript', 'deletion', 'insertion']);

interface Piece {
  id: ControlId;
  /** With its white space. */
  text: string;
  /** The box in whose lines it is laid out. */
  block?: number;
  box?: Rect;
}

/** Follows a document's texts in order, and tells which go on from the one before. */
export class TextFlow {
  #last?: Piece;
  #spaced = false;

  /** To be called on the way into each node, and on the way out. */
  pass(role: string): void {
    if (setApart.has(role)) this.#last = undefined;
  }

  add(piece: Piece): Control['continues'] {
    if (!piece.text.trim()) return void (this.#spaced = true);
    const last = this.#last;
    const isSpaced = this.#spaced || /^\s/.test(piece.text);
    [this.#last, this.#spaced] = [piece, /\s$/.test(piece.text)];
    if (!last?.box || !piece.box || last.block !== piece.block) return undefined;
    // A margin parts two words as a space does, and a wide one parts two sentences.
    const distance = piece.box.x - (last.box.x + last.box.width);
    if (distance > Math.min(piece.box.height, last.box.height)) return undefined;
    return { id: last.id, gap: isSpaced || distance > 1 ? ' ' : '' };
  }
}
