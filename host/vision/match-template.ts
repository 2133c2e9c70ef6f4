import { ResizeFilterType, ResizeFit, Transformer } from '@napi-rs/image';
import { intersection, messageOf, type Bitmap, type Point, type Rect } from '../../native/port/index.ts';
import { hasOtherHue } from './colours.ts';
import { toGrey, type Grey } from './grey.ts';
import { decodeImage, sizeOf } from './decode.ts';
import { badTemplate, type Template, type TemplateSearch } from './template.ts';

export interface TemplateMatch {
  box: Rect;
  /** Normalised cross-correlation: 1 is the same pattern, at any brightness. */
  score: number;
  scale: number;
}

/** A template at one size. Its transparent pixels are left out of every comparison. */
interface Pattern extends Grey {
  opacity: Uint8Array;
}

type Candidate = Point & { score: number };

const DEFAULT_THRESHOLD = 0.9;
/** The ratios between the usual display scales. */
const DEFAULT_SCALES = [1, 1.25, 1.5, 1.75, 2, 0.8, 2 / 3, 0.5];
const MAX_SIDE = 4096;
const MIN_SIDE = 4;
/** Shrunk pictures match less well, since they may be sampled half a pixel apart. */
const COARSE_SLACK = 0.35;
const MAX_CANDIDATES = 400;
/** Below this variance a patch is one colour, and correlation means nothing. */
const FLAT = 4;

/** Every place where the template shows, best first. */
export function matchTemplate(image: Bitmap, search: TemplateSearch): TemplateMatch[] {
  const { template, threshold = DEFAULT_THRESHOLD, scales = DEFAULT_SCALES } = search;
  const original = decode(template);
  const pyramid = [toGrey(image)];
  const found = scales.flatMap((scale) => {
    const size = { width: Math.round(original.width * scale), height: Math.round(original.height * scale) };
    if (size.width > image.width || size.height > image.height) return [];
    if (Math.min(size.width, size.height) < (scale < 1 ? 2 * MIN_SIDE : MIN_SIDE)) return [];
    const sized = scale === 1 ? original : resized(original, size.width, size.height);
    return places(pyramid, 0, patternOf(sized), threshold)
      .filter((place) => !hasOtherHue(image, sized, place))
      .map(({ x, y, score }) => ({
        box: { x, y, ...size },
        score,
        scale,
      }));
  });
  const best: TemplateMatch[] = [];
  for (const match of found.sort((a, b) => b.score - a.score)) {
    if (!best.some(({ box }) => mostlyOverlap(box, match.box))) best.push(match);
  }
  return best;
}

function mostlyOverlap(a: Rect, b: Rect): boolean {
  const area = (box?: Rect) => (box ? box.width * box.height : 0);
  return area(intersection(a, b)) > Math.min(area(a), area(b)) / 2;
}

function decode({ name, bytes }: Template): Bitmap {
  try {
    const { width, height } = sizeOf({ name: 'it', bytes });
    if (Math.max(width, height) > MAX_SIDE || Math.min(width, height) < MIN_SIDE) {
      throw new Error(`it is ${width}x${height}, and each side must be ${MIN_SIDE} to ${MAX_SIDE} pixels.`);
    }
    const bitmap = decodeImage({ name: 'it', bytes });
    const pattern = patternOf(bitmap);
    if (!scorer(pattern, pattern)(0, 0)) throw new Error('it is all one colour, which would fit anywhere.');
    return bitmap;
  } catch (error) {
    throw badTemplate(name, messageOf(error));
  }
}

function resized(bitmap: Bitmap, width: number, height: number): Bitmap {
  const pixels = Transformer.fromRgbaPixels(bitmap.pixels, bitmap.width, bitmap.height)
    .resize(width, height, ResizeFilterType.CatmullRom, ResizeFit.Fill)
    .rawPixelsSync();
  return { width, height, pixels };
}

function patternOf(bitmap: Bitmap): Pattern {
  const grey = toGrey(bitmap);
  return { ...grey, opacity: grey.values.map((_, at) => bitmap.pixels[at * 4 + 3] ?? 0) };
}

