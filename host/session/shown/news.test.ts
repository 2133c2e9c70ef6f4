import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { MockControl } from '../../../native/mock/mock-control.ts';

const control = (role, name, more = {}) =>
  new MockControl({ role, name, box: { x: 10, y: 40, width: 80, height: 20 }, ...more });

/** A window with `controls`, and a button that does `effect`. */
async function scene(controls, effect = (_window) => {}) {
  const host = mockHost();
  const shown = host.desktop.openWindow({ app: 'order-form', title: 'Scene' });
  const box = { x: 10, y: 10, width: 80, height: 20 };
  shown.add(control('button', 'Go', { box, onInvoke: () => effect(shown) }), ...controls);
  const agent = await host.agent();
  const call = (tool, args) => agent.ok(tool, { window: shown.handle, ...args });
  await call('snapshot');
  const click = async () => (await call('click', { selector: 'button[name=Go]' })).text;
  return { shown, call, click };
}

const linesAfter = (text, heading) =>
  text
    .split(`${heading}\n`)[1]
    .replace(/ \[ref=e\d+\]/g, '')
    .split('\n');

test('a new dialog comes first and whole, and cells that change alike are counted', async () => {
  const cells = Array.from({ length: 300 }, (_, row) => control('data item', `A${row}`));
  const { click } = await scene(cells, (shown) => {
    for (const cell of cells) cell.enabled = false;
    const dialog = shown.openDialog('Data Bar', 'Choose', { OK() {} });
    dialog.add(...cells.slice(0, 120).map(({ name }) => control('button', `Colour of ${name}`)));
  });
  const lines = linesAfter(await click(), 'changes:');
  expect(lines[0]).toContain('+ dialog "Data Bar"');
  expect(lines).toContain('  - button "Colour of A119"');
  expect(lines.at(-1)).toBe('~ 298 more of data item: enabled → disabled');
});

test('a change says what it was: the target first, then messages, then other controls', async () => {
  const controls = [control('button', 'Save', { enabled: false }), control('text', 'Unsaved')];
  const { click } = await scene(controls, (shown) => {
    shown.change('Save', { enabled: true });
    shown.change('Unsaved', { name: 'Checked' });
    shown.change('Go', { name: 'Again' });
  });
  expect(linesAfter(await click(), 'changes:')).toEqual([
    '~ button "Again" [focused] (was "Go")',
    '~ text "Checked" (was "Unsaved")',
    '~ button "Save" (disabled → enabled)',
  ]);
});

test('a list that is sorted gives its new order', async () => {
  const children = ['Cook', 'Pilot', 'Baker'].map((name) => control('list item', name));
  const { click } = await scene([control('list', 'Jobs', { children })], () => children.reverse());
  expect(linesAfter(await click(), 'changes:')).toEqual([
    '~ list "Jobs" (new order: "Baker", "Pilot", "Cook")',
  ]);
});

test('what came late is told once, apart from the next action, and a clock is not', async () => {
  const { shown, click } = await scene([control('text', 'It is 10:15')]);
  shown.add(control('text', 'Not booked'));
  shown.change('It is 10:15', { name: 'It is 10:16' });
  expect(linesAfter(await click(), 'before this action:')).toEqual(['+ text "Not booked"']);
  expect(await click()).not.toContain('Not booked');
});

test('what a field showed before it became a password field is not repeated', async () => {
  const field = control('edit', 'Key', { value: 'hunter2' });
  const { click } = await scene([field], () => (field.password = true));
  expect(linesAfter(await click(), 'changes:')).toEqual(['~ edit "Key" [password]']);
});

test.each([{ selector: 'text[name=$361.50]' }, { text: 'is $361.50' }])(
  'direction marks do not count for %j',
  async (search) => {
    const { call } = await scene(
      ['\u2066$361.50\u2069', 'It is \u200e$361.50'].map((name) => control('text', name)),
    );
    expect((await call('wait_for', { ...search, timeout_ms: 0 })).text).toMatch(/^visible: text/);
  },
);
