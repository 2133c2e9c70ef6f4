import type { DeskhandError } from '../../contract/index.ts';
import { linesWithin } from '../../session/shown/outline.ts';
import type { WindowPicture } from '../../image/picture.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import { quote, word } from '../../base/text.ts';
import type { Reply } from '../tool.ts';

/** Leaves room, within 8 KB, for a heading, provenance and warnings. */
export const TEXT_BUDGET = 7000;
const MAX_LOG_LINES = 5;

export function windowLine(window: ShownWindow): string {
  const { handle, process, title, untitled, kind, owner, active, state, bounds } = window;
  const marks = [
    untitled && `${bounds.width}x${bounds.height} at ${bounds.x},${bounds.y}`,
    `pid=${process.pid}`,
    kind === 'dialog' && owner && `dialog of ${owner}`,
    active && 'active',
    state !== 'normal' && state,
  ];
  return `${handle} ${word(process.app)}${untitled ? '' : ` ${quote(title, 120)}`}${marks.map((mark) => (mark ? ` [${mark}]` : '')).join('')}`;
}

/** `lines`, cut to a budget, with a last line that says how to get the rest. */
export function fitted(
  lines: readonly string[],
  rest: (shown: number) => string,
  budget = TEXT_BUDGET,
): string[] {
  const shown = linesWithin(lines, budget);
  return shown.length < lines.length
    ? [...shown, `(${lines.length - shown.length} more lines: ${rest(shown.length)})`]
    : shown;
}

export function withPicture(lines: readonly string[], picture?: WindowPicture): Reply {
  if (!picture) return { text: lines.join('\n') };
  const { width, height, provenance } = picture;
  const about = [`image: ${width}x${height}`, `capture_provenance: ${JSON.stringify(provenance)}`];
  return { text: [...lines, ...about].join('\n'), images: [picture] };
}

export function failureText({ code, message, hint, inputSent, log = [] }: DeskhandError): string {
  const recent = log.filter((line) => !line.endsWith(message)).slice(-MAX_LOG_LINES);
  return [
    `${code}: ${message}`,
    ...(hint ? [`next: ${hint}`] : []),
    `input_sent: ${inputSent}`,
    ...recent.map((line) => `log: ${line}`),
  ].join('\n');
}
