import { z } from 'zod';

export const MAX_FOLDERS = 32;

const FolderPath = z
  .string()
  .max(4096)
  .refine(
    (text) => /^(\/|~([\\/]|$)|[a-z]:[\\/]|\\\\[^\\?.])/i.test(text) && !/\p{Cc}/u.test(text),
    'must be a full path, such as /srv/orders, C:\\Orders or ~/Orders',
  );

const FolderList = z.array(FolderPath).max(MAX_FOLDERS).optional();

/** Folders whose files, at any depth, need no `exec`. One that may be written may also be read. */
export const Folders = z.strictObject({ read: FolderList, write: FolderList });
export type Folders = z.infer<typeof Folders>;

export const fileUses = ['read', 'write'] as const;
export type FileUse = (typeof fileUses)[number];

/** As `reads "/a"; writes "/b"`, or nothing where there are none. */
export function describeFolders(folders: Folders | undefined, spell: (folder: string) => string): string {
  return fileUses
    .flatMap((use) => (folders?.[use]?.length ? `${use}s ${folders[use].map(spell).join(' ')}` : []))
    .join('; ');
}
