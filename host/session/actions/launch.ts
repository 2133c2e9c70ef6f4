import type { Scope } from '../../authority/grant.ts';
import type { Intent } from '../../authority/intents.ts';
import { appKey } from '../../authority/policy/rules.ts';
import {
  browserFamily,
  DeskhandError,
  sameProcess,
  type InstalledApp,
  type WindowInfo,
} from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { launchedWindow } from './launched-window.ts';
import { browserStart, openFirstPages } from './start-browser.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { reachOf } from '../reading/reach.ts';
import { DryRunReached, Actor } from '../input/actor.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { withKnownTitle } from '../reading/titles.ts';
import { appCalled, type NamedApp } from '../targets/installed-apps.ts';

export interface LaunchRequest {
  app: string;
  args?: readonly string[];
  intent?: Intent;
  timeoutMs?: number;
  /** A path or address to start in place of an installed application. It needs `exec`. */
  unlisted?: string;
  /** Showing no new window in time is not a failure. */
  windowOptional?: boolean;
  /** Where a running copy takes the job and shows nothing new, one of its windows will do. */
  openWindowWillDo?: boolean;
}

export interface Launched {
  app: InstalledApp;
  /** Absent in a dry run, or when an optional window did not come. */
  window?: WindowInfo;
  /** The window was open before, and shows no sign of the launch. */
  unchanged?: boolean;
}

const LAUNCH_TIMEOUT_MS = 30_000;

export async function launch(call: Call, request: LaunchRequest): Promise<Launched> {
  const { args = [], intent, unlisted, openWindowWillDo, timeoutMs = LAUNCH_TIMEOUT_MS } = request;
  const named = await lookUp(call, request);
  const judgedAs = named instanceof DeskhandError ? appKey(request.app) : named.judgedAs;
  const spec = { verb: 'launch', app: judgedAs, anyOf: ['launch'] as const, acting: true, intent };
  return runStep(call, { ...spec, arguments: { app: request.app, args } }, async (step) => {
    const { session, record } = step;
    record.target = record.app = spec.app;
    if (unlisted) await step.need('exec');
    const app = orThrow(named).installed;
    session.permissions.requireLaunchable(app);
    const harmless = args.map((argument) => harmlessArgument(step, argument));
    const unrestricted = harmless.includes(undefined);
    if (unrestricted && !step.may('exec') && !session.options.askOnFirstTouch) {
      const argument = quote(args[harmless.indexOf(undefined)] ?? '');
      throw new DeskhandError('permission_denied', `The argument ${argument} needs the "exec" ability.`, {
        hint: `Without it, give only http(s) addresses, and files in ${session.folder()} or in the grant's folders.`,
      });
    }
    if (unrestricted) await step.need('exec');
    const reach = reachOf(session, { app: spec.app }, ['launch']);
    const refusal = harmless
      .map((argument) => /^https?:/.test(argument ?? '') && reach.refusal(argument ?? ''))
      .find(Boolean);
    if (refusal) throw refusal;
    const before = step.all;
    try {
      const given = args.map((argument, index) => harmless[index] ?? argument);
      const browser = browserStart(session.options.browserHome ?? session.context.home, app, given);
      const actor = new Actor(step, { action: `Start ${app.app}`, text: args.join(' ') || undefined });
      const program = await actor.launch(app, browser?.args ?? given);
      const found = await launchedWindow(step, { app, program, args, before, timeoutMs, openWindowWillDo });
      if (found instanceof DeskhandError) {
        if (!request.windowOptional) throw found;
        Object.assign(record, { route: 'semantic', effect: 'unverified' });
        return { app };
      }
      const { window, unchanged } = found;
      session.permissions.requireUnprotected(window, step.all);
      if (!unchanged) record.grant?.scopes.push(scopeOf(window, app, before));
      session.identities.set(window.handle, window.process);
      session.touched.add(window.handle);
      session.access.changed();
      const shown = browser ? await openFirstPages(step, actor, window, browser) : window;
      Object.assign(record, {
        window: shown,
        route: 'semantic',
        effect: unchanged ? 'unverified' : 'confirmed',
      });
      return { app, window: await withKnownTitle(call, shown, step.all), unchanged };
    } catch (error) {
      if (!(error instanceof DryRunReached)) throw error;
      record.effect = 'skipped';
      return { app };
    }
  });
}

/** The name decides what the step needs, so it is looked up first. A failure waits for the step, which records it. */
async function lookUp(
  { session, progress }: Call,
  request: LaunchRequest,
): Promise<NamedApp | DeskhandError> {
  const [app, id] = [appKey(request.app), request.unlisted];
  if (id) return { installed: { app, label: app, id, unlisted: true }, judgedAs: app };
  try {
    return appCalled(await session.desktop.native.processes.installed(progress.signal), app);
  } catch (error) {
    return DeskhandError.from(error);
  }
}

/** A copy that was running under another name than the one granted holds work that the operator was never shown. */
function scopeOf({ process, handle }: WindowInfo, app: InstalledApp, before: readonly WindowInfo[]): Scope {
  const wasRunning = before.some((old) => sameProcess(old.process, process));
  const isAsGranted = process.app === app.app || !!browserFamily(process.app) || !!process.package;
  return { app: process.app, process, ...(wasRunning && !isAsGranted && { window: handle }) };
}

/** The argument as it will be passed, if it is a web address or a file that needs no `exec`. */
function harmlessArgument(step: Step, argument: string): string | undefined {
  if (/^https?:\/\//i.test(argument)) return URL.canParse(argument) ? new URL(argument).href : undefined;
  return /^-|^[a-z][a-z\d+.-]+:/i.test(argument) ? undefined : step.fileWithoutExec(argument, 'read');
}
