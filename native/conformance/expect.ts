// The cases run on a user's machine, where there is no test runner. This is the part of its `expect` that they use.
import { AssertionError } from 'node:assert';
import { setTimeout as pause } from 'node:timers/promises';
import { inspect, isDeepStrictEqual } from 'node:util';
import { messageOf } from '../port/index.ts';

class Pattern {
  constructor(
    readonly holding: unknown,
    readonly fits: (actual: unknown) => boolean,
  ) {}
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && !!value;

function equals(actual: unknown, expected: unknown): boolean {
  return expected instanceof Pattern ? expected.fits(actual) : isDeepStrictEqual(actual, expected);
}

/** An object may have more fields than expected. A list may not have more items. */
function matches(actual: unknown, expected: unknown): boolean {
  if (expected instanceof Pattern || !isObject(expected)) return equals(actual, expected);
  if (Array.isArray(expected) && !(Array.isArray(actual) && actual.length === expected.length)) return false;
  return isObject(actual) && Object.entries(expected).every(([key, value]) => matches(actual[key], value));
}

function holds(list: unknown, item: unknown): boolean {
  return Array.isArray(list) && list.some((other) => equals(other, item));
}

const matchers = {
  toBe: Object.is,
  toEqual: equals,
  toMatchObject: matches,
  toBeDefined: (actual) => actual !== undefined,
  toBeUndefined: (actual) => actual === undefined,
  toBeOneOf: (actual, list) => holds(list, actual),
  toContain: (actual, item) =>
    typeof actual === 'string' ? actual.includes(String(item)) : holds(actual, item),
  toContainEqual: holds,
  toMatch: (actual, pattern) => typeof actual === 'string' && (pattern as RegExp).test(actual),
  toThrow: (error, pattern) => (pattern as RegExp).test(messageOf(error)),
  toBeGreaterThan: (actual, limit) => Number(actual) > Number(limit),
  toBeGreaterThanOrEqual: (actual, limit) => Number(actual) >= Number(limit),
  toBeLessThan: (actual, limit) => Number(actual) < Number(limit),
  toBeLessThanOrEqual: (actual, limit) => Number(actual) <= Number(limit),
} satisfies Record<string, (actual: unknown, expected: unknown) => boolean>;

type Assertions<Result> = Record<keyof typeof matchers, (expected?: unknown) => Result>;

/** `apply` is given a function that throws unless a value is as expected. */
function assertions<Result>(apply: (check: (actual: unknown) => void) => Result, subject = 'Expected') {
  const all = (wanted: boolean) => {
    const entries = Object.entries(matchers).map(([name, fits]) => [
      name,
      (expected: unknown) =>
        apply((actual) => {
          if (fits(actual, expected) === wanted) return;
          const [got, goal] = [actual, expected].map((value) => inspect(value, { depth: 4 }));
          throw new AssertionError({ message: `${subject}: ${got} ${wanted ? '' : 'not '}${name} ${goal}` });
        }),
    ]);
    return Object.fromEntries(entries) as Assertions<Result>;
  };
  return { ...all(true), not: all(false) };
}

export function expect(actual: unknown, subject?: string) {
  const rejection = () =>
    Promise.resolve(actual).then(
      (value) =>
        Promise.reject(new AssertionError({ message: `It gave ${inspect(value)}, and did not fail.` })),
      (error: unknown) => error,
    );
  return {
    ...assertions((check) => check(actual), subject),
    rejects: assertions(async (check) => check(await rejection()), subject),
  };
}

/** Looks again until the assertion holds, or time runs out. */
expect.poll = (look: () => unknown, options: { timeout: number; interval: number; message?: string }) =>
  assertions(async (check) => {
    for (const deadline = performance.now() + options.timeout; ; await pause(options.interval)) {
      try {
        return check(await look());
      } catch (error) {
        if (performance.now() >= deadline) throw error;
      }
    }
  }, options.message);

expect.arrayContaining = (items: unknown[]) =>
  new Pattern(items, (actual) => Array.isArray(actual) && items.every((item) => holds(actual, item)));

expect.objectContaining = (fields: object) => new Pattern(fields, (actual) => matches(actual, fields));
