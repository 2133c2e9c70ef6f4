import { readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { packageRoot } from '../../native/helper/package-root.ts';
import { DeskhandError, messageOf } from '../contract/index.ts';
import { decodeText } from '../base/decode-text.ts';
import { describeIssue, quote } from '../text.ts';
import { inherit, Profile } from './format.ts';

/** A profile with all that it inherits, or why its file cannot be used. */
export type StoredProfile = { id: string; file: string; source: 'builtin' | 'user' } & (
  { profile: Profile; problem?: undefined } | { profile?: undefined; problem: DeskhandError }
);

const BUILT_IN = path.join(packageRoot, 'assets', 'profiles');
const MAX_FILE_BYTES = 1_000_000;

function badProfile(file: string, cause: string): DeskhandError {
  return new DeskhandError('invalid_request', `The profile ${file} cannot be used: ${cause}`);
}

function readProfile(file: string): Profile {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('it is not a file of under 1 MB.');
    return Profile.parse(JSON.parse(decodeText(readFileSync(file))));
  } catch (error) {
    const issues = error instanceof z.ZodError && error.issues.slice(0, 5).map(describeIssue).join('; ');
    throw badProfile(file, issues || messageOf(error));
  }
}

/** The built-in profiles and the user's, which replace them by id. It follows changes to the files. */
export class ProfileStore {
  readonly #folders: string[];
  readonly #builtIn = filesIn(BUILT_IN);
  #loaded?: { stamp: string; all: StoredProfile[] };

  constructor(home: string, env = process.env) {
    const shared = env.DCC_CUA_HOME || path.join(homedir(), '.dcc-cua');
    this.#folders = [path.join(home, 'profiles'), path.join(shared, 'profiles')];
  }

  /** Every file, those that another replaces too. The one in force comes first. */
  all(): StoredProfile[] {
    const files = this.#folders.flatMap(filesIn);
    const stamp = files.map((file) => `${file}:${statSync(file, { throwIfNoEntry: false })?.ctimeMs}`).join();
    if (this.#loaded?.stamp !== stamp) {
      const read = [...files, ...this.#builtIn].map(entryOf);
      this.#loaded = { stamp, all: read.map((entry) => resolve(entry, read)) };
    }
    return this.#loaded.all;
  }

  /** Those in force, by id. */
  list(): StoredProfile[] {
    const all = this.all();
    const inForce = all.filter((entry) => all.find(({ id }) => id === entry.id) === entry);
    return inForce.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  get(id: string): Profile {
    const listed = this.list();
    const entry = listed.find((one) => one.id === id);
    if (entry) return usable(entry);
    throw new DeskhandError('not_found', `There is no profile called ${quote(id, 80)}.`, {
      hint: `There are: ${listed.map((one) => one.id).join(', ')}.`,
    });
  }

  /** A file from anywhere, which may extend a stored profile. */
  open(file: string): Profile {
    return usable(resolve(entryOf(file), this.all()));
  }
}

function usable({ profile, problem }: StoredProfile): Profile {
  if (problem) throw DeskhandError.revive(problem);
  return profile;
}

/** `name.json`, or `name/profile.json`. */
function filesIn(folder: string): string[] {
  const kindOf = (place: string) => statSync(place, { throwIfNoEntry: false });
  try {
    // Most people have no such folder, and this is asked at every step.
    if (!kindOf(folder)) return [];
    return readdirSync(folder)
      .sort()
      .map((name) => path.join(folder, name))
      .map((place) => (kindOf(place)?.isDirectory() ? path.join(place, 'profile.json') : place))
      .filter((file) => file.endsWith('.json') && kindOf(file));
  } catch {
    return [];
  }
}

function entryOf(file: string): StoredProfile {
  const source = path.dirname(file) === BUILT_IN ? 'builtin' : 'user';
  try {
    const profile = readProfile(file);
    return { id: profile.id, file, source, profile };
  } catch (error) {
    const id = path.basename(file.replace(/[\\/]profile\.json$/, ''), '.json');
    return { id, file, source, problem: DeskhandError.from(error) };
  }
}

function resolve(
  entry: StoredProfile,
  all: readonly StoredProfile[],
  heirs: StoredProfile[] = [],
): StoredProfile {
  const { id, file, source, profile } = entry;
  if (!profile?.extends) return entry;
  const { id: parentId, version } = profile.extends;
  const fail = (cause: string) => ({
    id,
    file,
    source,
    problem: badProfile(file, `it extends "${parentId}", ${cause}`),
  });
  // A profile may extend the built-in one that it replaces.
  const found = all.find((other) => other.id === parentId && other.file !== file);
  if (!found) return fail('which does not exist.');
  if (heirs.includes(found)) return fail('which leads back to it.');
  const parent = resolve(found, all, [...heirs, entry]);
  if (parent.problem) return fail(`which is broken. ${parent.problem.message}`);
  const actual = parent.profile.profile_version;
  if (!semver.satisfies(actual, version)) return fail(`at ${version}, but that is at ${actual}.`);
  return { id, file, source, profile: inherit(profile, parent.profile) };
}
