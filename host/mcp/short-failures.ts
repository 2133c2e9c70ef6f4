import { parseJson } from '../base/text.ts';
import type { Reply } from './tool.ts';

export const MAX_FAILURE_BYTES = 8000;

/** The start and the end of a text tell its cause and its way on. What is long is an echo in between. */
function ends(text: string, length: number): string {
  if (text.length <= length) return text;
  const [start, end] = [text.slice(0, length / 2), text.slice(-length / 2)];
  return `${start.replace(/[\ud800-\udbff]$/, '')}…(cut)…${end.replace(/^[\udc00-\udfff]/, '')}`;
}

function within(value: unknown, length: number): unknown {
  if (typeof value === 'string') return ends(value, length);
  if (typeof value !== 'object' || !value) return value;
  if (Array.isArray(value)) return value.slice(0, length / 16).map((item) => within(item, length));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [ends(key, length), within(item, length)]),
  );
}

/** The result of `cut` for the greatest length that fits. */
function fitting<Value>(cut: (length: number) => Value, textOf: (value: Value) => string): Value {
  for (let length = MAX_FAILURE_BYTES; ; length = Math.floor(length * 0.8)) {
    const value = cut(length);
    if (length < 40 || Buffer.byteLength(textOf(value)) <= MAX_FAILURE_BYTES) return value;
  }
}

export function shortJson<Value extends object>(failure: Value): Value {
  return fitting((length) => within(failure, length) as Value, JSON.stringify);
}

/** Whatever a failure quotes, its text stays under 8 KB, and JSON stays JSON. */
export function shortFailure(reply: Reply): Reply {
  if (Buffer.byteLength(reply.text) <= MAX_FAILURE_BYTES) return reply;
  const json = parseJson(reply.text);
  const structuredContent = reply.structuredContent && shortJson(reply.structuredContent);
  if (typeof json === 'object' && json)
    return { ...reply, text: JSON.stringify(shortJson(json)), structuredContent };
  // Long lines go first, so that each short one stays, such as those that say which steps were done.
  const lines = reply.text
    .split('\n')
    .map((line) => ends(line, 1000))
    .join('\n');
  return { ...reply, text: fitting((length) => ends(lines, length), String), structuredContent };
}
