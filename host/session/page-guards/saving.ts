import { existsSync } from 'node:fs';
import path from 'node:path';
import type { HeldFile } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';

/** Where a page or a file is from, for the operator. */
export function siteLabel(url: string): string {
  const origin = URL.canParse(url) ? new URL(url).origin : '';
  return /^https?:/.test(origin) ? origin : quote(url, 80);
}

/** Keeps a download in `folder`, over no other file. Gives its path. */
export async function saveIn(folder: string, download: HeldFile): Promise<string> {
  const { name, ext } = path.parse(
    download.suggestedName.replace(/[\p{C}\\/:*?"<>|]|^\.+/gu, '_').slice(-100) || 'download',
  );
  for (let copy = 0; ; copy++) {
    const file = path.join(folder, `${name}${copy ? ` (${copy})` : ''}${ext}`);
    if (existsSync(file)) continue;
    await download.keep(file);
    return file;
  }
}
