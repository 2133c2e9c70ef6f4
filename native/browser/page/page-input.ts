import { contains, DeskhandError, type Button, type InputEvent, type Point } from '../../port/index.ts';
import { isSecret } from './describe.ts';
import { keyFields } from './key-fields.ts';
import { nextPaint } from '../scripts/in-page.ts';
import { playPress } from '../scripts/pointer.ts';
import { shifted, type Handle, type PageView } from './page-view.ts';
import type { PageFrame, Tab } from '../tabs/tab.ts';

export const NOTCH_PIXELS = 100;

const modifierBits: Record<string, number> = { alt: 1, ctrl: 2, super: 4, shift: 8 };
const buttonBits = { left: 1, right: 2, middle: 4 };
const buttonNumbers = { left: 0, middle: 1, right: 2 };

const typedKeys: Record<string, string> = { '\n': 'enter', '\t': 'tab', ' ': 'space' };

/** What is held in a page. It lasts from one chunk of input to the next. */
interface Held {
  at: Point;
  keys: Set<string>;
  button?: { name: Button; frame: PageFrame; at: Point };
}

const heldIn = new WeakMap<Tab, Held>();

/** A button comes up where it went down, so that a drag that was cut short drops nothing elsewhere. */
export async function releaseInput(tab: Tab): Promise<void> {
  const { keys = [], button } = heldIn.get(tab) ?? {};
  heldIn.delete(tab);
  await Promise.all([
    button?.frame.send('Input.dispatchMouseEvent', {
      type: 'mouseReleased',
      button: button.name,
      ...button.at,
    }),
    ...[...keys].map((name) =>
      tab.send('Input.dispatchKeyEvent', { ...keyFields(name), text: undefined, type: 'keyUp' }),
    ),
  ]);
}

/**
 * Trusted pointer and key events, sent to the page alone: the browser's own shortcuts never see them. Only a press
 * makes the browser take the keyboard from another window, so one that must not is played by a script.
 */
export class PageInput {
  readonly #pageView: PageView;
  readonly #held: Held;
  #clicks = 0;

