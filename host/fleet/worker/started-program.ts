import { spawn, type ChildProcess } from 'node:child_process';

const AGAIN_AFTER_MS = 2000;

/** The operator's own command, on one virtual desktop. If it fails, as it does when its X server dies, it is given again. */
export class StartedProgram {
  #child?: ChildProcess;
  #timer?: NodeJS.Timeout;

  constructor(command: string, env: Record<string, string>, say: (line: string) => void) {
    const start = () => {
      // In a group of its own, so that Ctrl+C does not end it under the row in hand.
      this.#child = spawn(command, { shell: true, env, detached: true, stdio: 'ignore' });
      this.#child.once('exit', (code, signal) => {
        if (code === 0) return;
        say(
          `The --start command on ${env.DISPLAY} ended with ${signal ?? `code ${code}`}, and is given again.`,
        );
        this.#timer = setTimeout(start, AGAIN_AFTER_MS);
      });
    };
    start();
  }

  /** The program itself ends with its desktop. */
  close(): void {
    clearTimeout(this.#timer);
    this.#child?.removeAllListeners('exit').unref();
  }
}
