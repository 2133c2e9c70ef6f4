import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { isSameApp, type ProgramCommand, type StartedProgram } from '../port/index.ts';
import { identify } from './process-identity.ts';

const LAST_WORDS_BYTES = 2000;

/**
 * Starts a program that outlives the host, and tells how it ended. Its output goes to a `tail`, since a pipe to the host
 * would break when the host ends, and a file would grow without limit.
 */
export async function startWatched(
  { program, args, env, cwd }: ProgramCommand,
  app: string,
): Promise<StartedProgram> {
  const tail = spawn('tail', ['-c', String(LAST_WORDS_BYTES)], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  await once(tail, 'spawn');
  tail.unref();
  let lastWords = '';
  (tail.stdout as Socket)
    .unref()
    .setEncoding('utf8')
    .on('data', (text: string) => (lastWords += text));
  try {
    const child = spawn(program, args, {
      env,
      cwd,
      detached: true,
      stdio: ['ignore', tail.stdin, tail.stdin],
    });
    await once(child, 'spawn');
    child.unref();
    let namesakeRuns: boolean | undefined;
    return {
      pid: child.pid,
      exit() {
        const status = child.exitCode ?? child.signalCode;
        if (status === null) return undefined;
        // The output stays open for as long as anything that it started runs.
        const othersRun = !tail.stdout.readableEnded || (namesakeRuns ??= isAppRunning(app));
        return { status, lastWords: lastWords.trim(), othersRun };
      },
    };
  } finally {
    tail.stdin.destroy();
  }
}

function isAppRunning(app: string): boolean {
  return readdirSync('/proc').some((pid) => Number(pid) && isSameApp(identify(Number(pid)).app, app));
}
