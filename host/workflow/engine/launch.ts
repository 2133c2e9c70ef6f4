import path from 'node:path';
import { appKey } from '../../authority/policy/rules.ts';
import { sameProcess, type InstalledApp, type WindowInfo } from '../../contract/index.ts';
import { launch } from '../../session/actions/launch.ts';
import type { Workflow } from '../format/schema.ts';
import { fill, type Lookup } from '../language/template.ts';
import type { Context } from './context.ts';
import { timeoutOf } from './step.ts';
import { Watch } from '../targets/watch.ts';

/** With `match_any`, a running application gets this long to open a new window before an old one will do. */
const NEW_WINDOW_GRACE_MS = 2000;

interface Program {
  app: string;
  args: string[];
  /** Set where it is not an installed application, but a path or an address, which needs `exec`. */
  unlisted?: string;
}

export function programOf(
  spec: NonNullable<Workflow['launch']>,
  lookup: Lookup,
  installed: readonly InstalledApp[],
): Program {
  const written = fill(spec.app ?? spec.exe ?? '', lookup);
  const args = spec.args.map((argument) => fill(argument, lookup));
  const known = installed.find(({ app, id }) => app === appKey(written) || id === written);
  if (known) return { app: known.app, args };
  const scheme = /^([a-z][a-z\d+.-]+):/i.exec(written)?.[1];
  const isBareScheme =
    spec.app !== undefined && process.platform === 'win32' && /^[a-z][a-z\d+-]+$/i.test(written);
  return {
    app: appKey(scheme ?? path.win32.basename(written)),
    args,
    unlisted: isBareScheme ? `${written}:` : written,
  };
}

/** A `verify` that works a window needs the application, which may have been closed since the row was entered. */
export async function mustLaunchToLookUp({ call, flow, variables }: Context): Promise<boolean> {
  const { launch: spec, phases } = flow.workflow;
  if (!spec || !phases.some(({ mount, subflow }) => mount.length || subflow)) return false;
  const { desktop } = call.session;
  const { app } = programOf(
    spec,
    variables.lookup,
    await desktop.native.processes.installed(call.progress.signal),
  );
  return !(await desktop.windows(call.progress.signal)).some(({ process }) => process.app === app);
}

/** Starts the workflow's application, and holds its anchors to the new window where the file says so. */
export async function launchApplication(context: Context): Promise<void> {
  const { call, flow, variables, anchors, around, tally } = context;
  const spec = flow.workflow.launch;
  if (!spec) return;
  const program = programOf(
    spec,
    variables.lookup,
    await call.session.desktop.native.processes.installed(call.progress.signal),
  );
  const { all: before } = await Watch.run(call, 'list_windows', '', (watch) => watch.windows());
  const awaited = spec.wait_for === undefined ? undefined : anchors.get(spec.wait_for);
  const timeoutMs = timeoutOf(context, spec.timeout, '15s');
  const anyWillDo = !awaited && spec.wait === 'match_any';
  const isRunning = before.some(({ process }) => process.app === program.app);
  const isOthers = awaited?.app !== undefined && awaited.app !== program.app;
  around.log('INFO', `launch: ${program.app}`);
  const { window } = await launch(
    { ...call, folder: around.ownFolder },
    {
      ...program,
      timeoutMs: isOthers
        ? 0
        : anyWillDo && (isRunning || program.unlisted)
          ? Math.min(timeoutMs, NEW_WINDOW_GRACE_MS)
          : timeoutMs,
      windowOptional: anyWillDo || !!awaited,
    },
  );
  if (window) {
    tally.dialogs.pids.add(window.process.pid);
    tally.dialogs.matchedWindow(window.handle);
    around.started.add(window.handle);
  }
  if (anyWillDo || call.session.context.restrictions.dryRun) return;
  const isNew = ({ handle }: WindowInfo) => !before.some((old) => old.handle === handle);
  const byPid = !awaited && spec.wait === 'new_pid' && window;
  anchors.fence = {
    app: awaited?.app ?? window?.process.app ?? program.app,
    admits: (other) => isNew(other) && (!byPid || sameProcess(other.process, byPid.process)),
  };
  if (awaited) await anchors.awaitWindow(call, awaited, timeoutMs);
}
