import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinedOrigins, Origin, originsWithin, sharedOrigins } from '../contract/index.ts';
import { narrowerOf, RuleSet, widens } from './policy/rules.ts';

const host = fc
  .array(fc.constantFrom('a', 'b', 'ab'), { minLength: 1, maxLength: 3 })
  .map((labels) => labels.join('.'));
const originOf = (wild) =>
  fc
    .tuple(fc.constantFrom('http://', 'https://'), wild, host, fc.constantFrom('', ':81'))
    .map((parts) => parts.join(''));
const page = originOf(fc.constant(''));
const limit = fc.option(fc.array(originOf(fc.constantFrom('', '*.')), { minLength: 1, maxLength: 5 }), {
  nil: undefined,
});
const admits = (origins, origin) => originsWithin([origin], origins);
const rule = (origins, can = ['see']) => ({ app: 'chromium', can, origins });
const allowance = (...rules) => new RuleSet(rules).allowance('agent', 'chromium');

test.each([
  ['HTTPS://Example.com:443/', 'https://example.com'],
  ['https://*.bücher.example', 'https://*.xn--bcher-kva.example'],
  ...[
    'example.com',
    'https://example.com/path',
    'https://a@b',
    'https://*',
    'https://a.*.b',
    'https://%2a.b',
    'file:///',
  ].map((text) => [text, undefined]),
])('%s is read as %s', (text, origin) => {
  expect(Origin.safeParse(text).data).toBe(origin);
});

test.each([
  ['https://a.example.com', true],
  ['https://example.com', false],
  ['https://badexample.com', false],
  ['https://a.example.com.evil.test', false],
  ['https://a.example.com:8443', false],
  ['http://a.example.com', false],
])('%s within https://*.example.com is %s', (origin, within) => {
  expect(admits(['https://*.example.com'], origin)).toBe(within);
});

test('shared origins admit what both do, and joined ones what either does', () => {
  fc.assert(
    fc.property(limit, limit, page, (a, b, origin) => {
      expect(admits(sharedOrigins(a, b), origin)).toBe(admits(a, origin) && admits(b, origin));
      expect(admits(joinedOrigins([a, b]), origin)).toBe(admits(a, origin) || admits(b, origin));
    }),
  );
});

test('an edit that admits a new page widens, and is not in force while it waits', () => {
  fc.assert(
    fc.property(limit, limit, page, (before, after, origin) => {
      if (admits(before, origin) || !admits(after, origin)) return;
      expect(widens([rule(before)], [rule(after)])).toBe(true);
      expect(
        admits(narrowerOf(allowance(rule(before)), allowance(rule(after))).ruleOrigins.see, origin),
      ).toBe(false);
    }),
  );
});

test("a rule without origins does not free another rule's abilities", () => {
  const { ruleOrigins } = allowance(rule(undefined), rule(['https://a'], ['see', 'act']));
  expect(ruleOrigins).toEqual({ act: ['https://a'] });
});
