import { quote } from '../../base/text.ts';
import { limits } from './limits.ts';
import { divide, multiply, remainder, type Exact } from './decimal.ts';
import { asNumber, asText, needNumber, type Environment, type Value } from './expression-functions.ts';
import { parseExpression, type Expression } from './expression-parser.ts';
import { mistake } from './mistake.ts';
import { fill } from './template.ts';

/** A number comes as text, with no exponent and no trailing zeros. */
export async function evaluate(source: string, environment: Environment): Promise<string | boolean> {
  async function valueOf(node: Expression): Promise<Value> {
    switch (node.kind) {
      case 'number':
        return needNumber(node.digits, 'The expression');
      case 'text':
        return fill(node.template, environment.lookup);
      case 'variable':
        return environment.variable(node.name);
      case 'negate':
        return needNumber(await valueOf(node.operand), '"-"').negated();
      case 'call':
        return node.builtin.call((await Promise.all(node.args.map(valueOf))).map(asText), environment);
      case 'binary':
        return withinLimits(apply(node.operator, await valueOf(node.left), await valueOf(node.right)));
    }
  }
  const value = await valueOf(parseExpression(source));
  return typeof value === 'boolean' ? value : asText(value);
}

export function needBoolean(value: Value, user: string): boolean {
  if (typeof value === 'boolean') return value;
  throw mistake(
    `${user} needs true or false, but got ${quote(asText(value))}.`,
    "Compare it, as in x == 'true'.",
  );
}

function withinLimits(value: Value): Value {
  const length = typeof value === 'object' ? Math.abs(value.e) + value.precision() : String(value).length;
  if (length <= limits.valueLength) return value;
  throw mistake(`The result is longer than the limit of ${limits.valueLength} characters.`);
}

const arithmetic: Record<string, (a: Exact, b: Exact) => Value> = {
  '==': (a, b) => a.eq(b),
  '!=': (a, b) => !a.eq(b),
  '<': (a, b) => a.lt(b),
  '<=': (a, b) => a.lte(b),
  '>': (a, b) => a.gt(b),
  '>=': (a, b) => a.gte(b),
  '+': (a, b) => a.plus(b),
  '-': (a, b) => a.minus(b),
  '*': multiply,
  '/': divide,
  '%': remainder,
};

/** `1,50`, `1.200,50`, `$1,200` and `20 €`: which mark is the decimal one cannot be told. */
const FORMATTED_AMOUNT = /^[+-]?\p{Sc}?\s?\d{1,18}([.,' \u00a0]\d{3}){0,6}([.,]\d{1,18})?\s?\p{Sc}?$/u;

function join(left: Value, right: Value): string {
  const texts = [left, right].map(asText);
  const amount = texts.find((text) => !asNumber(text));
  if (!texts.every((text) => asNumber(text) || FORMATTED_AMOUNT.test(text.trim()))) return texts.join('');
  throw mistake(
    `"+" cannot add ${quote(amount ?? '')}, and joining it to a number would give a wrong amount.`,
    "Write numbers as 1200.50. To join them as text, put both tokens in one pair of quotes: '{param.a}{output.b}'.",
  );
}

function apply(operator: string, left: Value, right: Value): Value {
  const user = `"${operator}"`;
  const calculate = arithmetic[operator];
  if (!calculate) {
    const [a, b] = [needBoolean(left, user), needBoolean(right, user)];
    return operator === '&&' ? a && b : a || b;
  }
  const numeric = asNumber(left) && asNumber(right);
  if (!numeric && operator === '+') return join(left, right);
  if (!numeric && (operator === '==' || operator === '!='))
    return (asText(left) === asText(right)) === (operator === '==');
  return calculate(needNumber(left, user), needNumber(right, user));
}
