import { describe, expect, test, vi } from 'vitest';
import { everyday, mockHost } from '../../../e2e/rig/mock-host.ts';
import { type } from '../actions/type.ts';

const keys = { route: 'foreground' };
const submit = { selector: 'button[name=Submit]' };

async function start(options?) {
  const host = mockHost(options);
  return { ...host, newAgent: host.agent, agent: await host.agent() };
}

const pixelOf = (form, name) => ({ x: form.control(name).box.x + 5, y: form.control(name).box.y + 5 });
const inputOf = (window) => window.log.filter(({ kind }) => kind === 'input');

describe('fences', () => {
  test('the window is brought forward first, and typing ends where focus is lost', async () => {
    const { agent, window, form, desktop } = await start();
    const mail = desktop.openOrderForm({ app: 'mail' });
    desktop.afterChunk = () => void (form.state.customer.length >= 3 && mail.raise());
    const reply = await agent.call('type', { window, text: 'abcdefghij', ...keys });
    expect([reply.code, reply.field('input_sent')]).toEqual(['focus_lost', 'yes']);
    expect(reply.text).toContain(`typing ended after ${form.state.customer.length} of 10`);
    expect(mail.log).toEqual([]);
  });

  test.each([0, 1])(
    'a window that comes forward late, %i looks after ours, fails no click',
    async (looks) => {
      const { agent, window, form, desktop } = await start();
      const other = desktop.openOrderForm({ app: 'mail' });
      const { list } = desktop.windows;
      let left = looks;
      desktop.windows.list = (signal) => {
        if (form.info.active && left-- === 0) other.raise();
        return list(signal);
      };
      await agent.ok('click', { window, selector: '[name=Gift wrap]', route: 'foreground' });
      expect([form.state.giftWrap, other.log, left < 0]).toEqual([true, [], true]);
    },
  );

  test('a solid cover refuses the click; a click-through one does not', async () => {
    const { agent, window, form, desktop } = await start();
    desktop.cover(form, { clickThrough: true });
    await agent.ok('click', { window, ...submit, ...keys });
    const cover = desktop.cover(form, { title: 'Private title' });
    const reply = await agent.call('click', { window, ...submit, ...keys });
    expect([reply.code, reply.field('input_sent')]).toEqual(['target_covered', 'no']);
    expect(reply.text).not.toContain('Private title');
    expect([form.state.orders.length, cover.log]).toEqual([1, []]);
  });

  test('a drag ends where a window comes into its way', async () => {
    const { agent, window, form, desktop } = await start();
    let cover;
    desktop.afterChunk = () => void (cover ??= desktop.cover(form));
    const reply = await agent.call('drag', {
      window,
      selector: '[name=Discount]',
      to_selector: '[name=Notes]',
    });
    expect([reply.code, reply.field('input_sent')]).toEqual(['invalid_target', 'yes']);
  });

  test('a drag across a window that is not granted never starts', async () => {
    const { agent, window, form, desktop } = await start();
    const between = desktop.cover(form, { bounds: { ...form.boundsOf('Submit'), width: 400, height: 40 } });
    const reply = await agent.call('drag', {
      window,
      selector: '[name=Discount]',
      to_selector: '[name=Notes]',
    });
    expect(reply.code).toBe('invalid_target');
    expect([...inputOf(form), ...between.log]).toEqual([]);
  });

  test('nothing is done to a control behind a modal dialog', async () => {
    const { agent, window, form } = await start();
    await agent.ok('click', { window, selector: 'button[name=Reset]' });
    const [click, menu] = await Promise.all([
      agent.call('click', { window, ...submit }),
      agent.call('menu', { window, path: ['File', 'New'] }),
    ]);
    expect([click.code, menu.code, form.state.commands]).toEqual([
      'target_covered',
      'target_covered',
      ['Reset'],
    ]);
  });

  test('a replaced window is refused until the windows are listed again', async () => {
    const { agent, window, form, desktop } = await start({ allow: [{ app: '*', can: everyday }] });
    await agent.ok('list_windows');
    form.close();
    const other = desktop.openOrderForm({ handle: window, app: 'bank' });
    expect((await agent.call('click', { window, ...submit })).code).toBe('identity_changed');
    expect(other.log).toEqual([]);
    await agent.ok('list_windows');
    await agent.ok('click', { window, ...submit });
  });
});

