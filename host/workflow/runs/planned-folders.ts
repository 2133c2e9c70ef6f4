import path from 'node:path';
import { claimOn, joinedFolders, outermost } from '../../authority/folders.ts';
import { fileUses, MAX_FOLDERS, type FileUse, type Folders } from '../../contract/index.ts';

/** The folders that hold the files of a run. */
export class PlannedFolders {
  /** Uses of a path that begins with a value which only the run will have. */
  readonly unforeseen = new Set<FileUse>();
  readonly #home: string;
  readonly #folders = { read: new Set<string>(), write: new Set<string>() };

  constructor(home: string) {
    this.#home = home;
  }

  /** False for a file that no folder can take in. */
  add(file: string, use: FileUse): boolean {
    const claim = claimOn(file, use, this.#home);
    if (!claim) return false;
    const [, ...others] = claim.places;
    const isFolder = use === 'write' && !others.length;
    for (const folder of [isFolder ? claim.real : path.dirname(claim.real), ...others])
      this.#folders[use].add(folder);
    return true;
  }

  /** For a file that must not be looked at before it is allowed. */
  addUnseen(file: string, use: FileUse): void {
    this.#folders[use].add(path.dirname(file));
  }

  /** Each folder by itself. */
  get all(): { folder: string; use: FileUse }[] {
    return fileUses.flatMap((use) => [...this.#folders[use]].map((folder) => ({ folder, use })));
  }

  /** What to ask for. Where there are more than a rule can name, the deepest give way to their parents. */
  get toAsk(): Folders | undefined {
    const fewer = (folders: Set<string>): string[] => {
      const depthOf = (folder: string) => folder.split(path.sep).length;
      let list = [...folders];
      for (let depth = list.reduce((most, one) => Math.max(most, depthOf(one)), 0); depth > 1; depth--) {
        if (list.length <= MAX_FOLDERS) break;
        list = [...new Set(list.map((one) => (depthOf(one) >= depth ? path.dirname(one) : one)))];
      }
      return list;
    };
    return outermost(joinedFolders(fileUses.map((use) => ({ [use]: fewer(this.#folders[use]) }))));
  }
}
