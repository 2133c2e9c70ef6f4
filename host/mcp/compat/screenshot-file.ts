import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Frame, WindowInfo } from '../../contract/index.ts';
import { screenshotsFolder } from '../../recording/index.ts';
import { encodePicture, type WindowPicture } from '../../image/picture.ts';
import type { Call } from '../../session/pipeline/session.ts';

/** These sets promise a PNG, whatever its size. */
export function pngOf(frame: Frame, window: WindowInfo, maxWidth = Infinity): Promise<WindowPicture> {
  return encodePicture(frame, window, new Date(), { maxWidth, maxBytes: Infinity });
}

/** Writes a loose screenshot, which is deleted after 30 minutes, and gives its path. */
export async function saveScreenshot(
  { session }: Call,
  bytes: Uint8Array,
  /** Retention deletes only files with these names. */
  prefix: 'screenshot' | 'ui-control' | 'windows-computer-use',
  extension = 'png',
): Promise<string> {
  const name = `${prefix}-${randomBytes(16).toString('hex')}.${extension}`;
  const file = path.join(screenshotsFolder(session.context.home), name);
  await writeFile(file, bytes, { mode: 0o600 });
  return file;
}
