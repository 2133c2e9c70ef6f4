import { flatten, type Control, type ControlNode } from '../../native/port/index.ts';
import type { Attribute, Operator, Predicate, Selector, SelectorStep } from './selector.ts';

/** What a step can test: a control, or a window or browser tab described like one. */
type Subject = Partial<Pick<Control, 'nativeRole' | 'name' | 'automationId' | 'help'>> & {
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

const foldAscii = (text: string) => text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());

const comparisons: Record<Operator, (actual: string, wanted: string) => boolean> = {
  '=': (actual, wanted) => actual === wanted,
  '~=': (actual, wanted) => foldAscii(actual).includes(foldAscii(wanted)),
  '^=': (actual, wanted) => foldAscii(actual).startsWith(foldAscii(wanted)),
  '$=': (actual, wanted) => foldAscii(actual).endsWith(foldAscii(wanted)),
};

export function valuesOf(subject: Subject, attribute: Attribute): string[] {
  if (attribute === 'role') return [subject.role ?? '', subject.nativeRole ?? subject.role ?? ''];
  return [subject[attribute === 'id' ? 'automationId' : attribute] ?? ''];
}

export function holds({ attribute, operator, values }: Predicate, subject: Subject): boolean {
  return valuesOf(subject, attribute).some((actual) =>
    values.some((wanted) => comparisons[operator](actual, wanted)),
  );
}

export function fitsStep(step: SelectorStep, subject: Subject): boolean {
  return step.predicates.every((predicate) => holds(predicate, subject));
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
  const parents = selector.steps.some((step) => step.climb) ? parentsIn(root) : undefined;

  const candidates = ({ combinator }: SelectorStep, origin: ControlNode): ControlNode[] => {
    if (combinator === '>') return origin.children;
    if (combinator === '>>') return flatten(origin).slice(1);
    return leading === 'scope' ? [origin] : flatten(origin);
  };
  const follow = (step: SelectorStep, origin: ControlNode): ControlNode[] => {
    const fitting = candidates(step, origin).filter((node) => fitsStep(step, node));
    const chosen = step.nth === undefined ? fitting : (fitting.at(step.nth) ?? []);
    if (!step.climb || !parents) return [chosen].flat();
    return [chosen].flat().flatMap((node) => ancestorsOf(node, parents)[step.climb - 1] ?? []);
  };

  let matches = [scope];
  for (const step of selector.steps) {
    const origins = matches.length > MAX_REPEATED_ORIGINS ? [...new Set(matches)] : matches;
    matches = origins.flatMap((origin) => follow(step, origin));
    if (leading === 'descendants') matches = [...new Set(matches)];
  }
  return matches;
}
