// The collector cannot see how large a picture is. And in 43, a collection that it begins by itself, in slices, can
// leave the whole Shell without its callbacks. So whole ones are run before much has piled up.
import { imports } from './shell.ts';

const COLLECT_AFTER_BYTES = 24 * 1024 * 1024;
const [LARGE_BYTES, PAUSE_MS] = [1024 * 1024, 1000];

let uncollected = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

function collect(): void {
  [uncollected, timer] = [0, undefined];
  imports.system.gc();
}

/** What is large is also collected after a pause. */
export function noteGarbage(bytes: number): void {
  if (uncollected > COLLECT_AFTER_BYTES) return;
  uncollected += bytes;
  const isDue = uncollected > COLLECT_AFTER_BYTES;
  if (!isDue && bytes < LARGE_BYTES) return;
  clearTimeout(timer);
  timer = setTimeout(collect, isDue ? 0 : PAUSE_MS);
}
