import type { Risk } from '../../authority/intents.ts';
import { DeskhandError, type WindowInfo } from '../../contract/index.ts';
import { chordOf, type Chord } from '../../keys/chord.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { controlLine, pictureMatchLine } from '../shown/outline.ts';
import { PictureSearch } from '../reading/picture-search.ts';
import type { Step } from '../pipeline/step.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { quote, word } from '../../base/text.ts';
import { findPhrase } from '../../vision/phrases.ts';
import { isTypedApi, type Profile, type ProfileTarget, type Surface } from '../../profiles/format.ts';
import { controlsOf, fits, gravest, namesOf, preferringSurface, riskOf } from '../../profiles/matching.ts';
import type { ProfileStore } from '../../profiles/store.ts';
import type { PictureMatch } from '../shown/picture-match.ts';
import { addressIn } from '../pipeline/profile-guard.ts';
import type { StepSession } from '../pipeline/session.ts';

interface Named {
  id: string;
  profile: Profile;
  surface: Surface;
  target: ProfileTarget;
}

/** What a session held when a route failed. None of it carries over to the fallback. */
interface BeforeFallback {
  grants: Set<string>;
  observations: number;
}

const MAX_LISTED_TARGETS = 40;

/** `profile/surface/target`. No ref of a snapshot has a slash. */
export function isTargetId(ref: string): boolean {
  return ref.includes('/');
}

const profilesBySession = new WeakMap<StepSession, SessionProfiles>();

export function profilesOf(session: StepSession): SessionProfiles {
  const profiles = profilesBySession.get(session) ?? new SessionProfiles(session.context.profiles);
  profilesBySession.set(session, profiles);
  return profiles;
}

/** The profiles' targets, as one session uses them. */
class SessionProfiles {
  readonly #store: ProfileStore;
  readonly #introduced = new Set<string>();
  /** By `profile/surface`. */
  readonly #fallbacks = new Map<string, BeforeFallback>();

  constructor(store: ProfileStore) {
    this.#store = store;
  }

  /** What the agent should hear of the profiles that fit a step's window. Targets are listed only once. */
  describe(step: Step, tree: WindowTree): string[] {
    const stored = this.#store.list();
    const isNews = (key: string) => !this.#introduced.has(key) && !!this.#introduced.add(key);
    for (const { problem } of stored)
      if (problem && isNews(problem.message)) step.session.notices.add(problem.message);
    const membersFor = membersIn(step, tree);
    const fitting = stored.flatMap(({ profile }) => (profile && membersFor(profile).length ? profile : []));
    return fitting
      .filter(({ id }) => !fitting.some((heir) => heir.id !== id && heir.extends?.id === id))
      .map((profile) => (isNews(profile.id) ? introduction(profile) : profile.id));
  }

  async locate(step: Step, id: string, tree: WindowTree): Promise<Placed | PictureMatch | DeskhandError> {
    await step.need('see');
    const { named, members } = this.#usable(step, id, tree);
    const { surface, target } = named;
    const within = (found: { holder: WindowInfo }) =>
      members.some(({ handle }) => handle === found.holder.handle);
    const inTree = (from: WindowTree) => {
      const placed = from.nodes().filter((control) => within({ holder: from.holderOf(control) }));
      return preferringSurface(surface, from.root, controlsOf(target, placed)).map((control) => ({
        control,
        holder: from.holderOf(control),
      }));
    };
    let found: (Placed | PictureMatch)[];
    if (surface.route === 'visual_fallback' || tree.unavailable) {
      const pictureSearch = new PictureSearch(step, tree);
      const { lines } = await pictureSearch.read();
      const phrases = namesOf(target).map((name) => findPhrase(lines, name, { wholeWords: true }));
      found = (phrases.find((some) => some.length) ?? [])
        .map((phrase) => pictureSearch.place(phrase))
        .filter(within);
    } else {
      found = inTree(tree);
      if (!found.length) found = inTree(await new WindowReader(step).tree({ hidden: true }));
    }
    const [only, ...others] = found;
    if (!only) return this.#notFound(step, named);
    if (!others.length) return only;
    const listed = found.slice(0, 8).map((one) => `\n- ${lineOf(one, step)}`);
    throw new DeskhandError('ambiguous', `${id} fits ${found.length} places:${listed.join('')}`, {
      hint: 'Use one of these refs.',
    });
  }

