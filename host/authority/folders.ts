import { statSync, type BigIntStats } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isBelow, isOnOtherMachine, realPath } from '../base/path-in-folder.ts';
import { quote } from '../base/text.ts';
import { DeskhandError, fileUses, type FileUse, type Folders } from '../contract/index.ts';

type Maybe = Folders | undefined;

const listFor = (folders: Maybe, use: FileUse): string[] => [
  ...(folders?.write ?? []),
  ...(use === 'read' ? (folders?.read ?? []) : []),
];

const takesIn = (folders: Maybe, folder: string, use: FileUse): boolean =>
  listFor(folders, use).some((outer) => outer === folder || isBelow(outer, folder));

/** Without empty lists, and nothing if both are. */
function byUse(listOf: (use: FileUse) => string[]): Maybe {
  const lists = fileUses.map((use) => [use, [...new Set(listOf(use))]] as const);
  const filled = lists.filter(([, list]) => list.length);
  return filled.length ? Object.fromEntries(filled) : undefined;
}

export const joinedFolders = (all: readonly Maybe[]): Maybe =>
  byUse((use) => all.flatMap((folders) => folders?.[use] ?? []));

/** Whether `next` names a folder, or a use of one, that `known` does not. A subfolder counts: it may be a link. */
export const namesOtherFolders = (next: Maybe, known: Maybe): boolean =>
  fileUses.some((use) => next?.[use]?.some((folder) => !listFor(known, use).includes(folder)));

function realFolder(written: string): string | undefined {
  const full = written.replace(/^~(?=[\\/]|$)/, homedir);
  return path.isAbsolute(full) ? realPath(full) : undefined;
}

/** With their links followed, as the functions below take them. One that leads nowhere is left out. */
export const realFolders = (folders: Maybe): Maybe =>
  byUse((use) => folders?.[use]?.flatMap((folder) => realFolder(folder) ?? []) ?? []);

export const foldersWithin = (inner: Maybe, outer: Maybe): boolean =>
  fileUses.every((use) => (inner?.[use] ?? []).every((folder) => takesIn(outer, folder, use)));

export function sharedFolders(a: Maybe, b: Maybe): Maybe {
  const inBoth = (folder: string, use: FileUse) => takesIn(a, folder, use) && takesIn(b, folder, use);
  return byUse((use) =>
    [...listFor(a, use), ...listFor(b, use)].filter(
      (folder) => inBoth(folder, use) && (use === 'write' || !inBoth(folder, 'write')),
    ),
  );
}

/** Leaves out each folder that another takes in. */
export function outermost(folders: Maybe): Maybe {
  return byUse((use) =>
    (folders?.[use] ?? []).filter(
      (folder) =>
        !listFor(folders, use).some((outer) => isBelow(outer, folder)) &&
        (use === 'write' || !folders?.write?.includes(folder)),
    ),
  );
}

function statsOf(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

/** By the system's own identity of the folder, which no spelling or mount changes. */
function isInHome(real: string, home: string): boolean {
  const own = statsOf(home);
  if (!own) return real === home || isBelow(home, real);
  let place = path.parse(real).root;
  for (const name of ['', ...real.slice(place.length).split(path.sep)]) {
    const stats = statsOf((place = path.join(place, name)));
    if (!stats) break;
    if (stats.dev === own.dev && stats.ino === own.ino) return true;
  }
  return false;
}

/** Why no grant can name this folder. One that is not there yet is fine. */
export function folderProblem(written: string, home: string): string | undefined {
  const real = realFolder(written);
  const name = quote(written, 400);
  if (!real) return `${name} leads to no folder on this system.`;
  if (isInHome(real, home)) return `${name} is in Deskhand's home, which no folder takes in.`;
  return statsOf(real)?.isDirectory() === false ? `${name} is a file, not a folder.` : undefined;
}

/** The folders that an agent asks for, as the operator is shown them. */
export function askedFolders(folders: Maybe, home: string): Maybe {
  return byUse((use) =>
    (folders?.[use] ?? []).map((folder) => {
      if (isOnOtherMachine(folder, [])) return path.resolve(folder);
      const problem = folderProblem(folder, home);
      if (problem) throw new DeskhandError('invalid_request', problem);
      return realFolder(folder) ?? folder;
    }),
  );
}

/** One use of one file, by the places that a folder must hold for it. */
export interface FileClaim {
  real: string;
  use: FileUse;
  /** The file, and for writing also its name: moving a link changes the folder that the link is in. */
  places: string[];
}

/** Nothing for a file that no folder can take in: Deskhand's own, a device, or one with a second name somewhere. */
export function claimOn(file: string, use: FileUse, home: string): FileClaim | undefined {
  const [real, parent] = [realPath(file), realPath(path.dirname(file))];
  if (!real || !parent) return undefined;
  const stats = statsOf(real);
  if (stats && !stats.isDirectory() && !(stats.isFile() && stats.nlink <= 1n)) return undefined;
  const places = use === 'write' && !stats?.isDirectory() ? [real, parent] : [real];
  return places.some((place) => isInHome(place, home)) ? undefined : { real, use, places };
}

export const meetsClaim = (folders: Maybe, { places, use }: FileClaim): boolean =>
  places.every((place) => takesIn(folders, place, use));
