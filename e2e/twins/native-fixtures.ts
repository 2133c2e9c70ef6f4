import { spawn } from 'node:child_process';
import path from 'node:path';
import { vi } from 'vitest';
import { ensureGtk } from '../../build/setup/gtk.mjs';
import { fixtureOver } from '../../native/conformance/twins/fixture-process.ts';
import type { TwinCase } from '../../native/conformance/twins/twin-case.ts';
import { widgetCases } from '../../native/conformance/twins/widget-cases.ts';
import { packageRoot } from '../../native/helper/package-root.ts';
import { startTestDesktop, windowsTitled } from '../rig/desktop.ts';
import { callersOn, handsOf, onScreen, WITHOUT_IBUS } from './bench.ts';

const PYTHON = '/usr/bin/python3';
const commands = {
  'GTK 3': () => [PYTHON, 'twin-gtk3.py'],
  'GTK 4.8': () => [PYTHON, 'twin-gtk4.py'],
  'GTK 4.22': () => [ensureGtk('4.22'), 'twin-gtk4.py', '--adwaita'],
  'Qt 5': () => [PYTHON, 'twin-qt.py', '5'],
  'Qt 6': () => [PYTHON, 'twin-qt.py', '6'],
};

export type NativeFixture = keyof typeof commands;

const kinds = {
  'GTK 3': 'gtk3',
  'GTK 4.8': 'gtk4',
  'GTK 4.22': 'adwaita',
  'Qt 5': 'qt',
  'Qt 6': 'qt',
} as const;

/** These fixtures for `describeTwins`, each with those of its jobs that `keep` accepts. */
export function nativeTwins(names: NativeFixture[], keep = (_job: TwinCase) => true) {
  const setUp = (name) => ({
    jobs: widgetCases(kinds[name]).filter(keep),
    start: () => startNativeTwin(name),
  });
  return Object.fromEntries(names.map((name) => [name, setUp(name)]));
}

/** A toolkit's twin fixture on a desktop of its own. It ends when its stdin closes. */
export async function startNativeTwin(name: NativeFixture) {
  // With no graphics card, GTK 4's default renderer takes seconds over a frame.
  const desktop = await startTestDesktop({ env: { GSK_RENDERER: 'cairo' }, gnome: WITHOUT_IBUS });
  const [python, script, ...args] = commands[name]();
  const file = path.join(packageRoot, 'e2e', 'fixtures', 'twins', script);
  const child = spawn(python, ['-B', file, ...args], { env: desktop.env });
  const fixture = fixtureOver(child);
  await fixture.show('button');
  const window = await vi.waitUntil(async () => (await windowsTitled(desktop, '^Twin$'))[0], 30_000);
  const callers = callersOn(desktop, { app: '*', actions_per_minute: 100_000 }, () => window);
  return {
    desktop,
    window,
    fixture: onScreen(fixture, desktop, window),
    hands: handsOf(desktop),
    caller: callers.caller,
    async close() {
      await callers.close();
      child.kill();
      await desktop.close();
    },
  };
}
