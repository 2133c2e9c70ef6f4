import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { setValue } from '../../host/session/actions/set-value.ts';
import { TypedText } from '../../host/session/actions/text/text-runs.ts';
import { type } from '../../host/session/actions/type.ts';
import { TextBuffer } from '../../native/mock/index.ts';
import { everyday, mockHost } from '../rig/mock-host.ts';
import { controlBy } from '../rig/ui-control.ts';

const twoLines = 'Do not ship\nuntil Friday';
const windows = (name) => `windows_computer_use_${name}`;
const literal = (text) => ({ kind: 'literal', text });
const value = (text) => ({ kind: 'value', text });

/** Enter sends from Customer and from Notes. */
async function start(tools = 'deskhand', can = [...everyday, 'clipboard']) {
  const host = mockHost({ allow: [{ app: 'order-form', can }] });
  const sent = [];
  for (const name of ['Customer', 'Notes']) {
    const field = host.form.control(name);
    field.onEnter = () => sent.push(field.text);
  }
  return { ...host, sent, agent: await host.agent({ tools }) };
}

const desktopId = async (agent, query) =>
  JSON.parse((await agent.ok(windows('find'), { query })).text).results[0].id;
const inUiControl = ({ agent, window }) => controlBy(agent, { window_handle: window });

/** Each set's way to aim at a control now, giving a function that sets its value later. */
const setters = {
  async deskhand({ agent, window }, name) {
    const ref = (await agent.ok('snapshot', { window })).ref(`"${name}"`);
    return (value) => agent.call('set_value', { window, ref, value });
  },
  async desktop({ agent }, name) {
    const elementId = await desktopId(agent, name);
    return (value) => agent.call(windows('set_value'), { elementId, value });
  },
  portmanteau:
    ({ agent, window }, title) =>
    (text) =>
      agent.call('automation_elements', {
        request: { operation: 'set_text', window_handle: window, title, text },
      }),
  async 'ui-control'(host, label) {
    const aim = await inUiControl(host).aim({ label });
    return (text) =>
      host.agent.call('ui_control__act', { action: 'set_text', window_handle: host.window, ...aim, text });
  },
};

/** Each way to type where the focus is. */
const typists = [
  ...[{}, { route: 'foreground' }, { route: 'background' }, { paste: true }].map((how) => [
    'deskhand',
    ({ agent, window }, text) => agent.call('type', { window, text, ...how }),
  ]),
  ...['clipboard', 'sendinput'].map((method) => [
    'desktop',
    ({ agent }, text) => agent.call(windows('type_text'), { text, method }),
  ]),
  [
    'portmanteau',
    ({ agent }, text) => agent.call('automation_keyboard', { request: { operation: 'type', text } }),
  ],
  ['automata', ({ agent }, text) => agent.call('input', { action: 'type_text', text })],
  [
    'ui-control',
    async (host, text) =>
      host.agent.call('ui_control__act', {
        action: 'type',
        window_handle: host.window,
        text,
        ...(await inUiControl(host).fresh()),
      }),
  ],
];

describe.each(Object.entries(setters))('setting a value in the %s set', (tools, aimAt) => {
  test('a one-line field refuses a line break', async () => {
    const host = await start(tools);
    expect((await (await aimAt(host, 'Customer'))(twoLines)).text).toContain('holds one line');
    expect(host.form.log).toEqual([]);
  });

  test('says when the field does not hold it', async () => {
    const host = await start(tools);
    host.form.change('Customer', { buffer: new TextBuffer('', 5) });
    expect((await (await aimAt(host, 'Customer'))('AB-123456')).text).toContain('does not hold the value');
  });

  test('a field that has been hidden gets nothing', async () => {
    const host = await start(tools);
    const set = await aimAt(host, 'Customer');
    host.form.change('Customer', { hidden: true });
    await set('Ann');
    expect(host.form.log).toEqual([]);
  });
});

test.each(typists)('typing in the %s set never sends half a message (%#)', async (tools, typeIn) => {
  const host = await start(tools);
  expect((await typeIn(host, twoLines)).text).toContain('holds one line');
  expect(host.form.log).toEqual([]);
  await typeIn(host, 'Ann\n');
  host.form.focusOn('Notes');
  await typeIn(host, twoLines);
  expect([host.sent, host.form.state.notes]).toEqual([['Ann'], twoLines]);
});

