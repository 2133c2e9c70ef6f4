import { mistake } from './mistake.ts';

export interface Token {
  source: 'param' | 'line' | 'output' | 'env' | 'workflow';
  name: string;
}

/** A token's value, or nothing to leave it as written. */
export type Lookup = (token: Token) => string | undefined;

export const TOKEN = /\{(param|line|output|env|workflow)\.([^{}]+)\}/g;
const TOKEN_START = /\{(?=(?:param|output|env|workflow)\.)/g;

const tokenOf = (source = '', name = ''): Token => ({ source: source as Token['source'], name });

export function tokensIn(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map(([, source, name]) => tokenOf(source, name));
}

export function hasUnclosedToken(text: string): boolean {
  return text.replace(TOKEN, '').search(TOKEN_START) >= 0;
}

export function isOneToken(text: string): boolean {
  return text.match(TOKEN)?.[0] === text;
}

/** Replaces tokens in one pass, so that a value is never searched for further tokens. */
export function fill(text: string, lookup: Lookup, escape = (value: string) => value): string {
  return text.replace(TOKEN, (written, source: string, name: string) => {
    const value = lookup(tokenOf(source, name));
    return value === undefined ? written : escape(value);
  });
}

/** A lookup that fails for a token with no value, which must never reach an application as written. */
export function requiring(lookup: Lookup): Lookup {
  const hints = {
    output: "No step has set it, or its Extract found nothing. To go on without it, guard the step: x != ''.",
    env: "Set that variable. To go on without it, guard the step: '{env.X}' != ''.",
    param: 'Its default holds a token that has no value. Pass the param.',
    workflow: undefined,
  };
  return (token) => {
    const value = lookup(token);
    // A loop makes sure of its cells before it begins. Outside one, `${line.x}` is a script's own text.
    if (value !== undefined || token.source === 'line') return value;
    throw mistake(`{${token.source}.${token.name}} has no value.`, hints[token.source]);
  };
}

/** The text as its author wrote it, and the values in it, apart. */
export function fillInParts(text: string, lookup: Lookup): { kind: 'literal' | 'value'; text: string }[] {
  return text
    .split(/(\{(?:param|line|output|env|workflow)\.[^{}]+\})/)
    .map((piece, index) => ({ kind: index % 2 ? 'value' : 'literal', text: fill(piece, lookup) }) as const)
    .filter((part) => part.text);
}

/** Whether it holds a token whose value the file's author could not see. */
export function holdsValue(text: string): boolean {
  return tokensIn(text).some(({ source }) => source !== 'workflow');
}

/** Writes any text so that `fill` gives it back. */
export function literal(text: string): string {
  return text.replace(/\{(?=\s*\p{L})/gu, '{workflow.brace}');
}

/** A token that is the whole pattern gives the pattern; inside one, its value matches literally. */
export function fillRegex(pattern: string, lookup: Lookup): string {
  return fill(
    pattern,
    lookup,
    isOneToken(pattern) ? undefined : (value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
  );
}

/** Inside a JavaScript string a value reads back exactly; anywhere else it is a number, a word or a syntax error. */
export function fillScript(script: string, lookup: Lookup): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return fill(script, lookup, (value) =>
    /^-?\d+(\.\d+)?$/.test(value) ? value : value.replace(/\W/g, escape),
  );
}
