import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';
import { messageOf, type LibraryEntry } from '../contract/index.ts';
import { checkWorkflow, type Checked } from './format/load.ts';

const extensions = ['.yaml', '.yml'];

/** The operator's own workflows, and those that come with Deskhand. */
export class Library {
  readonly folder: string;
  /** The operator's comes first. */
  readonly folders: readonly string[];

  constructor(home: string) {
    this.folder = path.join(home, 'workflows');
    this.folders = [this.folder, path.join(packageRoot, 'assets', 'workflows')];
  }

  /** `name` as a path from `cwd` if there is such a file, else as the id of a workflow in the library. */
  resolve(name: string, cwd: string): string {
    const inLibrary = this.folders.flatMap((folder) =>
      ['', ...extensions].map((extension) => path.resolve(folder, name + extension)),
    );
    return (
      [path.resolve(cwd, name), ...inLibrary].find((file) => existsSync(file)) ?? path.resolve(cwd, name)
    );
  }

  list(): LibraryEntry[] {
    return this.folders.filter(existsSync).flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((file) => extensions.includes(path.extname(file).toLowerCase()))
        .sort()
        .map((file) => this.#entry(folder, file)),
    );
  }

  #entry(folder: string, relative: string): LibraryEntry {
    const file = path.join(folder, relative);
    const id = relative.replace(/\.\w+$/, '').replaceAll(path.sep, '/');
    const { flow, findings, hash } = this.#check(file);
    const { name = id, description, params = [], phases = [] } = flow?.workflow ?? {};
    return {
      id,
      file,
      name,
      description,
      findings,
      hash: flow && hash,
      builtIn: folder !== this.folder,
      params: params.map((param) => ({
        ...param,
        default: param.secret && param.default ? '' : param.default,
        example: param.secret ? undefined : param.example,
      })),
      phases: phases.map((phase) => ({
        name: phase.name,
        steps: phase.steps?.map((step) => step.intent) ?? [],
        leadsTo: phase.subflow
          ? `Runs ${phase.subflow}`
          : phase.flow_control && `May go to ${phase.flow_control.go_to}`,
      })),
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
