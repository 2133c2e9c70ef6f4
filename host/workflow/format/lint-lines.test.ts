import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { computing, invoices, storing } from '../../../e2e/rig/records.ts';
import { always, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { checkWorkflow } from './load.ts';

const findingsOf = (workflow, folder = '/') =>
  checkWorkflow({ yaml: JSON.stringify(workflow), folder }).findings.map(
    ({ severity, message, suggestion }) => `${severity}: ${message} ${suggestion}`,
  );
const inLines = (...steps) => ({ phases: { lines: { steps }, post: { steps: [] } } });

test('a workflow with lines and checkpoints passes', () => expect(findingsOf(invoices())).toEqual([]));

test.each([
  [inLines(...storing('{line.itme}')), /Unknown column of "lines" "itme".*"item"/],
  [inLines(computing('x', 'line.itme')), /Unknown column of "lines" "itme"/],
  [inLines(computing('x', 'item')), /Did you mean line\.item/],
  [inLines(...storing('{param.item}')), /Did you mean \{line\.item\}/],
  [inLines(...storing('{lines.item}')), /not a token.*\{line\.item\}/],
  [inLines(...storing('{row.item}')), /not a token.*\{line\.item\}/],
  [inLines(...storing('{item}')), /not a token.*\{line\.item\}/],
  [inLines(...storing('{line.item')), /unclosed/],
  [{ phases: { post: { steps: storing('{line.item}') } } }, /only in .* a phase with "for_each"/],
  [{ phases: { post: { steps: [computing('x', 'line.item')] } } }, /only in .* a phase with "for_each"/],
  [{ anchors: { row: { type: 'Stable', parent: 'form', selector: '>> [name={line.item}]' } } }, /only in/],
  [{ phases: { lines: { for_each: undefined, steps: [computing('items', '1')] } } }, /No phase goes through/],
  [{ lines: [], ...inLines() }, /declares no "lines"/],
  [{ lines: [{ name: 'item' }, { name: 'count' }, { name: 'Customer' }] }, /is also a param/],
  [{ lines: [{ name: 'item' }, { name: 'count' }, { name: 'item' }] }, /Duplicate name/],
  [{ phases: { post: { foreach: 'lines' } } }, /Did you mean "for_each"/],
  [{ phases: { post: { for_each: 'line' } } }, /No ExtractTable has the key "line".*"lines"/],
  [{ verify: [{ name: 'look', checkpoint: true, steps: [] }] }, /cannot be a checkpoint/],
  [
    {
      phases: {
        post: { steps: undefined, checkpoint: true, flow_control: { condition: always, go_to: 'head' } },
      },
    },
    /cannot have "checkpoint"/,
  ],
])('%j is an error', (more, message) =>
  expect(findingsOf(invoices(more))).toEqual([
    expect.stringMatching(new RegExp(`^error: .*${message.source}`)),
  ]),
);

test('a subflow has neither lines nor checkpoints', () => {
  const folder = temporaryHome();
  writeFileSync(
    path.join(folder, 'inner.yaml'),
    JSON.stringify(invoices({ phases: { lines: { checkpoint: false } } })),
  );
  const phases = [{ name: 'call', subflow: 'inner.yaml', params: { no: '1', customer: 'Ann' } }];
  expect(findingsOf({ name: 'outer', phases }, folder)).toEqual([
    expect.stringMatching(/^error: A subflow gets no lines/),
    expect.stringMatching(/^warning: .* no checkpoint/),
  ]);
});

test('in a workflow with no loop, {line.x} is the text that it was', async () => {
  const script = step({ type: 'Exec', command: 'node', args: ['-p', '[].map((line) => `${line.text}`)'] });
  expect(findingsOf(formWorkflow([script]))).toEqual([]);
  const { run, form } = workflowHost();
  await run(formWorkflow(storing('{line.text}'), { defaults: { timeout: '20s' } }));
  expect(form.state.customer).toBe('{line.text}');
});
