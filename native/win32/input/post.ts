import { DeskhandError, modifiers, type InputEvent, type Point } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { fieldsOf, pointByValue, struct } from '../api/memory.ts';
import { editTraits, passwordRefused } from '../controls/native-controls.ts';
import { postMessage, words } from '../system/messages.ts';
import { classOf, descendantWindows, rootOf, threadStateOf } from '../system/window-facts.ts';
import { plainLines } from '../text.ts';
import { codeOf, isExtended } from './keys.ts';
import { layoutOf, scanCodeOf } from './layout.ts';
import { cutShort, waitUntilHandled } from './pacing.ts';

/** Chromium, Store and WinUI applications, WPF and GTK look at the real pointer and keyboard instead. */
const DEAF_CLASSES =
  /^(Chrome_WidgetWin|ApplicationFrameWindow|Windows\.UI\.|WinUIDesktop|HwndWrapper\[|gdk)/;

const buttons = {
  left: { down: C.WM_LBUTTONDOWN, again: C.WM_LBUTTONDBLCLK, up: C.WM_LBUTTONUP, bit: C.MK_LBUTTON },
  middle: { down: C.WM_MBUTTONDOWN, again: C.WM_MBUTTONDBLCLK, up: C.WM_MBUTTONUP, bit: C.MK_MBUTTON },
  right: { down: C.WM_RBUTTONDOWN, again: C.WM_RBUTTONDBLCLK, up: C.WM_RBUTTONUP, bit: C.MK_RBUTTON },
};

const refused = (cause: string, hint = 'Send it in the foreground.') =>
  new DeskhandError('unsupported_action', cause, { hint });

function inClient(window: number, point: Point): Point {
  const mapped = struct('POINT', point);
  user32.MapWindowPoints(null, window, mapped, 1);
  return fieldsOf('POINT', mapped);
}

/** Like the real pointer, it passes through a group box to the control inside. */
function deepestChild(parent: number, point: Point): number {
  const child = user32.RealChildWindowFromPoint(parent, pointByValue(inClient(parent, point)));
  return child && child !== parent ? deepestChild(child, point) : parent;
}

const takesDoubleClicks = (window: number) =>
  (user32.GetClassLongW(window, C.GCL_STYLE) & C.CS_DBLCLKS) !== 0;

/** The pretended pointer of one window. */
export class Poster {
  readonly #window: number;
  #point: Point = { x: 0, y: 0 };
  #buttons = 0;
  #pressed = 0;
  #focusAtPress?: number;
  /** Presses in this chunk since the pointer last moved. Windows makes double clicks only of real ones. */
  #presses = 0;

  constructor(window: number) {
    this.#window = window;
  }

  async post(events: readonly InputEvent[], signal: AbortSignal): Promise<void> {
    if (DEAF_CLASSES.test(classOf(this.#window)))
      throw refused('This application ignores input that is posted to it.');
    if (
      events.some((event) => event.type === 'key' && (modifiers as readonly string[]).includes(event.key))
    ) {
      throw refused('Windows cannot hold a modifier key for a window in the background.');
    }
    let sent = false;
    this.#presses = 0;
    try {
      for (const event of events) {
        this.#postOne(event);
        sent ||= event.type !== 'move';
      }
      // Stop cannot recall what is queued, and a key's character joins the queue only once the key is taken.
      await waitUntilHandled(this.#window, signal);
    } catch (error) {
      throw cutShort(error, sent);
    }
  }

  #postOne(event: InputEvent): void {
    switch (event.type) {
      case 'move':
        this.#point = event.to;
        this.#presses = 0;
        return this.#mouse(C.WM_MOUSEMOVE, this.#underPointer());
      case 'button': {
        const target = this.#underPointer();
        const { down, again, up, bit } = buttons[event.button];
        this.#pressed = target;
        if (event.down) this.#focusAtPress = threadStateOf(this.#window).hwndFocus;
        this.#buttons = event.down ? this.#buttons | bit : this.#buttons & ~bit;
        if (!event.down) return this.#mouse(up, target);
        return this.#mouse(++this.#presses % 2 === 0 && takesDoubleClicks(target) ? again : down, target);
      }
      case 'wheel':
        this.#wheel(C.WM_MOUSEWHEEL, -event.dy);
        return this.#wheel(C.WM_MOUSEHWHEEL, event.dx);
      case 'key':
        return this.#key(event.key, event.down);
      case 'text':
        return this.#characters(plainLines(event.text).replaceAll('\n', '\r'));
    }
  }

  #underPointer(): number {
    return this.#buttons ? this.#pressed : deepestChild(this.#window, this.#point);
  }

  /** Posted messages would reach a control that the application has switched off. */
  #mouse(message: number, target: number): void {
    const { x, y } = inClient(target, this.#point);
    if (user32.IsWindowEnabled(target) && user32.IsWindowEnabled(this.#window)) {
      postMessage(target, message, this.#buttons, words(x, y));
    }
  }

  #wheel(message: number, notches: number): void {
    for (let left = Math.round(Math.abs(notches)); left > 0; left--) {
      const turn = words(this.#buttons, Math.sign(notches) * C.WHEEL_DELTA);
      postMessage(this.#underPointer(), message, turn, words(this.#point.x, this.#point.y));
    }
  }

  #key(key: string, down: boolean): void {
    const code = [...key].length > 1 ? codeOf(key) : undefined;
    if (code === undefined) return down ? this.#characters(key) : undefined;
    const [EXTENDED, RELEASED] = [0x100, 0xc000];
    const details =
      scanCodeOf(code, layoutOf(this.#window)) | (isExtended(code) ? EXTENDED : 0) | (down ? 0 : RELEASED);
    const [press, release] = key === 'f10' ? [C.WM_SYSKEYDOWN, C.WM_SYSKEYUP] : [C.WM_KEYDOWN, C.WM_KEYUP];
    postMessage(this.#keyTarget(), down ? press : release, code, words(1, details));
  }

  #characters(text: string): void {
    const target = this.#keyTarget();
    for (const unit of text.split('')) postMessage(target, C.WM_CHAR, unit.charCodeAt(0), 1);
  }

  /** A window in the background has no focus, so keys go to what was last clicked, or to its only field. */
  #keyTarget(): number {
    const children = descendantWindows(this.#window).filter((child) => user32.IsWindowVisible(child));
    const edits = children.filter((child) => editTraits(child));
    const only = !children.length ? this.#window : edits.length === 1 ? edits[0] : undefined;
    const focus = threadStateOf(this.#window).hwndFocus;
    // A posted click on a field moves the focus only once the application has come to it. While it is at that,
    // activating the window may put the focus on another field for a moment.
    const isOnItsWay = (this.#presses > 0 || focus === this.#focusAtPress) && editTraits(this.#pressed);
    if (!isOnItsWay) this.#focusAtPress = undefined;
    const candidates = isOnItsWay ? [this.#pressed] : [focus, this.#pressed];
    const target = candidates.find((other) => rootOf(other) === this.#window) ?? only;
    if (!target)
      throw refused(
        'Windows does not say which control of a background window takes keys.',
        'Click the control first.',
      );
    if (editTraits(target)?.password) throw passwordRefused();
    if (!user32.IsWindowEnabled(target) || !user32.IsWindowEnabled(this.#window))
      throw refused('The control is disabled.', 'Look for an open dialog.');
    return target;
  }
}
