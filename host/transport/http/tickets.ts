import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { newToken } from '../../base/tokens.ts';

const TICKET_LASTS_MS = 10 * 60_000;

/** Addresses that lead to the console once, and only for this account, so that a command line or a log may hold one. */
export class Tickets {
  readonly #paths = new Set<string>();

  issue(): string {
    const path = `/open/${newToken()}`;
    this.#paths.add(path);
    setTimeout(() => this.#paths.delete(path), TICKET_LASTS_MS).unref();
    return path;
  }

  redeem(path: string, socket: Socket): boolean {
    return this.#paths.has(path) && isFromOwnAccount(socket) && this.#paths.delete(path);
  }
}

/** Linux lists the owner of the other end of a loopback connection. */
function isFromOwnAccount({ remotePort = 0, localPort = 0 }: Socket): boolean {
  const end = (port: number) => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  return ['tcp', 'tcp6'].some((table) => {
    try {
      return readFileSync(`/proc/net/${table}`, 'utf8')
        .split('\n')
        .map((row) => row.trim().split(/\s+/))
        .some(
          ([, from, to, state, , , , uid]) =>
            from?.endsWith(end(remotePort)) &&
            to?.endsWith(end(localPort)) &&
            state === '01' &&
            Number(uid) === process.getuid?.(),
        );
    } catch {
      return false;
    }
  });
}
