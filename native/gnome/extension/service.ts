import { IN_USE_FILE, KEY_FILE, PROTOCOL, SOCKET, type Request, type ShellApi } from '../protocol.ts';
import { Peer } from './peer.ts';
import { Session } from './session.ts';
import { Gio, GLib, Handlers, imports, Refusal, shell } from './shell.ts';
import type { Emitter, Libraries, Socket } from './shell-types.ts';

const MAX_PEERS = 8;
const GREETS_WITHIN_MS = 5000;
/** Tells this run of the Shell from one that has crashed. The lock screen ends the service, but not this module. */
const THIS_RUN = GLib.uuid_string_random();

function readText(file: string): string | undefined {
  try {
    return new TextDecoder().decode(GLib.file_get_contents(file)[1]);
  } catch {
    return undefined;
  }
}

/** Logging out disables no extension. From 44, scripts have ended by the time that Mutter tells of it. */
function shutdown(): [Emitter, string[]] {
  const hasOwn = imports.gi.GObject.signal_lookup('shutdown', shell.constructor);
  return hasOwn ? [shell, ['shutdown']] : [shell.backend, ['prepare-shutdown']];
}

/** The extension. It listens, and touches nothing in the Shell until a host has shown the key. */
export class Service {
  readonly #folder: string;
  readonly #socket = `${GLib.get_user_runtime_dir()}/${SOCKET}`;
  readonly #peers = new Set<Peer>();
  readonly #handlers = new Handlers();
  #listener?: InstanceType<Libraries['Gio']['SocketService']>;
  #host?: { peer: Peer; session: Session };

  constructor({ path }: { path: string }) {
    this.#folder = path;
  }

  enable(): void {
    GLib.mkdir_with_parents(this.#socket.replace(/\/[^/]+$/, ''), 0o700);
    GLib.unlink(this.#socket);
    const listener = (this.#listener = new Gio.SocketService());
    listener.add_address(new Gio.UnixSocketAddress({ path: this.#socket }), 1, 0, null);
    this.#handlers
      .on(listener, ['incoming'], (_: unknown, socket: Socket) => {
        this.#serve(socket).catch(() => undefined);
        return true;
      })
      .on(...shutdown(), () => this.#endSession());
  }

  /** The Shell calls this at the lock screen too. */
  disable(): void {
    this.#endSession();
    for (const peer of this.#peers) peer.hangUp();
    this.#handlers.close();
    this.#listener?.stop();
    this.#listener?.close();
    this.#listener = undefined;
    GLib.unlink(this.#socket);
  }

  async #serve(socket: Socket): Promise<void> {
    const isOwnAccount = socket.get_socket().get_credentials().is_same_user(new Gio.Credentials());
    if (!isOwnAccount || this.#peers.size >= MAX_PEERS) return socket.close(null);
    const peer = new Peer(socket);
    this.#peers.add(peer);
    const patience = setTimeout(() => peer.isTrusted || peer.hangUp(), GREETS_WITHIN_MS);
    try {
      await peer.read((line) => this.#receive(peer, JSON.parse(line) as Request));
    } finally {
      clearTimeout(patience);
      if (this.#host?.peer === peer) this.#endSession();
      await peer.close().finally(() => this.#peers.delete(peer));
    }
  }

  /** What this throws ends the connection. */
  #receive(peer: Peer, { id, method, argument }: Request): void {
    const fail = (error: unknown) => {
      const code = error instanceof Refusal ? error.code : 'backend_error';
      peer.send({ id, failure: { code, message: (error as Error).message } });
    };
    if (this.#host?.peer === peer)
      return void this.#host.session
        .answer(method, argument)
        .then(({ value, bytes }) => peer.send({ id, value }, bytes), fail);
    try {
      this.#admit(peer, argument as Parameters<ShellApi['hello']>[0]);
      peer.send({ id, value: new Gio.Credentials().get_unix_pid() });
    } catch (error) {
      fail(error);
      throw error;
    }
  }

  #admit(peer: Peer, { key, protocol }: Parameters<ShellApi['hello']>[0]): void {
    const refuse = (why: string) => new Refusal('desktop_unavailable', why);
    const mark = `${this.#folder}/${IN_USE_FILE}`;
    if (!this.#listener || !key || key !== readText(`${this.#folder}/${KEY_FILE}`))
      throw refuse('The Shell extension was not shown its key.');
    if (protocol !== PROTOCOL) throw refuse('GNOME Shell runs the extension of another version of Deskhand.');
    if (this.#host) throw refuse('Another Deskhand is using this desktop.');
    if ((readText(mark) ?? THIS_RUN) !== THIS_RUN)
      throw refuse('GNOME Shell ended unexpectedly while Deskhand was using it, so the extension stays off.');
    GLib.file_set_contents(mark, THIS_RUN);
    peer.isTrusted = true;
    this.#host = { peer, session: new Session((event) => peer.send({ event })) };
  }

  #endSession(): void {
    const host = this.#host;
    if (!host) return;
    this.#host = undefined;
    host.peer.hangUp();
    host.session.close();
    GLib.unlink(`${this.#folder}/${IN_USE_FILE}`);
  }
}
