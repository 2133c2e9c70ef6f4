import { openSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { ReadStream } from 'node:tty';

const ANSWER_TIMEOUT_MS = 120_000;

/** What a person types. Nothing, where there is no terminal: a pipe is never asked. */
export async function askAtTerminal(question: string): Promise<string | undefined> {
  const input = process.stdin.isTTY ? process.stdin : windowsConsole();
  if (!input) return undefined;
  const terminal = createInterface({ input, output: process.stdout, terminal: false });
  try {
    return await terminal.question(question, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  } catch {
    return '';
  } finally {
    terminal.close();
    input.destroy();
  }
}

/** The packaged command is a window program, which Windows gives no standard input although it has the console. */
function windowsConsole(): ReadStream | undefined {
  if (process.platform !== 'win32' || !process.versions.electron) return undefined;
  try {
    return new ReadStream(openSync('\\\\.\\CONIN$', 'r+'));
  } catch {
    return undefined;
  }
}
