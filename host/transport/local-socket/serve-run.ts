import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Policy } from '../../authority/policy/policy.ts';
import { DeskhandError } from '../../contract/index.ts';
import { requireResultsPlace } from '../../workflow/batch/results-place.ts';
import { AttachOrder, RunOrder, startOrder, type RunMessage } from '../../workflow/command-line-run.ts';
import type { Run, RunEvent } from '../../workflow/runs/run.ts';
import { readGreeting, writeLine } from '../../client/lines.ts';
import type { TransportServices } from '../services.ts';

/** Several commands, and the console, may follow one run in a fleet. */
const followers = new WeakMap<Run, number>();

/**
 * Runs a workflow for `deskhand run`. Any line from it cancels the run; if it goes away, the run ends at once. Of a run
 * in a fleet, either only ends the following.
 */
export async function serveRun(socket: Socket, services: TransportServices, policy?: Policy): Promise<void> {
  const { workflows } = services;
  const tell = (message: RunMessage) => writeLine(socket, message);
  try {
    const greeting = await readGreeting(socket.resume());
    const earlier = workflows.state.active.map(({ id }) => workflows.active(id));
    const order = AttachOrder.safeParse(greeting).data ?? RunOrder.parse(greeting);
    const run = await ('attach' in order
      ? attach(services, order, tell)
      : startOrder(services, order, tell, policy));
    followers.set(run, (followers.get(run) ?? Number(earlier.includes(run))) + 1);
    let hasLeft = false;
    const leave = () => {
      if (hasLeft) return;
      hasLeft = true;
      const others = (followers.get(run) ?? 1) - 1;
      followers.set(run, others);
      if (!others) return run.abort();
      tell({ type: 'Ended', run: { ...run.detail, status: 'detached' }, outputs: {} });
      socket.end();
    };
    if (socket.destroyed || ('fleet' in order && order.fleet?.detach && earlier.includes(run))) leave();
    socket.once('close', leave);
    createInterface({ input: socket })
      .on('line', () => (run.summary.fleet ? leave() : run.cancel()))
      .on('error', () => socket.destroy());
    tell({ type: 'Ended', run: await run.done, outputs: run.outputs });
  } catch (error) {
    tell({ type: 'Refused', failure: DeskhandError.from(error).toJSON() });
  }
  socket.end();
}

async function attach(
  { fleet }: TransportServices,
  { attach: { batch, ...place }, env, results }: AttachOrder,
  tell: (event: RunEvent) => void,
): Promise<Run> {
  if (results) await requireResultsPlace(results);
  const run = await fleet.attach(batch, place, env, results);
  run.events.subscribe(tell);
  return run;
}
