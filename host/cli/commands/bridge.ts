import { randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { shareMemory } from '../../../native/index.ts';
import { DeskhandError, messageOf } from '../../../native/port/index.ts';
import { resolveHome } from '../../base/home.ts';
import { connectToHost } from '../../client/connect.ts';
import {
  boundedLines,
  errorReply,
  MAX_REQUEST_BYTES,
  PONG,
  PROTOCOL_VERSION,
  type Answer,
  type SnapshotTransport,
} from '../../mcp/ui-control/bridge/protocol.ts';
import { reachHost } from '../start-console.ts';
import { executable } from './manifest.ts';
import { clientVariables, mcp } from './mcp.ts';

interface BridgeOptions {
  snapshotTransport: SnapshotTransport;
  outputDir?: string;
  spawn?: string;
}

const CLIENT = 'dcc-cua';
const SEGMENT = { magic: 0x4355_4100_5348_4d01n, headerBytes: 48, seconds: 60, most: 8 };

export async function ping(): Promise<void> {
  (await reachHost(() => connectToHost(resolveHome(), { role: 'operator' }))).destroy();
  console.log(JSON.stringify(PONG, undefined, 2));
}

export function mcpServer(): Promise<void> {
  return mcp({ tools: 'ui-control-tasks', client: CLIENT });
}

export async function hostEnsure(): Promise<void> {
  let attempts = 0;
  const socket = await reachHost(() => (attempts++, connectToHost(resolveHome(), { role: 'operator' })));
  socket.destroy();
  const status = attempts > 1 ? 'started' : 'existing';
  console.log(JSON.stringify({ type: 'host_ready', status, protocol_version: PROTOCOL_VERSION }));
}

/** Passes each line of stdin to the host, and prints its answer. When stdin ends, so do its sessions. */
export async function hostJsonl(options: BridgeOptions): Promise<void> {
  const { snapshotTransport, outputDir, spawn } = options;
  if (snapshotTransport === 'binary_frame' && !outputDir) {
    throw new DeskhandError('invalid_request', '--snapshot-transport binary_frame needs --output-dir.');
  }
  if (spawn !== undefined && realpathSync(spawn) !== executable()) {
    throw new DeskhandError(
      'invalid_request',
      '--spawn can name only this program: there is one host for each home.',
    );
  }
  const hello = {
    role: 'agent',
    client: CLIENT,
    toolSet: 'ui-control',
    env: clientVariables(),
    bridge: true,
  } as const;
  const socket = await reachHost(() => connectToHost(resolveHome(), hello));
  const answers = boundedLines(socket, Infinity);
  const images = new ImageHandover(options);
  process.once('exit', () => images.release(0));
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.once(signal, () => process.exit(1));

  for await (const line of boundedLines(process.stdin, MAX_REQUEST_BYTES)) {
    if (line?.trim() === '') continue;
    let reply: object = errorReply('invalid_request', 'A request is at most 4 MiB.');
    if (line !== undefined) {
      // The host would take a carriage return for the end of a line. In JSON it can only be white space.
      socket.write(`${line.replaceAll('\r', ' ')}\n`);
      const { value } = await answers.next();
      if (typeof value !== 'string')
        throw new DeskhandError('transport_error', 'The Deskhand host closed the connection.');
      reply = await images.deliver(JSON.parse(value) as Answer);
    }
    await new Promise((written) => process.stdout.write(`${JSON.stringify(reply)}\n`, written));
  }
  socket.destroy();
}

/** Gives images to the caller. A segment of shared memory lasts a minute, and only the latest few are kept. */
class ImageHandover {
  readonly #options: BridgeOptions;
  readonly #segments = new Set<() => void>();
  #count = 0;

  constructor(options: BridgeOptions) {
    this.#options = options;
  }

  async deliver({ reply, png }: Answer): Promise<object> {
    const { snapshotTransport: encoding, outputDir } = this.#options;
    if (png === undefined) return reply.type === 'hello' ? { ...reply, snapshot_transport: encoding } : reply;
    const bytes = Buffer.from(png, 'base64');
    try {
      const segment = encoding === 'shared_memory' && (await this.#share(bytes));
      const file = outputDir && path.resolve(outputDir, `response-${this.#count++}.bin`);
      if (file) {
        mkdirSync(path.dirname(file), { recursive: true });
        writeFileSync(file, bytes, { mode: 0o600 });
      }
      const image = { encoding, length: bytes.length, mime_type: 'image/png', ...segment };
      return { ...reply, image, _dcc_cua_binary_output: file };
    } catch (error) {
      return {
        request_id: reply.request_id,
        ...errorReply('capture_failed', `The image could not be handed over: ${messageOf(error)}`),
      };
    }
  }

  release(keep: number): void {
    for (const free of [...this.#segments].slice(0, Math.max(0, this.#segments.size - keep)))
      this.#free(free);
  }

  async #share(bytes: Buffer): Promise<{ name: string; id: string }> {
    const id = randomBytes(8).toString('hex');
    const name = `cua_${id}`;
    const header = Buffer.alloc(SEGMENT.headerBytes);
    // Its capacity, how much of it is written, when it was made, and how long it lasts.
    const fields = [
      SEGMENT.magic,
      bytes.length,
      bytes.length,
      Math.floor(Date.now() / 1000),
      SEGMENT.seconds,
    ];
    fields.forEach((value, index) => header.writeBigUInt64LE(BigInt(value), 8 * index));
    this.release(SEGMENT.most - 1);
    const free = await shareMemory(name, Buffer.concat([header, bytes]));
    this.#segments.add(free);
    setTimeout(() => this.#free(free), SEGMENT.seconds * 1000).unref();
    return { name, id };
  }

  #free(free: () => void): void {
    if (this.#segments.delete(free)) free();
  }
}
