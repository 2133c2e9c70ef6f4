import { serveHelper } from '../../native/helper/serve-helper.ts';
import type { Bitmap } from '../../native/port/index.ts';
import { decodeImage } from './decode.ts';
import { toGrey } from './grey.ts';
import type { Languages } from './line-reader.ts';
import { matchTemplate } from './match-template.ts';
import { PageReader } from './page-reader.ts';
import type { EncodedImage, TemplateSearch } from './template.ts';

const readers = new Map<string, PageReader>();

const bitmapOf = (image: Bitmap | EncodedImage) => ('bytes' in image ? decodeImage(image) : image);

const api = {
  decode: decodeImage,
  read({ image, languages }: { image: Bitmap | EncodedImage; languages: Languages }, signal: AbortSignal) {
    const key = languages.codes.join('+');
    const reader = readers.get(key) ?? new PageReader(languages);
    readers.set(key, reader);
    return reader.read(toGrey(bitmapOf(image)), signal);
  },
  match: ({ image, search }: { image: Bitmap | EncodedImage; search: TemplateSearch }) =>
    matchTemplate(bitmapOf(image), search),
};

export type VisionApi = typeof api;

serveHelper(api);
