import type { Duplex, Readable, Writable } from 'node:stream';
import { readMessages, writeMessage } from './pipe-messages.ts';

interface Message {
  id?: number;
  method?: string;
  sessionId?: string;
  params?: { sessionId?: string; behavior?: string; flatten?: boolean };
  result?: { sessionId?: string };
}

interface Client {
  socket: Duplex;
  /** The session that stands for the browser itself. */
  root: string;
  /** The sessions through which it has changed where downloads go. */
  changedDownloads: Set<string>;
  /** The ids of its commands that have no answer yet. */
  waiting: Set<number | undefined>;
}

/** A client that has stopped reading is dropped once this much waits for it. */
const MAX_UNREAD_BYTES = 512 * 1024 * 1024;

/**
 * Shares a browser's one pipe. Each client has a session of its own, so all that it set up in the browser ends
 * when it goes, as it would on a port.
 */
export class PipeRelay {
  readonly #commands: Writable;
  readonly #clients = new Map<string, Client>();
  readonly #answers = new Map<number, (answer: Message) => void>();
  /** Far above any client's ids. */
  #count = 2 ** 30;

  constructor(commands: Writable, replies: Readable) {
    this.#commands = commands;
    readMessages(replies, (text) => this.#fromBrowser(text));
  }

  /** Resolves once the browser has answered, which one that may not be debugged never does. */
  async ready(): Promise<void> {
    await this.#ask({ method: 'Browser.getVersion' });
  }

  async admit(socket: Duplex): Promise<void> {
    const root = (await this.#ask({ method: 'Target.attachToBrowserTarget' })).result?.sessionId;
    if (!root) return void socket.destroy();
    const client = {
      socket,
      root,
      changedDownloads: new Set<string>(),
      waiting: new Set<number | undefined>(),
    };
    this.#clients.set(root, client);
    if (socket.destroyed) return this.#part(client);
    socket.once('close', () => this.#part(client));
    readMessages(socket, (text) => this.#fromClient(client, text));
  }

  #ask(command: Message): Promise<Message> {
    const id = ++this.#count;
    this.#send({ id, ...command });
    return new Promise((resolve) => this.#answers.set(id, resolve));
  }

  #send(message: Message): void {
    writeMessage(this.#commands, JSON.stringify(message));
  }

  #fromClient(client: Client, text: string): void {
    try {
      const message: Message = JSON.parse(text);
      const sessionId = message.sessionId ?? client.root;
      if (message.method === 'Page.setDownloadBehavior') client.changedDownloads.add(sessionId);
      client.waiting.add(message.id);
      this.#send({ ...message, sessionId });
    } catch {
      client.socket.destroy();
    }
  }

  #fromBrowser(text: string): void {
    const message: Message = JSON.parse(text);
    const { id = 0, method, params, sessionId } = message;
    if (!sessionId) {
      this.#answers.get(id)?.(message);
      this.#answers.delete(id);
      // The refusal of a command for a session that has gone does not name that session.
      for (const { waiting, socket } of new Set(this.#clients.values()))
        if (waiting.delete(id)) writeMessage(socket, text);
      return;
    }
    const client = this.#clients.get(sessionId);
    if (!client) return;
    client.waiting.delete(id);
    if (method === 'Target.attachedToTarget') this.#clients.set(params?.sessionId ?? '', client);
    if (method === 'Target.detachedFromTarget') this.#clients.delete(params?.sessionId ?? '');
    const isRoot = sessionId === client.root;
    writeMessage(client.socket, isRoot ? JSON.stringify({ ...message, sessionId: undefined }) : text);
    if (client.socket.writableLength > MAX_UNREAD_BYTES) client.socket.destroy();
  }

  #part(client: Client): void {
    for (const [sessionId, owner] of this.#clients) if (owner === client) this.#clients.delete(sessionId);
    // An incognito window would keep this setting after the session that made it.
    for (const sessionId of client.changedDownloads)
      this.#send({ id: 0, sessionId, method: 'Page.setDownloadBehavior', params: { behavior: 'default' } });
    void this.#ask({ method: 'Target.detachFromTarget', params: { sessionId: client.root } });
  }
}
