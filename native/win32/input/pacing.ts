import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { answers, askWindow } from '../system/messages.ts';
import { classOf, rootOf, threadStateOf } from '../system/window-facts.ts';
import { waitFor } from '../wait-for.ts';

const PING_TIMEOUT_MS = 250;
const IDLE_ANSWER_MS = 8;
const IDLE_ANSWERS = 3;
const MOST_PINGS = 24;
/** The text area of Windows 11's Notepad. It answers at once, takes its keys later, and then sees only the last. */
const SLOW_EDITOR = /^RichEditD2D/i;
const SLOW_EDITOR_GAP_MS = 20;
const SLOW_EDITOR_MS = 1000;

/**
 * Windows cannot say when a thread has taken its input, and a thread answers a sent message between any two
 * others. So it counts as done once it has answered promptly a few times running.
 */
export async function waitUntilHandled(window: number, signal: AbortSignal): Promise<void> {
  const focus = threadStateOf(window).hwndFocus;
  const target = rootOf(focus) === window ? focus : window;
  for (let prompt = 0, pings = 0; prompt < IDLE_ANSWERS && pings < MOST_PINGS;) {
    signal.throwIfAborted();
    const asked = performance.now();
    const answered = await answers(target, PING_TIMEOUT_MS);
    const took = performance.now() - asked;
    // An early failure is a window that is gone or may not be asked. A busy one is waited for.
    if (!answered && (took < PING_TIMEOUT_MS / 2 || !user32.IsWindow(target))) return;
    prompt = answered && took < IDLE_ANSWER_MS ? prompt + 1 : 0;
    if (answered) pings++;
  }
}

/** Sends one character, and waits until the next may follow. */
export async function paceCharacter(window: number, send: () => void, signal: AbortSignal): Promise<void> {
  const focus = threadStateOf(window).hwndFocus;
  const before = SLOW_EDITOR.test(classOf(focus)) && (await caretAndLength(focus));
  signal.throwIfAborted();
  send();
  await waitUntilHandled(window, signal);
  if (!before) return;
  await pause(SLOW_EDITOR_GAP_MS);
  await waitFor(SLOW_EDITOR_MS, signal, async () => (await caretAndLength(focus)) !== before || undefined);
}

async function caretAndLength(edit: number): Promise<string> {
  const ask = (message: number) => askWindow(edit, [message], PING_TIMEOUT_MS);
  return `${await ask(C.EM_GETSEL)} ${await ask(C.WM_GETTEXTLENGTH)}`;
}

/** A failure partway through a chunk of input. */
export function cutShort(error: unknown, sent: boolean): DeskhandError {
  const failure = DeskhandError.from(error).toJSON();
  return DeskhandError.revive(sent ? { ...failure, inputSent: 'yes' } : failure);
}
