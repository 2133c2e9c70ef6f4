// What a batch answers: a line for each step, and for each run of actions on one window its net change.
import { controlLabel, quote } from '../../base/text.ts';
import { flatten, type ControlNode } from '../../contract/index.ts';
import { changesBetween } from '../../session/shown/changes.ts';
import { linesWithin } from '../../session/shown/outline.ts';
import type { Refs } from '../../session/shown/refs.ts';
import { withWholeSentences } from '../../session/shown/sentences.ts';
import type { Reply } from '../tool.ts';
import { changeLines, type ActionReply, type Transition } from './action-reply.ts';

const MAX_PASSING = 3;

export interface DoneStep {
  tool: string;
  reply: Reply;
}

export function batchSummary(steps: readonly DoneStep[], refs: Refs, budget: number): string {
  const texts = runsOf(steps).flatMap((run) => {
    const transitions = run.filter(isAction).map(({ parts }) => parts.transition);
    const [first, last] = [transitions[0], transitions.at(-1)];
    if (transitions.length < 2 || !first?.trees || !last?.trees) return run.map(withQuotedContent);
    const trees = { before: first.trees.before, after: last.trees.after };
    const painted = transitions.flatMap((transition) =>
      staysOpen(transition, trees.after.root) ? transition.painted : [],
    );
    const [, ...net] = changeLines({ ...last, trees, painted }, refs, budget / 1.5);
    const told = new Set(flatten(withWholeSentences(trees.after.root)).map(({ name }) => name));
    return run.map((reply) => {
      if (!isAction(reply)) return withQuotedContent(reply);
      const { head, late, transition } = reply.parts;
      // What came between two steps is in the net change.
      const own = transition === first ? [...head, ...late] : head;
      const since = transitions[transitions.indexOf(transition) - 1]?.trees?.after.root ?? trees.before;
      const showed = passing(since, transition, told);
      if (transition !== last) return [...own.filter((line) => !line.startsWith('observation: ')), ...showed];
      return [
        ...own,
        ...showed,
        ...(net.length ? [`changes, over the last ${run.length} steps:`, ...net] : []),
      ];
    });
  });
  return within(
    texts.map((lines) => lines.join('\n')),
    budget,
  );
}

const isAction = (reply: Reply): reply is ActionReply => 'parts' in reply;

/** Actions on one window, with the waits between them. One that closes or opens a window of its own stands alone. */
function runsOf(steps: readonly DoneStep[]): Reply[][] {
  const runs: Reply[][] = [];
  let open: { window: string; waits: number } | undefined;
  for (const { tool, reply } of steps) {
    const isPlain = isAction(reply) && !reply.parts.transition.windows.length && !reply.images;
    const window = isPlain ? reply.parts.transition.trees?.after.root.id : undefined;
    const joined = open && open.window === window ? runs.splice(-1 - open.waits).flat() : [];
    runs.push([...joined, reply]);
    if (open && tool === 'wait_for') open.waits++;
    else open = window === undefined ? undefined : { window, waits: 0 };
  }
  return runs;
}

function staysOpen({ trees }: Transition, end: ControlNode): boolean {
  const dialogs = (root: ControlNode) => flatten(root).flatMap(({ window }) => window ?? []);
  return !!trees && dialogs(trees.after.root).every((handle) => dialogs(end).includes(handle));
}

/** The dialogs and messages that came before or with a step, and that are not `told` otherwise. */
function passing(since: ControlNode, { trees }: Transition, told: Set<string>): string[] {
  const readings = trees ? [since, trees.before, trees.after.root].map(withWholeSentences) : [];
  const came = readings.slice(1).flatMap((now, index) => {
    const { added, changed } = changesBetween(readings[index] ?? now, now);
    const reworded = changed.filter((one) => one.was.name !== one.now.name && one.now.role !== 'dialog');
    return [...added.flatMap(flatten), ...reworded.map((one) => one.now)];
  });
  const isMessage = ({ role, name, offscreen, labels }: ControlNode) =>
    /^(text|status bar|dialog)$/.test(role) && /\p{L}{2}.*[^:]$/su.test(name.trim()) && !offscreen && !labels;
  const messages = came.filter((node) => isMessage(node) && !told.has(node.name));
  for (const { name } of messages) told.add(name);
  const labels = [...new Set(messages.map(controlLabel))];
  const more = labels.length > MAX_PASSING ? ` and ${labels.length - MAX_PASSING} more` : '';
  return labels.length ? [`showed: ${labels.slice(0, MAX_PASSING).join(', ')}${more}`] : [];
}

/** Among other steps' lines, an application's own could pass for one of them. */
function withQuotedContent({ text, verbatim }: Reply): string[] {
  const [heading = '', ...lines] = text.split('\n');
  return [heading, ...(verbatim ? lines.map((line) => `  ${quote(line, Infinity)}`) : lines)];
}

/** When the steps' replies do not all fit, the later ones keep their detail. */
function within(replies: readonly string[], budget: number): string {
  const brief = (text: string) =>
    text
      .split('\n')
      .filter((line, index) => !index || line.startsWith('effect: '))
      .join('; ')
      .slice(0, Math.floor(budget / replies.length / 4) + 30);
  let spare = budget - replies.reduce((bytes, text) => bytes + Buffer.byteLength(brief(text)) + 6, 0);
  const texts = replies.toReversed().map((text, fromEnd) => {
    const whole = text.replace(/(\nrow: .*)?\nroute: (\w+)\neffect: (\w+)/, '; route: $2; effect: $3$1');
    const fits = Buffer.byteLength(whole) <= spare;
    const shown = fits
      ? whole
      : fromEnd
        ? brief(text)
        : [...linesWithin(whole.split('\n'), spare), '(cut)'].join('\n');
    spare -= Buffer.byteLength(shown);
    return `${replies.length - fromEnd}. ${shown}`;
  });
  return texts.reverse().join('\n');
}
