import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { TwinFixture } from './twin-case.ts';

const ANSWER_MS = 30_000;

/** A fixture that answers each line of JSON on its stdin with one on its stdout. */
export function fixtureOver(child: ChildProcessWithoutNullStreams): TwinFixture {
  const waiting: ((answer: { failure?: string } | null) => void)[] = [];
  let errors = '';
  child.stderr.on('data', (chunk) => (errors += chunk));
  child.stdin.on('error', ({ message }) => (errors += message));
  createInterface(child.stdout).on('line', (line) => waiting.shift()?.(JSON.parse(line)));
  const ask = <Answer>(question: object) =>
    new Promise<Answer>((resolve, reject) => {
      const silent = () =>
        reject(new Error(`No answer to ${JSON.stringify(question)}. ${errors.slice(-2000)}`));
      const timer = setTimeout(silent, ANSWER_MS).unref();
      waiting.push((answer) => {
        clearTimeout(timer);
        if (answer?.failure) reject(new Error(answer.failure));
        else resolve((answer ?? undefined) as Answer);
      });
      child.stdin.write(`${JSON.stringify(question)}\n`);
    });
  return { show: (show) => ask({ show }), model: () => ask({}), place: (place) => ask({ place }) };
}
