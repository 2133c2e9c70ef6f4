import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { DeskhandError, Listeners } from '../../../native/port/index.ts';
import { lockHome, type HomeLock } from '../../base/home-lock.ts';
import { clearPlace } from '../../base/plain-file.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { realFolder, socketAddress } from '../../client/address.ts';
import { openHostSocket } from '../../client/connect.ts';
import { findHostProcess } from '../../client/host-process.ts';
import { claimPipe } from '../../client/windows-pipe.ts';

const CHECK_EVERY_MS = 250;

export class HomeTaken extends DeskhandError {
  constructor(home: string, pid?: number) {
    super(
      'backend_unavailable',
      `A Deskhand host is already running for ${home}${pid ? `, as process ${pid}` : ''}.`,
      {
        hint: 'Use that one, or set DESKHAND_HOME to another folder.',
      },
    );
  }
}

/** Holds a home's lock and its socket, and takes them again when the socket or the whole folder has been replaced. */
export class HomeListener {
  /** Another host has taken a folder that replaced this one's home. */
  readonly ousted = new Listeners();
  readonly #home: string;
  readonly #accept: (socket: Socket) => void;
  #lock: HomeLock;
  #server?: Server;
  #pipe?: ReturnType<typeof claimPipe>;
  /** Tells the socket's file from another in its place. */
  #identity?: string;
  #timer?: NodeJS.Timeout;
  #mending?: Promise<void>;

  private constructor(home: string, lock: HomeLock, accept: (socket: Socket) => void) {
    this.#home = home;
    this.#lock = lock;
    this.#accept = accept;
  }

  static async claim(home: string, accept: (socket: Socket) => void): Promise<HomeListener> {
    const lock = await lockHome(home);
    if (!lock) throw new HomeTaken(home, findHostProcess(home)?.pid);
    const listener = new HomeListener(home, lock, accept);
    try {
      // A host of version 0.1 takes no such lock, and one whose folder has just been replaced has yet to.
      const other = findHostProcess(home) ?? (await openHostSocket(home))?.destroy();
      if (other) throw new HomeTaken(home, 'pid' in other ? other.pid : undefined);
      await listener.#listen();
    } catch (error) {
      await listener.close();
      throw error;
    }
    listener.#timer = setInterval(() => {
      listener.#mending ??= listener.#mend().finally(() => (listener.#mending = undefined));
    }, CHECK_EVERY_MS).unref();
    return listener;
  }

  /** The home stays locked until `close`. */
  async stopListening(): Promise<void> {
    clearInterval(this.#timer);
    await this.#mending;
    this.#server?.close();
    this.#pipe?.release();
    this.#server = this.#pipe = undefined;
  }

  async close(): Promise<void> {
    await this.stopListening();
    this.#lock.release();
  }

  async #mend(): Promise<void> {
    try {
      if (this.#pipe) return this.#pipe.publish();
      if (this.#lock.outdated()) {
        const lock = await lockHome(makePrivateFolder(this.#home));
        if (!lock) throw new HomeTaken(this.#home);
        this.#lock.release();
        this.#lock = lock;
      }
      if (this.#identity !== this.#identityNow() && existsSync(this.#home)) await this.#listen();
    } catch (error) {
      // Anything else is tried again, and Stop works by its file meanwhile.
      if (error instanceof HomeTaken) this.ousted.emit();
    }
  }

  async #listen(): Promise<void> {
    // Closing deletes whatever has the socket's name, so it comes first. Open connections stay.
    this.#server?.close();
    const server = (this.#server = createServer(this.#accept));
    if (process.platform === 'win32') {
      const pipe = (this.#pipe = claimPipe(this.#home));
      if (!pipe) throw new HomeTaken(this.#home);
      await once(server.listen(pipe.address), 'listening');
      return pipe.publish();
    }
    const address = socketAddress(this.#home);
    const folder = path.dirname(address);
    if (
      folder !== realFolder(this.#home) &&
      lstatSync(makePrivateFolder(folder)).uid !== process.getuid?.()
    ) {
      throw new DeskhandError('backend_unavailable', `${folder} belongs to another account.`);
    }
    clearPlace(address);
    await once(server.listen(address), 'listening');
    chmodSync(address, 0o600);
    this.#identity = this.#identityNow();
  }

  #identityNow(): string {
    const stats = lstatSync(socketAddress(this.#home), { throwIfNoEntry: false });
    return `${stats?.dev} ${stats?.ino} ${stats?.mode}`;
  }
}
