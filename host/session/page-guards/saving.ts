import { lstatSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { HeldFile } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';

/** Where a page or a file is from, for the operator. */
export function siteLabel(url: string): string {
  const origin = URL.canParse(url) ? new URL(url).origin : '';
  return /^https?:/.test(origin) ? origin : quote(url, 80);
}

/** Windows takes some names for devices and drops a last dot or space, so other programs could not open such a file. */
export function ordinaryName(suggested: string): string {
  const name = suggested.slice(-100).replace(/[\p{C}\\/:*?"<>|]|^\.+|[. ]$/gu, '_');
  return name.replace(/^(?=(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$))/i, '_') || 'download';
}

/** Keeps a download in `folder`, over no other file. Gives its path. */
export async function saveIn(folder: string, download: HeldFile, asName?: string): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const { name, ext } = path.parse(ordinaryName(download.suggestedName));
  for (let copy = 0; ; copy++) {
    const file = path.join(folder, asName ?? `${name}${copy ? ` (${copy})` : ''}${ext}`);
    if (!asName && lstatSync(file, { throwIfNoEntry: false })) continue;
    await download.keep(file);
    return file;
  }
}
