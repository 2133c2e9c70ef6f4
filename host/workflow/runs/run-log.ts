import { appendFileSync } from 'node:fs';
import { quote } from '../../base/text.ts';
import type { LogLevel } from '../engine/context.ts';

const MAX_KEPT_LINES = 100;
const FLUSH_AFTER_MS = 200;
const HIDDEN = '[secret]';

/** A run's log, and the secrets to keep out of it and of everything else that the run leaves. */
export class RunLog {
  readonly file: string;
  /** The latest lines. */
  readonly lines: string[] = [];
  readonly #secrets = new Set<string>();
  #unwritten = '';
  #timer?: NodeJS.Timeout;

  constructor(file: string) {
    this.file = file;
  }

  get any(): boolean {
    return this.#secrets.size > 0;
  }

  addSecret(value: string): void {
    if (!value) return;
    // Messages carry text in quotes, with escapes, and cut short.
    for (const form of [
      value,
      ...[Infinity, 200, 80, 60, 40].map((length) => quote(value, length).slice(1, -1)),
    ])
      this.#secrets.add(form);
  }

  readonly hide = (text: string): string =>
    [...this.#secrets]
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);

  /** A copy in whose texts no secret is left. Codes stay, however short a secret is. */
  hideIn<Value>(value: Value): Value {
    const hidden = (key: string, inner: unknown) =>
      typeof inner === 'string' && !['code', 'inputSent', 'type'].includes(key) ? this.hide(inner) : inner;
    return this.#secrets.size ? (JSON.parse(JSON.stringify(value, hidden)) as Value) : value;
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
