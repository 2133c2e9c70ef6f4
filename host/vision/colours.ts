import type { Bitmap, Point } from '../../native/port/index.ts';

/** Of 255. A pixel with less is as good as grey. */
const MIN_CHROMA = 50;
/** The cosine of 45 degrees: red is further than this from yellow. */
const SAME_HUE = Math.SQRT1_2;
const OPAQUE = 200;

function chromaOf(pixels: Uint8Array, index: number): [number, number] {
  const [red = 0, green = 0, blue = 0] = pixels.subarray(4 * index, 4 * index + 3);
  return [red - (green + blue) / 2, ((green - blue) * Math.sqrt(3)) / 2];
}

/** Whether most of the template's colour has another hue at this place, as a green light has beside a red one. */
export function hasOtherHue(image: Bitmap, template: Bitmap, { x, y }: Point): boolean {
  let [coloured, other] = [0, 0];
  for (let at = 0; at < template.width * template.height; at++) {
    const own = chromaOf(template.pixels, at);
    if ((template.pixels[4 * at + 3] ?? 0) <= OPAQUE || Math.hypot(...own) < MIN_CHROMA) continue;
    coloured++;
    const seen = chromaOf(
      image.pixels,
      (y + Math.floor(at / template.width)) * image.width + x + (at % template.width),
    );
    const likeness = (own[0] * seen[0] + own[1] * seen[1]) / (Math.hypot(...own) * Math.hypot(...seen));
    if (Math.hypot(...seen) >= MIN_CHROMA && likeness < SAME_HUE) other++;
  }
  return other > coloured / 2;
}
