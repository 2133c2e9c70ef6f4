// `npm run bench:workflow`: a step of a 50-step workflow, against the same action as an agent's tool call.
import { writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import { startHost } from '../../host/index.ts';
import { loadWorkflow } from '../../host/workflow/format/load.ts';
import { connectAgent, writePolicy } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';

const STEPS = 50;
const ROUNDS = 3;
const at = (selector) => ({ scope: 'app', selector: `>> ${selector}` });
const shows = (selector, exact) => ({ type: 'ElementHasText', ...at(selector), pattern: { exact } });

function toggling(selector, state) {
  return {
    action: { type: 'SetToggle', ...at(selector), state },
    expect: { type: 'ElementChecked', ...at(selector), state },
    tool: ['set_value', { selector, value: String(state) }],
  };
}

function setting(selector, value) {
  return {
    action: { type: 'SetValue', ...at(selector), value },
    expect: shows(selector, value),
    tool: ['set_value', { selector, value }],
  };
}

/** Each step changes something, and its expectation reads that back. A match by position reads the whole tree twice. */
const applications = {
  mousepad: (index) => setting('edit', `Line ${index}`),
  featherpad: (index) => setting('edit:first', `Line ${index}`),
  'gtk3-widget-factory': (index) => toggling('check box:last', index % 2 === 0),
};

const percentile = (values, share) =>
  Number(values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))].toFixed(1));

test('the time of a step', async () => {
  const desktop = await startTestDesktop();
  const home = path.join(desktop.home, 'bench');
  writePolicy(home, [{ app: '*', can: ['see', 'act', 'input'], actions_per_minute: 100_000 }]);
  const host = await startHost({ home, env: desktop.env, port: false });
  const agent = await connectAgent(home);
  const rows = [];
  try {
    for (const [app, step] of Object.entries(applications)) {
      const { window, close } = await desktop.launch(app);
      await agent.ok('list_windows');
      const plan = Array.from({ length: STEPS }, (_, index) => step(index));
      const steps = plan.map(({ action, expect }) => ({ intent: 'step', action, expect }));
      const file = path.join(home, 'bench.yaml');
      const anchors = { app: { type: 'Root', process: app, selector: '*' } };
      writeFileSync(
        file,
        JSON.stringify({ name: 'bench', anchors, phases: [{ name: 'all', mount: ['app'], steps }] }),
      );
      const times = { workflow: [], tool: [] };
      // The two take turns, so that a change in the machine's load falls on both.
      for (let round = 0; round < ROUNDS; round++) {
        const request = {
          loaded: loadWorkflow({ file }),
          items: [{ key: '', params: {} }],
          from: { client: 'bench' },
          cwd: home,
        };
        const run = await host.engine.workflows.start(request);
        let began;
        run.events.subscribe(({ message = '' }) => {
          if (message.startsWith('phase:')) began = performance.now();
          if (message.endsWith(': ok')) times.workflow.push(-began + (began = performance.now()));
        });
        expect((await run.done).failure).toBeUndefined();
        for (const {
          tool: [name, args],
        } of plan) {
          began = performance.now();
          await agent.ok(name, { window, ...args });
          times.tool.push(performance.now() - began);
        }
      }
      const [median, tool] = [percentile(times.workflow, 0.5), percentile(times.tool, 0.5)];
      rows.push({
        app,
        'median ms': median,
        'p95 ms': percentile(times.workflow, 0.95),
        'tool call ms': tool,
        ratio: Number((median / tool).toFixed(2)),
      });
      await close();
    }
  } finally {
    await agent.close();
    await host.close();
    await desktop.close();
  }
  console.table(rows);
  console.log(`load average: ${loadavg()[0].toFixed(1)}`);
});
