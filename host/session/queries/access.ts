import { isDeepStrictEqual } from 'node:util';
import { requestAccess } from '../../authority/access-request.ts';
import { askedFolders } from '../../authority/folders.ts';
import type { Grant, Limits, Scope } from '../../authority/grant.ts';
import { appKey } from '../../authority/policy/rules.ts';
import { DeskhandError, sameProcess, type WindowHandle } from '../../contract/index.ts';
import { word } from '../../base/text.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { withKnownTitles, type ShownWindow } from '../reading/titles.ts';
import { findInstalled } from '../targets/installed-apps.ts';

export interface AskForAccess extends Limits {
  task: string;
  windows?: readonly WindowHandle[];
  apps?: readonly string[];
  /** Facts from the host to show in the prompt. */
  details?: readonly string[];
}

export interface Granted {
  grants: Grant[];
  /** The windows that they now cover. */
  windows: ShownWindow[];
}

export function askForAccess(call: Call, request: AskForAccess): Promise<Granted> {
  const { windows = [], apps = [] } = request;
  return runStep(call, { verb: 'request_access', arguments: request }, async (step) => {
    if (!windows.length && !apps.length) {
      throw new DeskhandError('invalid_request', 'Name the windows or apps that the task needs.');
    }
    await step.refresh();
    const scopes = [...new Set(windows)].map((handle) => windowScope(step, handle));
    for (const app of new Set(apps.map(appKey))) {
      const more = await appScopes(step, app, request);
      // Two names may mean one application.
      scopes.push(...more.filter((scope) => !scopes.some((known) => isDeepStrictEqual(known, scope))));
    }
    step.record.target = [...new Set(scopes.map(({ app }) => app))].join(', ');
    step.publish();
    const folders = askedFolders(request.folders, step.session.context.home);
    const grants = await requestAccess(
      step.session.access,
      { ...request, scopes, folders },
      step.all,
      step.progress,
    );
    await step.refresh();
    const covered = step.session.permissions
      .unprotected(step.all)
      .filter((window) => window.kind !== 'popup' && grants.some((grant) => grant.covers(window, step.all)));
    for (const window of covered.toReversed()) if (!window.owner) step.session.touched.add(window.handle);
    step.record.grant = grants[0];
    return { grants, windows: await withKnownTitles(call, covered, step.all, step.progress.signal) };
  });
}

/** Ends the task. Gives the number of grants that it held. */
export function release(call: Call): Promise<number> {
  return runStep(call, { verb: 'release' }, () => Promise.resolve(call.session.release()));
}

function windowScope({ all, session }: Step, handle: WindowHandle): Scope {
  const window = all.find((other) => other.handle === handle);
  if (!window)
    throw new DeskhandError('missing_window', `There is no window ${handle}.`, {
      hint: 'Call list_windows.',
      facts: { nextTool: 'list_windows' },
    });
  session.permissions.requireGrantable({ window, all });
  return { app: window.process.app, process: window.process, window: handle };
}

async function appScopes(step: Step, app: string, { can }: Limits): Promise<Scope[]> {
  const { all, session } = step;
  const { permissions } = session;
  permissions.requireGrantable({ app });
  const unprotected = permissions.unprotected(all);
  const windows = all
    .filter((window) => window.process.app === app)
    .toSorted((a, b) => a.process.pid - b.process.pid);
  const open = windows.filter((window) => unprotected.includes(window));
  const scopes: Scope[] = open
    .filter(
      (window, index) => open.findIndex((other) => sameProcess(other.process, window.process)) === index,
    )
    .map(({ process }) => ({ app, process }));
  if (can.includes('launch')) {
    const judgedAs = scopes.length ? app : (await findInstalled(step, app)).judgedAs;
    return judgedAs === app ? [...scopes, { app }] : appScopes(step, judgedAs, { can });
  }
  if (scopes.length) return scopes;
  if (windows[0]) permissions.requireUnprotected(windows[0], all);
  const running = [...new Set(unprotected.map(({ process }) => word(process.app)))];
  throw new DeskhandError('missing_window', `${word(app)} has no open window.`, {
    hint: `Add "launch" to can, to start it. Open now: ${running.join(', ') || 'nothing'}.`,
  });
}
