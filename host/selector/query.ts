import {
  DeskhandError,
  flatten,
  MAX_TREE_DEPTH,
  type Control,
  type ControlNode,
} from '../../native/port/index.ts';
import { withoutDirectionMarks } from '../base/text.ts';
import { rowFinder } from './rows.ts';
import type { Attribute, Operator, Predicate, Selector, SelectorStep } from './selector.ts';

/** What a step can test: a control, or a window or browser tab described like one. */
type Subject = Partial<
  Pick<Control, 'nativeRole' | 'name' | 'automationId' | 'help' | 'sentence' | 'label'>
> & {
  role?: string;
  url?: string;
};

interface QueryOptions {
  /**
   * What a first step with no combinator tests. `scope`, for workflows: the scope itself, and a control that is
   * reached twice is listed twice. `descendants`, for tools: the scope and all below it, each listed once.
   */
  leading: 'descendants' | 'scope';
  /** The tree that holds the scope, so that `:parent` can leave it. */
  root?: ControlNode;
}

/** Past this many, repeats are dropped in any mode: climbing and descending in turn would multiply them. */
const MAX_REPEATED_ORIGINS = 1000;

/** Controls visited and values compared, in one query: more would hold up the host, and so Stop. */
const MAX_WORK = 1_000_000;

const foldAscii = (text: string) => text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());

/** Each is given both texts in lower case. */
const comparisons: Record<Exclude<Operator, '='>, (actual: string, wanted: string) => boolean> = {
  '~=': (actual, wanted) => actual.includes(wanted),
  '^=': (actual, wanted) => actual.startsWith(wanted),
  '$=': (actual, wanted) => actual.endsWith(wanted),
};

const foldedValues = new WeakMap<Predicate, string[]>();

export function valuesOf(subject: Subject, attribute: Attribute): string[] {
  if (attribute === 'role') return [subject.role ?? '', subject.nativeRole ?? subject.role ?? ''];
  return [subject[attribute === 'id' ? 'automationId' : attribute] ?? ''];
}

export function holds(predicate: Predicate, subject: Subject): boolean {
  const { attribute, operator, values } = predicate;
  const actuals = valuesOf(subject, attribute);
  if (attribute === 'name') actuals.push(withoutDirectionMarks(subject.name ?? ''));
  if (operator === '=') return actuals.some((actual) => values.includes(actual));
  const folded = foldedValues.get(predicate) ?? values.map(foldAscii);
  foldedValues.set(predicate, folded);
  return actuals
    .map(foldAscii)
    .some((actual) => folded.some((wanted) => comparisons[operator](actual, wanted)));
}

export function fitsStep(step: SelectorStep, subject: Subject): boolean {
  return step.predicates.every((predicate) => holds(predicate, subject)) || fitsAsSentence(step, subject);
}

/** Only a step that asks for a text by all its words means a sentence. Any other may mean the field that it labels. */
function fitsAsSentence({ predicates }: SelectorStep, subject: Subject): boolean {
  if (!subject.sentence || !predicates.some(({ attribute }) => attribute === 'role')) return false;
  const whole = { ...subject, name: subject.sentence };
  return predicates.every((predicate) => predicate.operator === '=' && holds(predicate, whole));
}

/** A field goes by the text beside it only where the step fits nothing by a name of its own. */
function fitsByLabel(step: SelectorStep, subject: Subject): boolean {
  return !!subject.label && fitsStep(step, { ...subject, name: subject.label });
}

export function parentsIn(root: ControlNode): Map<ControlNode, ControlNode> {
  return new Map(flatten(root).flatMap((parent) => parent.children.map((child) => [child, parent] as const)));
}

/** The controls above `node`, its parent first. */
export function ancestorsOf(node: ControlNode, parents: Map<ControlNode, ControlNode>): ControlNode[] {
  const ancestors: ControlNode[] = [];
  for (let above = parents.get(node); above; above = parents.get(above)) ancestors.push(above);
  return ancestors;
}

export function queryAll(scope: ControlNode, selector: Selector, options: QueryOptions): ControlNode[] {
  const { leading, root = scope } = options;
  const parents = selector.steps.some((step) => step.climb || step.toRow) ? parentsIn(root) : undefined;
  const rowOf =
    parents && selector.steps.some((step) => step.toRow)
      ? rowFinder(root, (node) => [node, ...ancestorsOf(node, parents)])
      : undefined;

  const candidates = ({ combinator }: SelectorStep, origin: ControlNode): ControlNode[] => {
    if (combinator === '>') return origin.children;
    if (combinator === '>>') return flatten(origin).slice(1);
    return leading === 'scope' ? [origin] : flatten(origin);
  };
  let work = 0;
  const spend = (amount: number) => {
    if ((work += amount) <= MAX_WORK) return;
    throw new DeskhandError(
      'invalid_request',
      `The selector takes over ${MAX_WORK} comparisons in this window.`,
      {
        hint: 'Give its early steps a name or a role, so that they fit fewer controls.',
      },
    );
  };

  let matches = [scope];
  for (const step of selector.steps) {
    const cost = step.predicates.reduce((sum, { values }) => sum + 4 + values.length, 0);
    const tested = new Map<ControlNode, boolean>();
    const fits = (node: ControlNode) => {
      if (!tested.has(node)) tested.set(node, (spend(cost), fitsStep(step, node)));
      return tested.get(node);
    };
    const dropsRepeats = leading === 'descendants' || matches.length > MAX_REPEATED_ORIGINS;
    const follow = (origin: ControlNode): ControlNode[] => {
      // All that is below it was found from a control above it.
      if (dropsRepeats && step.combinator === '>>' && step.nth === undefined && tested.has(origin)) return [];
      const reached = candidates(step, origin);
      spend(reached.length + 4);
      const byName = reached.filter(fits);
      const fitting = byName.length ? byName : reached.filter((node) => fitsByLabel(step, node));
      const chosen = step.nth === undefined ? fitting : [fitting.at(step.nth) ?? []].flat();
      if (!step.climb || !parents) return chosen;
      spend(chosen.length * Math.min(step.climb, MAX_TREE_DEPTH));
      return chosen.flatMap((node) => above(node, step.climb, parents) ?? []);
    };
    matches = (matches.length > MAX_REPEATED_ORIGINS ? [...new Set(matches)] : matches).flatMap(follow);
    if (step.toRow && rowOf)
      matches = [...new Set(matches.flatMap((node) => (spend(MAX_TREE_DEPTH), rowOf(node) ?? [])))];
    if (leading === 'descendants') matches = [...new Set(matches)];
  }
  return matches;
}

function above(
  node: ControlNode,
  levels: number,
  parents: Map<ControlNode, ControlNode>,
): ControlNode | undefined {
  const parent = parents.get(node);
  return parent && levels > 1 ? above(parent, levels - 1, parents) : parent;
}
