// Deskhand alone: many agents, starting, idling and Stop.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { attachToHost } from '../../../host/client/attach.ts';
import { cli } from '../../rig/agent.ts';
import { launchInputLog, launchOrderForm } from '../../rig/fixtures.ts';
import { idleCost } from '../idle-cost.ts';
import { test } from './arena.ts';
import { figure, laterMedian, median, printTable, quantile, race, ROUNDS, timed, until, US } from './race.ts';

const AGENTS = 8;

test('eight agents', async ({ desktop, host }) => {
  const seats = [];
  for (let n = 0; n < AGENTS; n++) {
    const form = await launchOrderForm(desktop, n % 2 ? 'qt' : 'gtk', { title: `Form ${n}` });
    const agent = await host.agent({ client: `agent-${n}` });
    const ref = (await agent.ok('snapshot', { window: form.window })).ref('edit "Customer"');
    seats.push({ form, agent, ref });
  }
  let turns = 0;
  async function work({ form: { window, state }, agent, ref }, times) {
    for (let round = 0; round < 5; round++) {
      const value = `Customer ${++turns}`;
      await agent.ok('set_value', { window, ref, value });
      const look = async () => assert((await agent.ok('snapshot', { window })).text.includes(`"${value}"`));
      times.push(await timed(look));
      assert.equal((await state()).customer, value);
    }
  }
  const [alone, together] = [[], []];
  for (let round = 0; round < ROUNDS / 4; round++) {
    for (const seat of seats) await work(seat, alone);
    await Promise.all(seats.map((seat) => work(seat, together)));
  }
  const row = (Agents, times) => ({
    Agents,
    Median: figure(median(times)),
    p95: figure(quantile(times, 0.95)),
    'p95, times that of one': (quantile(times, 0.95) / quantile(alone, 0.95)).toFixed(1),
  });
  printTable('A snapshot, while each agent works its own form', [row(1, alone), row(AGENTS, together)]);
});

test('an empty call', async ({ agent }) => {
  const times = await race({ [US]: () => () => agent.client.ping() });
  printTable('An MCP ping through `deskhand mcp`', [{ Median: figure(laterMedian(times[US])) }]);
});

test('starting', async ({ host }) => {
  const env = { DESKHAND_HOME: host.home };
  const clientInfo = { name: 'Benchmark', version: '1.0.0' };
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo };
  const request = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  const times = await race({
    [US]: () => async () => {
      const child = spawn(process.execPath, [cli, 'mcp'], { env });
      child.stdin.write(request);
      assert.match(String((await once(child.stdout, 'data'))[0]), /serverInfo/);
      child.stdin.end();
    },
    floor: () => () => promisify(execFile)(process.execPath, ['-e', ''], { env }),
  });
  const [ours, bare] = [times[US], times.floor].map(laterMedian);
  printTable('Starting', [
    {
      '`deskhand mcp`, until `initialize` is answered': figure(ours),
      'Bare Node': figure(bare),
      Added: figure(ours - bare),
    },
  ]);
});

test('idling', async ({ desktop, host }) => {
  const fresh = await idleCost(host.pid);
  const { window } = await desktop.launch('mousepad', ['--disable-server']);
  const agent = await host.agent();
  for (let round = 0; round < ROUNDS; round++)
    await agent.ok('type', { window, selector: 'edit', text: 'Hello ', image: true });
  printTable('`deskhand serve` and its helpers, idle', [
    { When: 'Just started', ...fresh },
    { When: 'After work with pictures, agent connected', ...(await idleCost(host.pid)) },
  ]);
});

test('Stop', async ({ desktop, host, agent }) => {
  const { operator, close } = await attachToHost(host.home);
  const rows = [];
  for (const keyMs of [0, 10, 30]) {
    const app = await launchInputLog(desktop, { keyMs });
    await agent.ok('list_windows');
    const delays = [];
    for (let round = 0; round < ROUNDS / 2; round++) {
      const before = app.typed().length;
      const typing = agent.call('type', {
        window: app.window,
        text: 'abcd'.repeat(2000),
        route: 'foreground',
      });
      await until(() => app.typed().length > before + 20 + round);
      // At another moment of a key's handling each time.
      await pause((round * 7) % 40);
      const pressedAt = Date.now();
      await desktop.person.press('escape');
      assert.equal((await typing).code, 'user_interrupted');
      // Keys arrive in order, so after this one no other is on its way.
      await desktop.person.press('z');
      await until(() => app.typed().endsWith('z'));
      const last = app.events().findLast(({ down, text }) => down && /^[a-d]$/.test(text));
      delays.push(Math.max(0, last.time - pressedAt));
      await operator.call('resume', {});
    }
    rows.push({
      'The application takes for a key': keyMs,
      Median: figure(median(delays)),
      Worst: figure(Math.max(...delays)),
    });
    await app.close();
  }
  await close();
  printTable('From Escape to the last key of a long text', rows);
});
