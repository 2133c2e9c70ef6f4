import koffi, { type node } from 'koffi';
import { DeskhandError, Listeners } from '../../../port/index.ts';

const xcb = koffi.load('libxcb.so.1');
/** As the process sees it: Electron replaces libc's allocator, and libxcb's replies then come from Electron's. */
export const libc = koffi.load(null);

const connect = xcb.func('void *xcb_connect(const char *, _Out_ int *)');
const disconnect = xcb.func('void xcb_disconnect(void *)');
const hasError = xcb.func('int xcb_connection_has_error(void *)');
const descriptorOf = xcb.func('int xcb_get_file_descriptor(void *)');
const setupOf = xcb.func('void *xcb_get_setup(void *)');
const generateId = xcb.func('uint32_t xcb_generate_id(void *)');
const flush = xcb.func('int xcb_flush(void *)');
const pollForEvent = xcb.func('void *xcb_poll_for_event(void *)');
const pollForQueuedEvent = xcb.func('void *xcb_poll_for_queued_event(void *)');
const pollForReply = xcb.func('int xcb_poll_for_reply(void *, uint32_t, _Out_ void **, _Out_ void **)');
const iovec = koffi.struct({ base: 'void *', length: 'size_t' });
const header = koffi.struct({ count: 'size_t', extension: 'void *', opcode: 'uint8_t', isVoid: 'uint8_t' });
const sendRequest = xcb.func('xcb_send_request_with_fds', 'uint32_t', [
  'void *',
  'int',
  'void *',
  koffi.pointer(header),
  'uint32_t',
  'int *',
]);
const memcpy = libc.func('void *memcpy(void *, const void *, size_t)');
const malloc = libc.func('void *malloc(size_t)');
const free = libc.func('void free(void *)');

const CHECKED = 1;
const GENERIC_EVENT = 35;
const IOVEC_SIZE = koffi.sizeof(iovec);

/** The first two bytes of a request: its opcode, then a minor opcode or one byte of data. */
export type Opcode = readonly [major: number, minor: number];

/** The server refused a request; most often its window has just gone. */
class XError extends Error {
  constructor(error: Buffer) {
    super(`X error ${error[1]} in request ${error[10]}.${error.readUInt16LE(8)}`);
  }
}

/** For `.catch`: a refusal becomes `undefined`, while a lost server stays an error. */
export function ifRefused(error: unknown): undefined {
  if (error instanceof XError) return undefined;
  throw error;
}

export function noDesktop(cause: string): DeskhandError {
  return new DeskhandError('desktop_unavailable', cause, {
    hint: 'Start Deskhand in an X11 session, or give each agent a desktop of its own in the console.',
  });
}

/**
 * A connection through libxcb that never waits for the server: requests are pipelined and replies are promises.
 * An event is always delivered before the reply to any later request.
 */
export class Connection {
  /** As libxcb gives them: 32 bytes, the full sequence number, then the rest of a generic event. */
  readonly events = new Listeners<Buffer>();
  readonly losses = new Listeners();
  readonly root: number;
  readonly keycodes: { min: number; max: number };
  readonly #handle: bigint;
  readonly #poll: node.PollHandle;
  readonly #pending = new Map<number, { resolve(reply: Buffer): void; reject(error: Error): void }>();
  #flushing = false;
  #closed = false;

