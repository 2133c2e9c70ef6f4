/** An edit's text, caret and selection, counted in code points. */
export class TextBuffer {
  #characters: string[] = [];
  #anchor = 0;
  #caret = 0;

  readonly #maxLength: number;

  constructor(text = '', maxLength = Infinity) {
    this.#maxLength = maxLength;
    this.insert(text);
  }

  get text(): string {
    return this.#characters.join('');
  }

  get selection(): [number, number] {
    return [Math.min(this.#anchor, this.#caret), Math.max(this.#anchor, this.#caret)];
  }

  get selectedText(): string {
    return this.#characters.slice(...this.selection).join('');
  }

  insert(text: string): void {
    const [start, end] = this.selection;
    const added = [...text].slice(0, this.#maxLength - this.#characters.length + end - start);
    this.#characters = this.#characters.slice(0, start).concat(added, this.#characters.slice(end));
    this.moveTo(start + added.length);
  }

  replace(text: string): void {
    this.selectAll();
    this.insert(text);
  }

  select(start: number, end: number): void {
    [this.#anchor, this.#caret] = [start, end];
  }

  selectAll(): void {
    this.#anchor = 0;
    this.#caret = this.#characters.length;
  }

  moveTo(position: number, extend = false): void {
    this.#caret = Math.max(0, Math.min(position, this.#characters.length));
    if (!extend) this.#anchor = this.#caret;
  }

  /** Does what an editing key does; any other key does nothing. */
  press(key: string, shift: boolean): void {
    const targets: Record<string, number> = {
      left: this.#caret - 1,
      right: this.#caret + 1,
      home: 0,
      end: this.#characters.length,
    };
    const target = targets[key];
    if (target !== undefined) return this.moveTo(target, shift);
    if (key !== 'backspace' && key !== 'delete') return;
    if (this.#anchor === this.#caret) this.moveTo(this.#caret + (key === 'delete' ? 1 : -1), true);
    this.insert('');
  }
}
