import type { Shot } from '../protocol.ts';
import { noteGarbage } from './garbage.ts';
import { Clutter, finished, Gio, Handlers, imports, Refusal, Shell, ui } from './shell.ts';
import type { Actor, MetaWindow, Pixbuf, WindowActor } from './shell-types.ts';
import { describe, find, stacked } from './windows.ts';

const AWAKE_MS = 60_000;
/** For a window that has just been woken to draw what it has been holding back. */
const REDRAWS_MS = 100;

interface Awake {
  clone: Actor;
  handlers: Handlers;
  stamp: number;
  ready: Promise<unknown>;
  expiry?: ReturnType<typeof setTimeout>;
}

/** What windows have drawn, covered or not. */
export class Pictures {
  readonly #awake = new Map<WindowActor, Awake>();
  #stamps = 0;

  /** A client neither draws nor lays out a window that is covered, unless a copy of that shows somewhere. */
  async wake(handle: number): Promise<void> {
    const all = stacked();
    const pid = all.find((window) => window.get_stable_sequence() === handle)?.get_pid();
    const isCovered = (index: number) => all.slice(0, index).some((other) => other.get_pid() !== pid);
    await Promise.all(
      all.flatMap(
        (window, index) => (window.get_pid() === pid && this.#keep(window, isCovered(index))?.ready) || [],
      ),
    );
  }

  async take(handle: number, known?: string): Promise<{ value: Shot; bytes?: Uint8Array }> {
    await this.wake(handle);
    const window = find(handle);
    const { state, area, bounds } = describe(window);
    if (state === 'minimized' || state === 'hidden') {
      const why = state === 'minimized' ? 'is minimized' : 'is on another workspace';
      throw new Refusal('target_minimized', `The window ${why}, so it has no picture.`);
    }
    const actor = window.get_compositor_private();
    const awake = actor && this.#awake.get(actor);
    const shot = { stamp: JSON.stringify([awake?.stamp, area, bounds]), area, bounds };
    if (awake && shot.stamp === known) return { value: shot };
    const pixbuf =
      awake && actor.get_texture()?.get_texture() && actor.width * actor.height > 0 && (await read(actor));
    if (!pixbuf) throw new Refusal('capture_failed', 'The application has not drawn its window yet.');
    const { width, height, rowstride: stride, n_channels: channels } = pixbuf;
    noteGarbage(4 * stride * height);
    return {
      value: { ...shot, image: { width, height, stride, channels } },
      bytes: pixbuf.read_pixel_bytes().toArray(),
    };
  }

  close(): void {
    for (const actor of [...this.#awake.keys()]) this.#drop(actor);
  }

  #keep(window: MetaWindow, isCovered: boolean): Awake | undefined {
    const actor = window.get_compositor_private();
    if (!actor) return undefined;
    const awake = this.#awake.get(actor) ?? this.#begin(actor, isCovered);
    clearTimeout(awake.expiry);
    awake.expiry = setTimeout(() => this.#drop(actor), AWAKE_MS);
    return awake;
  }

  #begin(actor: WindowActor, isCovered: boolean): Awake {
    const clone = new Clutter.Clone({ source: actor, width: 1, height: 1, opacity: 1 });
    Shell.util_set_hidden_from_pick(clone, true);
    ui.Main.uiGroup.add_child(clone);
    const ready = new Promise((resolve) => setTimeout(resolve, isCovered ? REDRAWS_MS : 0));
    const awake: Awake = { clone, handlers: new Handlers(), stamp: ++this.#stamps, ready };
    awake.handlers
      .on(actor, ['damaged'], () => void (awake.stamp = ++this.#stamps))
      .on(actor.meta_window, ['unmanaging'], () => this.#drop(actor));
    this.#awake.set(actor, awake);
    return awake;
  }

  #drop(actor: WindowActor): void {
    const awake = this.#awake.get(actor);
    this.#awake.delete(actor);
    clearTimeout(awake?.expiry);
    awake?.handlers.close();
    awake?.clone.destroy();
  }
}

async function read(actor: WindowActor): Promise<Pixbuf | null> {
  if (actor.get_image) {
    const surface = actor.get_image(null);
    const pixbuf =
      surface &&
      imports.gi.Gdk.pixbuf_get_from_surface(surface, 0, 0, surface.getWidth(), surface.getHeight());
    surface?.finish?.();
    return pixbuf;
  }
  // From 51 the pixels can be had only along with a PNG, which another thread makes.
  const texture = actor.paint_to_content(null)?.get_texture();
  const unwanted = Gio.MemoryOutputStream.new_resizable();
  if (!texture) return null;
  return finished(
    (ready) => Shell.Screenshot.composite_to_stream(texture, 0, 0, -1, -1, 1, null, 0, 0, 1, unwanted, ready),
    (result) => Shell.Screenshot.composite_to_stream_finish(result),
  );
}
