import { expect, test } from 'vitest';
import schema from '../../../../assets/workflow.schema.json';
import { suggestionsAt } from './suggestions.ts';

const outline = { anchors: ['app', 'dialog'], handlers: [], phases: [{ name: 'fill' }] };
const start = `name: it's {odd
anchors:
  app: { type: Root, selector: "> [name=a, b: }]" } # type: [
phases:
  - name: fill
    steps:
      - intent: first
        action: { type: Menu, scope: app, path: [File, Save] }
        expect:
          type: Always
`;
function at(text) {
  const [before, after] = `${start}${text}`.split('|');
  return suggestionsAt(before, after, schema, outline);
}
const labels = (text) => at(text).map(({ label }) => label);

test.each([
  ['|', 'verify', 'name'],
  ['    |', 'finally', 'steps'],
  ['        |', 'once', 'expect'],
  ['      - |', 'expect', 'finally'],
  ['      - action: { type: SetValue, scope: app, | }', 'value', 'scope'],
  ['      - action:\n          type: ClickAt\n          |', 'x_pct', 'value'],
  ['      - action: { type: | }', 'Invoke', 'ElementFound'],
  ['      - expect: { type: AnyOf, conditions: [{ type: Always }, { type: |', 'DialogAbsent', 'Invoke'],
  ['      - expect: { type: ElementHasText, pattern: { |', 'contains', 'scope'],
])('at %j there is %s, and no %s', (text, offered, withheld) => {
  expect(labels(text)).toContain(offered);
  expect(labels(text)).not.toContain(withheld);
});

test.each([
  ['      - action: { | }', ['type']],
  ['      - action: { type: Click, scope: |', ['app', 'dialog']],
  ['    mount: [app, |]', ['app', 'dialog']],
  ['    mount:\n      - |', ['app', 'dialog']],
  ['    flow_control: { go_to: |', ['fill']],
  ['        once: |', ['true', 'false']],
  ['        on_failure: |', ['abort', 'continue']],
  ['      - intent: |', []],
])('at %j there is just %j', (text, offered) => expect(labels(text)).toEqual(offered));

test('an action comes with the keys that it needs, unless some are there', () => {
  const templateAt = (text) => at(text).find(({ label }) => label === 'SetValue').template;
  expect(templateAt('      - action: { type: | }')).toBe(
    'SetValue, scope: ${app}, selector: ">> ${}", value: "${}"',
  );
  expect(templateAt('      - action: { type: |, scope: app }')).toBeUndefined();
});
