import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { writeLine } from '../../client/lines.ts';
import { DeskhandError, type Failure } from '../../contract/index.ts';

type Methods<Api> = Record<keyof Api, (argument: never) => unknown>;
type Line = { id: number } & ({ method: string; argument: unknown } | { value?: unknown; failure?: Failure });

export type Caller<Api extends Methods<Api>> = <Method extends keyof Api & string>(
  method: Method,
  argument: Parameters<Api[Method]>[0],
) => Promise<Awaited<ReturnType<Api[Method]>>>;

/** Calls in both directions over the local socket: it answers with `ours`, and gives the way to call the other end. */
export function callsOver<Theirs extends Methods<Theirs>>(socket: Socket, ours: object): Caller<Theirs> {
  const pending = new Map<number, { resolve(value: never): void; reject(error: unknown): void }>();
  const gone = () => new DeskhandError('transport_error', 'The worker and its host have lost each other.');
  let nextId = 0;

  async function receive(line: Line): Promise<void> {
    const { id } = line;
    if (!('method' in line)) {
      if (line.failure) pending.get(id)?.reject(DeskhandError.revive(line.failure));
      else pending.get(id)?.resolve(line.value as never);
      return void pending.delete(id);
    }
    try {
      const method = Reflect.get(ours, line.method) as (argument: unknown) => unknown;
      writeLine(socket, { id, value: await method.call(ours, line.argument) } satisfies Line);
    } catch (error) {
      writeLine(socket, { id, failure: DeskhandError.from(error).toJSON() } satisfies Line);
    }
  }

  createInterface({ input: socket.resume() })
    .on(
      'line',
      (text) =>
        void Promise.resolve(text)
          .then(JSON.parse)
          .then(receive)
          .catch(() => socket.destroy()),
    )
    .on('error', () => socket.destroy());
  socket.once('close', () => pending.forEach(({ reject }) => reject(gone())));
  return (method, argument) =>
    new Promise((resolve, reject) => {
      if (socket.destroyed) return reject(gone());
      pending.set(nextId, { resolve, reject });
      writeLine(socket, { id: nextId++, method, argument } satisfies Line);
    });
}
