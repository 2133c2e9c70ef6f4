import { appKey } from '../../authority/policy/rules.ts';
import { word } from '../../base/text.ts';
import { DeskhandError, type InstalledApp } from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';

export interface NamedApp {
  installed: InstalledApp;
  /** What grants and rules must call it. A command or a display name is judged as the application that it starts. */
  judgedAs: string;
}

/** The surest first. */
const otherNamings: ((app: InstalledApp) => string | undefined)[] = [
  ({ command }) => command,
  ({ label }) => appKey(label),
  ({ app }) => app.replace(/-([\d.]+|esr|stable)$/, ''),
];

/** The one installed application that a person could mean by `name`. */
export function appCalled(all: readonly InstalledApp[], name: string): NamedApp | DeskhandError {
  const own = all.find(({ app }) => app === name) ?? all.find(({ otherNames }) => otherNames?.includes(name));
  if (own) return { installed: own, judgedAs: name };
  const meant =
    otherNamings.map((naming) => all.filter((one) => naming(one) === name)).find(({ length }) => length) ??
    [];
  const [first] = meant;
  if (first && meant.every(({ app }) => app === first.app)) return { installed: first, judgedAs: first.app };
  if (first) {
    return new DeskhandError('ambiguous', `Several installed applications are called ${word(name)}.`, {
      hint: `Name one of: ${namesOf(meant)}`,
    });
  }
  const similar = all.filter(({ app, command = '', label }) =>
    `${app} ${command} ${label.toLowerCase()}`.includes(name),
  );
  return new DeskhandError('not_found', `No installed application is called ${word(name)}.`, {
    hint: similar.length ? `Did you mean: ${namesOf(similar)}` : `Installed: ${namesOf(all)}`,
  });
}

/** An application with several entries, as an office suite has, is told apart by their labels. */
function namesOf(apps: readonly InstalledApp[]): string {
  const isMain = (one: InstalledApp) => apps.find(({ app }) => app === one.app) === one;
  const names = apps.map((one) => word(isMain(one) ? one.app : one.label));
  return [...new Set(names)].slice(0, 60).join(', ');
}

/** The installed application of that name. Fails if it is protected. */
export async function findInstalled({ desktop, progress, session }: Step, name: string): Promise<NamedApp> {
  const found = appCalled(await desktop.native.processes.installed(progress.signal), name);
  if (found instanceof DeskhandError) throw found;
  session.permissions.requireLaunchable(found.installed);
  return found;
}
