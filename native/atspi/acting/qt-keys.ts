import { untilAborted, type InputEvent } from '../../port/index.ts';
import { atMost } from '../../port/at-most.ts';
import type { Registry } from '../objects/registry.ts';

/** Qt itself gives a silent registry 100 ms. */
const REGISTRY_MS = 1000;

/**
 * While anyone listens for its events, Qt offers each key to the accessibility registry, and handles it only once that
 * has answered: after any ping from the X server. Messages keep their order, so questions can follow the keys round.
 */
export async function untilQtHasKeys(
  registry: Registry | undefined,
  pid: number,
  events: readonly InputEvent[],
  signal: AbortSignal,
): Promise<void> {
  const app = registry?.known(pid).find(({ toolkit }) => toolkit === 'qt');
  if (!registry || !app || !events.some(({ type }) => type === 'key' || type === 'text')) return;
  const follow = async () => {
    // After each of these, the keys have been offered, answered, queued again and handled.
    await app.answers();
    await atMost(REGISTRY_MS, signal, () => registry.answers());
    await app.answers();
    await app.answers();
  };
  await untilAborted(follow(), signal);
}
