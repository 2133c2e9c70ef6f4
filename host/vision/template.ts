import { readFileSync, statSync } from 'node:fs';
import { DeskhandError, messageOf } from '../../native/port/index.ts';
import { errnoOf } from '../base/errno.ts';

/** A picture that is still encoded: only the helper process decodes foreign images. */
export interface EncodedImage {
  /** Its file, or what else it is called in messages. */
  name: string;
  bytes: Uint8Array;
}

export type Template = EncodedImage;

export interface TemplateSearch {
  template: Template;
  /** The least score that counts, from 0 to 1. */
  threshold?: number;
  /** The sizes to try, as multiples of the template's own. */
  scales?: readonly number[];
}

const MAX_TEMPLATE_BYTES = 8_000_000;

export function badTemplate(name: string, cause: string): DeskhandError {
  return new DeskhandError('invalid_request', `The template ${name} cannot be used: ${cause}`);
}

export function templateFromFile(file: string): Template {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file.');
    if (stats.size > MAX_TEMPLATE_BYTES) throw new Error('it is larger than 8 MB.');
    return { name: file, bytes: readFileSync(file) };
  } catch (error) {
    const missing = errnoOf(error) === 'ENOENT';
    throw badTemplate(file, missing ? 'there is no such file.' : messageOf(error));
  }
}

/** `undefined` if `text` is not a `data:` URL. */
export function templateFromDataUrl(text: string): Template | undefined {
  if (!text.startsWith('data:')) return undefined;
  const name = 'in the data: URL';
  const [, base64] = /^data:image\/\w+;base64,(.*)$/s.exec(text) ?? [];
  if (base64 === undefined) throw badTemplate(name, 'it must start like "data:image/png;base64,".');
  return { name, bytes: Buffer.from(base64, 'base64') };
}
