import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { YamlText } from './yaml-text.ts';

function after(text, change) {
  const yaml = new YamlText(text);
  change(yaml);
  return yaml.text;
}

test.each([
  ['a:   old # why\nb: 1\n', 'a:   ">> x" # why\nb: 1\n'],
  ['{ a: "old", b: 1 }', '{ a: ">> x", b: 1 }'],
  ['a: >-\n  old\n\nb: 1', 'a: ">> x"\n\nb: 1'],
  ['a:\nb: 1', 'a: ">> x"\nb: 1'],
  ['{ b: 1, a: }', '{ b: 1, a: ">> x"}'],
  ['b: 1 # one\n\n# end\n', 'b: 1 # one\na: ">> x"\n\n# end\n'],
  ['a: &s old\nb: *s\n', 'a: &s ">> x"\nb: old\n'],
  ['b: &s old\na: *s\n', 'b: &s old\na: ">> x"\n'],
])('a value is set in %j, and nothing else changes', (text, result) => {
  expect(after(text, (yaml) => yaml.set(['a'], '>> x'))).toBe(result);
});

test('an alias stays one where all its places change', () => {
  const both = ['a', 'b'].map((key) => ({ path: [key], text: 'new' }));
  expect(after('a: &s old\nb: *s\n', (yaml) => yaml.replace(both))).toBe('a: &s new\nb: *s\n');
});

test('a change that a shared map would carry elsewhere is refused', () => {
  const yaml = new YamlText('a: &m { x: old }\nb: { <<: *m, y: 1 }\n');
  expect(() => yaml.replace([{ path: ['b', 'x'], text: 'new' }])).toThrow(/left as it is/);
  yaml.replace(['a', 'b'].map((key) => ({ path: [key, 'x'], text: 'new' })));
  expect(yaml.text).toBe('a: &m { x: new }\nb: { <<: *m, y: 1 }\n');
});

test.each([
  ['- a: 1\n  doubt: x\n  # next\n  b: 2\n', '- a: 1\n  # next\n  b: 2\n'],
  ['- a: 1\n  doubt: x # mine\n', '- a: 1\n   # mine\n'],
  ['- doubt: x\n  a: 1\n', '- \n  a: 1\n'],
  ['- a: 1\n  doubt: |\n    x\n    y\n- b\n', '- a: 1\n- b\n'],
  ['- { a: 1, doubt: x }', '- { a: 1 }'],
  ['- { doubt: x, a: 1 }', '- { a: 1 }'],
])('a key is removed from %j', (text, result) => {
  expect(after(text, (yaml) => yaml.remove([0, 'doubt']))).toBe(result);
});

test('any text goes into a list of any layout, and comes out again', () => {
  const text = fc.string({ minLength: 1, unit: fc.constantFrom(...`a0 :,#'"[}-\\|>*&\n\t\ufffd~`) });
  const layout = fc.record({
    collectionStyle: fc.constantFrom('block', 'flow'),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 30),
  });
  const step = (intent) => ({ intent, action: { type: 'NoOp' } });
  const property = fc.property(
    fc.array(text, { maxLength: 3 }),
    text,
    fc.nat(),
    layout,
    (old, added, n, options) => {
      const value = { name: 'x', phases: [{ steps: old.map(step), last: 'y' }] };
      const yaml = new YamlText(
        `# top\n${stringify(value, { ...options, indentSeq: options.indentSeq || !old.length, defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' })}# end\n`,
      );
      const index = old.length && 1 + (n % old.length);
      yaml.add(['phases', 0, 'steps', index], step(added));
      yaml.add(['params', 0], { name: added });
      expect(parse(yaml.text).phases[0].steps).toEqual(old.toSpliced(index, 0, added).map(step));
      yaml.remove(['phases', 0, 'steps', 0]);
      expect(parse(yaml.text)).toEqual({
        name: 'x',
        params: [{ name: added }],
        phases: [{ steps: old.toSpliced(index, 0, added).slice(1).map(step), last: 'y' }],
      });
      expect(yaml.text).toMatch(/^# top\n.*# end\n$/s);
    },
  );
  fc.assert(property, { numRuns: 150 });
});
