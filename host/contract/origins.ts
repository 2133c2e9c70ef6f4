import { z } from 'zod';

/** A host's name has at most 253 characters. */
const MAX_ORIGIN_LENGTH = 300;

/** `text` as an origin, such as `https://example.com` or `https://*.example.com`, if it is one and no more. */
function readOrigin(text: string): string | undefined {
  if (text.length > MAX_ORIGIN_LENGTH) return undefined;
  const [, scheme, wild = '', rest] = /^(https?:\/\/)(\*\.)?([^\s/?#@*\\]+)\/?$/i.exec(text.trim()) ?? [];
  if (!scheme || !URL.canParse(scheme + rest)) return undefined;
  const { protocol, host } = new URL(scheme + rest);
  return host.includes('*') ? undefined : `${protocol}//${wild}${host}`;
}

export const Origin = z
  .string()
  .refine(readOrigin, 'must be an origin with no path, such as https://example.com or https://*.example.com')
  .overwrite((text) => readOrigin(text) ?? text);

/** The only web origins on which something holds. `undefined` is no limit. */
export type Origins = readonly string[] | undefined;

/** The lists are never changed, and one may be asked about thousands of times. */
const asSets = new WeakMap<readonly string[], Set<string>>();

/** `origin`, and each wildcard that takes it in. */
function patternsOf(origin: string): string[] {
  const scheme = origin.slice(0, origin.indexOf('://') + 3);
  return [origin, ...[...origin.matchAll(/\./g)].map(({ index }) => `${scheme}*${origin.slice(index)}`)];
}

export function originsWithin(inner: Origins, outer: Origins): boolean {
  if (!outer) return true;
  const known = asSets.get(outer) ?? new Set(outer);
  asSets.set(outer, known);
  return !!inner?.every((one) => patternsOf(one).some((pattern) => known.has(pattern)));
}

export function sharedOrigins(a: Origins, b: Origins): Origins {
  if (!a || !b) return a ?? b;
  const inBoth = (one: string) => originsWithin([one], a) && originsWithin([one], b);
  return [...new Set([...a, ...b])].filter(inBoth);
}

export function joinedOrigins(lists: readonly Origins[]): Origins {
  return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
}
