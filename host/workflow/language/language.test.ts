import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasCode, modifiers, namedKeys } from '../../contract/index.ts';
import { Variables } from './variables.ts';
import { bindSelector } from './bound-selector.ts';
import { parseDuration } from './duration.ts';
import { evaluate } from './expression.ts';
import { formatChord, parseKeys } from './keys.ts';
import { compileRegex, matchRegex } from './regex.ts';
import { fill, fillRegex, fillScript, literal } from './template.ts';

const variables = (params = {}) =>
  new Variables({ workflow: { params: [] }, folder: '/flows' }, params, { USER: 'ada' });
const pieces = [
  ...`'"\\{}[]()|>+ .*$\n`,
  '{param.x}',
  '{env.USER}',
  '{output.',
  'a',
  '1',
  '&&',
  '😀',
  '{ctrl}',
];
const tricky = fc.string({ unit: fc.constantFrom(...pieces) });

describe('expressions', () => {
  const scope = variables({ n: '7', name: 'Zoë' });
  scope.setLocal('both', 'local');
  for (const [key, value] of [
    ['both', 'first'],
    ['both', 'last'],
    ['lines', 'a\r\nb\nc\n'],
  ])
    scope.append(key, value);

  test.each([
    ['1 + 2 * 3 - -4', '11'],
    ['(param.n + 8) % 4.9', '3'],
    ['8 / 2', '4'],
    ['19.90 + 0.20', '20.1'],
    ["0.1 + 0.2 == 0.3 && '12345678901234567890' != '12345678901234567891'", 'true'],
    [
      '12345678901234567890123456789012345678901234567890 + 1',
      '12345678901234567890123456789012345678901234567891',
    ],
    ['1.005 * 1000', '1005'],
    ['round(1.005 * 100) / 100', '1.01'],
    ['2 / 3', '0.6666666666666666666666666666666667'],
    ['1 / 100000000000', '0.00000000001'],
    ['-0 * 1', '0'],
    ["'10.0.0.' + 1 + ',' + 2", '10.0.0.1,2'],
    ["'12e4567' == '12e4568'", 'false'],
    ["'a' + 1 + 2", 'a12'],
    ["'1.0' == 1 && 'a' != 'A' || 1 > 2", 'true'],
    ["unset + param.name + ''", 'Zoë'],
    ["both + local.both + output.both + output_count('both')", 'locallocallast2'],
    ["{param.n} + 1 + ' {param.name}\\'\\t'", "8 Zoë'\t"],
    ['round(-2.5) + round(2.5) * floor(1.9) + ceil(0.1) + min(1, 2) + max(1, 2)', '4'],
    ["strlen(trim(' é '))", '2'],
    [
      'split_lines(lines, 1) + split_lines(lines, -1) + split_lines(lines, -9) + split_lines(lines, 3)',
      'bca',
    ],
    ["path_join(dirname('/a/b.txt'), basename('/c/d.txt')) + dirname('x')", '/a/d.txt'],
    ["regex_match('GIT-2.exe', '(?i)^git-.+\\\\.exe$')", 'true'],
    [
      "regex_extract('no 42', '(\\\\d)\\\\d') + regex_extract('no 42', 'o') + regex_extract('a', 'b') + 'x'",
      '4ox',
    ],
    ["regex_replace('$1,200.50', '[^0-9.]', '') + 1", '1201.5'],
    ["regex_replace('Aa-a', '(?i)(a)', '$1')", '$1$1-$1'],
  ])('%s', async (source, value) => expect(String(await evaluate(source, scope.forTesting()))).toBe(value));

  test.each([
    ['1 < 2 < 3', /column 7: comparisons cannot be chained/],
    ['!x', /column 1: expected a value/],
    ['"a"', /column 1/],
    ["'a\\d'", /\\d is not an escape/],
    ['rond(1)', /no function "rond"/],
    ['min(1)', /takes 2 arguments/],
    ['(1', /expected "\)", found the end/],
    ["'a' < 1", /needs a number, but got "a"/],
    ['1 % 0.5', /by zero/],
    ["'1,200.50' + 5", /cannot add "1,200.50"/],
    ["'0,20' + '19,90 €'", /cannot add/],
    [`${'9'.repeat(10_001)} * 2`, /limit of 10000 digits/],
    [`regex_replace('${'a'.repeat(2000)}', '', '${'b'.repeat(2000)}')`, /longer than the limit/],
    ['1 > 2 && 1', /needs true or false/],
    ['('.repeat(5000), /limit of 1000 parts/],
  ])('refuses %.20s', (source, message) =>
    expect(evaluate(source, scope.forTesting())).rejects.toThrow(message),
  );

  test('sums and products of cents are those of whole numbers', () => {
    const cents = fc.bigInt({ min: 0n, max: 10n ** 60n });
    const decimal = (whole, places) =>
      String(whole)
        .padStart(places + 1, '0')
        .replace(new RegExp(`(?=\\d{${places}}$)`), '.')
        .replace(/\.?0*$/, '');
    return fc.assert(
      fc.asyncProperty(cents, cents, async (a, b) => {
        const of = (operator) =>
          evaluate(`${decimal(a, 2)} ${operator} ${decimal(b, 2)}`, scope.forTesting());
        expect([await of('+'), await of('*'), await of('<')]).toEqual([
          decimal(a + b, 2),
          decimal(a * b, 4),
          a < b,
        ]);
      }),
    );
  });

  test('any text gives a value or a clear error', () =>
    fc.assert(
      fc.asyncProperty(tricky, (source) =>
        evaluate(source, scope.forTesting()).then(
          () => true,
          (error) => hasCode(error, 'invalid_request'),
        ),
      ),
    ));

  test('a slow regular expression meets its limit, and the next one works', async () => {
    await expect(matchRegex(compileRegex('(a+)+$'), `${'a'.repeat(60)}!`)).rejects.toThrow(
      /limit of 1000 ms/,
    );
    expect(await matchRegex(compileRegex('\\A(?P<n>\\d+) of \\1\\z'), '3 of 3')).toEqual(['3 of 3', '3']);
  });
});

