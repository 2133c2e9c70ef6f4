/** Scripts that put no spaces between words count by the character. */
const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]';
const WORD = new RegExp(`${UNSPACED}|(?:(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}]){1,200}`, 'gu');

const MAX_WORDS = 100_000;
/** A label repeats a name, not the middle of a document. */
const MAX_READ_CHARACTERS = 20_000;

const plain = (word: string) => word.normalize().toLowerCase();

/** The words that agents have entered, in memory only. Applications repeat them in the labels of buttons and menus. */
export class TypedWords {
  readonly #words = new Set<string>();
  /** The end of the last text, since a word may be entered in parts. */
  #tail = '';

  add(entered: string): void {
    const text = entered.slice(0, MAX_READ_CHARACTERS);
    const joined = this.#tail + text.slice(0, 200);
    for (const word of `${text} ${joined}`.match(WORD) ?? []) {
      this.#words.delete(plain(word));
      this.#words.add(plain(word));
    }
    for (const oldest of this.#words) if (this.#words.size <= MAX_WORDS || !this.#words.delete(oldest)) break;
    this.#tail = (this.#tail + entered.slice(-200)).slice(-200);
  }

  hideIn(label: string): string {
    return label.replace(WORD, (word) => (this.#words.has(plain(word)) ? '…' : word));
  }
}
