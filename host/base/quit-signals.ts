/** One Ctrl+C arrives several times: from the terminal, and from each parent that passes it on. */
const SAME_PRESS_MS = 3000;

/** Calls `quit` once. A signal that comes well after the first ends the process without waiting for it. */
export function onQuitSignal(quit: () => void): void {
  let firstAt: number | undefined;
  const heard = () => {
    if (firstAt === undefined) {
      firstAt = performance.now();
      quit();
    } else if (performance.now() - firstAt > SAME_PRESS_MS) process.exit(1);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) process.on(signal, heard);
}
