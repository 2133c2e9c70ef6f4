import type { DeskhandError } from '../../contract/index.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import { onlyFocusChanged } from '../../session/shown/changes.ts';
import { controlLine, linesWithin, outline, rowLabel } from '../../session/shown/outline.ts';
import type { WindowPicture } from '../../image/picture.ts';
import type { Refs } from '../../session/shown/refs.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import { controlLabel, quote, word } from '../../base/text.ts';
import type { Reply, ToolCall } from '../tool.ts';

/** Leaves room, within 8 KB, for a heading, provenance and warnings. */
export const TEXT_BUDGET = 7000;
const CHANGES_BUDGET = 4000;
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
  const changes = changeLines(outcome, session.refs);
  const lines = [
    `${verb}${target && ` ${target}`}`,
    ...(outcome.row ? [`row: ${rowLabel(outcome.row)}`] : []),
    ...(route ? [`route: ${route}`] : []),
    `effect: ${effect}`,
    ...(outcome.strayKeys ? ['stray_keys: possible'] : []),
    ...notes.map((note) => `note: ${note}`),
    ...(observation ? [`observation: ${observation.id}`] : []),
    ...(changes.length ? ['changes:', ...fitted(changes, () => 'take a snapshot', CHANGES_BUDGET)] : []),
  ];
  return withPicture(lines, picture);
}

function changeLines({ changes, after, closed, opened }: Outcome, refs: Refs): string[] {
  const windows = [
    ...(closed ? ['closed: the window'] : []),
    ...opened.map((window) => `opened: ${windowLine(window)}`),
  ];
  if (!changes || !after) return windows;
  // A control that only lost the focus is no news: another line says where it went.
  const changed = changes.changed.filter((change) => change.now.focused || !onlyFocusChanged(change));
  const removed = changes.removed.slice(0, 5).map(controlLabel).join(', ');
  const moreRemoved = changes.removed.length > 5 ? ` and ${changes.removed.length - 5} more` : '';
  return [
    ...windows,
    ...(removed ? [`gone: ${removed}${moreRemoved}`] : []),
    ...changed.map(({ now }) => `~ ${controlLine(now, after.holderOf(now), refs)}`),
    ...changes.added.flatMap((top) => outline(top, after, refs).map((line) => line.replace(/^- /, '+ '))),
  ];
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
