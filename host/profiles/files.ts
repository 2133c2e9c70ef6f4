import { existsSync, lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import { decodeText } from '../base/decode-text.ts';
import { parseJsonc } from '../base/parse-jsonc.ts';
import { readPlainFile } from '../base/plain-file.ts';
import { DeskhandError, messageOf } from '../contract/index.ts';
import { errnoOf } from '../base/errno.ts';
import { describeIssue } from '../base/text.ts';
import { Profile, type WindowSelector } from './format.ts';

/** A profile, or why its file cannot be used, with the windows that it is for where that can still be told. */
export type ProfileFile = { id: string; file: string } & (
  | { profile: Profile; problem?: undefined }
  | { profile?: undefined; problem: DeskhandError; selectors?: WindowSelector[] }
);

export function badProfile(file: string, cause: string): DeskhandError {
  return new DeskhandError('invalid_request', `The profile ${file} cannot be used: ${cause}`);
}

/** Emacs's locks and macOS's resource forks are named after the file that they belong to. */
const BY_PRODUCT = /^\.[#_]/;

/** `name.json`, or `name/profile.json`. A place that cannot be looked into is listed too, and then fails to be read. */
export function filesIn(folder: string): string[] {
  const mayExist = (place: string) => {
    try {
      return !!lstatSync(place, { throwIfNoEntry: false });
    } catch (error) {
      return errnoOf(error) !== 'ENOTDIR';
    }
  };
  // Most people have no such folder, and this is asked at every step.
  if (!mayExist(folder)) return [];
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !BY_PRODUCT.test(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const place = path.join(folder, entry.name);
        if (entry.isSymbolicLink() && !existsSync(place)) return place;
        const inside = path.join(place, 'profile.json');
        if (!entry.isFile() && mayExist(inside)) return inside;
        return place.endsWith('.json') ? place : [];
      });
  } catch {
    return [folder];
  }
}

export function readProfileFile(file: string): ProfileFile {
  let bytes: Buffer | undefined;
  try {
    bytes = readPlainFile(file, 1);
    if (!bytes) throw new Error('There is no such file.');
    const { value, problem } = parseJsonc(decodeText(bytes));
    if (problem) throw new Error(problem);
    const { $schema: _forEditors, ...fields } = z.looseObject({}).parse(value);
    const profile = Profile.parse(fields);
    return { id: profile.id, file, profile };
  } catch (error) {
    const issues = error instanceof z.ZodError && error.issues.slice(0, 5).map(describeIssue).join('; ');
    const id = path.basename(file.replace(/[\\/]profile\.json$/, ''), '.json');
    const problem = badProfile(file, issues || messageOf(error));
    return { id, file, problem, selectors: bytes && selectorsIn(bytes.toString()) };
  }
}

/** The selectors of a broken file, if they are whole. Sound JSON that is no profile at all is for no window. */
function selectorsIn(text: string): WindowSelector[] | undefined {
  try {
    const root = parseTree(text);
    const node = root && findNodeAtLocation(root, ['selectors']);
    if (!node)
      return parseJsonc(text).problem || /"(schema_version|surfaces|extends)"/.test(text) ? undefined : [];
    const written = text.slice(node.offset, node.offset + node.length);
    const { value, problem } = parseJsonc(written);
    const selectors = problem || written.includes('\ufffd') ? [] : Profile.shape.selectors.parse(value);
    return selectors.length ? selectors : undefined;
  } catch {
    return undefined;
  }
}
