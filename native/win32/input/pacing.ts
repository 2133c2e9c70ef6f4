import { DeskhandError } from '../../port/index.ts';
import { user32 } from '../api/ffi.ts';
import { answers } from '../system/messages.ts';
import { rootOf, threadStateOf } from '../system/window-facts.ts';

const PING_TIMEOUT_MS = 250;
const IDLE_ANSWER_MS = 8;
const IDLE_ANSWERS = 3;
const MOST_PINGS = 24;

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

/** A failure partway through a chunk of input. */
export function cutShort(error: unknown, sent: boolean): DeskhandError {
  const failure = DeskhandError.from(error).toJSON();
  return DeskhandError.revive(sent ? { ...failure, inputSent: 'yes' } : failure);
}
