import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Policy } from '../../authority/policy/policy.ts';
import { DeskhandError } from '../../contract/index.ts';
import { RunOrder, startOrder, type RunMessage } from '../../workflow/command-line-run.ts';
import { readGreeting, writeLine } from '../../client/lines.ts';
import type { TransportServices } from '../services.ts';

/** Runs a workflow for `deskhand run`. Any line from it cancels the run; if it goes away, the run ends at once. */
export async function serveRun(socket: Socket, services: TransportServices, policy?: Policy): Promise<void> {
  const tell = (message: RunMessage) => writeLine(socket, message);
  try {
    const run = await startOrder(services, RunOrder.parse(await readGreeting(socket.resume())), tell, policy);
    if (socket.destroyed) run.abort();
    socket.once('close', () => run.abort());
    createInterface({ input: socket })
      .on('line', () => run.cancel())
      .on('error', () => socket.destroy());
    tell({ type: 'Ended', run: await run.done, outputs: run.outputs });
  } catch (error) {
    tell({ type: 'Refused', failure: DeskhandError.from(error).toJSON() });
  }
  socket.end();
}
