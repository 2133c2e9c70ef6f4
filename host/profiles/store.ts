import { homedir } from 'node:os';
import path from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { packageRoot } from '../../native/helper/package-root.ts';
import type { Accepted } from '../base/accepted.ts';
import { stampOf } from '../base/plain-file.ts';
import { DeskhandError, type GuardNotice } from '../contract/index.ts';
import { sha256 } from '../base/home.ts';
import { quote } from '../base/text.ts';
import { badProfile, filesIn, readProfileFile, type ProfileFile } from './files.ts';
import { inherit, Profile, type WindowSelector } from './format.ts';
import { marksOf } from './matching.ts';

/** A profile with all that it inherits, or why its file cannot be used. */
export type StoredProfile = ProfileFile & { source: 'builtin' | 'user' };

/** A file that may mark risky controls, and cannot be read. Without `selectors` it may be for any window. */
interface Unreadable {
  problem: DeskhandError;
  selectors?: WindowSelector[];
}

const Version = z.object({ file: z.string(), profile: Profile });
type Version = z.infer<typeof Version>;

const BUILT_IN = path.join(packageRoot, 'assets', 'profiles');

/**
 * The built-in profiles and the user's, which replace them by id. It follows changes to the files, but what a
 * profile has marked as risky stays so until the operator accepts the edit that dropped the mark.
 */
export class ProfileStore {
  readonly #folders: string[];
  readonly #record?: Accepted;
  #builtIn?: StoredProfile[];
  #stamp?: string;
  #all: StoredProfile[] = [];
  /** Each user's profile as it is, and each earlier version that still matters. */
  #known: Version[];
  #withDroppedMarks: Version[] = [];

  constructor(home: string, env = process.env, accepted?: Accepted) {
    const shared = env.DCC_CUA_HOME || path.join(homedir(), '.dcc-cua');
    this.#folders = [path.join(home, 'profiles'), path.join(shared, 'profiles')];
    this.#record = accepted;
    this.#known = accepted?.earlier('profiles', Version) ?? [];
  }

  look(): void {
    const files = this.#folders.flatMap(filesIn);
    const stamp = files.map((file) => `${file}:${stampOf(file)}`).join();
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    const read = [...files.map(entryOf), ...(this.#builtIn ??= filesIn(BUILT_IN).map(entryOf))];
    this.#all = read.map((entry) => resolve(entry, read));
    this.#judge();
  }

  /** Every file, those that another replaces too. The one in force comes first. */
  all(): StoredProfile[] {
    this.look();
    return this.#all;
  }

  /** Those in force, by id. */
  list(): StoredProfile[] {
    const inForce = new Map(
      this.all()
        .toReversed()
        .map((entry) => [entry.id, entry]),
    );
    return [...inForce.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** Every profile whose risky targets count: a file that is added, edited or removed takes no check away. */
  guarding(): Profile[] {
    return [...this.all(), ...this.#withDroppedMarks].flatMap(({ profile }) => profile ?? []);
  }

  unreadable(): Unreadable[] {
    return this.all().flatMap((entry) => {
      if (!entry.problem) return [];
      const earlier = this.#known.filter(({ file }) => isAt(file, entry.file));
      const selectors = [...(entry.selectors ?? []), ...earlier.flatMap(({ profile }) => profile.selectors)];
      return { problem: entry.problem, selectors: entry.selectors || earlier.length ? selectors : undefined };
    });
  }

  notices(): GuardNotice[] {
    const broken = this.#all.filter(({ problem }) => problem);
    const unreadable = broken.length ? this.unreadable() : [];
    const blocks = unreadable.map(({ problem, selectors }, index) => {
      const where = selectors
        ? 'the windows that it is for'
        : 'any window, since it does not say which it is for';
      const meanwhile =
        selectors?.length === 0 ? '' : ` Until it is mended or removed, no agent can act in ${where}.`;
      return { file: broken[index]?.file ?? '', problem: problem.message.replace(/\.?$/, '.') + meanwhile };
    });
    const edited = new Set(this.#withDroppedMarks.map(({ file }) => file));
    const problem =
      'It no longer marks as risky all that it did. Those steps still ask until you accept that.';
    const drops = [...edited]
      .filter((file) => !broken.some((entry) => isAt(file, entry.file)))
      .map((file) => ({ file, problem, digest: sha256(JSON.stringify([file, this.#all])) }));
    return [...blocks, ...drops];
  }

  accept(file: string): void {
    this.#known = this.#known.filter((version) => version.file !== file);
    this.#judge();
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

  #judge(): void {
    const marks = new Set(this.#all.flatMap(({ profile }) => (profile ? marksOf(profile) : [])));
    this.#withDroppedMarks = this.#known.filter(({ profile }) =>
      marksOf(profile).some((mark) => !marks.has(mark)),
    );
    const nowBroken = this.#known.filter(({ file }) =>
      this.#all.some((entry) => entry.problem && isAt(file, entry.file)),
    );
    const earlier = new Set([...this.#withDroppedMarks, ...nowBroken]);
    const present = this.#all.flatMap(({ file, profile, source }) =>
      profile && source === 'user' ? { file, profile } : [],
    );
    this.#known = [...earlier, ...present];
    this.#record?.keep('profiles', this.#known, !earlier.size);
  }
}

function isAt(file: string, fileOrFolder: string): boolean {
  return file === fileOrFolder || file.startsWith(fileOrFolder + path.sep);
}

function usable({ profile, problem }: StoredProfile): Profile {
  if (problem) throw DeskhandError.revive(problem);
  return profile;
}

function entryOf(file: string): StoredProfile {
  return { ...readProfileFile(file), source: path.dirname(file) === BUILT_IN ? 'builtin' : 'user' };
}

function resolve(
  entry: StoredProfile,
  all: readonly StoredProfile[],
  heirs: StoredProfile[] = [],
): StoredProfile {
  const { id, file, source, profile } = entry;
  if (!profile?.extends) return entry;
  const { id: parentId, version } = profile.extends;
  // A profile may extend the built-in one that it replaces.
  const found = all.find((other) => other.id === parentId && other.file !== file);
  const inherited = found?.problem ? found.selectors : found?.profile.selectors;
  const fail = (cause: string) => ({
    id,
    file,
    source,
    problem: badProfile(file, `it extends "${parentId}", ${cause}`),
    selectors: [profile.selectors, inherited].find((selectors) => selectors?.length),
  });
  if (!found) return fail('which does not exist.');
  if (heirs.includes(found)) return fail('which leads back to it.');
  const parent = resolve(found, all, [...heirs, entry]);
  if (parent.problem) return fail(`which is broken. ${parent.problem.message}`);
  const actual = parent.profile.profile_version;
  if (!semver.satisfies(actual, version)) return fail(`at ${version}, but that is at ${actual}.`);
  return { id, file, source, profile: inherit(profile, parent.profile) };
}
