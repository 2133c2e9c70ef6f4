// A script can offer several formats, and learn of each paste, only through Mutter's interface for remote desktops.
import { bytesOf, finished, Gio, GLib, imports, Meta, Refusal, shell, writeAll } from './shell.ts';
import type { OutputStream, Variant } from './shell-types.ts';

const MUTTER = 'org.gnome.Mutter.RemoteDesktop';
const SESSION = `${MUTTER}.Session`;
const CLIPBOARD = Meta.SelectionType.SELECTION_CLIPBOARD;
const MAX_FORMAT_BYTES = 64 * 1024 * 1024;
const OWNER_ANSWERS_MS = 5000;
/** So much always fits in a pipe that is ready. A longer write would wait for Mutter, which is this very thread. */
const PIPE_BYTES = 4096;

function call(path: string, face: string, method: string, values: Variant | null = null) {
  const bus = Gio.DBus.session;
  return finished(
    (ready) => bus.call_with_unix_fd_list(MUTTER, path, face, method, values, null, 0, -1, null, null, ready),
    (result) => bus.call_with_unix_fd_list_finish(result),
  );
}

function streamOn(fd: number): OutputStream {
  try {
    return new imports.gi.GioUnix.OutputStream({ fd, close_fd: true });
  } catch {
    return new Gio.UnixOutputStream({ fd, close_fd: true });
  }
}

export const formatsOffered = (): string[] => shell.display.get_selection().get_mimetypes(CLIPBOARD);

/** Asks the clipboard's owner. Nothing if that cannot give the format after all. */
export async function fetchFormat(format: string): Promise<Uint8Array | undefined> {
  const selection = shell.display.get_selection();
  const [into, cancellable] = [Gio.MemoryOutputStream.new_resizable(), new Gio.Cancellable()];
  let timer;
  const hasCome = await Promise.race([
    finished(
      (ready) => selection.transfer_async(CLIPBOARD, format, MAX_FORMAT_BYTES, into, cancellable, ready),
      (result) => selection.transfer_finish(result),
    ).catch(() => false),
    new Promise<never>((_, reject) => {
      const hung = 'The clipboard cannot be read: the application that filled it does not answer.';
      timer = setTimeout(() => reject(new Refusal('target_unavailable', hung)), OWNER_ANSWERS_MS);
    }),
  ]).finally(() => cancellable.cancel());
  clearTimeout(timer);
  if (!hasCome) return undefined;
  into.close(null);
  const bytes = into.steal_as_bytes().toArray();
  if (bytes.length < MAX_FORMAT_BYTES) return bytes;
  throw new Refusal('target_unavailable', 'The clipboard holds over 64 MB, which could not be put back.');
}

/** Our offer on the clipboard. Its session is never started, so it shares no screen and sends no input. */
export class Offer {
  isCurrent = false;
  /** `byManager`: Mutter itself asks, to keep a copy. */
  readonly #give: (format: string, byManager: boolean) => Uint8Array | undefined;
  readonly #onReplaced: () => void;
  #session?: Promise<string>;
  /** What Mutter signals meanwhile is of its own copy, or of the owner before us. */
  #isOffering = false;

  constructor(give: (format: string, byManager: boolean) => Uint8Array | undefined, onReplaced: () => void) {
    this.#give = give;
    this.#onReplaced = onReplaced;
  }

  async make(formats: string[]): Promise<void> {
    const options = formats.length ? { 'mime-types': new GLib.Variant('as', formats) } : {};
    this.#isOffering = true;
    try {
      const path = await (this.#session ??= this.#open());
      await call(path, SESSION, 'SetSelection', new GLib.Variant('(a{sv})', [options]));
    } finally {
      this.#isOffering = false;
    }
    this.isCurrent = formats.length > 0;
  }

  async #open(): Promise<string> {
    try {
      const [reply] = await call('/org/gnome/Mutter/RemoteDesktop', MUTTER, 'CreateSession');
      const [path] = reply.recursiveUnpack() as [string];
      const bus = Gio.DBus.session;
      const id = bus.signal_subscribe(
        null,
        SESSION,
        null,
        path,
        null,
        0,
        (_bus, _sender, _path, _face, signal, values) => {
          const [first, serial] = values.recursiveUnpack();
          if (signal === 'SelectionTransfer')
            return void this.#answer(path, first as string, serial as number).catch(() => undefined);
          if (signal === 'SelectionOwnerChanged' && (first as Record<string, unknown>)['session-is-owner'])
            return;
          // The lock screen closes the session.
          if (signal === 'Closed') {
            this.#session = undefined;
            bus.signal_unsubscribe(id);
          }
          if (this.#isOffering) return;
          this.isCurrent = false;
          this.#onReplaced();
        },
      );
      await call(path, SESSION, 'EnableClipboard', new GLib.Variant('(a{sv})', [{}]));
      return path;
    } catch (error) {
      this.#session = undefined;
      throw error;
    }
  }

  async #answer(path: string, format: string, serial: number): Promise<void> {
    const bytes = this.#give(format, this.#isOffering);
    // Also for nothing, or whoever has asked would be left waiting.
    const [, descriptors] = await call(path, SESSION, 'SelectionWrite', new GLib.Variant('(u)', [serial]));
    const stream = streamOn(descriptors?.steal_fds()[0] ?? -1);
    await writeAll(stream, bytes ?? bytesOf(''), PIPE_BYTES).finally(() => stream.close(null));
    await call(path, SESSION, 'SelectionWriteDone', new GLib.Variant('(ub)', [serial, !!bytes]));
  }
}
