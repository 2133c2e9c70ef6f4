import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Agent } from '../../mcp/agent.ts';
import { Bridge } from '../../mcp/ui-control/bridge/bridge.ts';
import { writeLine } from '../../client/lines.ts';

/** Answers the lines that `deskhand host-jsonl` passes on. It sends the next only once it has an answer. */
export function serveBridge(socket: Socket, agent: Agent): void {
  const bridge = new Bridge(agent);
  createInterface({ input: socket })
    .on(
      'line',
      (line) =>
        void bridge.answer(line).then(
          (answer) => writeLine(socket, answer),
          () => socket.destroy(),
        ),
    )
    .on('error', () => socket.destroy());
}
