import type { ErrorCode, Rect } from '../../port/index.ts';
import type { Emitter, Imports, OutputStream, Ready, ShellGlobal, ShellUi } from './shell-types.ts';

export const { imports, global: shell } = globalThis as unknown as { imports: Imports; global: ShellGlobal };
export const { Clutter, Gio, GLib, Meta, Shell, St } = imports.gi;

/** The entry for this version of the Shell fills it in. */
export const ui = {} as ShellUi;

/** A failure that the host can tell its user. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** No number reaches the Shell's C code unchecked. */
export function within(value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new Refusal('invalid_request', `A number is not a whole one from ${min} to ${max}.`);
}

const MAX_LENGTH = 16_384;

export const coordinate = (value: number): number => within(value, -4 * MAX_LENGTH, 4 * MAX_LENGTH);

export function checkedRect({ x, y, width, height }: Rect): Rect {
  return {
    x: coordinate(x),
    y: coordinate(y),
    width: within(width, 1, MAX_LENGTH),
    height: within(height, 1, MAX_LENGTH),
  };
}

/** The overview, a system dialog or one of the Shell's menus has the pointer and keyboard. */
export function shellHasInput(): boolean {
  const focus = shell.stage.get_key_focus();
  return ui.Main.modalCount > 0 || (focus !== null && focus !== shell.stage);
}

export function requireDesktop(): void {
  if (shellHasInput())
    throw new Refusal('user_active', 'The overview, a system dialog or a menu of GNOME Shell is open.');
}

export function finished<Value>(
  begin: (ready: Ready) => void,
  finish: (result: unknown) => Value,
): Promise<Value> {
  return new Promise((resolve) => begin((_, result) => resolve(result))).then(finish);
}

const SOCKET_BYTES = 192 * 1024;

export async function writeAll(
  stream: OutputStream,
  bytes: Uint8Array,
  atOnce = SOCKET_BYTES,
): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    const part = new GLib.Bytes(bytes.subarray(done, done + atOnce));
    done += await finished(
      (ready) => stream.write_bytes_async(part, 0, null, ready),
      (result) => stream.write_bytes_finish(result),
    );
  }
}

export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);

/** Signal handlers that are disconnected together. */
export class Handlers {
  readonly #connected: [Emitter, number][] = [];

  on(source: Emitter, signals: string[], handler: (...values: never[]) => unknown): this {
    for (const signal of signals) this.#connected.push([source, source.connect(signal, handler)]);
    return this;
  }

  close(): void {
    for (const [source, id] of this.#connected.splice(0)) source.disconnect(id);
  }
}
