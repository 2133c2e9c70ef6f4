import { word } from '../../base/text.ts';
import { DeskhandError, type InstalledApp } from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';

/** The installed application of that name. Fails if it is protected. */
export async function findInstalled(
  { desktop, progress, session }: Step,
  name: string,
): Promise<InstalledApp> {
  const installed = await desktop.native.processes.installed(progress.signal);
  const app =
    installed.find((one) => one.app === name) ?? installed.find((one) => one.otherNames?.includes(name));
  if (app) {
    session.permissions.requireLaunchable(app);
    return app;
  }
  const similar = installed.filter((one) => `${one.app} ${one.label.toLowerCase()}`.includes(name));
  const names = [...new Set((similar.length ? similar : installed).map((one) => word(one.app)))];
  throw new DeskhandError('not_found', `No installed application is called ${word(name)}.`, {
    hint: `${similar.length ? 'Did you mean' : 'Installed'}: ${names.slice(0, 60).join(', ')}`,
  });
}
