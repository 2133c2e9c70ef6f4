import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import type { DesktopEvent } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { kernel32, user32 } from '../api/ffi.ts';
import { fieldsOf, struct } from '../api/memory.ts';
import { usePhysicalPixels } from '../system/session.ts';
import type { HookReport, SharedOrders } from './hand-hooks.ts';
import { hookPerson } from './person-hooks.ts';
import { hookWindowEvents } from './window-events.ts';

const TICK_MS = 1000;

/** Each has a thread of its own, so that a flood of window events never delays a key. */
const listeners = { person: hookPerson, windows: hookWindowEvents };

interface Listening {
  listener: keyof typeof listeners;
  orders: SharedOrders;
}

export type Heard = DesktopEvent | HookReport;

/** The body of a worker: Windows calls hooks only while their thread waits for a message. */
export function listen({ listener, orders }: Listening): void {
  usePhysicalPixels();
  const tick = listeners[listener]((event) => parentPort?.postMessage(event), orders);
  // This also gives the thread the queue that ending it needs.
  user32.SetTimer(null, 0, TICK_MS, null);
  parentPort?.postMessage(kernel32.GetCurrentThreadId());
  const message = struct('MSG');
  while (user32.GetMessageW(message, null, 0, 0) > 0) {
    if (fieldsOf('MSG', message).message === C.WM_TIMER) tick?.();
  }
}

/** Runs `entry`, which calls `listen`, in a worker. Resolves, once it hears, with the function that ends it. */
export async function startListening(entry: URL, workerData: Listening, emit: (event: Heard) => void) {
  const worker = new Worker(entry, { workerData });
  worker.on('message', (message: Heard | number) => typeof message === 'object' && emit(message));
  const [thread] = await once(worker, 'message');
  worker.on('error', (error) => {
    // A process that no longer hears must not go on sending. An ordinary exit would wait for the other thread.
    process.stderr.write(error.message, () => process.kill(process.pid, 'SIGKILL'));
  });
  return () => void user32.PostThreadMessageW(thread, C.WM_QUIT, 0, 0);
}
