// Steps that were repeated with other values are the lines of a record.
import type { ControlNode } from '../../../contract/index.ts';
import { inTree, keysOf, treeOf } from '../reading/move.ts';
import { editorIn } from '../reading/painted-labels.ts';
import { rowAround } from '../reading/rows.ts';
import { labelsOf } from '../wording/labels.ts';
import { always, type Drafted, type Wording } from './draft.ts';

/** One step of a loop, as each line did it. They differ only in their values. */
export type Repeated = [first: Drafted, ...others: Drafted[]];

export interface Loop {
  /** The drafts that it stands for. */
  from: number;
  to: number;
  steps: Repeated[];
}

const MAX_STEPS_A_LINE = 80;
const VALUE = /\{param\.\d+}/g;
const shapeOf = (part: unknown) => JSON.stringify(part)?.replace(VALUE, '{}');
const hasValue = ({ action }: Drafted) => JSON.stringify(action).includes('{param.');
const selectorOf = ({ action }: Drafted) => ('selector' in action ? action.selector : undefined);

/** What two lines have in common in the same step. Numbers may count the lines. */
function kindOf({ action, move }: Drafted, { names }: Wording): string {
  const isAimed =
    selectorOf({ action } as Drafted) !== '*' &&
    move.control &&
    !('row' in action || 'row_number' in action || action.type === 'SelectRow');
  const field = isAimed &&
    action.type !== 'Select' && [move.control?.role, labelsOf(treeOf(move), move.control, names)];
  return shapeOf([{ ...action, selector: undefined }, field])?.replace(/\d+/g, '#');
}

/** `text`, with the number of this line as a token. */
function counted(text: string, line: number): string {
  return text.replace(/\{param\.\d+}|:nth\(\d+\)|:ancestor\(\d+\)|\d+/g, (part) =>
    part === `:nth(${line})`
      ? ':nth({workflow.line_index})'
      : part === `:nth(${line + 1})`
        ? ':nth({workflow.line})'
        : part === String(line + 1)
          ? '{workflow.line}'
          : part,
  );
}

/** The drafts of one step, with one selector and one expectation that hold for every line. */
function unified(
  drafts: Drafted[],
  { selectors, places }: Wording,
): { step: Repeated; isCounted: boolean } | undefined {
  const ways = drafts.map((draft, line) => {
    const { move, action } = draft;
    const [own, scope] = [selectorOf(draft), places.of(move).nodeIn(treeOf(move))];
    const node = inTree(scope, move.control);
    const isOwn = scope && node && own && selectors.matches(scope, own)[0] === node;
    const others = isOwn
      ? [own, ...selectors.amongAlike(scope, node)].flatMap((one) => [counted(one, line), one])
      : [];
    const numbered =
      'row_number' in action && action.row_number
        ? [action.row_number, counted(action.row_number, line)]
        : [undefined];
    return [own, ...others].flatMap((selector) =>
      numbered.map((number) => ({
        ...action,
        ...(selector && { selector }),
        ...(number && { row_number: number }),
      })),
    );
  });
  const common = ways[0]
    ?.map(shapeOf)
    .find((shape) => ways.every((ofLine) => ofLine.some((way) => shapeOf(way) === shape)));
  const lines = drafts.flatMap((draft, line) => {
    const action = ways[line]?.find((way) => shapeOf(way) === common);
    const [was, now] = [draft, { ...draft, action }].map(
      (one) => `"selector":${JSON.stringify(action && selectorOf(one as Drafted))}`,
    );
    const expect =
      draft.expect === always
        ? always
        : (JSON.parse(
            JSON.stringify(draft.expect).replaceAll(was ?? '', () => now ?? ''),
          ) as Drafted['expect']);
    return action ? { ...draft, action, expect } : [];
  });
  const [first, ...others] = lines.every(({ expect }) => shapeOf(expect) === shapeOf(lines[0]?.expect))
    ? lines
    : lines.map((one) => ({ ...one, expect: always }));
  if (
    !first ||
    others.length < drafts.length - 1 ||
    others.some(({ precondition }) => shapeOf(precondition) !== shapeOf(first.precondition))
  )
    return undefined;
  const once = drafts.some((draft) => draft.once) || undefined;
  return {
    step: [{ ...first, once }, ...others],
    isCounted: shapeOf(first.action) !== shapeOf(drafts[0]?.action),
  };
}

