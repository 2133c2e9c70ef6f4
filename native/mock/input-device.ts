import { characterOf, modifiers } from '../port/index.ts';
import type { Button, InputEvent, Key, Point } from '../port/index.ts';
import type { MockControl } from './mock-control.ts';
import type { MockWindow } from './mock-window.ts';
import type { Screen } from './screen.ts';

/** A pointer and keyboard, and what their events do to controls. */
export class InputDevice {
  readonly keys = new Set<Key>();
  readonly buttons = new Set<Button>();
  pointer: Point = { x: 960, y: 700 };
  readonly #screen: Screen;
  /** Set for posted input, which goes to one window whatever is in front. */
  readonly #only?: MockWindow;
  #pressed?: { window: MockWindow; control?: MockControl };

  constructor(screen: Screen, only?: MockWindow) {
    this.#screen = screen;
    this.#only = only;
  }

  deliver(event: InputEvent): void {
    if (event.type === 'move') this.pointer = event.to;
    if (event.type === 'key') this.keys[event.down ? 'add' : 'delete'](event.key);
    if (event.type === 'button') this.buttons[event.down ? 'add' : 'delete'](event.button);
    const typed = event.type === 'key' || event.type === 'text';
    const window =
      this.#only ?? (typed ? this.#screen.active : (this.#pressed?.window ?? this.#screen.at(this.pointer)));
    if (!window) return;
    window.log.push({ kind: 'input', route: this.#only ? 'background' : 'foreground', event });
    if (event.type === 'text') for (const character of event.text) this.#type(window, character);
    else if (event.type === 'key' && event.down) this.#press(window, event.key);
    else if (event.type === 'button') this.#button(window, event.button, event.down);
    else if (event.type === 'move') this.#slide();
    else if (event.type === 'wheel') this.#wheel(window, event.dy);
  }

  #wheel(window: MockWindow, notches: number): void {
    const under = window.controlAt(this.pointer);
    const table = window
      .showing()
      .find((control) => control === under || control.showing.includes(under ?? control));
    table?.rows?.scrollBy(notches);
    window.changed('structure');
  }

  #button(window: MockWindow, button: Button, down: boolean): void {
    const control = window.controlAt(this.pointer);
    if (!down) {
      const clicked = button === 'left' && control && this.#pressed?.control === control;
      this.#pressed = undefined;
      if (clicked) window.activateControl(control);
      return;
    }
    if (!this.#only && window.kind !== 'popup' && this.#screen.active !== window) window.raise();
    if (window.owned.some((owned) => owned.modal)) return;
    if (window.kind !== 'popup' && !control?.expanded) window.closePopups();
    this.#pressed = { window, control };
    if (control?.focusable && window.kind !== 'popup') window.focusOn(control);
    control?.buffer?.moveTo(Infinity);
    this.#slide();
  }

  #slide(): void {
    const { window, control } = this.#pressed ?? {};
    if (!window || !control?.range || !control.enabled) return;
    const { x, width } = window.boundsOf(control);
    const { min, max } = control.range;
    const share = Math.max(0, Math.min(1, (this.pointer.x - x) / (width - 1)));
    control.value = String(Math.round(min + share * (max - min)));
    window.changed('value');
  }

  #type(window: MockWindow, character: string): void {
    if (character === '\n') return this.#press(window, 'enter');
    if (character === '\t') return this.#press(window, 'tab');
    const { focus } = window;
    if (!focus?.enabled) return;
    if (!focus.buffer) return character === ' ' ? window.activateControl(focus) : undefined;
    focus.buffer.insert(character);
    window.changed('value');
  }

  #press(window: MockWindow, key: Key): void {
    const { focus } = window;
    const shift = this.keys.has('shift');
    if (modifiers.some((modifier) => modifier === key) || this.keys.has('alt')) return;
    if (this.keys.has('ctrl') && key.length === 1) return this.#shortcut(window, key);
    if (key === 'tab') return this.#tab(window, shift ? -1 : 1);
    if (key === 'escape') return window.kind === 'dialog' ? window.close() : window.closePopups();
    if (key === 'space') return this.#type(window, ' ');
    const character = characterOf(key);
    if (character) return this.#type(window, shift ? character.toUpperCase() : character);
    if (key === 'enter' && focus?.role === 'button') return window.activateControl(focus);
    if (key === 'enter' && focus?.onEnter) focus.onEnter();
    else if (key === 'enter' && focus?.multiline) focus.buffer?.insert('\n');
    focus?.buffer?.press(key, shift);
    window.changed('value');
  }

  #shortcut(window: MockWindow, key: Key): void {
    const buffer = window.focus?.buffer;
    if (!buffer) return;
    if (key === 'a') buffer.selectAll();
    if (key === 'v') buffer.insert(this.#screen.clipboard);
    if ((key === 'c' || key === 'x') && !window.focus?.password) this.#screen.clipboard = buffer.selectedText;
    if (key === 'x') buffer.insert('');
    window.changed('value');
  }

  #tab(window: MockWindow, step: number): void {
    const stops = window.showing().filter((control) => control.focusable);
    const next = stops.at((stops.findIndex((stop) => stop === window.focus) + step) % stops.length);
    if (!next) return;
    if (!next.multiline) next.buffer?.selectAll();
    window.focusOn(next);
  }
}
