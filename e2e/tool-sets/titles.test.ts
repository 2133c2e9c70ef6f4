import { describe, expect, test } from 'vitest';
import { everyday, mockHost } from '../rig/mock-host.ts';
import { bridgeIn } from '../rig/ui-control.ts';

const TITLE = 'Re: Your diagnosis';

/** The person's mail is in front, and two more windows are open. No rule covers any of them. */
function privateDesk(options = {}) {
  const host = mockHost({ allow: [], promptWaitMs: 30, ...options });
  host.desktop.openWindow({ app: 'notes', title: 'Shopping' });
  return { ...host, mail: host.desktop.openWindow({ app: 'mail', title: TITLE }) };
}

const dsh = (name) => `windows_computer_use_${name}`;
const request = (operation, more = {}) => ({ request: { operation, ...more } });

describe('without `see`, a list gives the application and no title', () => {
  test.each([
    ['deskhand', 'list_windows', {}],
    ['desktop', dsh('list_windows'), {}],
    ['desktop', dsh('health'), {}],
    ['portmanteau', 'automation_windows', request('list')],
    ['portmanteau', 'automation_windows', request('get_active')],
    ['automata', 'desktop', { action: 'list_windows' }],
    ['automata', 'app', { action: 'list_taskbar' }],
  ])('%s: %s %j', async (tools, tool, args) => {
    const blind = privateDesk({ allow: [{ app: 'mail', can: ['act', 'input', 'window'] }] });
    const { text } = await (await blind.agent({ tools })).ok(tool, args);
    expect(text).toContain('mail');
    expect(text).not.toMatch(/diagnosis|Shopping/);
    expect(blind.operator.state.prompts).toEqual([]);

    const seeing = privateDesk({ allow: [{ app: 'mail', can: ['see'] }] });
    const shown = (await (await seeing.agent({ tools })).ok(tool, args)).text;
    expect([shown.includes(TITLE), shown.includes('Shopping')]).toEqual([true, false]);
  });

  test('and the place', async () => {
    const { agent, mail } = privateDesk();
    const { x, y, width, height } = mail.bounds;
    expect((await (await agent()).ok('list_windows')).text).toContain(
      `${mail.handle} mail [${width}x${height} at ${x},${y}]`,
    );
  });
});

test('no other reply or refusal names a window or its dialog', async () => {
  const { agent, desktop, mail } = privateDesk({
    allow: [{ app: '*', can: ['act', 'input', 'window', 'launch'] }],
  });
  const { call } = await agent();
  const window = mail.handle;
  const replies = [
    await call('request_access', { task: 'Tidy', apps: ['mail'], can: ['input'] }),
    await call('launch', { app: 'order-form' }),
    await call('window', { window, action: 'activate' }),
    await call('press', { window, keys: 'tab' }),
    await call('type', { window, text: 'x' }),
  ];
  desktop.openWindow({ owner: mail, kind: 'dialog', modal: true, title: `Delete "${TITLE}"?` });
  replies.push(
    await call('menu', { window, path: ['File'] }),
    await call('type', { window, text: 'x' }),
    await call('scroll', { window, dy: 1 }),
  );
  const theirs = await agent({ tools: 'portmanteau' });
  const point = { x: mail.bounds.x + 1, y: mail.bounds.y + 1 };
  replies.push(
    await theirs.call('automation_mouse', request('click', { ...point, window_handle: window })),
    await theirs.call('automation_keyboard', request('type', { text: 'x' })),
    await theirs.call('automation_windows', request('title', { handle: window })),
    await (await agent({ tools: 'desktop' })).call(dsh('activate_window'), { nativeWindowHandle: window }),
  );
  expect(replies.map(({ text }) => text).join('\n')).not.toMatch(/diagnosis|Order Form/i);
});

const lookups = {
  'desktop: a tree': (title) => ['desktop', dsh('accessibility_tree'), { windowTitle: title }],
  'desktop: activating': (title) => ['desktop', dsh('activate_window'), { windowTitle: title }],
  'desktop: a wait': (title) => ['desktop', dsh('wait_for'), { windowTitle: title, timeoutMs: 100 }],
  'portmanteau: find': (title) => [
    'portmanteau',
    'automation_windows',
    request('find', { title, partial: true }),
  ],
  'portmanteau: a wait': (title) => [
    'portmanteau',
    'automation_system',
    request('wait_for_window', { title, exact_match: false, timeout: 0.1 }),
  ],
  'automata: a tree': (title) => ['automata', 'desktop', { action: 'element_tree', title }],
  'automata: a tree of one program': (title) => [
    'automata',
    'desktop',
    { action: 'element_tree', process: 'mail', title },
  ],
  'automata: focus': (button) => ['automata', 'app', { action: 'focus', button }],
  'ui-control: a scope': (title, { handle }) => [
    'ui-control',
    'ui_control__snapshot',
    { window_handle: handle, window_title: title },
  ],
  'ui-control: a policy': (title, { handle }) => [
    'ui-control',
    'ui_control__snapshot',
    { window_handle: handle, policy: { allowed_window_titles: [title] } },
  ],
};

