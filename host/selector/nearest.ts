import { distance } from 'fastest-levenshtein';
import { flatten, plainLabel, type ControlNode } from '../../native/port/index.ts';
import { holds, valuesOf } from './query.ts';
import type { Predicate, Selector } from './selector.ts';

const MAX_MATCHES = 5;
const MAX_COMPARED_LENGTH = 100;
/** And as many values of each. */
const MAX_COMPARED_TESTS = 3;
const LEAST_LIKENESS = 0.5;
/** A role says much less about which control was meant than a name or id does. */
const ROLE_WEIGHT = 0.25;

/** From 0 to 1. */
export function likeness(actual: string, wanted: string): number {
  const [a = '', b = ''] = [actual, wanted].map((text) => plainLabel(text.slice(0, MAX_COMPARED_LENGTH)));
  if (!a || !b) return 0;
  const spelling = 1 - distance(a, b) / Math.max(a.length, b.length);
  const contained = Math.min(a.length, b.length) > 2 && (a.includes(b) || b.includes(a));
  const score = Math.max(spelling, contained ? 0.7 : 0);
  return score < LEAST_LIKENESS ? 0 : score * 0.95;
}

function score(predicate: Predicate, node: ControlNode): number {
  const { attribute, values } = predicate;
  const actual = valuesOf(node, attribute);
  const near = holds(predicate, node)
    ? 1
    : Math.max(...actual.flatMap((a) => values.map((b) => likeness(a, b))));
  if (attribute !== 'role') return near;
  // A bare word reads as a role, but is often meant as a name.
  return ROLE_WEIGHT * Math.max(near, ...values.map((wanted) => likeness(node.name, wanted)));
}

/** The controls most like what the selector's last step asks for, the nearest first. */
export function nearestMatches(root: ControlNode, selector: Selector): ControlNode[] {
  const predicates = (selector.steps.findLast((step) => step.predicates.length)?.predicates ?? [])
    .slice(0, MAX_COMPARED_TESTS)
    .map((predicate) => ({ ...predicate, values: predicate.values.slice(0, MAX_COMPARED_TESTS) }));
  return flatten(root)
    .map((node) => ({ node, total: predicates.reduce((sum, predicate) => sum + score(predicate, node), 0) }))
    .sort((a, b) => b.total - a.total)
    .filter(({ total }, _, [best]) => total > (best?.total ?? 0) / 2)
    .slice(0, MAX_MATCHES)
    .map(({ node }) => node);
}
