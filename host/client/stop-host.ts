import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { parseJson } from '../base/text.ts';
import { openHostSocket } from './connect.ts';

/** These two lines are the same in every version, whatever becomes of the rest of the protocol. */
const STOP_LINES = '{"protocol":1,"role":"operator"}\n{"id":0,"name":"stop","input":{"cause":"command"}}\n';

export interface StopRequest {
  /** Whether the host says within `waitMs` that it has stopped. */
  confirmed(waitMs: number): Promise<boolean>;
  close(): void;
}

/** `undefined` if nothing listens at the home's socket. */
export async function askHostToStop(home: string): Promise<StopRequest | undefined> {
  const socket = await openHostSocket(home).catch(() => undefined);
  if (!socket) return undefined;
  socket.write(STOP_LINES);
  const answer = new Promise<boolean>((resolve) => {
    createInterface({ input: socket })
      .on('line', (line) => {
        const { type, id } = Object(parseJson(line)) as Record<string, unknown>;
        if (id === 0) resolve(type === 'result');
      })
      .on('error', () => resolve(false));
    void once(socket, 'close')
      .finally(() => resolve(false))
      .catch(() => undefined);
  });
  return {
    confirmed: (waitMs) => Promise.race([answer, pause(waitMs, false, { ref: false })]),
    close: () => void socket.destroy(),
  };
}
