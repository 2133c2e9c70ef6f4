import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { gdi32, kernel32, msvcrt, user32, utf16 } from '../api/ffi.ts';
import { copyFrom, textIn } from '../api/memory.ts';
import { plainLines, windowsLines } from '../text.ts';

export type Contents = [format: number, data: Uint8Array][];

const BUSY_MS = 2000;
const format = (name: string) => user32.RegisterClipboardFormatW(name);

export function newOwner(): number {
  return user32.CreateWindowExW(0, 'STATIC', null, 0, 0, 0, 0, 0, C.HWND_MESSAGE, null, null, null);
}

/**
 * Holds the clipboard for `use`. Unless it is `lasting`, the owner that Windows requires lives no longer, as it
 * answers no messages.
 */
export async function withClipboard<T>(use: () => T, signal: AbortSignal, lasting?: number): Promise<T> {
  for (
    const deadline = performance.now() + BUSY_MS;
    performance.now() < deadline;
    await pause(10, undefined, { signal })
  ) {
    const owner = lasting ?? newOwner();
    const opened = user32.OpenClipboard(owner);
    try {
      if (opened) return use();
    } finally {
      if (opened) user32.CloseClipboard();
      if (!lasting) user32.DestroyWindow(owner);
    }
  }
  throw new DeskhandError('target_unavailable', 'Another application keeps the clipboard open.', {
    hint: 'Try again.',
  });
}

function read(id: number): Buffer | undefined {
  const handle = user32.GetClipboardData(id);
  if (!handle) return undefined;
  if (id === C.CF_ENHMETAFILE) {
    const bits = Buffer.alloc(gdi32.GetEnhMetaFileBits(handle, 0, null));
    gdi32.GetEnhMetaFileBits(handle, bits.length, bits);
    return bits;
  }
  const address = kernel32.GlobalLock(handle);
  if (!address) return undefined;
  const data = copyFrom(address, kernel32.GlobalSize(handle));
  kernel32.GlobalUnlock(handle);
  return data;
}

export function write(id: number, data: Uint8Array): boolean {
  if (id === C.CF_ENHMETAFILE) {
    const metafile = gdi32.SetEnhMetaFileBits(data.length, data);
    // A null handle would promise the format for later.
    return metafile !== 0 && user32.SetClipboardData(id, metafile) !== 0;
  }
  const handle = kernel32.GlobalAlloc(C.GMEM_MOVEABLE, data.length);
  const address = handle && kernel32.GlobalLock(handle);
  if (address) {
    msvcrt.memcpy(address, data, data.length);
    kernel32.GlobalUnlock(handle);
    if (user32.SetClipboardData(id, handle)) return true;
  }
  kernel32.GlobalFree(handle);
  return false;
}

/** To read one of these makes Word put a bookmark into the person's document, or Outlook show an error. */
const OLE_LINKS = [
  'Link Source',
  'Link Source Descriptor',
  'ObjectLink',
  'OwnerLink',
  'Native',
  'Embed Source',
];

/** The others are handles into their owner. Windows makes bitmaps and old metafiles anew from those that we keep. */
function isData(id: number): boolean {
  const handles = [
    C.CF_BITMAP,
    C.CF_METAFILEPICT,
    C.CF_PALETTE,
    ...['DataObject', 'Ole Private Data', ...OLE_LINKS].map(format),
  ];
  return !handles.includes(id) && (id < C.CF_OWNERDISPLAY || id > C.CF_GDIOBJLAST);
}

export function readAll(): Contents {
  const ids: number[] = [];
  for (let id = user32.EnumClipboardFormats(0); id; id = user32.EnumClipboardFormats(id)) ids.push(id);
  return ids.filter(isData).flatMap((id): Contents => {
    const data = read(id);
    return data ? [[id, data]] : [];
  });
}

export const currentText = () => textOf([[C.CF_UNICODETEXT, read(C.CF_UNICODETEXT) ?? Buffer.alloc(0)]]);

export function textOf(contents: Contents): string {
  return plainLines(textIn(Buffer.from(contents.find(([id]) => id === C.CF_UNICODETEXT)?.[1] ?? [])));
}

export const asContents = (text: string): Contents => [[C.CF_UNICODETEXT, utf16(windowsLines(text))]];

export function replace(contents: Contents): boolean {
  user32.EmptyClipboard();
  return contents.map(([id, data]) => write(id, data)).every(Boolean);
}

/** Keeps what is only passing through out of the clipboard's history and off the person's other devices. */
export const unrecorded = (): Contents[number] => [
  format('ExcludeClipboardContentFromMonitorProcessing'),
  Buffer.alloc(4),
];