  /** The keys that a target binds to `action`, and the risk of pressing them. */
  binding(step: Step, id: string, action: string, tree: WindowTree): { chord: Chord; risk?: Risk } {
    const { profile, target } = this.#usable(step, id, tree).named;
    const keys = Object.entries(target.key_bindings).find(([name]) => name === action)?.[1];
    // A version of the target that has been replaced or edited still counts.
    const [bound, members] = [JSON.stringify(keys), membersIn(step, tree)];
    const others = this.#store
      .guarding()
      .filter((other) => members(other).length)
      .flatMap((other) =>
        other.surfaces
          .flatMap(({ targets }) => targets)
          .filter(
            (one) =>
              one.id === target.id &&
              Object.values(one.key_bindings).some((its) => JSON.stringify(its) === bound),
          )
          .flatMap((one) => riskOf(other, one) ?? []),
      );
    if (keys) return { chord: chordOf(keys), risk: gravest([riskOf(profile, target) ?? [], others].flat()) };
    throw new DeskhandError('not_found', `${id} binds no keys to ${quote(action, 80)}.`, {
      hint: `It binds: ${Object.keys(target.key_bindings).join(', ') || 'nothing'}.`,
    });
  }

  #usable(step: Step, id: string, tree: WindowTree): { named: Named; members: WindowInfo[] } {
    const named = this.#lookUp(id);
    const { profile, surface } = named;
    const members = membersIn(step, tree)(profile);
    if (!members.length) {
      throw new DeskhandError(
        'invalid_target',
        `The profile ${profile.id} does not fit window ${step.window.handle}.`,
      );
    }
    if (isTypedApi(surface.route)) {
      throw new DeskhandError(
        'unsupported_action',
        `${id} is worked through ${quote(profile.display_name)}'s typed API.`,
        {
          hint: "Use that application's own tool for it, not Deskhand.",
        },
      );
    }
    this.#requireFreshStart(step, `${profile.id}/${surface.id}`);
    return { named, members };
  }

  #lookUp(id: string): Named {
    const [profileId = '', surfaceId, ...rest] = id.split('/');
    const profile = this.#store.get(profileId);
    const surface = profile.surfaces.find((one) => one.id === surfaceId);
    const target = surface?.targets.find((one) => one.id === rest.join('/'));
    if (surface && target) return { id, profile, surface, target };
    throw new DeskhandError('invalid_request', `There is no target ${quote(id)}.`, {
      hint: introduction(profile),
    });
  }

  #notFound({ session }: Step, { id, surface, target: { fallback } }: Named): DeskhandError {
    const message = `The window does not show ${id} (route ${surface.route}).`;
    if (!fallback)
      return new DeskhandError('not_found', message, { hint: 'Take a snapshot to see what is there.' });
    const next = `${fallback.profile_id}/${fallback.surface_id}`;
    const grants = new Set(session.access.live().map((grant) => grant.id));
    this.#fallbacks.set(next, { grants, observations: session.observations.count });
    return new DeskhandError('not_found', message, {
      hint: `Its fallback is ${next}. That needs a new grant for the window that shows it, and a fresh snapshot.`,
    });
  }

  #requireFreshStart({ session, record, window }: Step, surface: string): void {
    const before = this.#fallbacks.get(surface);
    if (!before) return;
    if (before.grants.has(record.grant?.id ?? '')) {
      throw new DeskhandError('permission_denied', `${surface} is a fallback, which needs a new grant.`, {
        hint: 'Release this one, and ask again.',
        facts: { nextTool: 'release' },
      });
    }
    if (!session.observations.madeSince(before.observations, window.handle)) {
      throw new DeskhandError(
        'stale_observation',
        `${surface} is a fallback, which needs a fresh observation.`,
        {
          hint: 'Take a snapshot of this window.',
        },
      );
    }
  }
}

/** Tells which windows of the step's family a profile fits. */
function membersIn({ family, all, desktop }: Step, tree: WindowTree): (profile: Profile) => WindowInfo[] {
  const setting = { all, platform: desktop.native.platform, url: addressIn(tree.root) };
  return (profile) => family.filter((member) => fits(profile, member, setting));
}

function lineOf(found: Placed | PictureMatch, { session: { refs } }: Step): string {
  return 'box' in found ? pictureMatchLine(found, refs) : controlLine(found.control, found.holder, refs);
}

function introduction(profile: Profile): string {
  const { id, display_name: name, surfaces, settings, tried_on: triedOn } = profile;
  const typed = surfaces.filter(({ route }) => isTypedApi(route));
  const targets = surfaces
    .filter((surface) => !typed.includes(surface))
    .flatMap((surface) =>
      surface.targets.map((target) => {
        const bound = Object.keys(target.key_bindings).map(word).join(' ');
        return `${id}/${surface.id}/${target.id}${bound && ` (keys: ${bound})`}${riskOf(profile, target) ? ' (risky)' : ''}`;
      }),
    );
  const more = targets.length - MAX_LISTED_TARGETS;
  const own =
    typed.map((surface) => surface.id).join(', ') ||
    (isTypedApi(settings.preferred_route) && 'all that it can do');
  return [
    `${id}, for ${quote(name, 80)}${triedOn ? '' : ' (not tried on that program)'}.`,
    targets.length &&
      `Its targets work as refs: ${targets.slice(0, MAX_LISTED_TARGETS).join(', ')}${more > 0 ? ` and ${more} more` : ''}.`,
    own && `Use the application's own tool, not Deskhand, for: ${own}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
