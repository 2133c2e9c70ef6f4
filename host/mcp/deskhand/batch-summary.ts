// What a batch answers: a line for each step, and for each run of actions on one window its net change.
import { controlLabel, quote } from '../../base/text.ts';
import { flatten, type ControlNode } from '../../contract/index.ts';
import { changesBetween } from '../../session/shown/changes.ts';
import { linesWithin } from '../../session/shown/outline.ts';
import type { Refs } from '../../session/shown/refs.ts';
import { withWholeSentences } from '../../session/shown/sentences.ts';
import type { Reply } from '../tool.ts';
import { changeLines, type ActionReply, type Span } from './action-reply.ts';

const MAX_PASSING = 3;

export function batchSummary(replies: readonly Reply[], refs: Refs, budget: number): string {
  const texts = runsOf(replies).flatMap((run) => {
    const actions = run.filter(isAction);
    const [first, last] = [actions[0]?.parts.span, actions.at(-1)?.parts.span];
    if (actions.length < 2 || !first?.trees || !last?.trees) return run.map(withQuotedContent);
    const trees = { before: first.trees.before, after: last.trees.after };
    const painted = actions.flatMap(({ parts: { span } }) =>
      staysOpen(span, trees.after.root) ? span.painted : [],
    );
    const [, ...net] = changeLines({ ...last, trees, painted }, refs, budget / 1.5);
    return actions.map(({ parts: { head, span } }, index) => {
      if (span === last)
        return [...head, ...(net.length ? [`changes, over the last ${actions.length} steps:`, ...net] : [])];
      // Only the last observation still holds, and what came between two steps is in the net change.
      const late = index ? head.indexOf('before this action:') : -1;
      const own = head
        .slice(0, late < 0 ? undefined : late)
        .filter((line) => !line.startsWith('observation: '));
      const since = actions[index - 1]?.parts.span.trees?.after.root ?? trees.before;
      return [...own, ...passing(since, span, trees.after.root)];
    });
  });
  return within(
    texts.map((lines) => lines.join('\n')),
    budget,
  );
}

const isAction = (reply: Reply): reply is ActionReply => 'parts' in reply;

/** An action that closes or opens a window of its own, and any other step, stands alone. */
function runsOf(replies: readonly Reply[]): Reply[][] {
  const windowOf = (reply?: Reply) =>
    reply && isAction(reply) && !reply.parts.span.windows.length && !reply.images
      ? reply.parts.span.trees?.after.root.id
      : undefined;
  const runs: Reply[][] = [];
  replies.forEach((reply, index) => {
    const window = windowOf(reply);
    if (window !== undefined && window === windowOf(replies[index - 1])) runs.at(-1)?.push(reply);
    else runs.push([reply]);
  });
  return runs;
}

function staysOpen({ trees }: Span, end: ControlNode): boolean {
  const dialogs = (root: ControlNode) => flatten(root).flatMap(({ window }) => window ?? []);
  return !!trees && dialogs(trees.after.root).every((handle) => dialogs(end).includes(handle));
}

/** The dialogs and messages that a step brought up, and that are no longer there at the end. */
function passing(since: ControlNode, { trees }: Span, end: ControlNode): string[] {
  if (!trees) return [];
  const { added, changed } = changesBetween(withWholeSentences(since), withWholeSentences(trees.after.root));
  const reworded = changed.filter(({ was, now }) => was.name !== now.name).map(({ now }) => now);
  const isMessage = ({ role, name }: ControlNode) =>
    /^(text|status bar|dialog)$/.test(role) && /\p{L}{2}/u.test(name);
  const lasting = new Set(flatten(withWholeSentences(end)).map(({ name }) => name));
  const messages = [...added.flatMap(flatten), ...reworded.filter(({ role }) => role !== 'dialog')].filter(
    (node) => isMessage(node) && !node.offscreen && !node.labels && !lasting.has(node.name),
  );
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
    const whole = text.replace(/\nroute: (\w+)\neffect: (\w+)/, '; route: $1; effect: $2');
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