describe.each(Object.keys(lookups))('a request by title (%s)', (name) => {
  async function asking(title, options?) {
    const host = privateDesk(options);
    const [tools, tool, args] = lookups[name](title, host.mail);
    const agent = await host.agent({ tools });
    return { ...host, ask: async () => (await agent.call(tool, args)).text.replaceAll(title, 'TITLE') };
  }

  test('is answered alike whether it fits or not, until the operator allows it', async () => {
    const heard = async (title) => {
      const { ask, answer } = await asking(title);
      const waiting = await ask();
      await answer('deny');
      return [waiting, await ask()];
    };
    const [fits, misses] = [await heard('diagnosis'), await heard('promotion')];
    expect(fits).toEqual(misses);
    expect(fits).toEqual([expect.stringMatching(/not answered yet/), expect.stringMatching(/denied this/)]);
  });

  test('works at first use, with one prompt that shows the window', async () => {
    const { ask, answer, mail, operator } = await asking('diagnosis', { promptWaitMs: 10_000 });
    const reply = ask();
    expect((await answer('allow')).targets).toMatchObject([{ window: { handle: mail.handle } }]);
    expect(await reply).not.toMatch(
      /"ok": false|"success":false|"status": ?"error"|timedOut|^\w+: .*\nnext:/,
    );
    expect(operator.state.prompts).toEqual([]);
  });
});

test('a title that no window has is told so once the operator allows that', async () => {
  const { agent, answer, operator } = privateDesk({ promptWaitMs: 10_000 });
  const reply = (await agent({ tools: 'automata' })).call('desktop', {
    action: 'element_tree',
    title: 'promotion',
  });
  expect(await answer('allow')).toMatchObject({ text: 'promotion', targets: [] });
  expect((await reply).text).toContain('No window fits');
  expect(operator.state.sessions[0].grants).toEqual([]);
});

test('a title that may be seen asks nobody, whatever else is open', async () => {
  const { agent, operator } = privateDesk({ allow: [{ app: 'notes', can: everyday }] });
  const { ok } = await agent({ tools: 'desktop' });
  expect((await ok(dsh('activate_window'), { windowTitle: 'shop' })).text).toContain('Shopping');
  expect((await ok(dsh('wait_for'), { windowTitle: 'Save changes', appear: false })).text).toContain(
    '"found": false',
  );
  expect(operator.state.prompts).toEqual([]);
});

test("the bridge does not tell whether a session's title fits", async () => {
  const opened = async (title) => {
    const host = privateDesk();
    const bridge = await bridgeIn(host.engine);
    return (await bridge.open({ window_handle: host.mail.handle, window_title: title })).opened.code;
  };
  expect([await opened('diagnosis'), await opened('promotion')]).toEqual([
    'approval_pending',
    'approval_pending',
  ]);
});

describe("an agent's workflow", () => {
  const step = (expect) => ({
    intent: 'Look',
    action: { type: 'NoOp' },
    expect,
    timeout: '50ms',
    retry: 'none',
  });
  const flow = (anchor, expect = { type: 'Always' }) => ({
    action: 'run',
    yaml: JSON.stringify({
      name: 'look',
      defaults: { timeout: '50ms' },
      anchors: { it: { type: 'Root', ...anchor } },
      phases: [{ name: 'look', mount: ['it'], steps: [step(expect)] }],
    }),
  });
  const notes = { process: 'notes', selector: '*' };
  const titled = (title, more) => ({ type: 'WindowWithAttribute', title: { contains: title }, ...more });
  const flows = {
    'an anchor': (title) => flow({ selector: `[name~=${title}]` }),
    'an anchor in a program that it may not see': (title) =>
      flow({ process: 'mail', selector: `[name~=${title}]` }),
    'a condition': (title) => flow(notes, titled(title)),
    'a condition on that program': (title) => flow(notes, titled(title, { process: 'mail' })),
  };

  test.each(Object.keys(flows))('learns no title by %s', async (name) => {
    const heard = async (title) => {
      const { agent } = privateDesk({ allow: [{ app: 'notes', can: everyday }] });
      const { text, isError } = await (await agent()).call('workflow', flows[name](title));
      expect([isError, text.includes('Your'), text.includes('has errors')]).toEqual([true, false, false]);
      return text
        .replaceAll(title, 'TITLE')
        .replace(/^\s*(run|frame|- workflow): .*$/gm, '')
        .replace(/\/.*policy.yaml/, '');
    };
    expect(await heard('diagnosis')).toBe(await heard('promotion'));
  });

  test.each(['an anchor', 'a condition on that program'])(
    'asks the operator for %s, and then works',
    async (name) => {
      const { agent, answer, engine } = privateDesk({ allow: [{ app: 'notes', can: everyday }] });
      engine.authority.protection.addConsole([1]);
      const reply = (await agent()).ok('workflow', flows[name]('diagnosis'));
      await answer('allow');
      expect((await reply).text).toContain('status: completed');
    },
  );
});
