// Each task is done once by an agent, promoted, and run unedited for other values in a window of another size.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { serveHost } from '../../rig/agent.ts';
import { allowEveryPrompt } from '../../rig/operator.ts';
import { allowWorkflow, deskhand } from '../../workflows/rig.ts';
import { startDesktop } from '../workplace.ts';

const can = ['see', 'act', 'input', 'window', 'clipboard', 'launch', 'record'];
const sizes = [
  { x: 20, y: 40, width: 1180, height: 720 },
  { x: 150, y: 30, width: 1000, height: 640 },
  { x: 60, y: 90, width: 1090, height: 680 },
];

/** A sheet with one record. Its columns are the names that a clerk would expect. */
function sheetOf({ lines = [{}], ...params }) {
  return stringify(
    lines.map((line) => ({ key: '1', ...params, ...line })),
    { header: true },
  );
}

/**
 * `open` starts the application afresh, `work` is the agent's task for `shown`, and `saved` checks what the application
 * kept. The names of the values are those that the params must have, but for the `unasked` ones. `~/` is the home.
 */
export function promotedTask(
  title,
  { open, work, saved, shown, others, inspect = () => {}, can: more = [], unasked = [] },
) {
  test(title, { timeout: 1_200_000 }, async () => {
    const desktop = await startDesktop();
    onTestFinished(() => desktop.close());
    const host = await serveHost({
      env: desktop.env,
      allow: [{ app: '*', can: [...can, ...more], actions_per_minute: 6000 }],
    });
    onTestFinished(() => host.close());
    await allowEveryPrompt(host.home);
    const agent = await host.agent();
    const file = (name) => path.join(desktop.home, name);
    const place = {
      desktop,
      host,
      agent,
      file,
      write: (name, content) => (writeFileSync(file(name), content), file(name)),
      read: (name) => () => (existsSync(file(name)) ? readFileSync(file(name), 'utf8') : ''),
      output:
        (...command) =>
        () =>
          desktop.run(...command).catch(() => ''),
      ok: (tool, args = {}) => agent.ok(tool, { window: place.window, ...args }),
      async steps(...steps) {
        for (const [tool, args] of steps) await place.ok(tool, args);
      },
    };
    const command = (...args) => deskhand({ DESKHAND_HOME: host.home }, ...args);
    const placed = (values) => JSON.parse(JSON.stringify(values).replaceAll('~/', `${desktop.home}/`));
    async function inFreshApplication(values, job) {
      const app = await open(place, values);
      place.window = app.window;
      await agent.ok('list_windows');
      await job(placed(values));
      await saved(place, placed(values));
      await agent.ok('release');
      await app.close();
    }

    let recording;
    await inFreshApplication(shown, async (values) => {
      await agent.ok('recording', { action: 'start' });
      await work(place, values);
      recording = (await agent.ok('recording', { action: 'stop' })).field('path');
    });
    const workflow = file('task.yaml');
    const promoted = await command('trajectory', 'promote', recording, '-o', workflow);
    expect(promoted.code, promoted.stderr).toBe(0);
    const text = readFileSync(workflow, 'utf8');
    const { params = [], lines = [] } = parse(text);
    const { lines: [shownLine = {}] = [], ...shownParams } = shown;
    const namesOf = (declared) => declared.map(({ name }) => name).sort();
    expect([namesOf(params), namesOf(lines)], text).toEqual(
      [shownParams, shownLine].map((values) =>
        Object.keys(values)
          .filter((name) => !unasked.includes(name))
          .sort(),
      ),
    );
    inspect(text);
    await allowWorkflow(host.home, workflow);

    for (const [index, other] of others.entries()) {
      await inFreshApplication(other, async (values) => {
        await place.ok('window', { action: 'restore' });
        await place.ok('window', { action: 'move', ...sizes[index] });
        await agent.ok('release');
        const sheet = place.write(`rows ${index}.csv`, sheetOf(values));
        const run = await command('run', workflow, '--each', sheet, '--key', 'key', '--restart', '--verbose');
        expect(run.code, `${text}\n${run.stderr.slice(-3000)}`).toBe(0);
      });
    }
  });
}
