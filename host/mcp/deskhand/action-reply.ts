import type { ControlId, ControlNode } from '../../contract/index.ts';
import { outside } from '../../session/actions/evidence/beyond-the-tree.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import { newsBetween } from '../../session/shown/news.ts';
import { outline, rowLabel } from '../../session/shown/outline.ts';
import { paintedLines, placeIn } from '../../session/shown/painted-lines.ts';
import type { Refs } from '../../session/shown/refs.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import type { Reply, ToolCall } from '../tool.ts';
import { fitted, TEXT_BUDGET, windowLine, withPicture } from './replies.ts';

/** A window before and after one action or several, with what else they came to. */
export interface Transition {
  trees?: { before: ControlNode; after: WindowTree };
  target?: ControlId;
  /** Windows that closed and opened. */
  windows: string[];
  /** Of the dialogs that opened. */
  painted: string[];
}

/** An action's reply in its parts, so that a batch can tell the changes of several as one. */
export interface ActionReply extends Reply {
  parts: { head: string[]; late: string[]; transition: Transition };
}

const CHANGES_BUDGET = 4000;
const AFTER_DIALOG_BUDGET = 600;
const LATE_BUDGET = 1200;
/** A new window with more lines than this is no dialog, and an agent may have no use for them. */
const MAX_OPENED_LINES = 60;

export function actionReply({ session: { refs } }: ToolCall, verb: string, outcome: Outcome): ActionReply {
  const { target, route, effect, notes, observation, picture } = outcome;
  const late = lateLines(outcome, refs);
  const head = [
    `${verb}${target && ` ${target}`}`,
    ...(outcome.row ? [`row: ${rowLabel(outcome.row)}`] : []),
    ...(route ? [`route: ${route}`] : []),
    `effect: ${effect}`,
    ...(outcome.strayKeys ? ['stray_keys: possible'] : []),
    ...notes.map((note) => `note: ${note}`),
    ...(observation ? [`observation: ${observation.id}`] : []),
    ...pixelsLine(outcome),
  ];
  const transition = transitionOf(outcome, refs);
  const changes = changeLines(transition, refs, TEXT_BUDGET - bytesOf([...head, ...late]));
  return { ...withPicture([...head, ...late, ...changes], picture), parts: { head, late, transition } };
}

/** What came after the last reply about this window, and so is not this action's doing. */
function lateLines({ lastShown, before }: Outcome, refs: Refs): string[] {
  if (!lastShown || !before || before.unavailable) return [];
  const { dialogs, others } = newsBetween(lastShown, before, refs, { late: true });
  const lines = fitted([...dialogs, ...others], () => 'take a snapshot', LATE_BUDGET);
  return lines.length ? ['before this action:', ...lines] : [];
}

function pixelsLine({ beyond, observation }: Outcome): string[] {
  if (!beyond?.pixels || !observation) return [];
  const places = beyond.pixels.map((box) => placeIn(observation, box));
  return [`pixels: ${places.length ? `changed in ${places.join('; ')}` : 'unchanged'}`];
}

function transitionOf(
  { before, after, closed, opened, located, beyond, observation }: Outcome,
  refs: Refs,
): Transition {
  const owner = beyond?.owner;
  const contentOf = (handle: number) => {
    const tree = beyond?.opened.find(({ root }) => root.window === handle);
    const lines = tree ? outline(tree.root, tree, refs).slice(1) : [];
    return lines.length > MAX_OPENED_LINES ? [] : lines;
  };
  return {
    trees:
      before && after ? { before: before.root, after } : owner && { before: owner.root, after: owner.after },
    target: located?.control?.id,
    windows: [
      ...(closed ? ['closed: the window'] : []),
      ...outside(owner?.after, opened).flatMap((window) => [
        `opened: ${windowLine(window)}`,
        ...contentOf(window.handle),
      ]),
      ...(owner ? [`in its owner, window ${owner.window.handle}:`] : []),
    ],
    painted:
      beyond && after && observation
        ? paintedLines(beyond.painted, { tree: after, refs, image: observation })
        : [],
  };
}

export function changeLines(
  { trees, target, windows, painted }: Transition,
  refs: Refs,
  room: number,
): string[] {
  const news = trees && newsBetween(trees.before, trees.after, refs, { target });
  const first = [...windows, ...(news?.dialogs ?? []), ...painted];
  // A dialog is what the agent must deal with next, so it may take all the room there is.
  const budget = Math.min(room, Math.max(CHANGES_BUDGET, bytesOf(first) + AFTER_DIALOG_BUDGET));
  const lines = fitted([...first, ...(news?.others ?? [])], () => 'take a snapshot', budget);
  return lines.length ? ['changes:', ...lines] : [];
}

export const bytesOf = (lines: readonly string[]) => Buffer.byteLength(lines.join('\n'));
