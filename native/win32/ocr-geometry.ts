import { centre, type Bitmap, type Rect, type Size } from '../port/index.ts';

/** Windows reads nothing in a picture with a side of under about 40 px, and little that touches an edge. */
const LEAST_SIDE = 64;

/** The picture in the middle of a large enough one, whose margin has the colour of its corner. */
export function padForOcr(image: Bitmap): { image: Bitmap; left: number; top: number } {
  const [width, height] = [Math.max(image.width, LEAST_SIDE), Math.max(image.height, LEAST_SIDE)];
  const [left, top] = [(width - image.width) >> 1, (height - image.height) >> 1];
  if (width === image.width && height === image.height) return { image, left, top };
  const pixels = Buffer.alloc(width * height * 4, image.pixels.subarray(0, 4));
  const stride = image.width * 4;
  for (let y = 0; y < image.height; y++)
    pixels.set(image.pixels.subarray(y * stride, (y + 1) * stride), ((top + y) * width + left) * 4);
  return { image: { width, height, pixels }, left, top };
}

/** Where Windows takes the text for slanted, it gives boxes as if the picture were turned level about its middle. */
export function turnedBack(box: Rect, degrees: number, { width, height }: Size): Rect {
  if (!degrees) return box;
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const [dx, dy] = [centre(box).x - width / 2, centre(box).y - height / 2];
  return {
    ...box,
    x: Math.round(width / 2 + dx * cos - dy * sin - box.width / 2),
    y: Math.round(height / 2 + dx * sin + dy * cos - box.height / 2),
  };
}
