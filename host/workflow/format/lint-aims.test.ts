import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteValue } from '../../selector/index.ts';
import { checkWorkflow } from './load.ts';

const workflow = (action, more = '') => `name: sum
anchors:
  app: { type: Root, process: calculator, selector: "*" }
  pad: { type: Stable, parent: app, selector: ">> group[name=Keys]" }
phases:
  - name: press
    mount: [app, pad]
    steps:
      - intent: press
        action:${action}
        expect: { type: Always }
${more}`;
const inBraces = (selector, scope = 'app') => ` { type: Click, scope: ${scope}, selector: ${selector} }`;
const onLines = (selector) =>
  `\n          type: Click\n          scope: app\n          selector: ${selector}`;
const check = (yaml) => checkWorkflow({ yaml, folder: '/nowhere' });

/** The text with the first finding's fix in it, as the editor puts it there. */
function fixed(yaml) {
  const [{ line, col, end_col: end, fix, source }] = check(yaml).findings;
  return yaml
    .split('\n')
    .with(line - 1, source.slice(0, col - 1) + fix + source.slice(end - 1))
    .join('\n');
}
const actionIn = (yaml) => check(yaml).flow.workflow.phases[0].steps[0].action;

test.each([
  ['"button[name=9]"', 'app', '', 'error'],
  ['"[role=push button][name=9]"', 'app', '', 'error'],
  ['"table > data item"', 'app', '', 'error'],
  ['"button[name=9]"', 'app', '        on_failure: continue', 'warning'],
  ['"button[name=9]"', 'pad', '', 'warning'],
])('%s in %s lacks its ">>"', (selector, scope, more, severity) => {
  const yaml = workflow(inBraces(selector, scope), more);
  expect(check(yaml).findings).toMatchObject([
    { severity, line: 10, message: expect.stringMatching(/itself, which is no /) },
  ]);
  expect(check(fixed(yaml)).findings).toEqual([]);
  expect(actionIn(fixed(yaml)).selector).toBe(`>> ${JSON.parse(selector)}`);
});

test('so do a value for the window itself, and an anchor below a window', () => {
  const set = workflow(' { type: SetValue, scope: app, selector: "[name=Total]", value: 9 }');
  const anchor = workflow(inBraces('"*"')).replace('>> group', 'table');
  expect([set, anchor].flatMap((yaml) => check(yaml).findings)).toMatchObject([
    { severity: 'warning', fix: '">> [name=Total]"' },
    { severity: 'warning', fix: '">> table[name=Keys]"' },
  ]);
});

test.each([
  ['"*"', 'app'],
  ['"[name^=Calc]"', 'app'],
  ['"window >> button"', 'app'],
  ['"frame > button"', 'app'],
  ['"[role=button|dialog]"', 'app'],
  ['"group > button"', 'pad'],
])('%s can mean the scope %s', (selector, scope) => {
  expect(check(workflow(inBraces(selector, scope))).findings).toEqual([]);
});

test('a percentage that looks like a fraction is warned of, unless it was measured', () => {
  const at = (x, y, more?) =>
    workflow(` { type: ClickAt, scope: app, selector: "*", kind: left, x_pct: ${x}, y_pct: ${y} }`, more);
  const fixes = (yaml) => check(yaml).findings.map(({ severity, fix }) => `${severity} ${fix}`);
  expect(fixes(at(0.5, 0.07))).toEqual(['warning 50', 'warning 7']);
  expect(actionIn(fixed(at(0.5, 50)))).toMatchObject({ x_pct: 50, y_pct: 50 });
  expect([at(0, 100), at(1, 50.5), at(0.8, 43, '        pixels: true')].flatMap(fixes)).toEqual([]);
  const path = '[{ x_pct: 10, y_pct: 10 }, { x_pct: 0.9, y_pct: 10 }]';
  expect(fixes(workflow(` { type: Drag, scope: app, selector: "*", path: ${path} }`))).toEqual([
    'warning 90',
  ]);
});

test.each([
  ['>> [role=button][name=9]', '>> [role=button][name=9]'],
  ['> button', '> button'],
  ['*:first', '*:first'],
  ['*', '*'],
  ['[name=Calculator]', '[name=Calculator]'],
  ['window >> button[name=Order #1]', 'window >> button[name=Order #1]'],
  ['window >> edit[name=To: whom]', 'window >> edit[name=To: whom]'],
  [`>> [name="Ann's, {x}"]`, `>> [name="Ann's, {x}"]`],
  ['">> [name="Ship to:"]"', '>> [name="Ship to:"]'],
  ["'>> [name=Ann's]'", ">> [name=Ann's]"],
])('pasted after "selector:", %s gets the advice to quote it', (pasted, selector) => {
  for (const yaml of [inBraces, onLines].map((write) => workflow(write(pasted)))) {
    expect(check(yaml).findings).toMatchObject([
      { severity: 'error', suggestion: expect.stringMatching(/^Put it in quotes: '/) },
    ]);
    expect(actionIn(fixed(yaml)).selector).toBe(selector);
  }
});

test('the advice is right for any name', () => {
  const name = fc.string({ minLength: 1, unit: fc.constantFrom(...`ab :,#'"]}\\|>*&é`) });
  const property = fc.property(name, fc.constantFrom(inBraces, onLines), (text, write) => {
    const selector = `>> [role=button][name=${quoteValue(text)}]`;
    expect(actionIn(fixed(workflow(write(selector)))).selector).toBe(selector);
  });
  fc.assert(property, { numRuns: 60 });
});

test('another mistake is not put down to a selector that YAML reads well', () => {
  const yaml = workflow(onLines('window >> button[name=9] # nine'), '        once: [');
  expect(check(yaml).findings).toMatchObject([{ message: expect.stringMatching(/Flow sequence/) }]);
});

test('a backslash that YAML has turned into a tab is warned of', () => {
  const { findings } = check(workflow(inBraces(String.raw`">> [name=C:\temp]"`)));
  expect(findings).toMatchObject([
    { severity: 'warning', suggestion: expect.stringMatching(/single quotes/) },
  ]);
});

test('a no-break space that was pasted in is named', () => {
  const { findings } = check(workflow(inBraces('"*"')).replace('name: sum', 'name:\u00a0sum'));
  expect(findings[0].suggestion).toMatch(/^Line 1 has a no-break space/);
});