describe('targets', () => {
  test('a point moves with its window, and is spent by an action or a resize', async () => {
    const { agent, window, form } = await start();
    const observe = async () => (await agent.ok('snapshot', { window, image: true })).field('observation');
    const point = { window, ...pixelOf(form, 'Submit'), observation: await observe() };
    form.move({ x: form.bounds.x + 300 });
    await agent.ok('batch', { steps: [0, 1].map(() => ({ tool: 'click', ...point })) });
    expect((await agent.call('click', point)).code).toBe('stale_observation');
    const observation = await observe();
    expect((await agent.call('click', { ...point, observation, x: 5000 })).code).toBe('invalid_target');
    form.move({ width: 700 });
    expect((await agent.call('click', { ...point, observation })).code).toBe('stale_observation');
    expect(form.state.orders).toHaveLength(2);
  });

  test('a point in a scaled image hits the right control', async () => {
    const { agent, window, form } = await start();
    form.move({ x: 0, y: 0, width: 2732 });
    const reply = await agent.ok('snapshot', { window, image: true });
    expect(reply.field('image')).toBe('1366x260');
    const { x, y } = pixelOf(form, 'Submit');
    await agent.ok('click', { window, x: x / 2, y: y / 2, observation: reply.field('observation') });
    expect(form.state.commands).toEqual(['Submit']);
  });

  test('a ref lasts while its control does', async () => {
    const { agent, window, form, desktop } = await start();
    const shown = await agent.ok('snapshot', { window });
    await agent.ok('click', { window, ref: shown.ref('"Coupon"') });
    await agent.ok('click', { window, ref: shown.ref('"Submit"') });
    form.change('Submit', { name: 'Delete' });
    expect((await agent.call('click', { window, ref: shown.ref('"Coupon"') })).text).toMatch(
      /^stale_observation: .* is gone/,
    );
    expect((await agent.call('click', { window, ref: shown.ref('"Submit"') })).text).toMatch(
      /has become button "Delete"/,
    );
    const twin = desktop.openOrderForm();
    expect((await agent.call('click', { window: twin.handle, ref: shown.ref('"Reset"') })).code).toBe(
      'invalid_target',
    );
    expect(form.state.commands).toEqual(['Coupon', 'Submit']);
  });

  test('a selector that fits several controls lists them, each with a selector that works', async () => {
    const { agent, window, form } = await start();
    const reply = await agent.call('click', { window, selector: 'button[name^=Re]' });
    expect([reply.code, form.log]).toEqual(['ambiguous', []]);
    await agent.ok('click', { window, selector: JSON.parse(/"Reset".* (".*")$/m.exec(reply.text)[1]) });
    expect(form.state.commands).toEqual(['Reset']);
  });

  test('an action waits for its control to be enabled', async () => {
    const { agent, window, form } = await start();
    const onprogress = ({ message }) =>
      message.includes('disabled') && form.change('Refund', { enabled: true });
    const reply = await agent.call('click', { window, selector: 'button[name=Refund]' }, { onprogress });
    expect([reply.code, form.state.commands]).toEqual([undefined, ['Refund']]);
  });
});

