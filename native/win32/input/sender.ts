import { DeskhandError, type Button, type InputEvent, type Key, type Point } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { fieldsOf, struct } from '../api/memory.ts';
import { lastWindowError, requireAccess } from '../system/access.ts';
import { requireDesktop } from '../system/session.ts';
import { plainLines } from '../text.ts';
import { inject, type Stroke } from '../system/inject.ts';
import { isExtended } from './keys.ts';
import { codesOf, layoutOf, scanCodeOf } from './layout.ts';
import { cutShort, paceCharacter, waitUntilHandled } from './pacing.ts';
import { toAbsolute } from './pointer-places.ts';

function keyStroke(code: number, down: boolean, layout: number): Stroke {
  const flags = (down ? 0 : C.KEYEVENTF_KEYUP) | (isExtended(code) ? C.KEYEVENTF_EXTENDEDKEY : 0);
  return { key: { code, scan: scanCodeOf(code, layout), flags } };
}

function characterStrokes(character: string, layout: number): Stroke[] {
  const code = { '\n': C.VK_RETURN, '\t': C.VK_TAB }[character];
  if (code) return [keyStroke(code, true, layout), keyStroke(code, false, layout)];
  return character.split('').flatMap((unit) =>
    [0, C.KEYEVENTF_KEYUP].map((up) => ({
      key: { scan: unit.charCodeAt(0), flags: C.KEYEVENTF_UNICODE | up },
    })),
  );
}

/** SendInput names the physical buttons, which a left-handed person has swapped. */
function buttonStroke(button: Button, down: boolean): Stroke {
  const swapped = user32.GetSystemMetrics(C.SM_SWAPBUTTON) !== 0;
  if (button === 'middle')
    return { mouse: { flags: down ? C.MOUSEEVENTF_MIDDLEDOWN : C.MOUSEEVENTF_MIDDLEUP } };
  if ((button === 'left') !== swapped)
    return { mouse: { flags: down ? C.MOUSEEVENTF_LEFTDOWN : C.MOUSEEVENTF_LEFTUP } };
  return { mouse: { flags: down ? C.MOUSEEVENTF_RIGHTDOWN : C.MOUSEEVENTF_RIGHTUP } };
}

export function pointerPosition(): Point {
  const point = struct('POINT');
  if (!user32.GetCursorPos(point)) throw lastWindowError('GetCursorPos');
  return fieldsOf('POINT', point);
}

function movePointer(to: Point): void {
  const metric = user32.GetSystemMetrics;
  const screen = {
    x: metric(C.SM_XVIRTUALSCREEN),
    y: metric(C.SM_YVIRTUALSCREEN),
    width: metric(C.SM_CXVIRTUALSCREEN),
    height: metric(C.SM_CYVIRTUALSCREEN),
  };
  const flags = C.MOUSEEVENTF_MOVE | C.MOUSEEVENTF_ABSOLUTE | C.MOUSEEVENTF_VIRTUALDESK;
  inject([{ mouse: { flags, ...toAbsolute(to, screen) } }]);
  const isThere = ({ x, y } = pointerPosition()) => x === to.x && y === to.y;
  // Crossing to a monitor of another scale can land off the mark.
  if (!isThere()) user32.SetCursorPos(to.x, to.y);
  if (!isThere()) {
    throw new DeskhandError('input_failed', `The pointer cannot reach ${to.x}, ${to.y}.`, {
      hint: 'The point may be on no monitor, or an application may be confining the pointer.',
    });
  }
}

export interface Held {
  keys: Key[];
  buttons: Button[];
}

export class Sender {
  readonly #keys = new Map<Key, number[]>();
  readonly #buttons = new Set<Button>();
  #untilRelease = new AbortController();

  async send(events: readonly InputEvent[], window: number, call: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([call, this.#untilRelease.signal]);
    requireDesktop();
    requireAccess(window);
    const layout = layoutOf(window);
    // A key that the layout lacks fails here, before anything has gone out.
    for (const event of events) if (event.type === 'key') codesOf(event.key, layout);
    let sent = false;
    try {
      for (const event of events) {
        signal.throwIfAborted();
        if (event.type === 'text') {
          // One at a time: an application that reads its keys late sees only the last Unicode character sent.
          for (const character of plainLines(event.text)) {
            const send = () => {
              inject(characterStrokes(character, layout));
              sent = true;
            };
            await paceCharacter(window, send, signal);
          }
        } else {
          this.#sendOne(event, layout);
          sent ||= event.type !== 'move';
        }
      }
      if (events.at(-1)?.type !== 'text') await waitUntilHandled(window, signal);
    } catch (error) {
      throw cutShort(error, sent);
    }
  }

  /** `inherited` is what a sender that died may have left held. */
  release(inherited: Held): void {
    this.#untilRelease.abort(new DeskhandError('cancelled', 'The input was cut short.'));
    this.#untilRelease = new AbortController();
    const layout = layoutOf(user32.GetForegroundWindow());
    const codes = new Set(
      [...this.#keys.values(), ...inherited.keys.map((key) => codesOf(key, layout))].flat(),
    );
    // Alt or the Windows key going up with no key in between would open a menu.
    const masked = codes.has(C.VK_LMENU) || codes.has(C.VK_LWIN);
    inject([
      ...[...new Set([...this.#buttons, ...inherited.buttons])].map((button) => buttonStroke(button, false)),
      ...(masked ? [true, false].map((down) => keyStroke(C.VK_LCONTROL, down, layout)) : []),
      ...[...codes].reverse().map((code) => keyStroke(code, false, layout)),
    ]);
    this.#keys.clear();
    this.#buttons.clear();
  }

  #sendOne(event: Exclude<InputEvent, { type: 'text' }>, layout: number): void {
    switch (event.type) {
      case 'move':
        return movePointer(event.to);
      case 'wheel':
        return inject([
          ...notches(C.MOUSEEVENTF_WHEEL, -event.dy),
          ...notches(C.MOUSEEVENTF_HWHEEL, event.dx),
        ]);
      case 'button':
        inject([buttonStroke(event.button, event.down)]);
        return void this.#buttons[event.down ? 'add' : 'delete'](event.button);
      case 'key':
        return this.#key(event.key, event.down, layout);
    }
  }

  #key(key: Key, down: boolean, layout: number): void {
    const codes = this.#keys.get(key) ?? codesOf(key, layout);
    const heldForOthers = [...this.#keys].flatMap(([other, held]) => (other === key ? [] : held));
    const own = codes.filter((code) => !heldForOthers.includes(code));
    inject((down ? own : own.toReversed()).map((code) => keyStroke(code, down, layout)));
    if (down) this.#keys.set(key, codes);
    else this.#keys.delete(key);
  }
}

/** One stroke for each notch, as many applications look only at a stroke's direction. */
function notches(flags: number, count: number): Stroke[] {
  return Array.from({ length: Math.round(Math.abs(count)) }, () => ({
    mouse: { flags, data: Math.sign(count) * C.WHEEL_DELTA },
  }));
}
