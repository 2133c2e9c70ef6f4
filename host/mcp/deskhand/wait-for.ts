import { z } from 'zod';
import { quote, word } from '../../base/text.ts';
import { DeskhandError } from '../../contract/index.ts';
import { controlLine, pictureMatchLine } from '../../session/shown/outline.ts';
import { awaitWindow } from '../../session/queries/choose-window.ts';
import { searcher } from '../../session/queries/find.ts';
import { waitFor, waitStates, type WaitRequest, type WaitState } from '../../session/queries/wait.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { defineTool } from '../tool.ts';
import { selector, window } from './arguments.ts';
import { windowLine } from './replies.ts';

const DEFAULT_TIMEOUT_MS = 10_000;

const input = z.strictObject({
  window: window.optional(),
  app: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('With title or without, in place of a window not yet there'),
  title: z.string().min(1).optional(),
  selector: selector.optional(),
  text: z.string().min(1).optional(),
  state: z.enum(waitStates).optional(),
  timeout_ms: z.int().min(0).max(3_600_000).optional(),
});

type Request = Omit<z.output<typeof input>, 'timeout_ms'> & { state: WaitState; timeoutMs: number };

export const waitForTool = defineTool({
  name: 'wait_for',
  description:
    'Waits until a control, by selector or text, reaches a state (default visible). With neither, waits for the window to come or be "gone".',
  readOnly: true,
  input,
  check({ window, app, title, state = 'visible', ...search }) {
    const byMatch = app !== undefined || title !== undefined;
    if (window === undefined && !byMatch)
      throw new DeskhandError('invalid_request', 'Give window, or else app or title.');
    const mayBeForWindow = state === 'gone' || (byMatch && state === 'visible');
    if (!mayBeForWindow || search.selector || search.text) searcher(search);
  },
  async run(call, { state = 'visible', timeout_ms: timeoutMs = DEFAULT_TIMEOUT_MS, ...rest }) {
    const request = { ...rest, state, timeoutMs };
    // A batch cannot be joined halfway, so there the wait is simply part of the call.
    const done = call.keepsLease
      ? { result: await wait(call, request) }
      : await call.session.longCalls.join(call, JSON.stringify(request), (within) => wait(within, request));
    return { text: done?.result ?? 'still waiting: repeat the same call to go on' };
  },
});

/** A batch gives its own window to every step, so `app` and `title` come first. */
async function wait(call: Call, { window, app, title, ...request }: Request): Promise<string> {
  if (window !== undefined && app === undefined && title === undefined)
    return waitForControl(call, { window, ...request });
  const { state, timeoutMs } = request;
  const forControl = request.selector !== undefined || request.text !== undefined;
  const began = performance.now();
  const appear = forControl || state !== 'gone';
  const found = await awaitWindow(call, { app, title }, { appear, timeoutMs, beyondDoubt: true });
  if (!found) {
    const what = [app && `of ${word(app)}`, title && `titled ${quote(title, 80)}`].filter(Boolean).join(' ');
    throw new DeskhandError(
      'timeout',
      `${appear ? 'No' : 'A'} window ${what} is open after ${timeoutMs} ms.`,
      {
        hint: 'Call list_windows to see what is open.',
      },
    );
  }
  if (!found.window) return 'gone';
  const line = `window: ${windowLine(found.window)}`;
  if (!forControl) return line;
  const left = Math.max(0, Math.round(timeoutMs - (performance.now() - began)));
  return `${await waitForControl(call, { ...request, window: found.window.handle, timeoutMs: left })}\n${line}`;
}

async function waitForControl(call: Call, request: WaitRequest): Promise<string> {
  const result = await waitFor(call, request);
  const { refs } = call.session;
  if (!result) return 'gone';
  return 'box' in result
    ? `${request.state}, by OCR: ${pictureMatchLine(result, refs)}`
    : `${request.state}: ${controlLine(result.control, result.holder, refs)}`;
}
