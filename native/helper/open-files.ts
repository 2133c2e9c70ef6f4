import { closeSync, openSync, readdirSync } from 'node:fs';

/**
 * Chromium's open files are inherited, and whoever waits for one of its pipes to close would wait for a helper that
 * outlives it. `start` is given /dev/null for every descriptor after the helper's own four.
 */
export function withoutOpenFiles<Child>(start: (covers: number[]) => Child): Child {
  if (process.platform !== 'linux') return start([]);
  const nothing = openSync('/dev/null', 'r');
  try {
    const highest = Math.max(3, ...readdirSync('/proc/self/fd').map(Number));
    return start(Array<number>(highest - 3).fill(nothing));
  } finally {
    closeSync(nothing);
  }
}
