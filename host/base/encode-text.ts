import { getBOMEncoding } from '@exodus/bytes/encoding.js';

/** `text` as bytes, in the encoding of the file that it takes the place of, and with its byte order mark. */
export function encodeLike(original: Uint8Array | undefined, text: string): Buffer {
  const marked = original && getBOMEncoding(original);
  if (!marked) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, marked === 'utf-8' ? 'utf8' : 'utf16le');
  return marked === 'utf-16be' ? bytes.swap16() : bytes;
}
