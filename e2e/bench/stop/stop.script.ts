// `npm run bench:stop`: how long Stop waits behind the worst requests, how costs grow, and what a refusal costs.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from '@playwright/test';
import { MAX_JSON_VALUES } from '../../../host/base/limits.ts';
import { toolSetNames } from '../../../host/mcp/tool-sets.ts';
import { writePolicy } from '../../rig/agent.ts';
import { awkwardTexts, placesForText } from './every-argument.ts';
import {
  badKeys,
  blankPng,
  longLine,
  manyRules,
  soundWorkflow,
  times,
  uploaded,
  workflowOf,
} from './inputs.ts';
import { formRule, measuredHost } from './measured-host.ts';

const STOP_MS = 100;
const LARGEST = 4_000_000;
const round = (number) => Math.round(number * 10) / 10;

async function withHost(work, allow?) {
  const host = await measuredHost(allow);
  try {
    return await work(host);
  } finally {
    await host.close();
  }
}

/** Each of these makes a request ready, and gives the function that sends it. */
const tool = (name, argumentsFor) => async (host) => {
  const client = await host.client();
  const bytes = client.callLine(name, argumentsFor(host));
  return () => client.send(bytes);
};
const check = (yaml) => tool('workflow', () => ({ action: 'check', yaml }));
const inForm = (name, args) => tool(name, ({ window }) => ({ window, ...args }));
const flood = (count, lineFor) => async (host) => {
  const client = await host.client();
  const bytes = Buffer.concat(times(count, (id) => lineFor(client, id, host)));
  return () => (client.socket.write(bytes), pause(2000));
};
const overHttp = (message) => (host) => {
  const headers = {
    authorization: `Bearer ${host.agentToken}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const body = Buffer.from(JSON.stringify(message));
  return async () => (await fetch(host.mcpUrl, { method: 'POST', headers, body })).text();
};
const keys = (count) => Object.fromEntries(times(count, (index) => [`key-${index}`.padEnd(150, 'x'), 1]));
const template = (side) => `data:image/png;base64,${blankPng(side).toString('base64')}`;
const slowPattern = { type: 'Eval', key: 'x', expr: `regex_match('${'a'.repeat(60)}!', '^(a+)+$')` };

const worst = {
  'a workflow with 30,000 bad keys': check(badKeys(30_000)),
  'a sound workflow of 1 MB, checked': check(soundWorkflow(7500)),
  'the same, run': tool('workflow', () => ({ action: 'run', yaml: soundWorkflow(7500) })),
  'a regular expression that never ends': tool('workflow', () => ({
    action: 'run',
    yaml: workflowOf([{ intent: 'match', action: slowPattern, expect: { type: 'Always' } }]),
  })),
  'JSON with as many keys as is allowed': inForm('click', keys(MAX_JSON_VALUES - 20)),
  'JSON with a million values': inForm('batch', { steps: times(1e6, () => []) }),
  'the same, inside a string': inForm('batch', { steps: JSON.stringify(times(1e6, () => [])) }),
  'the same, over HTTP': overHttp(times(1e6, () => [])),
  'a value of 4 MB': inForm('set_value', { selector: '[name=Notes]', value: 'a'.repeat(LARGEST) }),
  'a text of 100,000 characters': inForm('type', { text: 'é'.repeat(100_000), route: 'foreground' }),
  'a batch of 100 steps': inForm('batch', {
    steps: times(100, () => ({ tool: 'type', text: 'a'.repeat(30_000) })),
  }),
  'a selector that climbs and descends 64 times': inForm('find', { selector: '>> *:parent '.repeat(64) }),
  'a selector with 4,900 names': inForm('find', { selector: `[name~=${'z|'.repeat(4900)}z]` }),
  'a PNG of 20,000 × 20,000': inForm('find', { template: template(20_000) }),
  '10,000 tools/list, never read': flood(10_000, (client, id) => client.line({ id, method: 'tools/list' })),
  '10,000 snapshots': flood(10_000, (client, _, { window }) => client.callLine('snapshot', { window })),
  'a million empty lines': flood(1, () => Buffer.alloc(1e6, '\n')),
  'a zip with a line of 15 MB': (host) => uploaded(host, longLine(15)),
  'a zip with a line of 5 million values': (host) => uploaded(host, `[${'[],'.repeat(5e6)}0]\n`),
  'a zip with 200,000 lines': (host) => uploaded(host, '{}\n'.repeat(200_000)),
};

test('Stop is answered behind the worst request of each kind', async () => {
  const table = {};
  for (const [name, prepare] of Object.entries(worst)) {
    const { waited, busy } = await withHost(async (host) => host.longestWait(await prepare(host), 4000));
    table[name] = { 'Stop waits, ms': round(waited), "of that, the host's CPU": round(busy) };
    expect.soft(waited, name).toBeLessThan(STOP_MS);
  }
  console.table(table);
});

test('Stop is answered behind an awkward text in any argument of any tool', async () => {
  const table = {};
  const sizes = [awkwardTexts(32_000), awkwardTexts(LARGEST)];
  for (const toolSet of toolSetNames) {
    await withHost(async (host) => {
      const client = await host.client(toolSet);
      const { tools } = JSON.parse(await client.send(client.line({ id: 1, method: 'tools/list' }))).result;
      const waits = [];
      for (const { name, inputSchema } of tools) {
        for (const [label, around] of placesForText(inputSchema, host.window)) {
          for (const texts of sizes) {
            const bytes = client.callLine(name, around(texts[(waits.length >> 1) % texts.length]));
            waits.push({ ...(await host.longestWait(() => client.send(bytes), 200)), where: name + label });
          }
        }
      }
      const { waited, busy, where } = waits.reduce((a, b) => (a.waited > b.waited ? a : b));
      table[toolSet] = {
        requests: waits.length,
        'longest wait, ms': round(waited),
        "of that, the host's CPU": round(busy),
        where,
      };
      expect.soft(waited, where).toBeLessThan(STOP_MS);
    });
  }
  console.table(table);
});

test('ten times the job costs at most twelve times the CPU', async () => {
  const clicks = async (host) => {
    const click = await inForm('click', { selector: 'button[name=Submit]' })(host);
    return async () => {
      for (let count = 0; count < 20; count++) await click();
    };
  };
  const editRules = (count) => (host) => async () => {
    const { revision } = await host.policy();
    writePolicy(host.home, [{ ...formRule, name: String(revision) }, ...manyRules(count)]);
    while ((await host.policy()).revision === revision) await pause(100);
  };
  const jobs = {
    'rules, for 20 clicks': [300, () => clicks, manyRules],
    'rules, for an edit of the file': [300, editRules, manyRules],
    'bad keys': [3000, (count) => check(badKeys(count))],
    'sound steps': [750, (count) => check(soundWorkflow(count))],
    "MB in a zip's line": [1.5, (megabytes) => (host) => uploaded(host, longLine(megabytes))],
    "lines in a zip's log": [20_000, (count) => (host) => uploaded(host, '{}\n'.repeat(count))],
  };
  const table = {};
  for (const [name, [size, jobOf, rules = () => []]] of Object.entries(jobs)) {
    const cost = (count) =>
      withHost(
        async (host) => {
          // The first time also starts helpers and compiles.
          await (
            await jobOf(count)(host)
          )();
          const [send, before] = [await jobOf(count)(host), host.cpuMs()];
          await send();
          return host.cpuMs() - before;
        },
        [formRule, ...rules(count)],
      );
    const [small, large] = [await cost(size), await cost(10 * size)];
    table[name] = {
      size,
      'CPU, ms': round(small),
      'ten times the size': round(large),
      ratio: round(large / small),
    };
    expect.soft(large / small, name).toBeLessThan(12);
  }
  console.table(table);
});

test('past a limit, a refusal takes under 1 s and 100 MB', async () => {
  const hugeFile = (host) => {
    const file = path.join(host.home, 'workflows', 'huge.yaml');
    mkdirSync(path.dirname(file));
    writeFileSync(file, badKeys(3e6));
    return tool('workflow', () => ({ action: 'check', file }))(host);
  };
  const refused = {
    'a request of 100 MB': [inForm('type', { text: 'a'.repeat(1e8) }), /at most 4194304 bytes/],
    'a million values': [worst['JSON with a million values'], /values, nested/],
    'a workflow of 40 MB': [hugeFile, /over the limit/],
    'a PNG of 20,000 × 20,000': [worst['a PNG of 20,000 × 20,000'], /20000x20000/],
    'a selector of 4 MB': [inForm('find', { selector: '[name=a]'.repeat(5e5) }), /at most 32767/],
    'a zip with a line of 60 MB': [(host) => uploaded(host, longLine(60)), /over the limit/],
  };
  const table = {};
  for (const [name, [prepare, why]] of Object.entries(refused)) {
    await withHost(async (host) => {
      // With its helpers running, whose own memory is not the request's.
      await (
        await check('name: a')(host)
      )();
      await (
        await inForm('find', { template: template(16) })(host)
      )();
      const send = await prepare(host);
      const [began, before] = [performance.now(), host.peakMegabytes()];
      expect(JSON.stringify(await send())).toMatch(why);
      table[name] = { ms: round(performance.now() - began), MB: round(host.peakMegabytes() - before) };
      expect.soft(table[name].ms, name).toBeLessThan(1000);
      expect.soft(table[name].MB, name).toBeLessThan(100);
    });
  }
  console.table(table);
});
