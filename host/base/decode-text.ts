import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { DeskhandError } from '../../native/port/index.ts';

/** Bytes that are not text in the encoding that they were read in. */
export class NotText extends DeskhandError {
  /** Where the first bad byte is, from 1. */
  readonly line: number;

  constructor(subject: string, encoding: string, line: number, hint: string) {
    super('invalid_request', `Line ${line} of ${subject} is not ${encoding.toUpperCase()} text.`, { hint });
    this.line = line;
  }
}

interface Decoding {
  /** Used where there is no byte order mark. */
  encoding?: string;
  /** What the bytes are, and the way on, for the error. */
  subject?: string;
  hint?: string;
}

/** Node's own decoder is not used: on Node 20 it reads Windows-1252 as Latin-1. */
export function decodeText(
  bytes: Uint8Array,
  { encoding = 'utf-8', subject = 'the file', hint = 'Save the file as UTF-8.' }: Decoding = {},
): string {
  const name = getBOMEncoding(bytes) ?? normalizeEncoding(encoding);
  if (!name || name === 'replacement') {
    throw new DeskhandError('invalid_request', `There is no encoding called ${JSON.stringify(encoding)}.`, {
      hint: 'Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.',
    });
  }
  try {
    return new TextDecoder(name, { fatal: true }).decode(bytes);
  } catch {
    const [sound = ''] = new TextDecoder(name).decode(bytes).split('\uFFFD', 1);
    throw new NotText(subject, name, sound.split(/\r\n?|\n/).length, hint);
  }
}
