import type { DeskhandError } from '../../contract/index.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import { newsBetween } from '../../session/shown/news.ts';
import { linesWithin, rowLabel } from '../../session/shown/outline.ts';
import type { WindowPicture } from '../../image/picture.ts';
import type { Refs } from '../../session/shown/refs.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import { quote, word } from '../../base/text.ts';
import type { Reply, ToolCall } from '../tool.ts';

/** Leaves room, within 8 KB, for a heading, provenance and warnings. */
export const TEXT_BUDGET = 7000;
const CHANGES_BUDGET = 4000;
const AFTER_DIALOG_BUDGET = 600;
const LATE_BUDGET = 1200;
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

export function actionReply({ session }: ToolCall, verb: string, outcome: Outcome): Reply {
  const { target, route, effect, notes, observation, picture } = outcome;
  const late = lateLines(outcome, session.refs);
  const lines = [
    `${verb}${target && ` ${target}`}`,
    ...(outcome.row ? [`row: ${rowLabel(outcome.row)}`] : []),
    ...(route ? [`route: ${route}`] : []),
    `effect: ${effect}`,
    ...(outcome.strayKeys ? ['stray_keys: possible'] : []),
    ...notes.map((note) => `note: ${note}`),
    ...(observation ? [`observation: ${observation.id}`] : []),
    ...(late.length ? ['before this action:', ...late] : []),
  ];
  const changes = changeLines(outcome, session.refs, bytesOf(lines));
  return withPicture([...lines, ...(changes.length ? ['changes:', ...changes] : [])], picture);
}

/** What came after the last reply about this window, and so is not this action's doing. */
function lateLines({ lastShown, before }: Outcome, refs: Refs): string[] {
  if (!lastShown || !before || before.unavailable) return [];
  const { dialogs, others } = newsBetween(lastShown, before, refs, { late: true });
  return fitted([...dialogs, ...others], () => 'take a snapshot', LATE_BUDGET);
}

function changeLines(
  { before, after, closed, opened, located }: Outcome,
  refs: Refs,
  spent: number,
): string[] {
  const news = before && after && newsBetween(before.root, after, refs, { target: located?.control?.id });
  const first = [
    ...(closed ? ['closed: the window'] : []),
    ...opened.map((window) => `opened: ${windowLine(window)}`),
    ...(news?.dialogs ?? []),
  ];
  // A dialog is what the agent must deal with next, so it may take all the room there is.
  const budget = Math.min(
    TEXT_BUDGET - spent,
    Math.max(CHANGES_BUDGET, bytesOf(first) + AFTER_DIALOG_BUDGET),
  );
  return fitted([...first, ...(news?.others ?? [])], () => 'take a snapshot', budget);
}

const bytesOf = (lines: readonly string[]) => Buffer.byteLength(lines.join('\n'));

export function failureText({ code, message, hint, inputSent, log = [] }: DeskhandError): string {
  const recent = log.filter((line) => !line.endsWith(message)).slice(-MAX_LOG_LINES);
  return [
    `${code}: ${message}`,
    ...(hint ? [`next: ${hint}`] : []),
    `input_sent: ${inputSent}`,
    ...recent.map((line) => `log: ${line}`),
  ].join('\n');
}
