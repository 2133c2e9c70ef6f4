import { z } from 'zod';
import { controlLine, pictureMatchLine } from '../../session/shown/outline.ts';
import { searcher } from '../../session/queries/find.ts';
import { waitFor, waitStates } from '../../session/queries/wait.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { defineTool } from '../tool.ts';
import { selector, window } from './arguments.ts';

const DEFAULT_TIMEOUT_MS = 10_000;

export const waitForTool = defineTool({
  name: 'wait_for',
  description:
    'Waits until a control, by selector or text, reaches a state (default visible). "gone" with neither waits for the window to close.',
  readOnly: true,
  input: z.strictObject({
    window,
    selector: selector.optional(),
    text: z.string().min(1).optional(),
    state: z.enum(waitStates).optional(),
    timeout_ms: z.int().min(0).max(3_600_000).optional(),
  }),
  check: (args) => (args.state === 'gone' && !args.selector && !args.text) || searcher(args),
  async run(call, { state = 'visible', timeout_ms: timeoutMs = DEFAULT_TIMEOUT_MS, ...search }) {
    const request = { ...search, state, timeoutMs };
    const wait = (within: Call) => waitFor(within, request);
    // A batch cannot be joined halfway, so there the wait is simply part of the call.
    const done = call.keepsLease
      ? { result: await wait(call) }
      : await call.session.longCalls.join(call, JSON.stringify(request), wait);
    if (!done) return { text: 'still waiting: repeat the same call to go on' };
    const { result } = done;
    if (result && 'box' in result)
      return { text: `${state}, by OCR: ${pictureMatchLine(result, call.session.refs)}` };
    return {
      text: result ? `${state}: ${controlLine(result.control, result.holder, call.session.refs)}` : 'gone',
    };
  },
});
