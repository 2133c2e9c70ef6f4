import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const IDLE_MS = 10_000;

let timer: NodeJS.Timeout | undefined;

/**
 * The encoder keeps its copy of each picture until the collector runs, and the collector cannot see that memory. An
 * idle host may not collect for hours, so it is made to once the pictures have stopped.
 */
export function freeEncoderMemoryWhenIdle(): void {
  clearTimeout(timer);
  timer = setTimeout(collectGarbage, IDLE_MS).unref();
}

function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
}
