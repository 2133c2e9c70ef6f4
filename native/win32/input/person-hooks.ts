import { modifiers, type DesktopEvent, type Modifier, type PersonInput } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { callback, kernel32, user32 } from '../api/ffi.ts';
import { fieldsOf } from '../api/memory.ts';
import { OUR_MARK } from '../system/inject.ts';
import { HandHooks, type HookReport, type SharedOrders } from './hand-hooks.ts';
import { nameOf } from './keys.ts';

const buttonMessages = new Map<number, boolean>([
  ...[C.WM_LBUTTONDOWN, C.WM_MBUTTONDOWN, C.WM_RBUTTONDOWN, C.WM_XBUTTONDOWN].map(
    (message) => [message, true] as const,
  ),
  ...[C.WM_LBUTTONUP, C.WM_MBUTTONUP, C.WM_RBUTTONUP, C.WM_XBUTTONUP].map(
    (message) => [message, false] as const,
  ),
]);

const ECHOES = 32;

const isModifier = (key: string): key is Modifier => (modifiers as readonly string[]).includes(key);

/**
 * Hooks the keyboard and mouse on this thread, which must then pump messages and do nothing slow. The function
 * that it returns is to be called every second or so.
 */
export function hookPerson(
  emit: (event: DesktopEvent | HookReport) => void,
  orders: SharedOrders,
): () => void {
  const tell = (input: PersonInput) => emit({ type: 'person', input });
  const held = new Set<number>();
  const hand = new HandHooks(orders, held, emit);
  /** Where a display stands between Windows and the mouse, it reports our own moves back as the device's. */
  let ourPlaces: string[] = [];

  function key(code: number, down: boolean): void {
    const others = [...held].filter((other) => other !== code).map((other) => nameOf(other) ?? '');
    held[down ? 'add' : 'delete'](code);
    tell({ type: 'key', key: nameOf(code) ?? '', down, modifiers: [...new Set(others.filter(isModifier))] });
  }

  /** This and `mouse` say whether the event is to be kept from the applications. */
  function keyboard(_message: number, details: number): boolean {
    const { vkCode, flags, dwExtraInfo } = fieldsOf('KBDLLHOOKSTRUCT', details);
    if (flags & C.LLKHF_INJECTED && dwExtraInfo === OUR_MARK) return false;
    const down = !(flags & C.LLKHF_UP);
    key(vkCode, down);
    return hand.key(vkCode, down);
  }

  function mouse(message: number, details: number): boolean {
    const { 'pt.x': x, 'pt.y': y, flags, dwExtraInfo } = fieldsOf('MSLLHOOKSTRUCT', details);
    const place = `${x} ${y}`;
    if (flags & C.LLMHF_INJECTED && dwExtraInfo === OUR_MARK) {
      ourPlaces = [...ourPlaces.slice(-ECHOES), place];
      return false;
    }
    if (message === C.WM_MOUSEMOVE && ourPlaces.includes(place)) return false;
    ourPlaces = [];
    const down = buttonMessages.get(message);
    tell(down === undefined ? { type: 'move', to: { x, y } } : { type: 'button', down });
    return down !== undefined && hand.button(message, down, { x, y });
  }

  const hooks = (
    [
      [C.WH_KEYBOARD_LL, keyboard],
      [C.WH_MOUSE_LL, mouse],
    ] as const
  ).map(([kind, hear]) => ({
    kind,
    handle: 0,
    procedure: callback('HOOKPROC', (code: number, message: number, details: number) => {
      if (code === C.HC_ACTION && hear(message, details)) return 1;
      return user32.CallNextHookEx(null, code, message, details);
    }),
  }));

  function renew(): void {
    // Windows removes a hook that once answered late, and tells nobody.
    for (const hook of hooks) {
      const fresh = user32.SetWindowsHookExW(hook.kind, hook.procedure, kernel32.GetModuleHandleW(null), 0);
      if (!fresh) throw lastError('SetWindowsHookExW');
      if (hook.handle) user32.UnhookWindowsHookEx(hook.handle);
      hook.handle = fresh;
    }
    // Keys that went up on the secure desktop, as after Ctrl+Alt+Del, were never heard.
    for (const code of held) if (user32.GetAsyncKeyState(code) >= 0) key(code, false);
  }

  renew();
  return renew;
}
