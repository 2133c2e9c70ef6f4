import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withRules } from './policy-edit.ts';
import { parsePolicy } from './policy-file.ts';

const byHand = `# Mine.
version:   1

allow:
    # The editor.
    -   app: "mousepad"    # quoted
        can: [ see,act ]
        # actions_per_minute: 10
        record: True

    # - app: gimp
    #   can: [see]

    -   client: 'cursor'
        app: calc
        can:
          - see   # always
          # - exec
          - input
    - {app: x, can: [see], actions_per_minute: 0x10}  # flow
    # - app: last
# The end.
`;

const styles = {
  byHand,
  crlf: byHand.replaceAll('\n', '\r\n'),
  'no last line break': 'version: 1\nallow:\n- app: a\n  can: [see] # why',
  json: '{\n  "version": 1,\n  "allow": [\n    {"app": "a", "can": ["see"], "record": true},\n    {"app": "b", "can": ["act"]}\n  ]\n}\n',
  flow: 'version: 1\nallow: [\n  # one\n  {app: a, can: [see]},\n  # {app: c, can: [see]},\n  {client: c, app: b, can: [act]},\n]\n',
  anchors:
    'version: 1\nallow:\n  - &base\n    app: a\n    can: &usual [see, act]\n  # second\n  - app: b\n    can: *usual\n  - <<: *base\n    client: c\n  - *base\n',
  'only comments': '# version: 1\n# allow:\n#   - app: a\n',
  'all commented out': 'version: 1\nallow:\n#  - app: a\n#    can: [see]\n',
  'an empty list': 'allow: [] # none yet\nversion: 1\n',
  'a null': 'version: 1\nallow: ~\n',
  'no list': '---\nversion: 1\n# later\n...\n',
  'a bare flow': '{version: 1}',
  'an empty document': '---\n# nothing\n',
  'a dash alone':
    'version: 1\nallow:\n  -\n    # inner\n    name: |\n      two\n      lines\n    app: a\n    can: [see]\n    pixels_only:\n      ttl_minutes: 5\n',
  empty: '',
};

const rulesOf = (text) => parsePolicy(text).rules;

test('only what differs is changed', () => {
  const [editor, calc, flow] = rulesOf(byHand);
  expect(withRules(byHand, [editor, calc, flow])).toBe(byHand);
  expect(withRules(byHand, [editor, calc, flow, { app: 'new', can: ['see'] }])).toBe(
    byHand.replace('# flow\n', '# flow\n    - app: new\n      can: [see]\n'),
  );
  expect(
    withRules(byHand, [{ ...editor, record: false }, { ...calc, can: ['see', 'act', 'input'] }, flow]),
  ).toBe(byHand.replace('True', 'false').replace('          - input', '          - act\n          - input'));
  expect(withRules(byHand, [editor, calc])).toBe(byHand.replace(/.*# flow\n/, ''));
});

test.each(Object.entries(styles))(
  'any edit of a file with %s gives those rules, and keeps its comments',
  (_, text) => {
    const name = fc.constantFrom('a', '*', '010', 'x, y', 'a: b', '#c', 'two\nlines');
    const rule = fc.record(
      {
        app: name,
        can: fc.shuffledSubarray(['see', 'act', 'input'], { minLength: 1 }),
        client: name,
        record: fc.boolean(),
        pixels_only: fc.constantFrom({}, { allowed_actions: ['click'] }),
      },
      { requiredKeys: ['app', 'can'], noNullPrototype: true },
    );
    const edit = fc.tuple(fc.constantFrom('add', 'remove', 'change', 'replace'), fc.nat(4), rule);
    const comments = (from) => from.match(/^\s*#.*/gm)?.map((line) => line.trim()) ?? [];
    fc.assert(
      fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
        let saved = text;
        for (const [kind, at, other] of edits) {
          const rules = rulesOf(saved);
          const put = { add: [other], remove: [], change: [{ ...rules[at], ...other }], replace: [other] }[
            kind
          ];
          const wanted = rules.toSpliced(at, kind === 'add' ? 0 : 1, ...put);
          saved = withRules(saved, wanted);
          expect(parsePolicy(saved)).toEqual({ rules: wanted });
          expect(comments(saved)).toEqual(comments(text));
          if (text.includes('\r')) expect(saved).not.toMatch(/(?<!\r)\n/);
          if (text.startsWith('{\n')) expect(JSON.parse(saved).allow).toEqual(wanted);
        }
      }),
      { numRuns: 100 },
    );
  },
);
