import { ownerChain } from '../authority/grant.ts';
import { riskOfIntent, type Risk } from '../authority/intents.ts';
import { appKey } from '../authority/policy/rules.ts';
import {
  flatten,
  plainLabel,
  type Control,
  type ControlNode,
  type Desktop,
  type Role,
  type WindowInfo,
} from '../contract/index.ts';
import { folded } from '../vision/phrases.ts';
import type { Profile, ProfileTarget, Surface, WindowSelector } from './format.ts';

/** Where a window is, as far as profiles go by it. */
interface Setting {
  all: readonly WindowInfo[];
  platform: Desktop['platform'];
  /** The address of its page, if it shows one. */
  url?: string;
}

/** What a step is aimed at. `seen` is text that OCR read there. */
export type Aimed = Pick<Control, 'role' | 'name' | 'automationId' | 'multiline'> & { seen?: string };

/** A profile for a window also fits that window's dialogs and popups. */
export function fits(
  profile: Pick<Profile, 'selectors'> & Partial<Profile>,
  window: WindowInfo,
  { all, platform, url }: Setting,
): boolean {
  // To a profile, "x11" is Linux: its applications are the same under Wayland.
  if (profile.platforms?.every((name) => name !== (platform === 'gnome' ? 'x11' : platform))) return false;
  const { versions = [] } = profile.application ?? {};
  return ownerChain(window, all).some(
    (member) =>
      profile.selectors.some((selector) => selects(selector, member, url)) &&
      (!versions.length ||
        versions.some((version) => `${member.title} ${member.process.executable}`.includes(version))),
  );
}

function selects(selector: WindowSelector, { process, title, kind }: WindowInfo, url = ''): boolean {
  const { application_names: apps, url_hosts: hosts } = selector;
  if (apps.length && !apps.some((app) => appKey(app) === process.app)) return false;
  const titles = [
    selector.window_title_contains,
    ...Object.values(selector.localized_window_title_contains),
  ].flat();
  const host = url && URL.canParse(url) ? new URL(url).hostname : '';
  // Any document can have any title, so a title alone picks out only a dialog.
  if (!apps.length && !hosts.length && (!titles.length || kind !== 'dialog')) return false;
  return (
    (!titles.length || titles.some((part) => title.toLowerCase().includes(part.toLowerCase()))) &&
    (!hosts.length || hosts.some((name) => `.${host}`.endsWith(`.${name.toLowerCase()}`)))
  );
}

/** Its names in every language: an application need not speak the desktop's. */
export function namesOf(target: ProfileTarget): string[] {
  return [...new Set([target.names, ...Object.values(target.localized_names)].flat())];
}

const roleAliases = new Map<string, Role[]>([
  ['button', ['button', 'split button']],
  ['download', ['button', 'hyperlink']],
  ['label', ['text']],
  ['link', ['hyperlink']],
  ['menu item', ['menu item', 'menu']],
  ['row', ['data item']],
  ['search', ['edit', 'combo box']],
  ['status', ['status bar', 'text']],
  ['text field', ['edit']],
  ['viewport', ['pane', 'custom', 'group']],
]);

function hasRole(target: Pick<ProfileTarget, 'role'>, { role, multiline }: Aimed): boolean {
  const wanted = target.role.toLowerCase().replaceAll('_', ' ');
  if (wanted === 'document' && role === 'edit') return !!multiline;
  return wanted === role || !!roleAliases.get(wanted)?.includes(role);
}

/** A target that lists no names or ids goes by its label. */
function isTarget(target: ProfileTarget, control: Aimed): boolean {
  const listed = namesOf(target);
  const names = listed.length || target.automation_ids.length ? listed : [target.label];
  const { name, automationId = '', seen } = control;
  if (seen !== undefined && names.some((one) => folded(one) === folded(seen))) return true;
  const named = names.some((one) => plainLabel(one) === plainLabel(name));
  return hasRole(target, control) && (named || target.automation_ids.includes(automationId));
}

/** The controls that are this target. One with no names or ids may be any control of its role. */
export function controlsOf<Kind extends Control>(target: ProfileTarget, controls: readonly Kind[]): Kind[] {
  const named = controls.filter((control) => isTarget(target, control));
  if (named.length || namesOf(target).length || target.automation_ids.length) return named;
  return controls.filter((control) => hasRole(target, control));
}

/** Where several controls fit a target, those inside a control of its surface's role are meant. */
export function preferringSurface(
  surface: Surface,
  root: ControlNode,
  controls: ControlNode[],
): ControlNode[] {
  const inside = new Set(
    flatten(root)
      .filter((node) => hasRole(surface, node))
      .flatMap(flatten),
  );
  const preferred = controls.filter((control) => inside.has(control));
  return preferred.length ? preferred : controls;
}

export function riskOf(
  { settings }: Profile,
  { id, intent, supported_actions: written }: ProfileTarget,
): Risk | undefined {
  if (intent) return riskOfIntent(intent);
  if (/captcha|human_verification/.test(id)) return riskOfIntent('captcha');
  const actions = written.map((action) => action.toLowerCase());
  const destroys = actions.some((action) => ['delete', 'remove', 'overwrite'].includes(action));
  if (destroys && settings.destructive_confirmation_required) return riskOfIntent('delete');
  return actions.includes('request_confirmation')
    ? { needs: 'approval', what: 'one that its profile marks as risky' }
    : undefined;
}

/** All that a profile marks as risky, in pieces. A profile that has another's pieces guards all that the other does. */
export function marksOf(profile: Profile): string[] {
  const { selectors, platforms, application, surfaces } = profile;
  return surfaces.flatMap((surface) =>
    surface.targets.flatMap((target) => {
      const risk = riskOf(profile, target);
      if (!risk) return [];
      const named = [...namesOf(target), ...target.automation_ids.map((id) => ({ id }))];
      const keys = Object.values(target.key_bindings).map((bound) => ({ bound }));
      return [...(named.length ? named : [target.label]), ...keys].flatMap((way) =>
        selectors.map((selector) =>
          JSON.stringify([selector, platforms, application.versions, target.role, way, risk.needs]),
        ),
      );
    }),
  );
}

/** The gravest risk that any of `profiles` sees in working `control`, by whatever route it is reached. */
export function riskIn(profiles: readonly Profile[], control: Aimed): Risk | undefined {
  const risks = profiles.flatMap((profile) =>
    profile.surfaces
      .flatMap(({ targets }) => targets)
      .flatMap((target) => (isTarget(target, control) && riskOf(profile, target)) || []),
  );
  return gravest(risks);
}

export function gravest(risks: readonly Risk[]): Risk | undefined {
  return ['refusal', 'handoff', 'approval'].flatMap((grade) =>
    risks.filter(({ needs }) => needs === grade),
  )[0];
}
