import type { Announcement, WindowHandle } from '../../port/index.ts';

interface Label {
  window: WindowHandle;
  text: string;
  /** When an event gave it this text, and what it said until then. */
  heard?: { at: number; before: string };
}

/** Nobody could have read one that went sooner. */
const MIN_SHOWN_MS = 300;
const MAX_KEPT = 20;
const MAX_LABELS = 5000;

const lettersOf = (text: string) => text.replace(/\P{L}/gu, '');

/** The texts that one application's labels and status bars have shown for a while, and have since replaced. */
export class PassingMessages {
  readonly #labels = new Map<string, Label>();
  #gone: (Announcement & { window: WindowHandle })[] = [];

  /** Only a label that has been seen to show is listened to. */
  watch(id: string, window: WindowHandle, text: string): void {
    if (this.#labels.size >= MAX_LABELS) this.#labels.clear();
    if (!this.#labels.has(id)) this.#labels.set(id, { window, text });
  }

  forget(id: string): void {
    this.#labels.delete(id);
  }

  watches(id: string): boolean {
    return this.#labels.has(id);
  }

  renamed(id: string, text: string, at: number): void {
    const label = this.#labels.get(id);
    if (!label || label.text === text) return;
    const { window, heard, text: was } = label;
    // A count, a clock or a row of dots says the same all along.
    const isMessage = ![heard?.before ?? was, text, ''].map(lettersOf).includes(lettersOf(was));
    if (heard && isMessage && at - heard.at >= MIN_SHOWN_MS)
      this.#gone = [...this.#gone.slice(1 - MAX_KEPT), { window, text: was, at, replaced: true }];
    this.#labels.set(id, { window, text, heard: { at, before: was } });
  }

  in(windows: readonly WindowHandle[]): Announcement[] {
    return this.#gone.filter(({ window }) => windows.includes(window));
  }
}
