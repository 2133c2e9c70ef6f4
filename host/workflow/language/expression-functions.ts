import path from 'node:path';
import { quote } from '../../base/text.ts';
import { Exact, parseDecimal } from './decimal.ts';
import { mistake } from './mistake.ts';
import { compileRegex, matchRegex, replaceRegex } from './regex.ts';
import type { Lookup } from './template.ts';

export type Value = string | Exact | boolean;

export interface Environment {
  /** `param.x`, `output.x`, `local.x` or `x`. */
  variable(name: string): string;
  outputCount(key: string): number;
  lookup: Lookup;
}

export function asNumber(value: Value): Exact | undefined {
  return typeof value === 'object' ? value : parseDecimal(String(value));
}

export function asText(value: Value): string {
  return typeof value === 'object' ? value.toFixed() : String(value);
}

export function needNumber(value: Value, user: string): Exact {
  const number = asNumber(value);
  if (!number) throw mistake(`${user} needs a number, but got ${quote(asText(value))}.`);
  return number;
}

export interface Builtin {
  arity: number;
  call(args: string[], environment: Environment): Value | Promise<Value>;
}

const numeric = (name: string, arity: number, call: (...numbers: Exact[]) => Exact): [string, Builtin] => [
  name,
  { arity, call: (args) => call(...args.map((arg) => needNumber(arg, `${name}()`))) },
];
const textual = (name: string, call: (...texts: string[]) => Value | Promise<Value>): [string, Builtin] => [
  name,
  { arity: call.length, call: (args) => call(...args) },
];

export const builtins = new Map<string, Builtin>([
  numeric('round', 1, (x) => x.round()),
  numeric('floor', 1, (x) => x.floor()),
  numeric('ceil', 1, (x) => x.ceil()),
  numeric('min', 2, (a, b) => Exact.min(a, b)),
  numeric('max', 2, (a, b) => Exact.max(a, b)),
  textual('trim', (text) => text.trim()),
  textual('strlen', (text) => new Exact(Buffer.byteLength(text))),
  textual('split_lines', (text, index) => {
    const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
    const at = needNumber(index, 'split_lines()').trunc().toNumber();
    return lines[at < 0 ? Math.max(0, lines.length + at) : at] ?? '';
  }),
  textual('dirname', (file) => path.parse(file).dir),
  textual('basename', (file) => path.basename(file)),
  textual('path_join', (first, second) => (path.isAbsolute(second) ? second : path.join(first, second))),
  textual('regex_match', async (text, pattern) => !!(await matchRegex(compileRegex(pattern), text))),
  textual('regex_extract', async (text, pattern) => {
    const match = await matchRegex(compileRegex(pattern), text);
    return match?.[1] ?? match?.[0] ?? '';
  }),
  textual('regex_replace', (text, pattern, by) => replaceRegex(compileRegex(pattern), text, by)),
  ['output_count', { arity: 1, call: ([key = ''], environment) => new Exact(environment.outputCount(key)) }],
]);
