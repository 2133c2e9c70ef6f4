import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Frame, WindowInfo } from '../../contract/index.ts';
import { screenshotsFolder } from '../../recording/index.ts';
import { encodePicture, type WindowPicture } from '../../image/picture.ts';
import { quote } from '../../base/text.ts';
import { readNamedFile, readWholeFile, resolveNamed } from '../../session/actions/files.ts';
import { readOutside } from '../../session/actions/outside.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';

/** The folder holds every session's screenshots, so each session's own are remembered. */
const savedBy = new WeakMap<Session, Set<string>>();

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
  savedBy.set(session, (savedBy.get(session) ?? new Set<string>()).add(file));
  return file;
}

/** Reads a picture that an agent named. A screenshot that its own session took needs no `exec`. */
export function readPictureFile(call: Call, name: string): Promise<Buffer> {
  const file = resolveNamed(call, name);
  if (!savedBy.get(call.session)?.has(file)) return readNamedFile(call, name);
  const errand = { verb: 'file', label: `Read ${quote(name)}`, ability: 'see' } as const;
  return readOutside(call, errand, (signal) => readWholeFile(file, signal));
}
