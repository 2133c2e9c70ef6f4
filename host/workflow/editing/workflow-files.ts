import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../base/decode-text.ts';
import { encodeLike } from '../../base/encode-text.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { isBelow, realPath } from '../../base/path-in-folder.ts';
import { replaceFile } from '../../base/replace-file.ts';
import { quote } from '../../base/text.ts';
import { DeskhandError, type DeletedWorkflow, type WorkflowFile } from '../../contract/index.ts';
import { readSmallFile } from '../format/read-file.ts';
import { limits } from '../language/limits.ts';
import { mistake } from '../language/mistake.ts';
import { EXTENSION, type Library } from '../library.ts';

const DELETED_KEY = /^(\d+)-[\da-f]{8}$/;
const MAX_NAME_LENGTH = 60;
/** What no file may be called on Windows, where a home may be copied to. */
const UNUSABLE = /[<>:"/\\|?*{}\p{C}]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu;

/** Workflow files as an editor needs them. Nothing here ever takes the place of another file. */
export class WorkflowFiles {
  readonly #library: Library;
  readonly #home: string;
  readonly #deleted: string;

  constructor(library: Library) {
    this.#library = library;
    this.#home = library.place.home;
    this.#deleted = path.join(this.#home, 'deleted-workflows');
  }

  open(file: string): WorkflowFile {
    const text = decodeText(this.#bytesOf(file), { subject: file }).replace(/\r\n?/g, '\n');
    return {
      file,
      text,
      id: this.#library.idOf(file),
      own: this.#isOwn(file),
      readOnly: this.#whyReadOnly(file),
    };
  }

  /** With the encoding and the line ends that the file has. */
  write(file: string, text: string): void {
    const reason = this.#whyReadOnly(file);
    if (reason)
      throw new DeskhandError('invalid_request', reason, { hint: 'Duplicate it, and change the copy.' });
    const bytes = this.#bytesOf(file);
    const ends = decodeText(bytes).match(/\r\n?|\n/g) ?? [];
    const [usual = '\n'] = ['\n', '\r\n', '\r'].toSorted(
      (a, b) => ends.filter((end) => end === b).length - ends.filter((end) => end === a).length,
    );
    const content = encodeLike(bytes, text.replace(/\r\n?|\n/g, usual));
    if (content.length > limits.fileBytes)
      throw mistake('The text is over the limit of 1 MB, so it was not saved.');
    replaceFile(file, content);
  }

  /** Where a new workflow of this name would be: beside its original if that is the operator's own. */
  fileFor(name: string, original?: string): string {
    if (!name || name.length > MAX_NAME_LENGTH || UNUSABLE.test(name))
      throw mistake(
        name ? `A workflow cannot be called ${quote(name, 80)}.` : 'The workflow needs a name.',
        `Use up to ${MAX_NAME_LENGTH} letters, digits, spaces and hyphens.`,
      );
    const folder = original && this.#isOwn(original) ? path.dirname(original) : this.#library.folder;
    return path.join(folder, `${name}.yaml`);
  }

  create(file: string, text: string): void {
    this.#requireFree(file);
    makePrivateFolder(path.dirname(file));
    writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
  }

  rename(file: string, name: string): string {
    this.#requireOwn(file);
    const to = this.fileFor(name, file).replace(EXTENSION, path.extname(file));
    this.#requireFree(to, file);
    renameSync(file, to);
    return to;
  }

  /** It goes to a folder of its own in the home, from which it can be restored. */
  delete(file: string): DeletedWorkflow {
    this.#requireOwn(file);
    const deletedAt = Date.now();
    const key = `${deletedAt}-${randomUUID().slice(0, 8)}`;
    move(file, path.join(this.#deleted, key, path.relative(this.#library.folder, file)));
    return { key, deletedAt, id: this.#library.idOf(file) };
  }

  deleted(): DeletedWorkflow[] {
    const keys = existsSync(this.#deleted) ? readdirSync(this.#deleted) : [];
    return keys
      .sort()
      .reverse()
      .flatMap((key) => {
        const file = this.#formerFile(key);
        return file ? { key, id: this.#library.idOf(file), deletedAt: parseInt(key) } : [];
      });
  }

  restore(key: string): string {
    const former = this.#formerFile(key);
    if (!former) throw new DeskhandError('not_found', 'That workflow is no longer among the deleted ones.');
    let file = former;
    for (let count = 2; this.#rivalOf(file); count++) file = former.replace(EXTENSION, ` ${count}$&`);
    move(path.join(this.#deleted, key, path.relative(this.#library.folder, former)), file);
    rmSync(path.join(this.#deleted, key), { recursive: true });
    return file;
  }

  #formerFile(key: string): string | undefined {
    const folder = path.join(this.#deleted, key);
    if (!DELETED_KEY.test(key) || !existsSync(folder)) return undefined;
    const kept = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((one) =>
      EXTENSION.test(one),
    );
    return kept && path.join(this.#library.folder, kept);
  }

  #bytesOf(file: string): Buffer {
    if (!path.isAbsolute(file) || !EXTENSION.test(file)) throw mistake(`${file} is not a workflow’s file.`);
    return readSmallFile(file, limits.fileBytes);
  }

  #isOwn(file: string): boolean {
    return isBelow(this.#library.folder, path.resolve(file));
  }

  #requireOwn(file: string): void {
    this.#bytesOf(file);
    if (!this.#isOwn(file))
      throw mistake(`Only workflows in ${this.#library.folder} can be renamed or deleted here.`);
  }

  #whyReadOnly(file: string): string | undefined {
    const isIn = (folder: string) => isBelow(realPath(folder) ?? folder, realPath(file) ?? file);
    if (isIn(this.#library.shipped))
      return 'This workflow comes with Deskhand, and an update would replace it.';
    // The rules and the profiles are YAML too, and have their own guards.
    if (isIn(this.#home) && !isIn(this.#library.folder)) return 'This file is not in the library.';
    return undefined;
  }

  /** The file that has the same id, in any letter case, as some systems see it. */
  #rivalOf(file: string, self?: string): string | undefined {
    const folder = path.dirname(file);
    const idOf = (one: string) => path.basename(one).replace(EXTENSION, '').normalize().toLowerCase();
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return names
      .map((one) => path.join(folder, one))
      .find((one) => one !== self && EXTENSION.test(one) && idOf(one) === idOf(file));
  }

  #requireFree(file: string, self?: string): void {
    const rival = this.#rivalOf(file, self);
    if (rival)
      throw mistake(
        `There is a workflow ${quote(this.#library.idOf(rival))} already.`,
        'Choose another name.',
      );
  }
}

function move(from: string, to: string): void {
  makePrivateFolder(path.dirname(to));
  renameSync(from, to);
}
