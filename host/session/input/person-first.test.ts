import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { click } from '../actions/click.ts';

const realKeys = { selector: 'edit[name=Customer]', route: 'foreground' };
const submit = { selector: 'button[name=Submit]' };

/** The person's own window is in front of the form, with a third between them. */
async function start() {
  const host = mockHost();
  const { desktop, window, engine } = host;
  const between = desktop.openOrderForm({ app: 'notes' });
  const theirs = desktop.openOrderForm({ app: 'mail' });
  const agent = await host.agent();
  const key = (name = 'x') => {
    for (const down of [true, false]) desktop.person({ type: 'key', key: name, down, modifiers: [] });
  };
  const signal = new AbortController().signal;
  const desk = async () => {
    const all = await desktop.windows.list(signal);
    const active = all.find((one) => one.active).handle;
    return { active, stack: all.map(({ handle }) => handle), pointer: await desktop.input.pointer(signal) };
  };
  return {
    ...host,
    between,
    theirs,
    key,
    desk,
    asTheyLeftIt: await desk(),
    call: (tool, args = {}) => agent.call(tool, { window, ...args }),
    agent,
    keepTyping() {
      key();
      const timer = setInterval(key, 200);
      onTestFinished(() => clearInterval(timer));
      return () => clearInterval(timer);
    },
    /** They have been at the desk, and quiet for long enough. */
    pausing() {
      const { person } = engine.desktops.main;
      vi.spyOn(person, 'isPresent', 'get').mockReturnValue(true);
    },
  };
}

describe('beside a person who keeps typing', () => {
  test('real input is refused with nothing sent, and the console shows the wait', async () => {
    const { call, keepTyping, form, desk, asTheyLeftIt, operator } = await start();
    const waits = () => operator.state.sessions[0].steps.map((step) => step.waitingForPerson);
    keepTyping();
    const pressing = call('press', { keys: 'f9' });
    await expect.poll(waits, { timeout: 10_000 }).toEqual([true]);
    const reply = await pressing;
    expect([reply.code, reply.field('input_sent'), form.log]).toEqual(['user_active', 'no', []]);
    expect(await desk()).toEqual(asTheyLeftIt);
    await expect.poll(waits).toEqual([undefined]);
  });

  test('an automatic call does what it would under act alone, and says why', async () => {
    const { call, keepTyping, form } = await start();
    keepTyping();
    const reply = await call('click', { selector: 'edit[name=Notes]' });
    expect(reply.field('route')).toBe('semantic');
    expect(reply.text).toContain('The person is typing');
    expect([form.focus.name, form.log.filter(({ kind }) => kind === 'input')]).toEqual(['Notes', []]);
  });

  test('a call with no deadline waits them out, and then finds its target afresh', async () => {
    const { agent, keepTyping, form, window } = await start();
    const stop = keepTyping();
    const request = { window, target: submit, route: 'foreground' };
    const began = performance.now();
    const clicking = agent.session.call('workflow', {}, (call) => click(call, request));
    await vi.waitUntil(() => performance.now() - began > 3500, { timeout: 20_000 });
    form.change('Submit', { enabled: false });
    stop();
    await expect(clicking).rejects.toMatchObject({ code: 'target_unavailable', inputSent: 'no' });
  });

  test('a dialog that takes their keyboard is put behind their window, and can be worked there', async () => {
    const { call, keepTyping, form, theirs, desk } = await start();
    keepTyping();
    await call('click', { selector: 'button[name=Reset]' });
    expect([form.owned.length, (await desk()).active]).toEqual([1, theirs.handle]);
    await call('click', { selector: 'dialog >> button:first' });
    expect([form.owned.length, (await desk()).active]).toEqual([0, theirs.handle]);
  });

  test('in the same window, their keys confirm nothing', async () => {
    const { call, form, key } = await start();
    form.raise();
    form.change('Submit', { onInvoke: () => (key(), form.change('Ready', { name: 'x' })) });
    const reply = await call('click', submit);
    expect([reply.field('effect'), reply.field('stray_keys')]).toEqual(['unverified', 'possible']);
  });
});

describe('what was borrowed goes back', () => {
  test('at the end of the call, if they were there in the last minute', async () => {
    const { call, pausing, form, desk, asTheyLeftIt } = await start();
    pausing();
    await call('click', { ...submit, route: 'foreground' });
    expect([form.state.orders.length, await desk()]).toEqual([1, asTheyLeftIt]);
  });

  test('otherwise at release', async () => {
    const { call, agent, window, desk, asTheyLeftIt } = await start();
    await call('click', { ...submit, route: 'foreground' });
    expect((await desk()).active).toBe(window);
    await agent.ok('release');
    expect(await desk()).toEqual(asTheyLeftIt);
  });

  test('not while that would close a menu, until they type', async () => {
    const { call, pausing, key, form, window, theirs, desk } = await start();
    pausing();
    await call('click', { selector: 'menu item[name=File]', route: 'foreground' });
    expect([form.owned.length, (await desk()).active]).toEqual([1, window]);
    key();
    await expect.poll(async () => [form.owned.length, (await desk()).active]).toEqual([0, theirs.handle]);
  });

  test('not once they have chosen a window themselves, nor after Stop', async () => {
    const { call, agent, desktop, operator, window, desk } = await start();
    await call('click', { ...submit, route: 'foreground' });
    await operator.call('stop', { cause: 'button' });
    await agent.close();
    await operator.call('resume', {});
    expect((await desk()).active).toBe(window);

    const again = await start();
    await again.call('click', { ...submit, route: 'foreground' });
    for (const down of [true, false]) again.desktop.person({ type: 'button', down });
    await again.agent.ok('release');
    expect([(await again.desk()).active, desktop.held]).toEqual([again.window, []]);
  });
});

test('their first key ends real input at once, gives the desk back, and is reported', async () => {
  const { call, desktop, key, form, theirs, desk, asTheyLeftIt } = await start();
  let sent;
  desktop.afterChunk = () =>
    void (form.state.customer.length > 1 && !sent && ((sent = form.state.customer), key()));
  const reply = await call('type', { ...realKeys, text: 'abcdefghij' });
  expect([reply.code, reply.field('input_sent'), form.state.customer]).toEqual(['user_active', 'yes', sent]);
  expect(reply.text).toContain('A key that the person pressed may have gone');
  expect([theirs.state.customer, await desk()]).toEqual(['', asTheyLeftIt]);
});

test('a key between two calls, while the keyboard is still borrowed, is told by the next reply alone', async () => {
  const { call, key } = await start();
  await call('type', { ...realKeys, text: 'Ada' });
  key();
  const replies = [await call('click', submit), await call('click', submit)];
  expect(replies.map(({ field }) => field('stray_keys'))).toEqual(['possible', undefined]);
});
