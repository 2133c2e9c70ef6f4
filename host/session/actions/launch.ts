import path from 'node:path';
import type { Intent } from '../../authority/intents.ts';
import { appKey } from '../../authority/policy/rules.ts';
import { browserFamily, DeskhandError, type InstalledApp, type WindowInfo } from '../../contract/index.ts';
import { quote, word } from '../../base/text.ts';
import { browserStart, openFirstPages } from './start-browser.ts';
import { reachOf } from '../reading/reach.ts';
import { DryRunReached, Actor } from '../input/actor.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call, StepSession } from '../pipeline/session.ts';
import { pathInFolder } from '../../base/path-in-folder.ts';
import type { Step } from '../pipeline/step.ts';
import { withKnownTitle } from '../reading/titles.ts';
import { findInstalled } from '../targets/installed-apps.ts';

export interface LaunchRequest {
  app: string;
  args?: readonly string[];
  intent?: Intent;
  timeoutMs?: number;
  /** A path or address to start in place of an installed application. It needs `exec`. */
  unlisted?: string;
  /** Showing no new window in time is not a failure. */
  windowOptional?: boolean;
}

export interface Launched {
  app: InstalledApp;
  /** Absent in a dry run, or when an optional window did not come. */
  window?: WindowInfo;
}

const LAUNCH_TIMEOUT_MS = 30_000;

export function launch(call: Call, request: LaunchRequest): Promise<Launched> {
  const { args = [], intent, unlisted, timeoutMs = LAUNCH_TIMEOUT_MS } = request;
  const spec = { verb: 'launch', app: appKey(request.app), anyOf: ['launch'] as const, acting: true, intent };
  return runStep(call, { ...spec, arguments: { app: request.app, args } }, async (step) => {
    const { session, record } = step;
    record.target = record.app = spec.app;
    if (unlisted) await step.need('exec');
    const app: InstalledApp = unlisted
      ? { app: spec.app, label: spec.app, id: unlisted, unlisted: true }
      : await findInstalled(step, spec.app);
    const harmless = args.map((argument) => harmlessArgument(session, argument));
    const unrestricted = harmless.includes(undefined);
    if (unrestricted && !step.may('exec') && !session.options.askOnFirstTouch) {
      const argument = quote(args[harmless.indexOf(undefined)] ?? '');
      throw new DeskhandError('permission_denied', `The argument ${argument} needs the "exec" ability.`, {
        hint: `Without it, give only http(s) addresses and files in ${session.folder()}.`,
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
      const browser = browserStart(session.context.home, app, given);
      const actor = new Actor(step, { action: `Start ${app.app}`, text: args.join(' ') || undefined });
      const { pid } = await actor.launch(app, browser?.args ?? given);
      const window = await newWindow(step, app, pid, before, args, timeoutMs);
      if (window instanceof DeskhandError) {
        if (!request.windowOptional) throw window;
        Object.assign(record, { route: 'semantic', effect: 'unverified' });
        return { app };
      }
      session.permissions.requireUnprotected(window, step.all);
      record.grant?.scopes.push({ app: window.process.app, process: window.process });
      session.identities.set(window.handle, window.process);
      session.touched.add(window.handle);
      session.access.changed();
      const shown = browser ? await openFirstPages(step, actor, window, browser) : window;
      Object.assign(record, { window: shown, route: 'semantic', effect: 'confirmed' });
      return { app, window: await withKnownTitle(call, shown, step.all) };
    } catch (error) {
      if (!(error instanceof DryRunReached)) throw error;
      record.effect = 'skipped';
      return { app };
    }
  });
}

/** The argument as it will be passed, if it is a web address or a file in the session's own folder. */
function harmlessArgument(session: StepSession, argument: string): string | undefined {
  if (/^https?:\/\//i.test(argument)) return URL.canParse(argument) ? new URL(argument).href : undefined;
  return /^-|^[a-z][a-z\d+.-]+:/i.test(argument) ? undefined : pathInFolder(session.folder(), argument);
}

/**
 * The new window of the started process or its children, or of a running copy that it handed the job to. That
 * copy may open a document in a window that it has already, whose title then names it.
 */
function newWindow(
  step: Step,
  app: InstalledApp,
  pid: number | undefined,
  before: readonly WindowInfo[],
  args: readonly string[],
  timeoutMs: number,
): Promise<WindowInfo | DeskhandError> {
  const { desktop, progress } = step;
  const isOurs = async ({ process }: WindowInfo) =>
    (browserFamily(process.app) ?? process.app) === (browserFamily(app.app) ?? app.app) ||
    [app.app, ...(app.otherNames ?? [])].includes(process.package?.toLowerCase() ?? '') ||
    (pid !== undefined &&
      (process.pid === pid ||
        (await desktop.native.processes.ancestors(process.pid, progress.signal)).includes(pid)));
  const documents = args.filter((one) => !/^(-|https?:)/i.test(one)).map((file) => path.basename(file));
  const names = ({ title }: WindowInfo, document: string) => title.includes(document);
  return step.until(timeoutMs, async () => {
    const fresh = step.all.filter(
      (one) => one.kind !== 'popup' && !before.some((old) => old.handle === one.handle),
    );
    const reused = step.all.filter((one) =>
      before.some(
        (old) => old.handle === one.handle && documents.some((name) => names(one, name) && !names(old, name)),
      ),
    );
    for (const window of [...fresh, ...reused]) if (await isOurs(window)) return window;
    return new DeskhandError('timeout', `${word(app.app)} was started, but has shown no new window.`, {
      hint: 'It may have used a window that was already open. Call list_windows before you launch it again.',
      facts: { nextTool: 'list_windows' },
    });
  });
}