describe('a text in parts', () => {
  const run = ({ agent, window }, action, request) =>
    agent.session.call('test', {}, (call) => action(call, { window, ...request }));
  const at = (name) => ({ target: { selector: `[name=${name}]` } });

  test("keeps its own Tab and Enter, while a value's stay text", async () => {
    const host = await start();
    await run(host, type, { ...at('Notes'), text: [value('a\tb\n'), literal('\n')] });
    await run(host, type, { ...at('Customer'), text: [value('Ann'), literal('\t'), value('12')] });
    expect(host.sent).toEqual(['a\tb\n']);
    expect(host.form.state).toMatchObject({ customer: 'Ann', quantity: '12' });
  });

  test.each([
    ['a one-line field', (form) => form.focusOn('Customer')],
    ['a grid', (form) => form.focusOn('Products')],
    ['a window with no tree', (form) => (form.unavailable = 'It has none.')],
  ])("is refused, unsent, where a value's line break would be a key: %s", async (_where, prepare) => {
    const host = await start();
    prepare(host.form);
    for (const more of [{}, { keystrokes: true }, { paste: true }]) {
      const typing = run(host, type, { text: [literal('x'), value('a\n')], ...more });
      await expect(typing).rejects.toMatchObject({ code: 'invalid_request', inputSent: 'no' });
    }
    expect(host.form.log).toEqual([]);
  });

  test("a literal's line breaks are keys in a window with no tree", async () => {
    const host = await start();
    host.form.unavailable = 'It has none.';
    await run(host, type, { text: 'a\nb\nc' });
    expect(host.sent).toEqual(['a', 'ab']);
  });

  test('whatever the parts and the control, no key comes from a value, and no character is lost', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '\n', '\t') });
    const parts = fc.array(fc.record({ kind: fc.constantFrom('literal', 'value'), text }));
    const control = fc.record({ role: fc.constantFrom('edit', 'button', 'pane'), multiline: fc.boolean() });
    fc.assert(
      fc.property(parts, control, fc.boolean(), fc.boolean(), (given, field, tab, keystrokes) => {
        const kinds = given.flatMap(({ kind, text }) => [...text].map(() => kind));
        const typed = new TypedText(given, keystrokes);
        for (let start = 0; start < kinds.length;) {
          let next;
          try {
            next = typed.runAt(start, { ...field, name: '', can: [] }, { tab, lastLineBreak: true });
          } catch (error) {
            return error.code === 'invalid_request' && !field.multiline;
          }
          expect(next.text + (next.key ?? '')).toBe(typed.text.slice(start, next.end));
          if (next.key) expect(kinds[next.end - 1]).toBe('literal');
          if (!field.multiline) expect(next.text).not.toMatch(/[\t\n]/);
          start = next.end;
        }
        return true;
      }),
    );
  });

  test('the outcome tells a value that was cut short from one that could not be read back', async () => {
    const host = await start();
    host.form.change('Customer', { buffer: new TextBuffer('', 5) });
    const cut = await run(host, setValue, { ...at('Customer'), value: 'AB-123456' });
    host.form.unavailable = 'It has none.';
    const unread = await run(host, type, { text: 'x' });
    expect([cut.mismatch, unread.effect, unread.mismatch]).toEqual([
      { holds: 'AB-12', cutShort: true },
      'unverified',
      undefined,
    ]);
  });

  test('with focusFirst, the field has the focus afterwards', async () => {
    const host = await start();
    await run(host, type, { ...at('Quantity'), text: '2', focusFirst: true });
    expect([host.form.focus.name, host.form.state.quantity]).toEqual(['Quantity', '12']);
  });
});

test('a long value that fits no option gives a short error', async () => {
  const { agent, window } = await start();
  const { code, text } = await agent.call('set_value', {
    window,
    selector: '[name=Size]',
    value: 'x'.repeat(1e5),
  });
  expect([code, text.length < 8000]).toEqual(['not_found', true]);
});
