import type { Line } from '../base/read-lines.ts';
import { isTooIntricate, TOO_INTRICATE, TOO_LARGE } from '../base/limits.ts';
import { parseJson } from '../base/text.ts';

const [PARSE_ERROR, INVALID_REQUEST] = [-32700, -32600];
/** Clients write a request's id first or last, so this much of each end holds it. */
const END_LENGTH = 200;

export function refusalOf(id: unknown, message: string, code = INVALID_REQUEST) {
  const usable = typeof id === 'string' || Number.isInteger(id);
  return { jsonrpc: '2.0', id: usable ? id : undefined, error: { code, message } };
}

/** What a client's line holds, or the answer to one that is past a limit or is not JSON. Neither, for a blank one. */
export function parseRequestLine({ text, tooLarge }: Line): { json?: unknown; refusal?: object } {
  if (tooLarge || isTooIntricate(text)) {
    const first = /^\{[^{]*?"id":\s*(\d+|"[^"]*")/.exec(text.slice(0, END_LENGTH))?.[1];
    const last = /"id":\s*(\d+|"[^"]*")[^}]*\}\s*$/.exec(text.slice(-END_LENGTH))?.[1];
    return { refusal: refusalOf(parseJson(first ?? last ?? ''), tooLarge ? TOO_LARGE : TOO_INTRICATE) };
  }
  if (!text.trim()) return {};
  const json = parseJson(text);
  return json === undefined
    ? { refusal: refusalOf(undefined, 'That line is not JSON.', PARSE_ERROR) }
    : { json };
}
