import { createInterface } from 'node:readline';
import { OperatorClient, type OperatorApi, type OperatorMessage } from '../contract/index.ts';
import { connectToHost } from './connect.ts';
import { writeLine } from './lines.ts';

export interface Attachment {
  operator: OperatorApi;
  /** Resolves when the host goes away. */
  closed: Promise<void>;
  close(): Promise<void>;
}

/** The operator API of the running host, or `undefined` when there is none. */
export async function attachToHost(
  home: string,
  patience?: { waitsOutSuspension: boolean },
): Promise<Attachment | undefined> {
  const showsConsole = !!process.versions.electron && !process.env.ELECTRON_RUN_AS_NODE;
  const socket = await connectToHost(
    home,
    {
      role: 'operator',
      consolePid: showsConsole ? process.pid : undefined,
    },
    patience,
  );
  if (!socket) return undefined;
  const operator = new OperatorClient((request) => {
    writeLine(socket, request);
    if (!socket.writable) queueMicrotask(() => operator.disconnected());
  });
  createInterface({ input: socket })
    .on('line', (line) => operator.receive(JSON.parse(line) as OperatorMessage))
    .on('error', () => socket.destroy());
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve(operator.disconnected())));
  return {
    operator,
    closed,
    close() {
      socket.destroy();
      return closed;
    },
  };
}
