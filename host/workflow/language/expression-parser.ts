import { plural, quote } from '../../base/text.ts';
import { limits } from './limits.ts';
import { builtins, type Builtin } from './expression-functions.ts';
import { mistake, suggest } from './mistake.ts';
import { TOKEN } from './template.ts';

export type Expression =
  | { kind: 'number'; digits: string }
  /** It may hold tokens, which are filled when it is evaluated. */
  | { kind: 'text'; template: string }
  | { kind: 'variable'; name: string }
  | { kind: 'negate'; operand: Expression }
  | { kind: 'binary'; operator: string; left: Expression; right: Expression }
  | { kind: 'call'; name: string; builtin: Builtin; args: Expression[] };

interface Lexeme {
  text: string;
  column: number;
}

const LEXEME = new RegExp(
  String.raw`\d+(?:\.\d*)?|'(?:[^'\\]|\\.)*'|${TOKEN.source}|[\p{L}_][\p{L}\p{N}_.]*|\|\||&&|[=!<>]=|\S`,
  'gsu',
);
const comparisons = ['==', '!=', '<', '<=', '>', '>='];
/** From the loosest to the tightest. */
const levels = [['||'], ['&&'], comparisons, ['+', '-'], ['*', '/', '%']];
const escapes: Record<string, string> = { "'": "'", '\\': '\\', n: '\n', r: '\r', t: '\t' };
const hints: Record<string, string> = {
  '"': 'Text goes in single quotes.',
  "'": 'This quote is never closed.',
  '!': 'There is no "!": turn the comparison round, or use a Not condition.',
  '=': 'Compare with "==".',
};

export function parseExpression(source: string): Expression {
  const lexemes = [...source.matchAll(LEXEME)].map((match) => ({ text: match[0], column: match.index + 1 }));
  if (lexemes.length > limits.expressionTokens) {
    throw mistake(`The expression has more than the limit of ${limits.expressionTokens} parts.`);
  }
  const end: Lexeme = { text: '', column: source.length + 1 };
  const peek = () => lexemes[0] ?? end;
  const take = (...texts: string[]) => (texts.includes(peek().text) ? lexemes.shift() : undefined);
  const wrong = ({ column }: Lexeme, cause: string, hint?: string) =>
    mistake(`The expression is wrong at column ${column}: ${cause}.`, hint);
  const unexpected = (found: Lexeme, wanted: string) =>
    wrong(
      found,
      `expected ${wanted}, found ${found === end ? 'the end' : quote(found.text, 20)}`,
      hints[found.text[0] ?? ''],
    );
  const close = () => {
    if (!take(')')) throw unexpected(peek(), '")"');
  };

  function binary(level: number): Expression {
    const operators = levels[level];
    if (!operators) return take('-') ? { kind: 'negate', operand: binary(level) } : primary();
    let left = binary(level + 1);
    for (let found = take(...operators); found; found = take(...operators)) {
      left = { kind: 'binary', operator: found.text, left, right: binary(level + 1) };
      if (operators === comparisons && comparisons.includes(peek().text)) {
        throw wrong(peek(), 'comparisons cannot be chained', 'Join them with "&&".');
      }
    }
    return left;
  }

  function primary(): Expression {
    const lexeme = lexemes.shift() ?? end;
    const { text } = lexeme;
    if (/^\d/.test(text)) return { kind: 'number', digits: text.replace(/\.$/, '') };
    if (/^\{./.test(text)) return { kind: 'text', template: text };
    if (/^'./s.test(text)) return { kind: 'text', template: unquote(lexeme) };
    if (/^[\p{L}_]/u.test(text)) return take('(') ? call(lexeme) : { kind: 'variable', name: text };
    if (text !== '(') throw unexpected(lexeme, 'a value');
    const inner = binary(0);
    close();
    return inner;
  }

  function unquote(lexeme: Lexeme): string {
    return lexeme.text.slice(1, -1).replace(/\\(.)/gs, (written, letter: string) => {
      const character = escapes[letter];
      if (character) return character;
      throw wrong(lexeme, `${written} is not an escape`, String.raw`Write \\ for a backslash.`);
    });
  }

  function call(name: Lexeme): Expression {
    const builtin = builtins.get(name.text);
    if (!builtin)
      throw wrong(name, `there is no function ${quote(name.text)}`, suggest(name.text, [...builtins.keys()]));
    const args = peek().text === ')' ? [] : [binary(0)];
    while (take(',')) args.push(binary(0));
    close();
    if (args.length !== builtin.arity)
      throw wrong(name, `${name.text}() takes ${plural(builtin.arity, 'argument')}`);
    return { kind: 'call', name: name.text, builtin, args };
  }

  const expression = binary(0);
  if (peek() !== end) throw unexpected(peek(), 'an operator');
  return expression;
}

/** An expression and all that are inside it. */
export function partsOf(expression: Expression): Expression[] {
  const inner =
    expression.kind === 'negate'
      ? [expression.operand]
      : expression.kind === 'binary'
        ? [expression.left, expression.right]
        : expression.kind === 'call'
          ? expression.args
          : [];
  return [expression, ...inner.flatMap(partsOf)];
}

export function variablesIn(expression: Expression): string[] {
  return partsOf(expression).flatMap((part) => (part.kind === 'variable' ? part.name : []));
}
