import type { WriteStream } from 'node:tty';
import { rowProgress, type RowCounts } from '../contract/index.ts';

const BAR_WIDTH = 24;

export function clock(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  const [minutes, hours] = [Math.floor(seconds / 60) % 60, Math.floor(seconds / 3600)];
  return hours ? `${hours} h ${minutes} min` : minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/** The last line of a terminal while a batch runs. */
export class ProgressBar {
  readonly #terminal: WriteStream;
  #line = '';

  constructor(terminal: WriteStream) {
    this.#terminal = terminal;
  }

  update(counts: RowCounts, rowMs?: number): void {
    const { over, total, leftMs } = rowProgress({ counts, rowMs });
    const bar = '#'.repeat(Math.floor((over / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
    const parts = [
      `[${bar}] ${over} of ${total}`,
      leftMs && `${clock(leftMs)} left`,
      counts.failed && `${counts.failed} failed`,
      counts.needs_review && `${counts.needs_review} for review`,
    ];
    this.above(() => (this.#line = parts.filter(Boolean).join(', ')));
  }

  /** Runs `print` with the bar out of its way. */
  above(print: () => unknown): void {
    if (this.#line) {
      this.#terminal.cursorTo(0);
      this.#terminal.clearLine(1);
    }
    print();
    // A line that wraps could not be cleared.
    if (this.#line) this.#terminal.write(this.#line.slice(0, (this.#terminal.columns || 80) - 1));
  }

  remove(): void {
    this.above(() => (this.#line = ''));
  }
}
