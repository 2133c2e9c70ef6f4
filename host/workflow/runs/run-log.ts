import { appendFileSync } from 'node:fs';
import { Secrets } from '../../base/secrets.ts';
import type { LogLevel } from '../targets/step-context.ts';

const MAX_KEPT_LINES = 100;
const FLUSH_AFTER_MS = 200;

/** A run's log, and the secrets to keep out of it and of everything else that the run leaves. */
export class RunLog extends Secrets {
  readonly file: string;
  /** The latest lines. */
  readonly lines: string[] = [];
  #unwritten = '';
  #timer?: NodeJS.Timeout;

  constructor(file: string) {
    super();
    this.file = file;
  }

  /** Returns the message as it was kept. */
  write(level: LogLevel, message: string): string {
    const text = this.hide(message)
      .replace(/[^\P{Cc}\n]/gu, ' ')
      .replace(/\n(?! )/g, '\n  ');
    const line = `[${new Date().toISOString()}] [${level}] ${text}`;
    if (this.lines.push(line) > MAX_KEPT_LINES) this.lines.shift();
    this.#unwritten += `${line}\n`;
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_AFTER_MS);
    return text;
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      appendFileSync(this.file, this.#unwritten, { mode: 0o600 });
    } catch {
      // The journal is what must be kept, and a full disk fails the run there.
    }
    this.#unwritten = '';
  }
}
