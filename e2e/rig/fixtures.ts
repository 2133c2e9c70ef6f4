import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';
import { fixtureArguments, readStateFile, type OrderFormOptions } from '../conformance/fixture.ts';
import type { TestDesktop } from './desktop.ts';

interface LoggedInput {
  type: 'key' | 'button' | 'wheel';
  /** When the application began to handle it, as `Date.now()` counts. */
  time: number;
  down?: boolean;
  /** The keysym's name. */
  key?: string;
  text?: string;
  button?: number;
  x?: number;
  y?: number;
}

/** Debian's own Python, which has the toolkits' bindings. */
export function launchFixture(
  desktop: TestDesktop,
  name: string,
  args: string[] = [],
  env?: Record<string, string>,
) {
  const script = path.join(packageRoot, 'e2e', 'fixtures', `${name}.py`);
  return desktop.launch('/usr/bin/python3', ['-B', script, ...args], env);
}

/** Its application is called "order-form-gtk" or "order-form-qt". In Qt, `lazy` rows load at a time. */
export async function launchOrderForm(
  desktop: TestDesktop,
  toolkit: 'gtk' | 'gtk4' | 'qt',
  options: OrderFormOptions & { lazy?: number; env?: Record<string, string> } = {},
) {
  const stateFile = path.join(desktop.home, `${randomUUID()}.json`);
  const args = [...fixtureArguments(stateFile, options), '--lazy', String(options.lazy ?? 0)];
  const app = await launchFixture(desktop, `order-form-${toolkit}`, args, options.env);
  return { ...app, state: () => readStateFile(stateFile) };
}

/** The application "input-log": one edit, "Input", that logs all that it receives and takes `keyMs` for each key. */
export async function launchInputLog(desktop: TestDesktop, { title = 'Input Log', keyMs = 0 } = {}) {
  const app = await launchFixture(desktop, 'input-log', ['--title', title, '--key-ms', String(keyMs)]);
  const events = () =>
    app
      .output()
      .split('\n')
      .slice(0, -1)
      .map((line): LoggedInput => JSON.parse(line));
  const typed = () =>
    events()
      .map((event) => (event.down && event.text) || '')
      .join('');
  return { ...app, events, typed };
}
