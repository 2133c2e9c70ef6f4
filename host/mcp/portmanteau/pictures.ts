import { Transformer } from '@napi-rs/image';
import { z } from 'zod';
import type { Rect } from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { chooseWindow } from '../../session/queries/choose-window.ts';
import { cropFrame, screenFrame, windowFrame, type WindowFrame } from '../../session/queries/screen.ts';
import { inRows, phraseOf } from '../../vision/phrases.ts';
import { refuse } from '../compat/refusals.ts';
import { textOnScreen } from '../compat/screen-text.ts';
import { readPictureFile } from '../compat/screenshot-file.ts';
import { needed } from './define.ts';
import { monitorArea, offsetBy } from './shapes.ts';

const edge = z.int().optional();

/** Which picture is meant: a file, a window or the screen, and a part of it. */
export const sourceFields = {
  window_handle: z.int().positive().optional(),
  region_left: edge,
  region_top: edge,
  region_right: edge,
  region_bottom: edge,
  image_path: z.string().optional(),
};
export type Source = z.output<z.ZodObject<typeof sourceFields>> & {
  operation: string;
  monitor_index?: number;
};

export const languageField = z
  .string()
  .regex(/^\w+(\+\w+)*$/)
  .default('eng');

/** One of `words`, in any letter case. The first is the default. */
export const inAnyCase = <const Word extends string>(words: readonly [Word, ...Word[]]) =>
  z
    .preprocess((word) => (typeof word === 'string' ? word.toLowerCase() : word), z.enum(words))
    .prefault(words[0]);

export const formatField = inAnyCase(['png', 'jpg', 'jpeg', 'bmp', 'webp', 'tiff']);

export async function inFormat(png: Buffer, format: z.output<typeof formatField>): Promise<Buffer> {
  if (format === 'png') return png;
  const picture = new Transformer(png);
  if (format === 'webp') return picture.webpLossless();
  return format === 'bmp' || format === 'tiff' ? picture[format]() : picture.jpeg(90);
}

/** The part that was asked for, if it is less than the whole. */
export async function regionOf(call: Call, source: Source, windowArea?: Rect): Promise<Rect | undefined> {
  const { region_left: x, region_top: y, region_right: right, region_bottom: bottom } = source;
  const monitor = await monitorArea(call, source.monitor_index);
  if ([x, y, right, bottom].every((side) => side === undefined)) return windowArea ? undefined : monitor;
  const sides = await needed(call, source, 'region_left', 'region_top', 'region_right', 'region_bottom');
  const corner = offsetBy(windowArea ?? monitor, { x: sides.region_left, y: sides.region_top });
  return {
    ...corner,
    width: sides.region_right - sides.region_left,
    height: sides.region_bottom - sides.region_top,
  };
}

export async function frameOf(call: Call, source: Source): Promise<WindowFrame> {
  const { window_handle: handle } = source;
  const taken = await (handle === undefined ? screenFrame(call) : windowFrame(call, handle));
  const region = await regionOf(call, source, handle === undefined ? undefined : taken.window.bounds);
  const frame = region ? cropFrame(taken.frame, region) : taken.frame;
  return frame ? { ...taken, frame } : refuse(call, 'The region is empty, or outside the picture.');
}

export const imageFile = async (call: Call, name: string) => ({
  name,
  bytes: await readPictureFile(call, name),
});

type Image = Parameters<Call['session']['context']['vision']['read']>[0];

export async function linesIn({ session, progress }: Call, image: Image, language: string) {
  const { vision } = session.context;
  const { page } = await vision.read(image, progress.signal, session.desktop.native.ocr, language.split('+'));
  return inRows(page.filter((words) => words.length).map(phraseOf)).flat();
}

export async function linesOnScreen(call: Call, source: Source, language: string) {
  const { window_handle: handle } = source;
  const windowArea = handle === undefined ? undefined : (await chooseWindow(call, { handle })).bounds;
  const region = await regionOf(call, source, windowArea);
  return textOnScreen(call, handle, { languages: language.split('+'), region });
}