  constructor(display: string | undefined) {
    if (!display && process.env.WAYLAND_DISPLAY)
      throw noDesktop('This is a Wayland desktop, with no X server.');
    if (!display) throw noDesktop('There is no display: DISPLAY is not set.');
    const screen: [number] = [0];
    this.#handle = connect(display, screen);
    if (hasError(this.#handle)) {
      disconnect(this.#handle);
      throw noDesktop(`The X server ${display} cannot be reached.`);
    }
    const pointer = setupOf(this.#handle);
    const setup = copy(pointer, 8 + 4 * copy(pointer, 8).readUInt16LE(6));
    this.keycodes = { min: setup.readUInt8(34), max: setup.readUInt8(35) };
    this.root = rootOf(setup, screen[0]);
    this.#poll = koffi.node.poll(descriptorOf(this.#handle), { readable: true }, () => this.#read());
  }

  get closed(): boolean {
    return this.#closed;
  }

  newId(): number {
    this.#assertOpen();
    return generateId(this.#handle);
  }

  /** Sends a request that has no reply, and returns its sequence number. The server takes over `descriptor`. */
  tell(opcode: Opcode, body: Buffer, descriptor?: number): number {
    return this.#send(opcode, body, true, descriptor);
  }

  ask(opcode: Opcode, body: Buffer = Buffer.alloc(0)): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      this.#pending.set(this.#send(opcode, body, false), { resolve, reject });
    });
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#poll.close();
    disconnect(this.#handle);
    for (const call of this.#pending.values()) call.reject(lost());
    this.#pending.clear();
    this.losses.emit();
  }

  #assertOpen(): void {
    if (this.#closed) throw lost();
  }

  #send([major, minor]: Opcode, body: Buffer, isVoid: boolean, descriptor?: number): number {
    this.#assertOpen();
    const length = 4 + padded(body.length);
    const request = Buffer.concat([Buffer.of(major, minor, 0, 0), body], length);
    // libxcb may write to the two vectors before the one that it is given.
    const memory: bigint = malloc(3 * IOVEC_SIZE + length);
    const vector = memory + BigInt(2 * IOVEC_SIZE);
    const base = vector + BigInt(IOVEC_SIZE);
    memcpy(base, request, length);
    koffi.encode(vector, iovec, { base, length });
    const about = { count: 1, extension: null, opcode: major, isVoid: Number(isVoid) };
    const descriptors = descriptor === undefined ? [] : [descriptor];
    const flags = isVoid ? 0 : CHECKED;
    const sequence = sendRequest(this.#handle, flags, vector, about, descriptors.length, descriptors);
    free(memory);
    if (!this.#flushing) {
      this.#flushing = true;
      process.nextTick(() => this.#flush());
    }
    return sequence;
  }

  #flush(): void {
    this.#flushing = false;
    if (this.#closed) return;
    flush(this.#handle);
    // Writing may also read, and what it read will not wake the poll.
    this.#read();
  }

  #read(): void {
    if (this.#closed) return;
    this.#deliverEvents(pollForEvent);
    while (this.#deliverReplies() + this.#deliverEvents(pollForQueuedEvent) > 0);
    if (!this.#closed && hasError(this.#handle)) this.close();
  }

  #deliverEvents(next: (handle: bigint) => bigint | null): number {
    let count = 0;
    for (let pointer; !this.#closed && (pointer = next(this.#handle)); count++) {
      const head = copy(pointer, 36);
      const event = head[0] === GENERIC_EVENT ? copy(pointer, 36 + 4 * head.readUInt32LE(4)) : head;
      free(pointer);
      // Type 0 is the refusal of a request that nobody waits for.
      if (event[0] !== 0) this.events.emit(event);
    }
    return count;
  }

  #deliverReplies(): number {
    let count = 0;
    for (const [sequence, call] of this.#pending) {
      const reply: [bigint | null] = [null];
      const error: [bigint | null] = [null];
      if (!pollForReply(this.#handle, sequence, reply, error)) break;
      this.#pending.delete(sequence);
      if (reply[0]) call.resolve(copy(reply[0], 32 + 4 * copy(reply[0], 8).readUInt32LE(4)));
      else call.reject(error[0] ? new XError(copy(error[0], 32)) : lost());
      free(reply[0] ?? error[0]);
      count++;
    }
    return count;
  }
}

function lost(): DeskhandError {
  return noDesktop('The X server went away.');
}

// koffi.view() would save the copy, but it aborts Electron.
function copy(pointer: bigint, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  memcpy(bytes, pointer, length);
  return bytes;
}

function padded(length: number): number {
  return (length + 3) & ~3;
}

function rootOf(setup: Buffer, screen: number): number {
  let offset = 40 + padded(setup.readUInt16LE(24)) + 8 * setup.readUInt8(29);
  for (let skipped = 0; skipped < screen; skipped++) {
    let depths = setup.readUInt8(offset + 39);
    for (offset += 40; depths > 0; depths--) offset += 8 + 24 * setup.readUInt16LE(offset + 2);
  }
  return setup.readUInt32LE(offset);
}
