import {
  mapValues,
  parseSelector,
  quoteValue,
  type Selector,
  type SelectorStep,
} from '../../selector/index.ts';
import { quote } from '../../base/text.ts';
import { mistake } from './mistake.ts';
import { fill, holdsValue, isOneToken, TOKEN, tokensIn, type Lookup } from './template.ts';

const TOKEN_AS_INDEX = new RegExp(String.raw`(?<=:(?:nth|ancestor)\()${TOKEN.source}(?=\))`, 'g');

export interface BoundSelector extends Selector {
  /**
   * A value went into it, and no index says which match is meant. Its author could not see what that value would
   * fit, so several matches are a failure.
   */
  mustBeOne?: boolean;
  /** A token whose value is empty, where that would make a test fit anything. */
  emptyToken?: string;
}

/** Parses first and binds afterwards, so that a value inside a selector can never add a test or a step. */
export function bindSelector(text: string, lookup: Lookup): BoundSelector {
  if (isOneToken(text)) return givenSelector(text, lookup);
  const indexed = text.replace(TOKEN_AS_INDEX, (token) => {
    const value = fill(token, lookup);
    if (/^\d+$/.test(value)) return value;
    throw mistake(`${token} is used as an index, but ${quote(value)} is not a whole number.`);
  });
  const written = parseSelector(indexed);
  const takesValue = ({ predicates }: SelectorStep) =>
    predicates.some(({ values }) => values.some(holdsValue));
  const deciding = [...written.steps.filter(takesValue), ...written.steps.slice(-1)];
  const empty = written.steps
    .flatMap(({ predicates }) => predicates)
    .flatMap(({ operator, values }) => values.filter((value) => operator !== '=' || isOneToken(value)))
    .flatMap(tokensIn)
    .find((token) => lookup(token)?.trim() === '');
  return {
    ...mapValues(written, (value) => fill(value, lookup)),
    mustBeOne: holdsValue(text) && deciding.some(({ nth }) => nth === undefined),
    emptyToken: empty && `{${empty.source}.${empty.name}}`,
  };
}

/** A token that is the whole field gives the selector. While its value is not known, it stands for a name. */
function givenSelector(token: string, lookup: Lookup): BoundSelector {
  const [value] = tokensIn(token).map(lookup);
  const selector = parseSelector(value ?? `[name=${quoteValue(token)}]`);
  return { ...selector, mustBeOne: selector.steps.at(-1)?.nth === undefined };
}

/** For a selector of controls. A window anchor may leave its title open. */
export function requireTelling<Bound extends BoundSelector>(selector: Bound): Bound {
  if (!selector.emptyToken) return selector;
  throw mistake(
    `${selector.emptyToken} is empty, so ${quote(selector.text)} does not say which control is meant.`,
    'Give it a value, or guard the step with a precondition.',
  );
}
