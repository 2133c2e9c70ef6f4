import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { launchFixture } from '../rig/fixtures.ts';
import { step } from '../rig/workflows.ts';
import { deskhand } from '../workflows/rig.ts';
import { stockHeaders } from './stock-rows.ts';

/** The application "stock-gtk" or "stock-qt", with these of its tables. `last` is what it last reported by that name. */
export async function launchStock(desktop, toolkit, rows, parts, headers = stockHeaders) {
  const file = path.join(desktop.home, `${randomUUID()}.json`);
  writeFileSync(file, JSON.stringify([headers, ...rows]));
  const app = await launchFixture(desktop, `tables/stock-${toolkit}`, [file, ...parts]);
  const reports = () =>
    app
      .output()
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ...app, last: (name) => reports().findLast(([own]) => own === name)?.[1] };
}

export const extract = (selector, more = {}) =>
  step({ type: 'ExtractTable', scope: 'app', selector, key: 'rows', ...more });
export const selectRow = (selector, column, value) =>
  step({ type: 'SelectRow', scope: 'app', selector, column, value });

/** Runs these steps, or these phases, on the window of a process. Gives what `run --json` prints. */
export async function runOn(host, window, steps, more = {}) {
  const file = path.join(host.home, '..', `${randomUUID()}.yaml`);
  const anchors = { app: { type: 'Root', selector: '*', ...window } };
  const phases = [{ name: 'main', mount: ['app'], steps }];
  writeFileSync(
    file,
    JSON.stringify({ name: 'tables', defaults: { retry: 'none' }, anchors, phases, ...more }),
  );
  const { stdout, stderr } = await deskhand({ DESKHAND_HOME: host.home }, 'run', file, '--json');
  return JSON.parse(stdout || stderr);
}
