import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';

export interface Tethered {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<unknown>;
  /** The end of what it wrote to stderr. */
  lastWords(): string;
  /** Ends it and all that it started. */
  end(): Promise<void>;
}

// The subshell waits for our end of stdin to close, however that comes about, then ends the process group.
const TETHER = 'exec 3<&0; (read _ <&3; kill -TERM -$$) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';
const GRACE_MS = 2000;

/** Starts a program that cannot outlive this process. Its arguments are never read by the shell. */
export function startTethered(program: string, args: readonly string[], env: NodeJS.ProcessEnv): Tethered {
  const child = spawn('/bin/sh', ['-c', TETHER, 'sh', program, ...args], { env, detached: true });
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  let lastWords = '';
  child.stderr.on('data', (chunk) => (lastWords = (lastWords + String(chunk)).slice(-2000)));
  child.stdout.resume();
  return {
    child,
    ended: exited,
    lastWords: () => lastWords.trim(),
    async end() {
      const timer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
      child.stdin.destroy();
      await exited;
      clearTimeout(timer);
    },
  };
}
