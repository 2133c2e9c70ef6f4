// Each task is shown once by hand, and its workflow is run unedited for other values in a window of another size.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { installChromium } from '../browser/chromium.ts';
import { startDesktop } from '../apps/workplace.ts';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from '../rig/agent.ts';
import { launchInputLog } from '../rig/fixtures.ts';
import { allowAll, deskhand } from '../workflows/rig.ts';
import { expectNoSecrets, personAt, teach } from './rig.ts';

const sizes = [
  [1180, 720],
  [900, 640],
  [1040, 680],
];

/**
 * `open` starts the application afresh, or with `url` gives the page. `show` is what the person does for `shown`, of
 * which the lesson must make `steps`. `saved` checks what the application kept.
 */
export function taughtTask(title, { app, open, url, show, steps, saved, shown, others }) {
  test(title, { timeout: 900_000 }, async () => {
    const desktop = await startDesktop();
    onTestFinished(() => desktop.close());
    installChromium(desktop, []);
    const allow = allowAll.map((rule) => ({ ...rule, folders: { read: [desktop.home] } }));
    const host = await serveHost({ env: desktop.env, allow });
    onTestFinished(() => host.close());
    const { operator, close } = await attachToHost(host.home);
    onTestFinished(close);
    const file = (name) => path.join(desktop.home, name);
    const place = {
      desktop,
      write: (name, content) => (writeFileSync(file(name), content), file(name)),
      read: (name) => () => (existsSync(name) ? readFileSync(name, 'utf8') : ''),
      file,
    };
    const placed = (values) => JSON.parse(JSON.stringify(values).replaceAll('~/', `${desktop.home}/`));
    const workflow = file('task.yaml');

    const other = await launchInputLog(desktop);
    const first = await open?.(place);
    const lesson = await teach(
      host.home,
      ...(url ? ['--url', await url(place)] : ['--app', app]),
      '-o',
      workflow,
    );
    const { handle: window, bounds } = (await operator.call('listWindows', {})).find(
      ({ process, owner }) => process.app === app && !owner,
    );
    const matching = async (selector) => (await operator.call('inspect', { window, selector })).matches;
    const person = personAt(desktop, matching);
    const clickIn = (x, y) => person.clickAt({ x: bounds.x + x, y: bounds.y + y });
    await show({ ...person, clickIn, visit: () => person.visit(other, window), lesson }, placed(shown));
    await saved({ ...place, app: first }, placed(shown));
    await lesson.finish();
    expect(lesson.steps()).toEqual(steps(placed(shown)));
    await expectNoSecrets(host.home);
    await first?.close();

    const text = readFileSync(workflow, 'utf8');
    // A step such as an upload needs the rule for this very workflow.
    const rules = parse((await deskhand({ DESKHAND_HOME: host.home }, 'check', '--rule', workflow)).stdout);
    const { policy } = await new Promise((resolve) => operator.subscribe(resolve)());
    await operator.call('saveRules', { revision: policy.revision, rules: [...policy.rules, ...rules] });
    for (const [index, values] of others.map(placed).entries()) {
      const again = await open?.(place);
      await desktop.run('xdotool', 'windowsize', `${again?.window ?? window}`, ...sizes[index].map(String));
      const { lines = [], ...own } = values;
      const params = [
        ...Object.entries(own).flatMap(([name, value]) => ['--param', `${name}=${value}`]),
        ...lines.flatMap((line) => ['--line', JSON.stringify(line)]),
      ];
      const run = await deskhand({ DESKHAND_HOME: host.home }, 'run', workflow, '--verbose', ...params);
      expect(run.code, `${text}\n${run.stderr.slice(-3000)}`).toBe(0);
      await saved({ ...place, app: again }, values);
      await again?.close();
    }
  });
}
