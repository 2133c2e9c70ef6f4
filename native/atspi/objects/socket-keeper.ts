import { spawn, type ChildProcess } from 'node:child_process';
import { withoutOpenFiles } from '../../helper/open-files.ts';
import type { Bus } from './bus.ts';

/** Its input ends when the host does. It then stays, and does nothing, for as long as the application runs. */
const KEEP = 'read -r _; while kill -0 "$1"; do sleep 1; done';

/**
 * GTK deadlocks, with whatever is unsaved, if a connection closes while one of its calls is running a dialog. So a
 * shell holds a copy of each such socket, and a host that quits or is killed does not close it.
 */
export class SocketKeeper {
  readonly #kept = new Set<Bus>();
  #shell?: ChildProcess;

  constructor(private readonly pid: number) {}

  keep(bus: Bus): void {
    if (this.#kept.has(bus)) return;
    this.#kept.add(bus);
    const earlier = this.#shell;
    const sockets = [...this.#kept].flatMap(({ descriptor }) => descriptor ?? []);
    this.#shell = withoutOpenFiles((covers) =>
      spawn('/bin/sh', ['-c', KEEP, 'deskhand-socket-keeper', String(this.pid)], {
        cwd: '/',
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore', ...sockets, ...covers],
      }),
    );
    // Without it, all still works for as long as the host does.
    this.#shell.on('error', () => undefined).unref();
    earlier?.kill();
  }

  /** The host is done with the application, which may still be running. */
  leave(): void {
    this.#shell?.stdin?.destroy();
  }
}
