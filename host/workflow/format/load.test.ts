import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { packageRoot } from '../../../native/helper/package-root.ts';
import { formatFinding } from './findings.ts';
import { workflowJsonSchema } from './schema.ts';
import { checkWorkflow, loadWorkflow } from './load.ts';

const text = `name: post
params:
  - name: amount
    default: 007.50
anchors:
  app: { type: Root, process: ledger, selector: "*" }
phases:
  - name: fill
    mount: [app]
    steps:
      - intent: enter the amount
        timeout: 1.5s
        action: { type: SetValue, scope: app, selector: ">> [id=Amt]", value: "{param.amount}" }
        expect: { type: ElementHasText, scope: app, selector: ">> [id=Amt]", pattern: { contains: 10 } }
`;
const check = (yaml) => checkWorkflow({ yaml, folder: '/nowhere' });

function folderWith(files) {
  const folder = temporaryHome();
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), content);
  return (name) => ({ file: path.join(folder, name) });
}
const calling = (...files) =>
  stringify({ name: 'x', phases: files.map((subflow, index) => ({ name: `p${index}`, subflow })) });

test('numbers stay as they were written', () => {
  const { flow, findings } = check(text);
  expect(findings).toEqual([]);
  expect(flow.workflow.params[0].default).toBe('007.50');
  expect(flow.workflow.phases[0].steps[0].expect.pattern).toEqual({ contains: '10' });
});

test('a file gives the same workflow and hash however it was saved', () => {
  const crlf = text.replaceAll('\n', '\r\n');
  const saved = {
    bom: `\uFEFF${crlf}`,
    little: Buffer.from(`\uFEFF${crlf}`, 'utf16le'),
    big: Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  };
  const input = folderWith({ ...saved, latin: Buffer.from(text.replace('enter', 'entrée'), 'latin1') });
  for (const name of Object.keys(saved)) {
    expect(loadWorkflow(input(name))).toMatchObject({
      hash: check(text).hash,
      flow: { workflow: check(text).flow.workflow },
    });
  }
  expect(checkWorkflow(input('latin')).findings).toMatchObject([
    { line: 11, suggestion: 'Save the file as UTF-8.' },
  ]);
});

test('a finding has its place, the marked line and a suggestion', () => {
  expect(check(text.replace('SetValue', 'SetValeu')).findings.map(formatFinding)).toEqual([
    [
      'error: "SetValeu" is not a known type.',
      '  --> <yaml>:13:25  (phases[0].steps[0].action.type)',
      '13 |         action: { type: SetValeu, scope: app, selector: ">> [id=Amt]", value: "{param.amount}" }',
      '   |                         ^^^^^^^^',
      '   = Did you mean "SetValue"?',
    ].join('\n'),
  ]);
});

test.each([
  ['name: post\n', '', 1, /"name" is missing/],
  ['name: post', 'version: 2\nname: post', 1, /newer Deskhand/],
  ['  - name: amount\n    default', '  amount', 2, /Expected a list, found a map/],
  ['type: Root', 'type: root', 6, /"root" is not a known type.*"Root"/],
  ['type: Root', 'type: Tab, parent: app', 6, /must be a Browser/],
  ['type: Root', 'type: Stable, parent: app', 6, /its own ancestor/],
  ['    mount: [app]\n', '\n', 13, /not mounted here.*mount: \[app\]/],
  ['mount: [app]', 'mount: [app, ap]', 9, /Unknown anchor "ap".*"app"/],
  ['mount: [app]', 'recovery: { handlers: [x] }', 9, /Unknown handler/],
  ['mount: [app]', 'flow_control: { condition: { type: Always }, go_to: fil }', 9, /Unknown phase "fil"/],
  ['mount: [app]', 'subflow: x.yaml', 10, /cannot also have "steps"/],
  ['phases:', 'phases:\n  - { name: fill, steps: [] }', 9, /Duplicate/],
  ['1.5s', '15', 12, /not a duration.*15s or 15ms/],
  ['timeout: 1.5s', 'retry: { fixed: { count: x, delay: 1s } }', 12, /Expected a number/],
  ['timeout: 1.5s', 'retry: always', 12, /not a known retry/],
  [
    'timeout: 1.5s',
    'precondition: { type: EvalCondition, expr: "1 +" }',
    12,
    /expression is wrong at column 4/,
  ],
  ['timeout: 1.5s', 'fallback: { type: BrowserEval, scope: app, expr: "1" }', 12, /needs a Tab anchor/],
  ['timeout: 1.5s', 'fallback: { type: PressKey, scope: app, selector: "*", key: "{entr}" }', 12, /"enter"/],
  ['timeout: 1.5s', 'intent: again', 12, /unique/],
  ['[id=Amt]", value', '[id=Amt", value', 13, /selector is wrong at column 4/],
  ['{param.amount}', '{param.amont}', 13, /Unknown param "amont".*"amount"/],
  ['{param.amount}', '{param.amount', 13, /unclosed/],
  ['"{param.amount}"', '{ param.amount: 1 }', 13, /in quotes/],
  ['"{param.amount}"', '{param.amount}', 13, /in quotes/],
  ['contains: 10', 'non_empty: false', 14, /needs a test/],
])('%j as %j is an error on line %i', (from, to, line, message) => {
  const { flow, findings } = check(text.replace(from, to));
  expect(flow).toBeUndefined();
  const said = findings
    .filter((finding) => finding.line === line)
    .map((finding) => `${finding.message} ${finding.suggestion}`);
  expect(said).toContainEqual(expect.stringMatching(message));
});

