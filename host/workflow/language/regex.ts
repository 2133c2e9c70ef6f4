import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { limits } from './limits.ts';
import { mistake } from './mistake.ts';

const spellings: Record<string, string> = {
  '\\A': '(?<![^])',
  '\\z': '(?![^])',
  '(?P<': '(?<',
};

/** Also takes the spellings that workflow files use: leading `(?ims)` flags, `(?P<name>…)`, `\A` and `\z`. */
export function compileRegex(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(prefix.length).replace(/\\.|\(\?P</gs, (piece) => spellings[piece] ?? piece);
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses harmless escapes such as "\-".
    try {
      return new RegExp(source, flags);
    } catch (error) {
      throw mistake(`${quote(pattern)} is not a regular expression: ${messageOf(error).split(': ').at(-1)}.`);
    }
  }
}

const MATCHER = `
  const { parentPort } = require('node:worker_threads');
  parentPort.on('message', ({ regex, text }) => parentPort.postMessage(regex.exec(text)?.slice(0, 2)));
  parentPort.postMessage('ready');
`;

let matcher: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** The whole match and its first group. It runs on another thread, so a slow pattern cannot delay Stop. */
export function matchRegex(
  regex: RegExp,
  text: string,
): Promise<[whole: string, group?: string] | undefined> {
  const answer = queue.then(async () => {
    if (!matcher) await once((matcher = new Worker(MATCHER, { eval: true, execArgv: [] })), 'message');
    const worker = matcher;
    try {
      worker.postMessage({ regex, text });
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
