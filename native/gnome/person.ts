import type { HandRelay } from '../helper/hand-relay.ts';
import { modifiers, type Button, type Key, type PersonInput } from '../port/index.ts';
import { keymapOf, type Keymap } from './keymap.ts';
import type { Heard } from './protocol.ts';
import type { ShellLink } from './shell-link.ts';

const ASK_MS = 5000;
const ESCAPE = 1;
const buttons: Partial<Record<number, Button>> = { 1: 'left', 2: 'middle', 3: 'right' };

/** Names what the extension has heard of the person. */
export class PersonListener {
  readonly #link: ShellLink;
  readonly #hand: HandRelay;
  readonly #report: (input: PersonInput) => void;
  readonly #down = new Map<number, Key>();
  /** Escape is heard even while the layout is not known. */
  #names: Keymap['names'] = new Map([[ESCAPE, 'escape']]);

  constructor(link: ShellLink, hand: HandRelay, report: (input: PersonInput) => void) {
    this.#link = link;
    this.#hand = hand;
    this.#report = report;
    link.events.subscribe((event) => {
      if (event.type === 'heard') this.#hear(event.input);
      if (event.type === 'caught') hand.hear(event);
      if (event.type === 'connection') this.#down.clear();
      if (event.type === 'keyboard' || (event.type === 'connection' && link.hearsPerson))
        void this.learnLayout();
    });
  }

  async learnLayout(): Promise<void> {
    try {
      this.#names = keymapOf(await this.#link.call('keyboard', null, AbortSignal.timeout(ASK_MS))).names;
    } catch {
      // The next key that is to be sent fails with the cause.
    }
  }

  #held() {
    return modifiers.filter((name) => [...this.#down.values()].includes(name));
  }

  #hear(input: Heard): void {
    if (input.type === 'move') return this.#report(input);
    const { down } = input;
    if (input.type === 'button') {
      const [button, { at }] = [buttons[input.number], input];
      this.#report({ type: 'button', down });
      if (button && at)
        this.#hand.hear({
          type: 'hand',
          event: { type: 'button', button, down, at, modifiers: this.#held() },
        });
      return;
    }
    const key = this.#down.get(input.code) ?? this.#names.get(input.code) ?? '';
    this.#down.delete(input.code);
    const held = this.#held();
    if (down) this.#down.set(input.code, key);
    this.#report({ type: 'key', key, down, modifiers: held });
    if (input.text === undefined) return;
    const text = input.text.replace(/\p{Cc}/u, '');
    // AltGr has neither.
    if (key || text) this.#hand.hear({ type: 'hand', event: { type: 'key', key, text, modifiers: held } });
  }
}
