export type Attribute = 'role' | 'name' | 'id' | 'help' | 'url';
export type Operator = '=' | '~=' | '^=' | '$=';

export interface Predicate {
  attribute: Attribute;
  operator: Operator;
  /** Any one may fit. */
  values: string[];
}

export interface SelectorStep {
  /** Only the first step can lack one. */
  combinator?: '>' | '>>';
  predicates: Predicate[];
  /** An index into the matches from one origin; -1 is the last. */
  nth?: number;
  /** Levels to climb, after `nth`. */
  climb: number;
  /** Last of all, it goes to the row that the control is in. */
  toRow?: boolean;
}

export interface Selector {
  /** As it was written. */
  text: string;
  steps: SelectorStep[];
}

/** Writes any text as a selector's value, in quotes where it needs them. */
export function quoteValue(text: string): string {
  return /^[\p{L}\p{N}_]([\p{L}\p{N}_ .-]*[\p{L}\p{N}_.])?$/u.test(text) ? text : JSON.stringify(text);
}

/** The same structure with other values: whatever `change` returns stays one value. */
export function mapValues(selector: Selector, change: (value: string) => string): Selector {
  const steps = selector.steps.map((step) => ({
    ...step,
    predicates: step.predicates.map((predicate) => ({ ...predicate, values: predicate.values.map(change) })),
  }));
  const same = JSON.stringify(steps) === JSON.stringify(selector.steps);
  return same ? selector : { text: formatSteps(steps), steps };
}

export const formatSteps = (steps: SelectorStep[]): string => steps.map(formatStep).join(' ');

function formatStep({ combinator, predicates, nth, climb, toRow }: SelectorStep): string {
  const tests = predicates.map(
    (test) => `[${test.attribute}${test.operator}${test.values.map(quoteValue).join('|')}]`,
  );
  const index = nth === undefined ? '' : nth < 0 ? ':last' : `:nth(${nth})`;
  const up = climb === 0 ? '' : climb === 1 ? ':parent' : `:ancestor(${climb})`;
  return `${combinator ? `${combinator} ` : ''}${tests.join('') || '*'}${index}${up}${toRow ? ':row' : ''}`;
}

/** The one exact name that the last step asks for, if it does. */
export function wantedName(selector: Selector): string | undefined {
  return selector.steps
    .at(-1)
    ?.predicates.find(
      (test) => test.attribute === 'name' && test.operator === '=' && test.values.length === 1,
    )?.values[0];
}
