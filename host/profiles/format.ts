import semver from 'semver';
import { z } from 'zod';
import { intents } from '../authority/intents.ts';
import { messageOf } from '../contract/index.ts';
import { chordOf } from '../keys/chord.ts';

const id = z.string().regex(/^[a-z0-9._-]{1,80}$/, 'must be 1 to 80 of a-z, 0-9, ".", "_" and "-"');
const text = z.string().trim().min(1);
const texts = z.array(text).default([]);
const locale = z.string().regex(/^[a-z]{2,3}([-_][a-z\d]+)*$/i);
const localized = z.record(locale, z.array(text)).default({});

function distinct<Item extends z.ZodType<{ id: string }>>(item: Item) {
  return z
    .array(item)
    .superRefine((items, context) => {
      const seen = new Set<string>();
      const twice = items.findIndex(({ id }) => seen.has(id) || !seen.add(id));
      if (twice >= 0) context.addIssue({ code: 'custom', path: [twice, 'id'], message: 'is used twice' });
    })
    .default([]);
}

const Route = z.enum([
  'accessibility',
  'browser_dom',
  'os_native_dialog',
  'visual_fallback',
  'typed_api',
  'unreal_typed_api',
]);

const Keys = z
  .array(text)
  .min(1)
  .max(4)
  .superRefine((keys, context) => {
    try {
      chordOf(keys);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

const ProfileTarget = z.strictObject({
  id,
  label: text,
  role: text,
  names: texts,
  localized_names: localized,
  automation_ids: texts,
  supported_actions: texts,
  key_bindings: z.record(text, Keys).default({}),
  fallback: z.strictObject({ profile_id: id, surface_id: id }).nullish(),
  /** What working it means, whatever the agent declares. */
  intent: z.enum(intents).optional(),
});
export type ProfileTarget = z.infer<typeof ProfileTarget>;

const Surface = z.strictObject({
  id,
  label: text,
  role: text,
  route: Route,
  targets: distinct(ProfileTarget),
});
export type Surface = z.infer<typeof Surface>;

const WindowSelector = z.strictObject({
  application_names: texts,
  window_title_contains: texts,
  localized_window_title_contains: localized,
  url_hosts: texts,
});
export type WindowSelector = z.infer<typeof WindowSelector>;

const loopbackUrl = z.url({
  protocol: /^https?$/,
  hostname: /^(localhost|127(\.\d+){3}|\[::1\])$/,
  error: 'must be a loopback address',
});

export const Profile = z.strictObject({
  schema_version: z.literal(3, 'must be 3, the only version that Deskhand reads'),
  id,
  profile_version: z.string().refine((version) => semver.valid(version), 'must be a version such as 1.0.0'),
  application: z.strictObject({ family: text, versions: texts }),
  display_name: text,
  /** The program that it has been seen to work on. */
  tried_on: text.optional(),
  platforms: z.array(z.enum(['x11', 'win32'])).optional(),
  extends: z
    .strictObject({
      id,
      version: z.string().refine((range) => semver.validRange(range), 'must be a range such as ^1.0'),
    })
    .nullish(),
  selectors: z.array(WindowSelector).default([]),
  surfaces: distinct(Surface),
  state_sources: distinct(z.looseObject({ id, url: loopbackUrl.optional() })),
  settings: z.strictObject({
    dialog_style: z.enum(['os_native', 'host_owned', 'application_rendered']),
    preferred_route: Route,
    default_locale: locale.nullish(),
    destructive_confirmation_required: z.boolean().optional(),
  }),
});
export type Profile = z.infer<typeof Profile>;

export function isTypedApi(route: z.infer<typeof Route>): boolean {
  return route.endsWith('typed_api');
}

/** `child` over `parent`: surfaces and their targets are replaced by id, and selectors as a whole. */
export function inherit(child: Profile, parent: Profile): Profile {
  const over = <Item extends { id: string }>(
    own: Item[],
    old: Item[],
    join = (item: Item, _old: Item) => item,
  ) => [
    ...old.map((item) => {
      const replacement = own.find((one) => one.id === item.id);
      return replacement ? join(replacement, item) : item;
    }),
    ...own.filter((item) => !old.some((one) => one.id === item.id)),
  ];
  return {
    ...child,
    platforms: child.platforms ?? parent.platforms,
    selectors: child.selectors.length ? child.selectors : parent.selectors,
    surfaces: over(child.surfaces, parent.surfaces, (own, old) => ({
      ...own,
      targets: over(own.targets, old.targets),
    })),
    state_sources: over(child.state_sources, parent.state_sources),
    settings: { ...parent.settings, ...child.settings },
  };
}