/** Fields that only have the same labels, such as those of two addresses, are not lines. */
function areRows([firstLine = [], secondLine = []]: Drafted[][]): boolean {
  const [first, second] = firstLine.filter(hasValue).map(({ move }) => move);
  const later = secondLine.find(hasValue)?.move.control;
  const isLevel = (one?: ControlNode, other?: ControlNode) =>
    !!one?.bounds && !!other?.bounds && Math.abs(one.bounds.y - other.bounds.y) < one.bounds.height;
  return (
    !inTree(first?.before, later) ||
    isLevel(first?.control, second?.control) ||
    !!rowAround(first?.before, first?.control)
  );
}

function asLoop(lines: Drafted[][], kinds: Map<Drafted, string>, wording: Wording): Repeated[] | undefined {
  const [first = []] = lines;
  // The cells of a painted grid differ only in where its editor stands.
  const fieldOf = (draft: Drafted) =>
    `${kinds.get(draft)} ${editorIn(draft.move.before, draft.move.control)?.bounds?.x}`;
  const shared = lines.at(-1)?.length ?? 0;
  const endsLine = (draft: Drafted) =>
    draft.once || (!hasValue(draft) && !keysOf(draft.move).some((key) => /^(shift\+)?tab$/.test(key)));
  if (
    first.slice(shared).some(hasValue) ||
    (new Set(first.filter(hasValue).map(fieldOf)).size < 2 && !first.some(endsLine))
  )
    return undefined;
  const steps = first.map((_, at) =>
    unified(
      lines.flatMap((line) => line[at] ?? []),
      wording,
    ),
  );
  if (steps.includes(undefined) || (steps.some((one) => one?.isCounted) && !areRows(lines))) return undefined;
  const all = steps.flatMap((one) => (one ? [one.step] : []));
  const textsOf = (draft: Drafted) => wording.values.fill(JSON.stringify(draft.action), ({ text }) => text);
  if (!all.some((step) => hasValue(step[0]) && new Set(step.map(textsOf)).size > 1)) return undefined;
  // What came between two lines, and not after the last, makes room for the next.
  const precondition = { type: 'EvalCondition', expr: '{workflow.line} > 1' } as const;
  const between = all.slice(shared).map(([draft]): Repeated => [{ ...draft, precondition }]);
  return [...between, ...all.slice(0, shared)];
}

/** The repetition that covers the most steps. A workflow has one list of lines. */
export function findLoop(drafts: Drafted[], wording: Wording): Loop | undefined {
  const main = drafts.filter(({ isAside }) => !isAside);
  const kinds = new Map(main.map((draft) => [draft, kindOf(draft, wording)]));
  const kindAt = main.map((draft) => kinds.get(draft));
  const runs: { start: number; period: number; length: number }[] = [];
  for (let period = 1; period <= Math.min(MAX_STEPS_A_LINE, main.length - 1); period++) {
    for (let start = 0, end: number; start + period < main.length; start = end + 1) {
      for (end = start; end + period < main.length && kindAt[end] === kindAt[end + period];) end++;
      const length = end - start + period;
      const whole = length - (length % period);
      if (length > period) runs.push({ start, period, length });
      if (whole > period && whole < length)
        runs.push({ start, period, length: whole }, { start: start + length - whole, period, length: whole });
    }
  }
  for (const { start, period, length } of runs.sort((a, b) => b.length - a.length || a.period - b.period)) {
    const run = main.slice(start, start + length);
    if (!run.some(hasValue)) continue;
    const lines = Array.from({ length: Math.ceil(length / period) }, (_, line) =>
      run.slice(line * period, (line + 1) * period),
    );
    const steps = asLoop(lines, kinds, wording);
    const [from, to] = [run[0], run.at(-1)].map((draft) => drafts.findIndex((one) => one === draft));
    if (steps && from !== undefined && to !== undefined)
      return { from, to: to + 1, steps: withAsides(steps, drafts.slice(from, to)) };
  }
  return undefined;
}

/** The first line's waits and scrolling stand for those of every line. */
function withAsides(steps: Repeated[], drafts: Drafted[]): Repeated[] {
  return steps.flatMap((step) => {
    const at = drafts.findIndex(({ move, isAside }) => move === step[0].move && !isAside);
    const start = drafts.slice(0, Math.max(0, at)).findLastIndex(({ isAside }) => !isAside) + 1;
    const asides = drafts
      .slice(start, Math.max(0, at))
      .filter((aside) => !JSON.stringify([aside.action, aside.expect]).includes('{param.'));
    return [...asides.map((aside): Repeated => [aside]), step];
  });
}
