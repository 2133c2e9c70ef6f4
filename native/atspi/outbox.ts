import dbus from 'dbus-native';
import { marshall } from 'dbus-native/lib/message.js';

export interface Call {
  destination: string;
  path: string;
  interface: string;
  member: string;
  signature?: string;
  body?: unknown[];
}

const SERIAL_OFFSET = 8;
const MAX_KEPT = 4000;

/** The same questions are asked of the same controls again and again, and to encode one costs more than its answer. */
const questions = new Map<string, Buffer>();

/** Sends all the calls that are made in one turn in one write. */
export class Outbox {
  #waiting: { bytes: Buffer; serial: number }[] = [];
  #connected = false;

  constructor(private readonly connection: dbus.DBusConnection) {
    connection.once('connect', () => {
      this.#connected = true;
      this.#flush();
    });
  }

  /** Throws if the call cannot be encoded. */
  send(call: Call, serial: number): void {
    if (this.#waiting.push({ bytes: encoded(call), serial }) === 1) process.nextTick(() => this.#flush());
  }

  #flush(): void {
    const { stream } = this.connection;
    if (!this.#connected || !this.#waiting.length) return;
    const calls = this.#waiting.splice(0);
    const all = Buffer.concat(calls.map(({ bytes }) => bytes));
    let start = 0;
    for (const { bytes, serial } of calls) {
      all.writeUInt32LE(serial, start + SERIAL_OFFSET);
      start += bytes.length;
    }
    if (stream.writable) stream.write(all);
  }
}

function encoded(call: Call): Buffer {
  const encode = () => marshall({ ...call, type: dbus.messageType.methodCall, serial: 1 });
  // What is written to a control is not kept.
  if (!call.member.startsWith('Get')) return encode();
  const key = `${call.destination} ${call.path} ${call.interface} ${call.member} ${call.body?.join() ?? ''}`;
  let bytes = questions.get(key);
  if (!bytes) {
    if (questions.size >= MAX_KEPT) questions.clear();
    questions.set(key, (bytes = encode()));
  }
  return bytes;
}
