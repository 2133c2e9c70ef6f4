export const PROTOCOL_VERSION = 1;
/** The release of dcc-cua whose interface this is. Its callers compare it with the least that they need. */
export const INTERFACE_VERSION = '1.3.3';
export const PONG = { type: 'pong', protocol_version: PROTOCOL_VERSION, host_version: INTERFACE_VERSION };
export const capabilities = [
  'exact_window_capabilities',
  'accessibility_snapshot',
  'native_menu_path',
  'trajectory_recording',
];
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
export const MAX_IMAGE_BYTES = 64 * 1024 * 1024;

export const snapshotTransports = ['shared_memory', 'binary_frame'] as const;
export type SnapshotTransport = (typeof snapshotTransports)[number];

/** What the host sends the bridge's process for each request. That process hands the PNG, in base64 here, to its caller. */
export interface Answer {
  reply: Record<string, unknown>;
  png?: string;
}

export function errorReply(code: string, message: string, details?: object) {
  return { type: 'error', code, message, details };
}

/** The lines of a stream, without their ends. One that is too long is dropped as it comes, and given as `undefined`. */
export async function* boundedLines(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let length = 0;
  const add = (part: Buffer) => {
    length += part.length;
    if (length <= maxBytes) parts.push(part);
  };
  const take = () => {
    const line = length > maxBytes ? undefined : Buffer.concat(parts).toString();
    [parts, length] = [[], 0];
    return line;
  };
  for await (let chunk of chunks) {
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n')) {
      add(chunk.subarray(0, end));
      chunk = chunk.subarray(end + 1);
      yield take();
    }
    add(chunk);
  }
  if (length) yield take();
}
