import { Transformer } from '@napi-rs/image';
import { imageMeta } from 'image-meta';
import { DeskhandError, messageOf, type Bitmap } from '../../native/port/index.ts';
import type { EncodedImage } from './template.ts';

const MAX_PIXELS = 50_000_000;

function notAnImage(name: string, error: unknown): DeskhandError {
  return new DeskhandError(
    'invalid_request',
    `${name} is not a whole PNG, JPEG, BMP or WebP image. ${messageOf(error)}`,
  );
}

/** By its header alone: the decoder would unpack all of it to tell. */
export function sizeOf({ name, bytes }: EncodedImage): { width: number; height: number } {
  try {
    const { width = 0, height = 0, images = [] } = imageMeta(bytes);
    // An icon's header need not be true of the pictures in it.
    if (!width || !height || images.length) throw new Error('Its header gives no one size.');
    return { width, height };
  } catch (error) {
    throw notAnImage(name, error);
  }
}

/** A PNG, JPEG, BMP or WebP file's pixels. */
export function decodeImage({ name, bytes }: EncodedImage): Bitmap {
  const { width, height } = sizeOf({ name, bytes });
  if (width * height > MAX_PIXELS) {
    throw new DeskhandError('invalid_request', `${name} is ${width}x${height}, which is too large.`, {
      hint: `An image may have at most ${MAX_PIXELS / 1e6} million pixels.`,
    });
  }
  try {
    // Laid over a clear sheet, any colour type becomes RGBA.
    const sheet = Transformer.fromRgbaPixels(new Uint8Array(width * height * 4), width, height);
    return { width, height, pixels: sheet.overlay(bytes, 0, 0).rawPixelsSync() };
  } catch (error) {
    throw notAnImage(name, error);
  }
}