/** Half the size, smoothed so that little depends on which pixels are sampled. */
function halved({ values, width, height }: Grey): Grey {
  const half = { width: width >> 1, height: height >> 1 };
  const smooth = (at: (index: number) => number, index: number, length: number) =>
    at(Math.max(0, index - 1)) + 3 * (at(index) + at(index + 1)) + at(Math.min(length - 1, index + 2));
  const shrunk = new Uint8Array(half.width * half.height).map((_, at) => {
    const x = 2 * (at % half.width);
    const row = (y: number) => smooth((column) => values[y * width + column] ?? 0, x, width);
    return smooth(row, 2 * Math.floor(at / half.width), height) >> 6;
  });
  return { ...half, values: shrunk };
}

function scorer(image: Grey, pattern: Pattern): (x: number, y: number) => number {
  const opaque = Int32Array.from(pattern.opacity.keys()).filter((at) => (pattern.opacity[at] ?? 0) > 200);
  const count = opaque.length;
  const offsets = opaque.map((at) => Math.floor(at / pattern.width) * image.width + (at % pattern.width));
  const mean = opaque.reduce((sum, at) => sum + (pattern.values[at] ?? 0), 0) / count;
  const weights = Float64Array.from(opaque, (at) => (pattern.values[at] ?? 0) - mean);
  const spread = weights.reduce((sum, weight) => sum + weight * weight, 0);
  if (spread <= FLAT * count) return () => 0;
  const { values, width } = image;
  return (x, y) => {
    const origin = y * width + x;
    let sum = 0;
    let squares = 0;
    let product = 0;
    for (let index = 0; index < count; index++) {
      const value = values[origin + (offsets[index] ?? 0)] ?? 0;
      sum += value;
      squares += value * value;
      product += value * (weights[index] ?? 0);
    }
    const own = squares - (sum * sum) / count;
    return own <= FLAT * count ? 0 : product / Math.sqrt(own * spread);
  };
}

/** Searches everywhere only in the smallest picture, and then around what that found. */
function places(pyramid: Grey[], level: number, pattern: Pattern, threshold: number): Candidate[] {
  const image = (pyramid[level] ??= halved(pyramid[level - 1] ?? pattern));
  const score = scorer(image, pattern);
  const least = level ? threshold - COARSE_SLACK : threshold;
  const [maxX, maxY] = [image.width - pattern.width, image.height - pattern.height];
  const bestIn = (left: number, top: number, side: number) => {
    let best = { x: 0, y: 0, score: -Infinity };
    for (let y = Math.max(0, top); y < top + side && y <= maxY; y++) {
      for (let x = Math.max(0, left); x < left + side && x <= maxX; x++) {
        const here = score(x, y);
        if (here > best.score) best = { x, y, score: here };
      }
    }
    return best;
  };
  const candidates: Candidate[] = [];
  const small = halvedPattern(pattern);
  if (small) {
    for (const { x, y } of places(pyramid, level + 1, small, threshold))
      candidates.push(bestIn(2 * x - 2, 2 * y - 2, 5));
  } else {
    for (let y = 0; y <= maxY; y += 3) for (let x = 0; x <= maxX; x += 3) candidates.push(bestIn(x, y, 3));
  }
  const distinct = new Map(
    candidates.filter((one) => one.score >= least).map((one) => [`${one.x},${one.y}`, one]),
  );
  // A large pattern is costly to try, and fits in few places.
  const room = (4 * image.values.length) / pattern.values.length;
  return [...distinct.values()].sort((a, b) => b.score - a.score).slice(0, Math.min(MAX_CANDIDATES, room));
}

/** `undefined` when too little of it would be left to go by. */
function halvedPattern(pattern: Pattern): Pattern | undefined {
  if (Math.min(pattern.width, pattern.height) < 2 * MIN_SIDE || pattern.values.length < 140) return undefined;
  const half = { ...halved(pattern), opacity: halved({ ...pattern, values: pattern.opacity }).values };
  return scorer(half, half)(0, 0) ? half : undefined;
}