describe('sharing the desktop', () => {
  test('two agents that type at once never mix', async () => {
    const { agent, newAgent, form, desktop } = await start();
    const second = desktop.openOrderForm();
    desktop.afterChunk = () => new Promise(setImmediate);
    const [a, b] = ['a'.repeat(200), 'b'.repeat(200)];
    await Promise.all([
      agent.ok('type', { window: form.handle, text: a, ...keys }),
      (await newAgent()).ok('type', { window: second.handle, text: b, ...keys }),
    ]);
    expect([form.state.customer, second.state.customer]).toEqual([a, b]);
  });

  test('calls on one window run in the order they came', async () => {
    const { agent, window, form } = await start();
    await Promise.all(
      [...'abcdef'].map((text, n) => agent.ok('type', { window, text, ...(n % 2 ? keys : {}) })),
    );
    expect(form.state.customer).toBe('abcdef');
  });

  test('a hung application loses the lease, and delays no other', async () => {
    const { agent, newAgent, form, desktop } = await start();
    const second = desktop.openOrderForm();
    let wake;
    desktop.afterChunk = () => void (wake ??= desktop.hang(form));
    const stuck = agent.call('type', { window: form.handle, text: 'abc', ...keys });
    await vi.waitUntil(() => wake, 20_000);
    await (await newAgent()).ok('type', { window: second.handle, text: 'xyz', ...keys });
    wake();
    expect((await stuck).code).toBe('focus_lost');
    expect([form.state.customer, second.state.customer]).toEqual(['a', 'xyz']);
  });

  test('raw input waits for the person, then gives up; the accessibility route does not', async () => {
    const { agent, window, form, desktop } = await start();
    desktop.person({ type: 'button', down: true });
    await agent.ok('type', { window, text: 'a' });
    const refused = await agent.call('type', { window, text: 'b', ...keys });
    expect([refused.code, refused.field('input_sent')]).toEqual(['user_active', 'no']);
    const onprogress = () => desktop.person({ type: 'button', down: false });
    await agent.call('type', { window, text: 'c', ...keys }, { onprogress });
    expect(form.state.customer).toBe('ac');
  });

  test("keys never go into another application's open menu", async () => {
    const { agent, window, form, desktop } = await start();
    const mail = desktop.openOrderForm({ app: 'mail' });
    mail.expand(mail.control('File'), true);
    expect((await agent.call('type', { window, text: 'a', ...keys })).code).toBe('user_active');
    expect([...form.log, ...mail.log]).toEqual([]);
  });

  test.each(['cancels', 'exits'])('input ends when the client %s', async (how) => {
    const { agent, window, form, desktop, operator } = await start();
    const controller = new AbortController();
    desktop.afterChunk = async () => {
      await (how === 'exits' ? agent.close() : controller.abort());
      await new Promise(setImmediate);
    };
    const { feed } = agent.session;
    await expect(
      agent.call('type', { window, text: 'abcdef', ...keys }, { signal: controller.signal }),
    ).rejects.toThrow();
    await expect.poll(() => feed[0].error?.code).toBe('cancelled');
    expect([form.state.customer, operator.state.sessions.length]).toEqual(['a', how === 'exits' ? 0 : 1]);
  });

  test('input ends at the deadline of a call that its client has abandoned', async () => {
    const { agent, window, form } = await start();
    const text = 'a'.repeat(50_000);
    const request = { window, text, gapMs: 1, ...keys };
    const typing = agent.session.call('type', { timeoutMs: 1000 }, (call) => type(call, request));
    await expect(typing).rejects.toMatchObject({ code: 'timeout' });
    const typed = form.state.customer;
    await agent.ok('type', { window, text: '!', ...keys });
    expect(form.state.customer).toBe(`${typed}!`);
  });

  test('a desktop that goes away is reported, and work goes on when it returns', async () => {
    const { agent, window, desktop } = await start();
    desktop.setAvailable(false);
    expect((await agent.call('snapshot', { window })).code).toBe('desktop_unavailable');
    desktop.setAvailable(true);
    await agent.ok('snapshot', { window });
  });
});

describe('honest results', () => {
  test('a button that does nothing is unverified, even beside a ticking clock', async () => {
    const { agent, window, form } = await start();
    await agent.ok('snapshot', { window });
    const clock = form.control('Ready');
    const tick = () => form.change(clock.name, { name: `${clock.name}.` });
    tick();
    form.change('Submit', { onInvoke: tick });
    expect((await agent.ok('click', { window, ...submit })).field('effect')).toBe('unverified');
  });

  test('text that the application changes or drops is unverified, and is not sent again', async () => {
    const { agent, window, form } = await start();
    const { buffer } = form.control('Customer');
    const insert = buffer.insert.bind(buffer);
    buffer.insert = (text) => insert(text.toUpperCase());
    const reply = await agent.ok('type', { window, text: 'abc' });
    expect([reply.field('effect'), form.state.customer]).toEqual(['unverified', 'ABC']);
    expect(reply.field('note')).toContain('"ABC"');
  });
});
