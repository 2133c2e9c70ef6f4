// Sends input and hears the person. Nothing here blocks on an application, so none can delay a Stop.
import { isMainThread, workerData } from 'node:worker_threads';
import type { HandOrders } from '../helper/hand-relay.ts';
import { emitToHost, serveHelper } from '../helper/serve-helper.ts';
import type { InputEvent } from '../port/index.ts';
import { coalescing } from './coalesce.ts';
import { giveOrders, newSharedOrders, reportOf } from './input/hand-hooks.ts';
import { listen, startListening, type Heard } from './input/listening-thread.ts';
import { onNearestMonitor } from './input/pointer-places.ts';
import { pointerPosition, Sender, type Held } from './input/sender.ts';
import { desktopObstacle, requireDesktop, usePhysicalPixels } from './system/session.ts';
import { listMonitors } from './system/window-facts.ts';

const DISPLAY_POLL_MS = 1000;

function serve() {
  usePhysicalPixels();
  const sender = new Sender();
  const emit = coalescing(emitToHost);
  const readDisplay = () => ({ monitors: listMonitors(), obstacle: desktopObstacle() });
  let display = readDisplay();
  setInterval(() => {
    const before = JSON.stringify(display);
    display = readDisplay();
    if (JSON.stringify(display) !== before) emit({ type: 'display' });
  }, DISPLAY_POLL_MS);

  function hear(event: Heard): void {
    if (event.type === 'hand' || event.type === 'stroke' || event.type === 'caught')
      return emitToHost(reportOf(event));
    if (event.type === 'person' && event.input.type === 'move') {
      event.input.to = onNearestMonitor(
        event.input.to,
        display.monitors.map(({ bounds }) => bounds),
      );
    }
    emit(event);
  }

  const entry = new URL(import.meta.url);
  const orders = newSharedOrders();
  const threads = (['person', 'windows'] as const).map((listener) =>
    startListening(entry, { listener, orders }, hear),
  );
  const settled = Promise.allSettled(threads);
  const api = {
    listening: async () => void (await Promise.all(threads)),
    send: ({ events, window }: { events: readonly InputEvent[]; window: number }, signal: AbortSignal) =>
      sender.send(events, window, signal),
    release: (inherited: Held) => sender.release(inherited),
    hand: (given: HandOrders) => giveOrders(orders, given),
    pointer() {
      requireDesktop();
      return pointerPosition();
    },
  };
  serveHelper(api, async () => {
    try {
      sender.release({ keys: [], buttons: [] });
    } finally {
      for (const thread of await settled) if (thread.status === 'fulfilled') thread.value();
    }
  });
  return api;
}

export type InputApi = ReturnType<typeof serve>;

if (isMainThread) serve();
else listen(workerData);
