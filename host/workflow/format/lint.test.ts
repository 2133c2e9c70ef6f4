import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { checkWorkflow } from './load.ts';

const text = `name: post
params:
  - { name: keep, secret: true }
outputs:
  - { name: total }
anchors:
  app: { type: Root, process: ledger, selector: "*" }
phases:
  - name: fill
    mount: [app]
    steps:
      - intent: read
        action: { type: Extract, scope: app, selector: ">> text", key: total }
        expect: { type: Always }
      - intent: count
        action: { type: Eval, key: seen, expr: "seen + 1" }
        expect: { type: Always }
      - intent: enter
        once: true
        precondition: { type: EvalCondition, expr: "param.keep != 'yes'" }
        action: { type: SetValue, scope: app, selector: ">> edit", value: "{output.total}" }
        expect: { type: ElementHasText, scope: app, selector: ">> edit", pattern: { regex: "a{2}" } }
  - name: again
    flow_control: { condition: { type: Not, condition: { type: Always } }, go_to: fill }
`;
const check = (from, to) => {
  expect(text).toContain(from);
  return checkWorkflow({ yaml: text.replace(from, to), folder: '/nowhere' });
};

test('the file that these tests damage is clean', () => expect(check('', '').findings).toEqual([]));

test.each([
  ['once: true', 'Once: true', 19, /Did you mean "once"/],
  ['once: true', 'ocne: true', 19, /Did you mean "once"/],
  ['once: true', 'run_once: true', 19, /Did you mean "once"/],
  ['once: true', 'onFailure: continue', 19, /Did you mean "on_failure"/],
  ['once: true', 'retries: 0', 19, /Did you mean "retry"/],
  ['once: true', 'timeout_ms: 50', 19, /Did you mean "timeout"/],
  ['secret: true', 'secrets: true', 3, /Did you mean "secret"/],
  ['precondition:', 'preconditions:', 20, /Did you mean "precondition"/],
  ['precondition:', 'precond:', 20, /Did you mean "precondition"/],
  ['type: SetValue,', 'type: SetValue, once: true,', 21, /not known here.*belongs in a step/],
  ['type: SetValue,', 'type: SetValue, Once: true,', 21, /not known here.*belongs in a step/],
  ['mount: [app]', 'mount: [app]\n    retry: none', 11, /not known here.*"defaults", a step/],
  ['once: true', 'finally: true', 19, /not known here.*"phases"/],
  [
    '  - name: again',
    '  - name: again\n    precondition: { type: Always }',
    24,
    /cannot have "precondition"/,
  ],
  ['mount: [app]', 'mount: [app]\n    params: { keep: x }', 11, /cannot have "params"/],
  ['param.keep !=', 'param.kep !=', 20, /Unknown param "kep".*"keep"/],
  ['param.keep !=', 'keep !=', 20, /Nothing sets "keep".*param\.keep/],
  ["'yes'", 'yes', 20, /Nothing sets "yes".*single quotes/],
  ["'yes'", 'true', 20, /Write 'true'/],
  ['param.keep !=', 'totl !=', 20, /Nothing sets "totl".*"total"/],
  ['param.keep !=', 'output.seen !=', 20, /"seen" is a local/],
  ['param.keep !=', "output_count('totals') !=", 20, /Nothing sets "totals"/],
  ['param.keep !=', '{output.total} !=', 20, /has no value here/],
  ['{output.total}', '{output.totl}', 21, /Nothing sets "totl"/],
  ['{output.total}', '{outputs.total}', 21, /not a token.*\{output\.total\}/],
  ['{output.total}', '{ param.keep }', 21, /not a token.*\{param\.keep\}/],
  ['{output.total}', '{keep}', 21, /not a token.*\{param\.keep\}/],
  ['"{output.total}"', '!urgent now', 21, /tag.*in quotes/],
  ['">> edit", value', '">> [name={output.total}]", value', 21, /has no value here/],
  ['">> edit", value', '">> edit:visible", value', 21, /only :nth/],
  ['a{2}', '(a', 22, /not a regular expression/],
  ['key: total', 'key: "{param.keep}"', 13, /a name, in which a token is not replaced/],
  ['{ name: total }', '{ name: totals }', 5, /Nothing sets the output "totals"/],
  ['secret: true }', 'default: "{param.b}" }\n  - { name: b }', 3, /no value yet/],
  ['selector: "*"', 'selector: "* > dialog"', 7, /one step/],
  ['selector: "*"', 'selector: "*", parent: app', 7, /has no parent/],
  [text.slice(text.indexOf('phases:')), '', 1, /no phases/],
])('%j as %j is an error on line %i, with a suggestion', (from, to, line, message) => {
  const { flow, findings } = check(from, to);
  expect(flow).toBeUndefined();
  const errors = findings.filter((one) => one.severity === 'error' && one.line === line);
  expect(errors.map((one) => `${one.message} ${one.suggestion ?? ''}`)).toContainEqual(
    expect.stringMatching(message),
  );
});

test.each(['note', 'notes', 'comment', 'author', 'tags', 'ticket', 'owner', 'todo', 'x-team', 'description'])(
  'a key of the author’s own, such as %s, only warns',
  (key) => {
    for (const place of ['once: true', 'mount: [app]', 'name: post']) {
      const indent = ' '.repeat(text.indexOf(place) - text.lastIndexOf('\n', text.indexOf(place)) - 1);
      const { flow, findings } = check(place, `${place}\n${indent}${key}: x`);
      expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
      expect(flow).toBeDefined();
    }
  },
);

test('a name may come from a subflow, which must not count on a launch of its own', () => {
  const folder = temporaryHome();
  const findingsWith = (subflow, more = '') => {
    writeFileSync(path.join(folder, 'sub.yaml'), subflow);
    const yaml = `name: main\n${more}phases:
  - { name: call, subflow: sub.yaml, params: { keep: x } }
  - { name: loop, flow_control: { condition: { type: EvalCondition, expr: total == seen }, go_to: call } }`;
    return checkWorkflow({ yaml, folder }).findings.map(({ message }) => message);
  };
  expect(findingsWith(text)).toEqual(['Nothing sets "seen".']);
  const launch = 'launch: { exe: ledger, wait: new_window }\n';
  expect(findingsWith(launch + text)).toContainEqual(expect.stringMatching(/"launch" is not run/));
  expect(findingsWith(launch + text, launch)).toHaveLength(1);
});
