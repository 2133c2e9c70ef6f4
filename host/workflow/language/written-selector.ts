// Selectors as a file has them, with their tokens still in them.
import type { ControlNode } from '../../contract/index.ts';
import {
  bestSelector,
  formatSteps,
  mapValues,
  parseSelector,
  type SelectorStep,
} from '../../selector/index.ts';
import { literal } from './template.ts';

/** Nothing where a token gives the whole selector or an index, or where it is wrong. */
export function writtenSteps(text: string): SelectorStep[] | undefined {
  try {
    return parseSelector(text).steps;
  } catch {
    return undefined;
  }
}

/** However each is spelt: `button[name="OK"]` is `[name=OK][role=button]`. */
export function startsWithSteps(steps: SelectorStep[], start: SelectorStep[]): boolean {
  const spelt = (some: SelectorStep[]) =>
    formatSteps(
      some.map((step) => ({
        ...step,
        predicates: step.predicates.toSorted((a, b) => a.attribute.localeCompare(b.attribute)),
      })),
    );
  return spelt(steps.slice(0, start.length)) === spelt(start);
}

/** A selector from a window, with nothing in its names that a file would take for a token. */
export const stepsOfFound = (selector: string): SelectorStep[] =>
  mapValues(parseSelector(selector), literal).steps;

/** The way from `origin` to a control, and then `climb` levels up. */
export function stepsTo(origin: ControlNode, node: ControlNode, climb = 0): SelectorStep[] {
  return stepsOfFound(bestSelector(origin, node)).map((step, index, { length }) =>
    index === length - 1 ? { ...step, climb: step.climb + climb } : step,
  );
}
