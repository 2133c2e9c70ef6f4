import { DeskhandError } from '../../contract/index.ts';
import type { PointArguments, TargetArguments } from './arguments.ts';
import { quote } from '../../base/text.ts';

export const TOOL_PREFIX = 'windows_computer_use_';

/** An error whose message is already what this set's callers look for. */
export class WordedError extends DeskhandError {}

type Asked = TargetArguments & PointArguments & { dispatch?: string; method?: string };

/** The documented beginning of the message for an engine error, where there is one. */
function lead({ code, facts, inputSent }: DeskhandError, asked: Asked): string | undefined {
  const { elementId, nativeWindowHandle, windowTitle = '', activate } = asked;
  switch (code) {
    case 'user_interrupted':
      return 'EMERGENCY STOP:';
    case 'hard_denied':
      return facts.superKey ? 'The Windows key is blocked by design.' : undefined;
    case 'missing_window':
      return nativeWindowHandle
        ? `No UI Automation window found for nativeWindowHandle '${nativeWindowHandle}'.`
        : 'No top-level window matched the requested target.';
    case 'focus_lost':
      if (inputSent !== 'no') return undefined;
      return activate
        ? `Failed to bring the target window ('${windowTitle}') to the foreground.`
        : `Target window ('${windowTitle}') is not the foreground window. Pass activate: true.`;
    case 'stale_observation':
      return elementId && `Element '${elementId}' no longer exists (stale).`;
    case 'not_found':
      return elementId && `Element path '${elementId}' is stale or out of range.`;
    case 'target_unavailable':
      return elementId && facts.offscreen
        ? `Element '${elementId}' has no clickable bounding box.`
        : undefined;
    case 'unsupported_action':
      return asked.dispatch === 'background' || asked.method === 'background'
        ? 'background_unavailable:'
        : undefined;
    default:
      return undefined;
  }
}

/** For a call that failed before its tool ran. */
export function wordRefusedCall(error: DeskhandError, tool: string): string {
  const { unknownTool, missingArgument } = error.facts;
  if (unknownTool !== undefined) return `Unknown tool: ${quote(unknownTool, 80).slice(1, -1)}`;
  if (missingArgument === undefined) return wordFailure(error);
  if (missingArgument === 'path') return 'path must contain at least two points.';
  if (tool === `${TOOL_PREFIX}move_window`) return 'x and y are required for move_window.';
  return `${missingArgument} is required${tool === `${TOOL_PREFIX}wait_for` ? ' for wait_for' : ''}.`;
}

export function wordFailure(error: DeskhandError, asked: Asked = {}): string {
  if (error instanceof WordedError) return error.message;
  const { code, message, hint, inputSent } = error;
  const sent = inputSent === 'no' ? '' : `(input_sent: ${inputSent})`;
  return [lead(error, asked) || `${code}:`, message, hint, sent].filter(Boolean).join(' ');
}
