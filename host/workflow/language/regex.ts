import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { limits } from './limits.ts';
import { mistake } from './mistake.ts';

const WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}`;
const EDGE = `(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}])`;

/** Each is spelled out as hundreds of ranges, on the thread that must hear Stop. */
const MAX_SCRIPT_CLASSES = 200;

const anywhere = { '\\d': '\\p{Nd}', '\\D': '\\P{Nd}' };
const outsideSets: Record<string, string> = {
  ...anywhere,
  '\\w': `[${WORD}]`,
  '\\W': `[^${WORD}]`,
  '\\b': `(?:${EDGE})`,
  '\\B': `(?!${EDGE})`,
  '\\A': '(?<![^])',
  '\\z': '(?![^])',
  '(?P<': '(?<',
};
// prettier-ignore
const insideSets: Record<string, string> = {
  ...anywhere, '\\w': WORD,
  '[:alnum:]': 'A-Za-z0-9', '[:alpha:]': 'A-Za-z', '[:ascii:]': '\\x00-\\x7f', '[:blank:]': '\\t ',
  '[:cntrl:]': '\\x00-\\x1f\\x7f', '[:digit:]': '0-9', '[:graph:]': '!-~', '[:lower:]': 'a-z', '[:print:]': ' -~',
  '[:punct:]': '!-/:-@\\[-`{-~', '[:space:]': '\\t-\\r ', '[:upper:]': 'A-Z', '[:word:]': '\\w', '[:xdigit:]': '0-9A-Fa-f',
};

/** An escape, a POSIX class, a count, a named group's start, a dash beside a class, or any bracket. */
const PIECE =
  /\\[pPxu]\{[\w=]{1,40}\}|\\[pP][A-Z]|\\.|\[:[a-z]{4,6}:\]|\{\d{1,9}(?:,\d{0,9})?\}|\(\?P<|(?<=(?<!\\)\\[dswDSW])-|-(?=\\[dswDSW])|[[\]{}]/gsu;

/** The pattern as JavaScript's Unicode mode spells it. */
function respell(pattern: string): string {
  const plain = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  let inSet = false;
  return pattern.replace(PIECE, (piece) => {
    const known = (inSet ? insideSets : outsideSets)[piece];
    if (known) return known;
    if (piece === (inSet ? ']' : '[')) return ((inSet = !inSet), piece);
    if (/^(\\[^\dA-Za-z]|.)$/su.test(piece)) return plain([...piece].at(-1) ?? '');
    return piece.replace(/^\\x\{/, '\\u{').replace(/^(\\[pP])([A-Z])$/, '$1{$2}');
  });
}

/**
 * Takes the spellings that workflow files use: leading `(?ims)` flags, `(?P<name>…)`, `\A`, `\z` and `[[:alpha:]]`.
 * `\w`, `\d` and `\b` know the letters and digits of every script.
 */
export function compileRegex(pattern: string): RegExp {
  if ((pattern.match(/\\[bwp]/gi)?.length ?? 0) > MAX_SCRIPT_CLASSES)
    throw mistake(`${quote(pattern)} has more than the limit of ${MAX_SCRIPT_CLASSES} of \\w, \\b and \\p.`);
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  try {
    return new RegExp(respell(pattern.slice(prefix.length)), `${flags}u`);
  } catch (error) {
    throw mistake(`${quote(pattern)} is not a regular expression: ${messageOf(error).split(': ').at(-1)}.`);
  }
}

const MATCHER = `
  const { parentPort } = require('node:worker_threads');
  parentPort.on('message', ({ regex, text, by, longest }) => {
    if (by === undefined) return parentPort.postMessage(regex.exec(text)?.slice(0, 2));
    let length = text.length;
    const replace = (match) => ((length = length > longest ? Infinity : length + by.length - match.length) > longest ? '' : by);
    const replaced = text.replace(new RegExp(regex, regex.flags + 'g'), replace);
    parentPort.postMessage(length > longest ? undefined : replaced);
  });
  parentPort.postMessage('ready');
`;

let matcher: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** The whole match and its first group. */
export function matchRegex(regex: RegExp, text: string) {
  return ask<[whole: string, group?: string]>(regex, { text });
}

/** Puts `by`, as it is, in place of every match. */
export async function replaceRegex(regex: RegExp, text: string, by: string): Promise<string> {
  const replaced = await ask<string>(regex, { text, by, longest: limits.valueLength });
  if (replaced !== undefined) return replaced;
  throw mistake(`The result is longer than the limit of ${limits.valueLength} characters.`);
}

/** It runs on another thread, so a slow pattern cannot delay Stop. */
function ask<Answer>(regex: RegExp, question: object): Promise<Answer | undefined> {
  const answer = queue.then(async () => {
    if (!matcher) await once((matcher = new Worker(MATCHER, { eval: true, execArgv: [] })), 'message');
    const worker = matcher;
    try {
      worker.postMessage({ regex, ...question });
      const [match] = await once(worker, 'message', { signal: AbortSignal.timeout(limits.regexMs) });
      worker.unref();
      return match ?? undefined;
    } catch {
      matcher = undefined;
      void worker.terminate();
      throw mistake(
        `The regular expression ${quote(regex.source)} ran for over the limit of ${limits.regexMs} ms.`,
        'Avoid a repeat inside a repeat, such as (a+)+.',
      );
    }
  });
  queue = answer.catch(() => undefined);
  return answer;
}