describe('limits', () => {
  const levels = (line) =>
    Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} ${line(`*a${n}`)}`).join('\n');
  test.each([
    ['an alias bomb', `a0: &a0 [x]\n${levels((alias) => `[${alias}, ${alias}]`)}`],
    ['a merge bomb', `a0: &a0 {x: y}\n${levels((alias) => `{<<: [${alias}, ${alias}]}`)}`],
    ['an alias of itself', 'name: &a [*a]'],
    ['deep nesting', `name: ${'['.repeat(200)}${']'.repeat(200)}`],
    ['lists 20,000 deep', `name: ${'['.repeat(20_000)}${']'.repeat(20_000)}`],
    ['block lists 20,000 deep', `name:\n  ${'- '.repeat(20_000)}x`],
    ['maps that are never closed', '{a: '.repeat(200_000)],
    ['a huge text', `name: ${'x'.repeat(1 << 20)}`],
  ])('%s', (_, yaml) =>
    expect(check(yaml).findings).toMatchObject([{ message: expect.stringMatching(/limit of/) }]),
  );

  test.each(['x', '{param.nobody}', '{output.nothing}'])('a selector of nearly 1 MB of %s', (piece) => {
    const { findings } = check(
      text.replace('[id=Amt]", value', `[id=${piece.repeat(1e6 / piece.length)}]", value`),
    );
    expect(findings.map(({ message }) => message)).toContainEqual(
      expect.stringMatching(/more than 10000 characters/),
    );
    expect(findings.length).toBeLessThan(50);
  });

  test('a cycle of subflows, and too many of them', () => {
    const wide = Object.fromEntries(
      Array.from({ length: 12 }, (_, n) => [
        `w${n}`,
        calling(...Array(5).fill(n < 11 ? `w${n + 1}` : 'end')),
      ]),
    );
    const input = folderWith({ a: calling('b'), b: calling('a'), end: text, ...wide });
    expect(() => loadWorkflow(input('a'))).toThrow(/cycle: a → b → a/);
    expect(() => loadWorkflow(input('w0'))).toThrow(/limit of 200/);
  });
});

test('a missing subflow is an error, and a changed one changes the hash', () => {
  const input = folderWith({ main: calling('sub') });
  expect(checkWorkflow(input('main')).findings).toMatchObject([{ severity: 'error' }]);
  expect(() => loadWorkflow(input('main'))).toThrow(/no file "sub"/);
  const hashes = [text, text.replace('1.5s', '2s')].map((content) => {
    writeFileSync(input('sub').file, content);
    return loadWorkflow(input('main')).hash;
  });
  expect(hashes[0]).not.toBe(hashes[1]);
});

test('any damage to a file gives a workflow or a placed error', () => {
  const edit = fc.tuple(
    fc.nat(text.length),
    fc.nat(12),
    fc.constantFrom('', ':', '- ', '{', ']', '\n', '*a', '~', '"', ' __proto__: 1\n'),
  );
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
      const { flow, findings } = check(
        edits.reduce((rest, [at, cut, put]) => rest.slice(0, at) + put + rest.slice(at + cut), text),
      );
      expect(!flow).toBe(findings.some(({ severity }) => severity === 'error'));
      for (const finding of findings) expect(formatFinding(finding)).toMatch(/--> <yaml>:[1-9]\d*:[1-9]/);
    }),
  );
});

test('the published JSON Schema is the parser’s', () => {
  const published = JSON.parse(
    readFileSync(path.join(packageRoot, 'assets', 'workflow.schema.json'), 'utf8'),
  );
  expect(published, 'run: deskhand check --schema > assets/workflow.schema.json').toEqual(
    workflowJsonSchema(),
  );
});

test('the library lints clean', () => {
  const folder = path.join(packageRoot, 'assets', 'workflows');
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.yaml'));
  expect(files.length).toBeGreaterThan(10);
  expect(files.flatMap((file) => checkWorkflow({ file: path.join(folder, file) }).findings)).toEqual([]);
});
