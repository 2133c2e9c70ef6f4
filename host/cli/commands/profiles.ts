import { DeskhandError } from '../../contract/index.ts';
import { resolveHome } from '../../base/home.ts';
import type { Profile } from '../../profiles/format.ts';
import { ProfileStore, type StoredProfile } from '../../profiles/store.ts';
import { printableJson } from '../../base/text.ts';

export function profiles(): void {
  console.log(printableJson(new ProfileStore(resolveHome()).list().map(summary), 2));
}

export function profile({ id, profileFile }: { id?: string; profileFile?: string }): void {
  if ((id === undefined) === (profileFile === undefined)) {
    throw new DeskhandError('invalid_request', 'Give either --id or --profile-file.');
  }
  const store = new ProfileStore(resolveHome());
  console.log(printableJson(profileFile === undefined ? store.get(id ?? '') : store.open(profileFile), 2));
}

function summary({ id, source, profile, problem }: StoredProfile) {
  if (problem) return { id, source, status: 'invalid', error: problem.message };
  return {
    id,
    display_name: profile.display_name,
    source,
    version: profile.profile_version,
    application: profile.application,
    extends: profile.extends ?? null,
    status: profile.tried_on ? 'ready' : 'untried',
    tried_on: profile.tried_on ?? null,
    preferred_route: profile.settings.preferred_route,
    dialog_style: profile.settings.dialog_style,
    supported_locales: localesOf(profile),
    surface_count: profile.surfaces.length,
    state_source_count: profile.state_sources.length,
  };
}

function localesOf({ settings, selectors, surfaces }: Profile): string[] {
  const translations = [
    ...selectors.map((selector) => selector.localized_window_title_contains),
    ...surfaces.flatMap(({ targets }) => targets.map((target) => target.localized_names)),
  ];
  return [...new Set([settings.default_locale ?? [], ...translations.map(Object.keys)].flat())].sort();
}
