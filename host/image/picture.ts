import { CompressionType, FastResizeFilter, FilterType, ResizeFit, Transformer } from '@napi-rs/image';
import {
  DeskhandError,
  intersection,
  isOnScreen,
  subtract,
  union,
  type CaptureProvenance,
  type Frame,
  type Rect,
  type Size,
  type WindowInfo,
} from '../../native/port/index.ts';
import { sha256 } from '../base/home.ts';
import { freeEncoderMemoryWhenIdle } from './encoder-memory.ts';

export interface ImageGeometry {
  source: Rect;
  scale: number;
}

export interface PictureOptions {
  maxWidth?: number;
  /** Past this, a PNG becomes a JPEG, and then smaller. */
  maxBytes?: number;
}

export interface WindowPicture extends Size, ImageGeometry {
  bytes: Buffer;
  mimeType: 'image/png' | 'image/jpeg';
  provenance: CaptureProvenance;
  /** The unscaled pixels. */
  frame: Frame;
}

const DEFAULT_IMAGE_WIDTH = 1366;
/** With base64 and the text beside it, a result stays under 1 MB. */
export const DEFAULT_IMAGE_BYTES = 700_000;
const OPAQUE_BLACK = Uint8Array.of(0, 0, 0, 255);

/** The area and scale of the picture that `takePicture` would give. */
export function geometryOf(window: WindowInfo, family: readonly WindowInfo[]): ImageGeometry {
  const source = family
    .filter(isOnScreen)
    .reduce((area, member) => union(area, member.bounds), window.bounds);
  return { source, scale: Math.min(1, DEFAULT_IMAGE_WIDTH / source.width) };
}

/** `window` with the dialogs and popups in `family` laid over it. Everything between them is black. */
export async function captureFamily(
  window: WindowInfo,
  family: readonly WindowInfo[],
  capture: (member: WindowInfo) => Promise<Frame>,
): Promise<Frame> {
  const members = family.filter((member) => member.handle !== window.handle && isOnScreen(member)).reverse();
  const [base, ...others] = await Promise.all([
    capture(window),
    // A popup can close at any moment; the rest of the picture still holds.
    ...members.map((member) => capture(member).catch((error) => blankFrame(member, error))),
  ]);
  return others.length ? compose(base, others) : base;
}

export async function takePicture(
  window: WindowInfo,
  family: readonly WindowInfo[],
  capture: (member: WindowInfo) => Promise<Frame>,
  options: PictureOptions,
): Promise<WindowPicture> {
  const time = new Date();
  return encodePicture(await captureFamily(window, family, capture), window, time, options);
}

export async function encodePicture(
  frame: Frame,
  window: WindowInfo,
  time: Date,
  { maxWidth = DEFAULT_IMAGE_WIDTH, maxBytes = DEFAULT_IMAGE_BYTES }: PictureOptions = {},
): Promise<WindowPicture> {
  const { source } = frame;
  const image = await encodeWithin(frame, Math.min(frame.width, maxWidth), maxBytes);
  freeEncoderMemoryWhenIdle();
  const scale = image.width / source.width;
  const provenance = {
    method: frame.method,
    process: { pid: window.process.pid, app: window.process.app },
    window: window.handle,
    source_rect: source,
    scale,
    time: time.toISOString(),
    sha256: sha256(image.bytes),
    redactions: frame.redactions,
    may_be_covered: frame.maybeCovered,
  };
  return { ...image, source, scale, provenance, frame };
}

async function encodeWithin(
  frame: Frame,
  width: number,
  maxBytes: number,
): Promise<Pick<WindowPicture, 'bytes' | 'mimeType' | 'width' | 'height'>> {
  const height = Math.max(1, Math.round((frame.height * width) / frame.width));
  const image = () => {
    const whole = Transformer.fromRgbaPixels(frame.pixels, frame.width, frame.height);
    return width === frame.width
      ? whole
      : whole.fastResize({ width, height, filter: FastResizeFilter.Bilinear, fit: ResizeFit.Fill });
  };
  const png = await image().png({ compressionType: CompressionType.Fast, filterType: FilterType.Paeth });
  if (png.length <= maxBytes) return { bytes: png, mimeType: 'image/png', width, height };
  const jpeg = await image().jpeg(80);
  if (jpeg.length <= maxBytes || width <= 16) return { bytes: jpeg, mimeType: 'image/jpeg', width, height };
  return encodeWithin(frame, Math.floor(width * 0.75), maxBytes);
}

function blankFrame({ bounds }: WindowInfo, error: unknown): Frame {
  const reason = `could not be captured (${DeskhandError.from(error).code})`;
  const { width, height } = bounds;
  const redactions = [{ rect: bounds, reason }];
  return {
    width,
    height,
    pixels: black(bounds),
    source: bounds,
    method: '',
    maybeCovered: false,
    redactions,
  };
}

export function black({ width, height }: Size): Buffer {
  return Buffer.alloc(width * height * 4, OPAQUE_BLACK);
}

function compose(base: Frame, others: Frame[]): Frame {
  const frames = [base, ...others];
  const source = frames.map((frame) => frame.source).reduce(union);
  const pixels = black(source);
  for (const frame of frames) paint(pixels, source, frame);
  const gaps = frames.reduce(
    (rects, frame) => rects.flatMap((rect) => subtract(rect, frame.source)),
    [source],
  );
  return {
    width: source.width,
    height: source.height,
    pixels,
    source,
    method: [...new Set(frames.map((frame) => frame.method).filter(Boolean))].join('+'),
    maybeCovered: frames.some((frame) => frame.maybeCovered),
    redactions: [
      ...frames.flatMap((frame) => frame.redactions),
      ...gaps.map((rect) => ({ rect, reason: 'outside the granted windows' })),
    ],
  };
}

/** Copies what `frame` shows of `only` into `pixels`, which show `area`. */
export function paint(
  pixels: Buffer,
  area: Rect,
  frame: Pick<Frame, 'width' | 'height' | 'source' | 'pixels'>,
  only = area,
): void {
  const shown = intersection(area, { ...frame.source, width: frame.width, height: frame.height });
  const part = shown && intersection(shown, only);
  if (!part) return;
  for (let row = 0; row < part.height; row++) {
    const from = ((part.y - frame.source.y + row) * frame.width + part.x - frame.source.x) * 4;
    const to = ((part.y - area.y + row) * area.width + part.x - area.x) * 4;
    pixels.set(frame.pixels.subarray(from, from + part.width * 4), to);
  }
}
