import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { mockHost, temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { CORNER_DWELL_MS } from '../../session/registry/stop-listener.ts';

const key = (name, modifiers = []) => ({ type: 'key', key: name, down: true, modifiers });

test('Escape ends a text at once, and every call fails until Resume', async () => {
  const host = mockHost();
  const { window, form, desktop, operator } = host;
  const [agent, other] = [await host.agent(), await host.agent()];
  const waiting = other.call('wait_for', { window, text: 'never' });
  desktop.afterChunk = () => desktop.person(key('escape'));
  const reply = await agent.call('type', { window, text: 'abcdef', route: 'foreground' });
  desktop.afterChunk = undefined;
  expect(reply.text).toMatch(/^user_interrupted: .*Escape was pressed/);
  expect(reply.field('input_sent')).not.toBe('no');
  expect(form.state.customer).toBe('a');
  expect((await waiting).code).toBe('user_interrupted');
  for (const { name } of (await agent.client.listTools()).tools) {
    expect([name, (await (await host.agent()).call(name)).code]).toEqual([name, 'user_interrupted']);
  }
  await operator.call('resume', {});
  await agent.ok('type', { window, text: 'b' });
  expect(form.state.customer).toBe('ab');
});

test('Stop releases a held chord and a held button', async () => {
  const host = mockHost();
  const { window, desktop, operator } = host;
  const agent = await host.agent();
  for (const [tool, args, held] of [
    ['press', { keys: 'shift+down', hold_ms: 10_000 }, ['shift', 'down']],
    ['drag', { selector: '[name=Discount]', to_selector: '[name=Notes]' }, ['left']],
  ]) {
    let heldAtStop;
    desktop.afterChunk = () => {
      heldAtStop ??= desktop.held;
      return operator.call('stop', { cause: 'button' });
    };
    expect((await agent.call(tool, { window, ...args })).code).toBe('user_interrupted');
    expect([heldAtStop, desktop.held]).toEqual([held, []]);
    await operator.call('resume', {});
  }
});

test("Escape stops only with a controlled window in front or after a recent action; the agent's own never does", async () => {
  const host = mockHost();
  const { window, form, desktop, operator, engine } = host;
  const agent = await host.agent();
  await agent.ok('press', { window, keys: 'escape' });
  engine.desktops.main.lastActionAt -= 10_000;
  desktop.openWindow({ app: 'mail' });
  desktop.person(key('escape'));
  await agent.ok('snapshot', { window });
  form.raise();
  desktop.person(key('escape'));
  await expect.poll(() => operator.state.stop?.cause).toBe('escape');
});

test('the chord stops with no agent at all', () => {
  const { desktop, operator } = mockHost();
  desktop.person(key('s', ['ctrl', 'shift']));
  expect(operator.state.stop).toBeUndefined();
  desktop.person(key('s', ['shift', 'alt', 'ctrl']));
  expect(operator.state.stop?.description).toBe('Ctrl+Alt+Shift+S was pressed.');
});

test('the pointer stops when parked in the corner, not when passing through', async () => {
  const host = mockHost();
  await host.agent();
  vi.useFakeTimers();
  try {
    const stay = (x, y, ms) => (
      host.desktop.person({ type: 'move', to: { x, y } }),
      vi.advanceTimersByTimeAsync(ms)
    );
    await stay(0, 0, CORNER_DWELL_MS - 1);
    await stay(40, 40, CORNER_DWELL_MS);
    expect(host.operator.state.stop).toBeUndefined();
    await stay(3, 3, CORNER_DWELL_MS);
    expect(host.operator.state.stop?.cause).toBe('corner');
  } finally {
    vi.useRealTimers();
  }
});

test('the keys come from settings.json, and a broken one is named', () => {
  const home = temporaryHome();
  writeFileSync(path.join(home, 'settings.json'), '{"version": 1, "stop_chord": "ctrl+nope"}');
  expect(() => mockHost({ home })).toThrow(/settings.json cannot be used: stop_chord: .*"nope"/);
  writeFileSync(path.join(home, 'settings.json'), '\ufeff{"version": 1, "stop_chord": "F9"}');
  const { desktop, operator } = mockHost({ home });
  desktop.person(key('f9'));
  expect(operator.state.stop?.cause).toBe('chord');
});

test('Stop holds across a restart, even when its file is damaged', async () => {
  const { home, operator } = mockHost();
  await operator.call('stop', { cause: 'tray' });
  expect(mockHost({ home }).operator.state.stop?.cause).toBe('tray');
  writeFileSync(path.join(home, 'stop.json'), '{"ver');
  const damaged = mockHost({ home });
  expect((await (await damaged.agent()).call('list_windows')).code).toBe('user_interrupted');
  await damaged.operator.call('resume', {});
  expect(mockHost({ home }).operator.state.stop).toBeUndefined();
});

test('nothing is sent while Stop cannot be heard', async () => {
  const host = mockHost();
  const agent = await host.agent();
  host.desktop.setHearing(false);
  host.desktop.openWindow({ app: 'mail' });
  for (const route of ['auto', 'foreground']) {
    const reply = await agent.call('type', { window: host.window, text: 'x', route });
    expect([reply.code, reply.field('input_sent')]).toEqual(['backend_unavailable', 'no']);
  }
  expect(host.form.log).toEqual([]);
});

test('a paused session waits, and a take-over spends what it had seen', async () => {
  const host = mockHost();
  const { window, form, operator } = host;
  const agent = await host.agent();
  const session = { sessionId: agent.session.id };
  await operator.call('pauseSession', session);
  const clicked = agent.ok('click', { window, selector: 'button[name=Submit]' });
  await expect.poll(() => agent.session.feed.length).toBe(1);
  expect(form.log).toEqual([]);
  await operator.call('continueSession', session);
  const observation = (await clicked).field('observation');
  await operator.call('takeOver', session);
  expect((await agent.call('snapshot', { window })).code).toBe('user_active');
  await operator.call('continueSession', session);
  expect((await agent.call('click', { window, x: 30, y: 50, observation })).code).toBe('stale_observation');
});