test('a value stays a value in text, selectors, expressions, patterns, keys and scripts', () =>
  fc.assert(
    fc.asyncProperty(tricky, async (x) => {
      const scope = variables({ x });
      const { lookup } = scope;
      expect(fill('<{param.x}>', lookup)).toBe(`<${x}>`);
      expect(fill(literal(x), lookup)).toBe(x);
      expect(bindSelector('>> [name={param.x}]', lookup).steps).toEqual([
        { combinator: '>>', climb: 0, predicates: [{ attribute: 'name', operator: '=', values: [x] }] },
      ]);
      expect(await evaluate("'<{param.x}>'", scope.forTesting())).toBe(`<${x}>`);
      expect(await evaluate('{param.x}', scope.forTesting())).toBe(x);
      expect(compileRegex(fillRegex('^<{param.x}>$', lookup)).test(`<${x}>`)).toBe(true);
      expect(parseKeys('<{param.x}', lookup)).toEqual([
        { text: '<' },
        ...(x ? [{ text: x, isValue: true }] : []),
      ]);
      expect(new Function(fillScript("return '{param.x}'", lookup))()).toBe(x);
    }),
  ));

test('a param can be an index, but only a whole number', () => {
  expect(bindSelector('> *:nth({param.x})', variables({ x: '2' }).lookup).steps[0].nth).toBe(2);
  expect(() => bindSelector('> *:nth({param.x})', variables({ x: '0) > *:nth(1' }).lookup)).toThrow(
    /not a whole number/,
  );
});

describe('keys', () => {
  const show = (text) =>
    parseKeys(text)
      .map((stroke) => stroke.text ?? `<${[...stroke.modifiers, stroke.key].join('+')}>`)
      .join('');
  test.each([
    ['{ENTER}{tab}{Esc}', '<enter><tab><escape>'],
    ['{ctrl}ab', '<ctrl+a>b'],
    ['{shift}(ab)(c)', '<shift+a><shift+b>(c)'],
    ['ctrl+shift+S', '<ctrl+shift+s>'],
    ['ctrl+enter', '<ctrl+enter>'],
    ['ctrl++', '<ctrl++>'],
    ['a+b{{}{}}', 'a+b{}'],
    ['{alt}', '<alt>'],
  ])('%s', (text, strokes) => expect(show(text)).toBe(strokes));

  test.each(['{entr}', '{enter', '{ctrl}(a', ''])('refuses %j', (text) =>
    expect(() => parseKeys(text)).toThrow(),
  );

  test('a chord is read back as it was written', () => {
    const key = fc.constantFrom(...namedKeys, ...'a7+({}é');
    fc.assert(
      fc.property(fc.subarray([...modifiers], { minLength: 1 }), key, (held, pressed) => {
        expect(parseKeys(formatChord(held, pressed))).toEqual([{ modifiers: held, key: pressed }]);
      }),
    );
  });
});

test('durations', () => {
  expect(['1.5s', '1m30s', '250 ms', '0', '2h'].map(parseDuration)).toEqual([
    1500, 90_000, 250, 0, 7_200_000,
  ]);
  for (const text of ['5', '', '-1s', '1s!', '1,5s', '8d'])
    expect(() => parseDuration(text), text).toThrow(/duration/);
});
