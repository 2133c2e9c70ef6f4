import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';
import { isBelow, pathInFolder } from '../base/path-in-folder.ts';
import { quote } from '../base/text.ts';
import { DeskhandError, messageOf, type LibraryEntry } from '../contract/index.ts';
import { workflowFoldersOf } from '../settings/settings.ts';
import { checkWorkflow, flowsIn, type Checked } from './format/load.ts';
import { withoutSecret } from './language/declarations.ts';

const extensions = ['.yaml', '.yml'];
export const EXTENSION = /\.ya?ml$/i;
const shipped = path.join(packageRoot, 'assets', 'workflows');

/** Where UI Automata's installer puts its library. */
const automataFolder = () =>
  path.resolve(process.env.AUTOMATA_DIR || path.join(homedir(), '.ui-automata'), 'workflows');

const statOf = (file: string) => (existsSync(file) ? statSync(file) : undefined);

export interface LibraryPlace {
  home: string;
  folders: readonly string[];
}

/** The operator's own workflows, those that come with Deskhand, and any copy of UI Automata's. */
export class Library {
  readonly folder: string;
  /** The operator's come first. */
  readonly folders: readonly string[];
  readonly shipped = shipped;
  readonly #home: string;

  /** A helper process is given the host's `folders`, since an edit of the settings applies at the next start. */
  constructor(home: string, folders?: readonly string[]) {
    this.#home = home;
    this.folder = path.join(home, 'workflows');
    this.folders = folders ?? [
      ...new Set([this.folder, ...workflowFoldersOf(home), shipped, automataFolder()]),
    ];
  }

  get place(): LibraryPlace {
    return { home: this.#home, folders: this.folders };
  }

  /** `name` as a path from `cwd` if there is such a file, else as the id of a workflow in the library. */
  resolve(name: string, cwd: string): string {
    const id = name.replaceAll('\\', '/');
    const inLibrary = this.folders.flatMap((folder) =>
      ['', ...extensions].map((extension) => path.resolve(folder, id + extension)),
    );
    const found = [path.resolve(cwd, name), ...inLibrary].find((file) => statOf(file)?.isFile());
    if (found) return found;
    // Whether a file exists outside `cwd` is not for every caller to learn.
    if (
      !pathInFolder(cwd, path.resolve(cwd, name)) ||
      path.isAbsolute(name) ||
      existsSync(path.resolve(cwd, name))
    )
      return path.resolve(cwd, name);
    throw this.notFound(name, `There is no file ${quote(name, 200)} in ${cwd}, and none in the library.`);
  }

  notFound(name: string, message = `The library has no ${quote(name, 200)}.`): DeskhandError {
    const settings = path.join(this.#home, 'settings.json');
    return new DeskhandError('not_found', message, {
      hint: `To use another library, such as UI Automata's, copy what its "workflows" folder holds into ${this.folder}. Or list that folder under "workflow_folders" in ${settings}, and start Deskhand again.`,
    });
  }

  list(): LibraryEntry[] {
    return this.#filesOf(extensions).map(({ folder, relative }) => this.#entry(folder, relative));
  }

  /** Its path in the library, or else its name, with no extension. */
  idOf(file: string): string {
    const folder = this.folders.find((one) => isBelow(one, file)) ?? path.dirname(file);
    return path.relative(folder, file).replace(EXTENSION, '').replaceAll(path.sep, '/');
  }

  /** The workflow in `file`, and those of the library that run it as a subflow. Their hashes all depend on it. */
  usersOf(file: string): { id: string; file: string; hash: string }[] {
    const others = this.#filesOf(extensions).map(({ folder, relative }) => path.join(folder, relative));
    return [...new Set([file, ...others])].flatMap((user) => {
      const { flow, hash } = this.#check(user);
      const isUser = flow && hash && flowsIn(flow).some((one) => one.file === file);
      return isUser ? { id: this.idOf(user), file: user, hash } : [];
    });
  }

  /** The notes for agents that lie among the workflows. */
  guides(): { id: string; file: string }[] {
    return this.#filesOf(['.md']).map(({ folder, relative }) => ({
      id: relative.replaceAll(path.sep, '/'),
      file: path.join(folder, relative),
    }));
  }

  #filesOf(wanted: string[]) {
    return this.folders
      .filter((folder) => statOf(folder)?.isDirectory())
      .flatMap((folder) =>
        readdirSync(folder, { recursive: true, encoding: 'utf8' })
          .filter((file) => wanted.includes(path.extname(file).toLowerCase()))
          .sort()
          .map((relative) => ({ folder, relative })),
      );
  }

  #entry(folder: string, relative: string): LibraryEntry {
    const file = path.join(folder, relative);
    const id = relative.replace(/\.\w+$/, '').replaceAll(path.sep, '/');
    const { flow, findings, hash } = this.#check(file);
    const { name = id, description, params = [], lines = [] } = flow?.workflow ?? {};
    return {
      id,
      file,
      name,
      description,
      findings,
      hash: flow && hash,
      builtIn: folder === shipped,
      params: params.map(withoutSecret),
      lines: lines.map(withoutSecret),
    };
  }

  #check(file: string): Omit<Checked, 'hash'> & { hash?: string } {
    try {
      return checkWorkflow({ file }, { libraries: this.folders });
    } catch (error) {
      return {
        findings: [
          {
            severity: 'error',
            file,
            line: 1,
            col: 1,
            end_col: 2,
            path: '',
            source: '',
            message: messageOf(error),
          },
        ],
      };
    }
  }
}