  constructor(pageView: PageView) {
    this.#pageView = pageView;
    this.#held = heldIn.get(pageView.tab) ?? { at: { x: 0, y: 0 }, keys: new Set() };
    heldIn.set(pageView.tab, this.#held);
  }

  async post(events: readonly InputEvent[], signal: AbortSignal): Promise<void> {
    const held = this.#held;
    for (const event of events) {
      signal.throwIfAborted();
      if (event.type === 'key') await this.key(event.key, event.down);
      else if (event.type === 'text') await this.#type(event.text, signal);
      else if (event.type === 'button') await this.#press(event.button, event.down, !!event.staysBehind);
      else if (event.type === 'wheel') {
        const turn = { deltaX: event.dx * NOTCH_PIXELS, deltaY: event.dy * NOTCH_PIXELS };
        await this.#mouse(await this.#under(), 'mouseWheel', turn);
      } else {
        if (!contains(this.#pageView.viewport, event.to)) throw outsidePage();
        held.at = this.#pageView.toPage(event.to);
        await this.#mouse(await this.#under(), 'mouseMoved');
      }
    }
  }

  /** `at` is in the page's CSS pixels. */
  async click(frame: PageFrame, at: Point): Promise<void> {
    Object.assign(this.#held, { at, button: undefined });
    await this.#mouse(frame, 'mouseMoved');
    for (const down of [true, false]) await this.#press('left', down, true);
  }

  /** For a control that has no place to point at. */
  async clickUnseen(handle: Handle): Promise<void> {
    for (const down of [true, false])
      await this.#pageView.call(handle, playPress, { button: 0, down, count: 1, modifiers: {} });
  }

  async tap(name: string): Promise<void> {
    for (const down of [true, false]) await this.key(name, down);
  }

  async insert(text: string): Promise<void> {
    await this.#requireOrdinaryFocus();
    await this.#pageView.tab.send('Input.insertText', { text });
  }

  async key(name: string, down: boolean): Promise<void> {
    const held = this.#held;
    const bit = modifierBits[name] ?? 0;
    if (down && !bit && name !== 'tab' && name !== 'escape') await this.#requireOrdinaryFocus();
    held.keys[down ? 'add' : 'delete'](name);
    const modifiers = this.#modifiers;
    const { text: typed, ...fields } = keyFields(name, held.keys.has('shift'));
    const text = down && (!modifiers || modifiers === modifierBits.shift) ? typed : undefined;
    const type = down ? (text ? 'keyDown' : 'rawKeyDown') : 'keyUp';
    await this.#pageView.tab.send('Input.dispatchKeyEvent', {
      ...fields,
      type,
      text,
      modifiers,
    });
  }

  get #modifiers(): number {
    return [...this.#held.keys].reduce((bits, name) => bits | (modifierBits[name] ?? 0), 0);
  }

  async #type(text: string, signal: AbortSignal): Promise<void> {
    for (const character of text.replace(/\r\n?/g, '\n')) {
      signal.throwIfAborted();
      await (character.length > 1 ? this.insert(character) : this.tap(typedKeys[character] ?? character));
    }
  }

  /** A page can move the focus after any key: into a password field, or a frame that is out of reach. */
  async #requireOrdinaryFocus(): Promise<void> {
    if (!isSecret(await this.#pageView.facts(await this.#pageView.deepest()))) return;
    throw new DeskhandError('hard_denied', 'The focus is in a password field.', {
      hint: 'Ask the user to sign in.',
      inputSent: 'unknown',
    });
  }

  /** A held button keeps the pointer in the frame where it went down. */
  async #under(): Promise<PageFrame> {
    const { frame } = await this.#pageView.deepest(this.#held.at);
    return this.#pageView.frames.find(({ id }) => id === this.#held.button?.frame.id) ?? frame;
  }

  async #press(name: Button, down: boolean, staysBehind: boolean): Promise<void> {
    const pageView = this.#pageView;
    const { at, keys } = this.#held;
    // What the pointer's arrival changes must be drawn first, or the press and the release get different nodes.
    if (down && !this.#clicks) await pageView.call(await pageView.deepest(at), nextPaint, 1);
    if (!staysBehind || pageView.site.window.active) return this.#button(await this.#under(), name, down);
    const under = await pageView.deepest(at);
    if (down) this.#clicks++;
    await pageView.call(under, playPress, {
      at: shifted(at, (await pageView.placement(under.frame)).origin, -1),
      button: buttonNumbers[name],
      down,
      count: this.#clicks,
      modifiers: { altKey: keys.has('alt'), ctrlKey: keys.has('ctrl'), shiftKey: keys.has('shift') },
    });
  }

  async #button(frame: PageFrame, name: Button, down: boolean): Promise<void> {
    const at = shifted(this.#held.at, (await this.#pageView.placement(frame)).sessionOrigin, -1);
    this.#held.button = down ? { name, frame, at } : undefined;
    if (down) this.#clicks++;
    return this.#mouse(frame, down ? 'mousePressed' : 'mouseReleased', {
      button: name,
      clickCount: this.#clicks || 1,
    });
  }

  /** To the frame's own process: the browser's routing goes by what it last drew, which a covered window may not. */
  async #mouse(
    frame: PageFrame,
    type: 'mouseMoved' | 'mousePressed' | 'mouseReleased' | 'mouseWheel',
    more = {},
  ) {
    const { at, button } = this.#held;
    const modifiers = this.#modifiers;
    const point = shifted(at, (await this.#pageView.placement(frame)).sessionOrigin, -1);
    const pressed = {
      button: button?.name ?? 'none',
      buttons: button ? buttonBits[button.name] : 0,
    } as const;
    await frame.send('Input.dispatchMouseEvent', { type, ...point, modifiers, ...pressed, ...more });
  }
}

function outsidePage(): DeskhandError {
  return new DeskhandError('unsupported_action', 'That point is outside the page.', {
    hint: "The browser's own controls take an accessibility action, or input in the foreground.",
  });
}
