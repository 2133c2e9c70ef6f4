import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import path from 'node:path';
import { connectToHost, type Hello } from '../client/connect.ts';
import { DeskhandError } from '../contract/index.ts';
import type { Host } from '../host.ts';
import { mistake } from '../workflow/language/mistake.ts';
import { Misuse } from './misuse.ts';

export interface ReachedHost {
  connect(hello: Extract<Hello, { role: 'run' | 'desk' }>): Promise<Socket>;
  /** Ends a host of its own, once the work of other commands that have joined it allows. */
  close(): Promise<void>;
}

const isRunning = async (home: string) => !!(await connectToHost(home, { role: 'run' }))?.destroy();

/** The running host, or else one of its own, which `deskhand stop` reaches like any other. */
export async function reachHost(home: string, policy?: string): Promise<ReachedHost> {
  const run = { key: randomUUID(), policyFile: policy && path.resolve(policy) };
  let host: Host | undefined;
  if (!(await isRunning(home))) {
    const { startHost } = await import('../host.ts');
    host = await startHost({ home, port: false, run }).catch(async (error: unknown) => {
      // Another command has started one in the same moment.
      if (await isRunning(home)) return undefined;
      throw error;
    });
  }
  if (!host && policy) {
    throw new Misuse(
      mistake(
        'A host is running, and its own standing rules hold, so --policy is refused.',
        'Leave it out, or set DESKHAND_HOME to another folder.',
      ),
    );
  }
  return {
    async connect(hello) {
      const socket = await connectToHost(home, { ...hello, key: run.key });
      if (socket) return socket;
      await host?.close();
      throw new DeskhandError('transport_error', 'The Deskhand host has ended.');
    },
    async close() {
      if (!host) return;
      const { workflows, desks } = host.engine;
      // A run in a fleet does not need this host to go on.
      for (let other; (other = workflows.state.active.find(({ fleet }) => !fleet));)
        await workflows.active(other.id)?.done;
      await desks.close(false);
      await host.close();
    },
  };
}
