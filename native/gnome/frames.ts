import { Transformer } from '@napi-rs/image';
import { intersection, sameRect, type Frame, type Rect, type Size } from '../port/index.ts';
import { changedWhilePictured } from '../port/window-gone.ts';
import type { Shot } from './protocol.ts';
import type { ShellLink } from './shell-link.ts';

const KEPT_FRAMES = 4;
const RGBA = 4;
const OPAQUE = 255;

/** Pictures of windows. One that has not drawn since its last picture is not read again. */
export class Frames {
  readonly #link: ShellLink;
  readonly #latest = new Map<number, { stamp: string; frame: Frame }>();

  constructor(link: ShellLink) {
    this.#link = link;
    link.events.subscribe(({ type }) => type === 'connection' && this.#latest.clear());
  }

  async take(window: number, signal: AbortSignal): Promise<Frame> {
    const known = this.#latest.get(window);
    const { value: shot, bytes } = await this.#link.callForBytes(
      'capture',
      { window, stamp: known?.stamp },
      signal,
    );
    const frame = shot.image ? await frameOf(shot, shot.image, bytes) : known?.frame;
    if (!frame) throw changedWhilePictured();
    this.#latest.delete(window);
    this.#latest.set(window, { stamp: shot.stamp, frame });
    for (const old of [...this.#latest.keys()].slice(0, -KEPT_FRAMES)) this.#latest.delete(old);
    return frame;
  }
}

/** The image has the window's shadow, and on a scaled monitor more pixels than the window has places. */
async function frameOf(
  { area, bounds }: Shot,
  image: NonNullable<Shot['image']>,
  bytes: Buffer,
): Promise<Frame> {
  const scale = image.width / area.width;
  const part = {
    x: Math.round((bounds.x - area.x) * scale),
    y: Math.round((bounds.y - area.y) * scale),
    width: Math.round(bounds.width * scale),
    height: Math.round(bounds.height * scale),
  };
  const held = intersection(part, { x: 0, y: 0, ...image });
  if (!held || !sameRect(held, part)) throw changedWhilePictured();
  const cut = cutOpaque(bytes, image, part);
  const pixels = part.width === bounds.width ? cut : await resized(cut, part, bounds);
  const { width, height } = bounds;
  return {
    width,
    height,
    pixels,
    source: bounds,
    method: 'gnome-shell',
    maybeCovered: false,
    redactions: [],
  };
}

function cutOpaque(bytes: Buffer, { stride, channels }: NonNullable<Shot['image']>, part: Rect): Uint8Array {
  const pixels = new Uint8Array(part.width * part.height * RGBA);
  for (let row = 0, to = 0; row < part.height; row++) {
    let from = (part.y + row) * stride + part.x * channels;
    for (let column = 0; column < part.width; column++, from += channels) {
      pixels[to++] = bytes[from] ?? 0;
      pixels[to++] = bytes[from + 1] ?? 0;
      pixels[to++] = bytes[from + 2] ?? 0;
      pixels[to++] = OPAQUE;
    }
  }
  return pixels;
}

function resized(pixels: Uint8Array, from: Size, { width, height }: Size): Promise<Uint8Array> {
  const FILL = 1;
  return Transformer.fromRgbaPixels(pixels, from.width, from.height)
    .resize({ width, height, fit: FILL })
    .rawPixels();
}
