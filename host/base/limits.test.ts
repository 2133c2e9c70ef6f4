import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../../e2e/rig/agent.ts';
import { listeningHost, mockHost } from '../../e2e/rig/mock-host.ts';
import { MockControl } from '../../native/mock/index.ts';
import { MAX_REQUEST_BYTES } from './limits.ts';
import { MAX_BATCH_STEPS } from '../mcp/deskhand/batch.ts';
import { MAX_TEXT_LENGTH } from '../session/actions/type.ts';
import { MAX_TREE_DEPTH } from '../../native/port/index.ts';
import { MAX_SESSIONS } from '../session/registry/sessions.ts';
import { MAX_CALLS_AT_ONCE } from '../session/pipeline/running-calls.ts';

test('a text or a batch past its limit is refused by the limit, and one at it works', async () => {
  const { agent, window, form } = mockHost();
  const { call, ok } = await agent();
  const steps = (length) => Array.from({ length }, () => ({ tool: 'type', text: 'a' }));
  expect((await call('type', { window, text: 'x'.repeat(MAX_TEXT_LENGTH + 1) })).text).toContain(
    `${MAX_TEXT_LENGTH}`,
  );
  expect((await call('batch', { window, steps: steps(MAX_BATCH_STEPS + 1) })).text).toContain(
    `${MAX_BATCH_STEPS}`,
  );
  expect(form.log).toEqual([]);
  const batch = await ok('batch', { window, steps: steps(MAX_BATCH_STEPS) });
  expect(Buffer.byteLength(batch.text)).toBeLessThan(8000);
  await ok('type', { window, text: 'x'.repeat(MAX_TEXT_LENGTH) });
  expect(form.state.customer).toHaveLength(MAX_BATCH_STEPS + MAX_TEXT_LENGTH);
});

test('a tree past the depth limit is cut there, and says so', async () => {
  const { agent, window, form } = mockHost();
  const box = { x: 0, y: 0, width: 5, height: 5 };
  let deepest = form.root;
  for (let depth = 1; depth <= MAX_TREE_DEPTH + 50; depth++) {
    deepest.children.push((deepest = new MockControl({ role: 'group', name: `Level ${depth}`, box })));
  }
  const { ok } = await agent();
  expect((await ok('find', { window, text: `Level ${MAX_TREE_DEPTH}` })).text).toMatch(/^found 1 /);
  expect((await ok('find', { window, text: `Level ${MAX_TREE_DEPTH + 1}` })).text).toMatch(
    /^found 0 [^]*too large/,
  );
});

test('sessions, and calls at once, are limited', async () => {
  const { agent, engine, window, form, desktop } = mockHost();
  const { call } = await agent();
  while (engine.sessions.size < MAX_SESSIONS) engine.sessions.open({ client: 'idle', toolSet: 'deskhand' });
  await expect(agent()).rejects.toMatchObject({ code: 'session_limit_reached' });
  const wake = desktop.hang(form);
  const waiting = Array.from({ length: MAX_CALLS_AT_ONCE }, () => call('snapshot', { window }));
  expect((await call('snapshot', { window })).code).toBe('rate_limited');
  wake();
  expect((await Promise.all(waiting)).filter(({ isError }) => isError)).toEqual([]);
});

test('a request past the size limit is refused on both transports, and the session goes on', async () => {
  const host = await listeningHost();
  const { home, window } = host;
  const agent = await connectAgent(home);
  onTestFinished(agent.close);
  const text = 'x'.repeat(MAX_REQUEST_BYTES);
  await expect(agent.call('type', { window, text })).rejects.toThrow(`at most ${MAX_REQUEST_BYTES} bytes`);
  await agent.ok('snapshot', { window });
  const headers = {
    authorization: `Bearer ${host.agentToken}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  expect((await fetch(host.mcpUrl, { method: 'POST', headers, body: JSON.stringify({ text }) })).status).toBe(
    413,
  );
});
