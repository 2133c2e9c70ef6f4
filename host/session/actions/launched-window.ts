// Which window a program that was just started has opened for work.
import path from 'node:path';
import { quote, word } from '../../base/text.ts';
import {
  browserFamily,
  DeskhandError,
  flatten,
  isBrowser,
  isSameApp,
  sameRect,
  type InstalledApp,
  type ProgramExit,
  type StartedProgram,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';
import { driverWithin } from '../reading/reach.ts';
import { maySeeTitle } from '../reading/titles.ts';

export interface Start {
  app: InstalledApp;
  program: StartedProgram;
  args: readonly string[];
  /** The windows as they were before it. */
  before: readonly WindowInfo[];
  timeoutMs: number;
  /** Where a running copy takes the job and shows nothing new, one of its windows will do. */
  openWindowWillDo?: boolean;
}

export interface LaunchedWindow {
  window: WindowInfo;
  /** It was open before, and shows no sign of the launch. */
  unchanged?: boolean;
}

/** A window with nothing to work may be a splash screen, and is given this long to make way for another. */
const SPLASH_PATIENCE_MS = 6000;
const GLANCE_MS = 2000;
const GLANCE_NODES = 60;
/** After a clean exit, a service that was asked to start may not be running yet. */
const SERVICE_START_MS = 1000;
/** How long a running copy is given to show what it was handed. */
const HAND_OVER_MS = 4000;
const MAX_LAST_WORDS = 600;

/**
 * The new window of the started process or its children, or of a running copy that it handed the job to. That copy may
 * open a document in a window that it has already, whose title then names it.
 */
export async function launchedWindow(step: Step, start: Start): Promise<LaunchedWindow | DeskhandError> {
  const { app, program, before, timeoutMs } = start;
  const deadline = performance.now() + timeoutMs;
  const firstSeen = new Map<WindowHandle, number>();
  let endedAt: number | undefined;
  const found = await step.until<LaunchedWindow | ProgramExit>(timeoutMs, async () => {
    const own = await ownWindows(step, start);
    const fresh = own.filter(({ handle }) => isNew(handle, before));
    const isOverFresh = ({ owner }: WindowInfo) =>
      fresh.some(({ handle, splash }) => handle === owner && !splash);
    for (const window of fresh.filter((one) => !one.splash && !isOverFresh(one))) {
      const since = firstSeen.get(window.handle) ?? performance.now();
      firstSeen.set(window.handle, since);
      const isDue = performance.now() >= Math.min(deadline, since + SPLASH_PATIENCE_MS);
      if (isDue || (await isReady(step, window))) return { window };
    }
    const reused = own.find((window) => before.some((old) => gainedDocument(start, old, window)));
    if (reused) return { window: reused };
    const exit = fresh.length ? undefined : program.exit?.();
    if (!exit) return noWindow(app, fresh.length > 0);
    const goneMs = performance.now() - (endedAt ??= performance.now());
    if (goneMs >= hopeAfter(exit.status, exit.othersRun || own.length > 0)) return exit;
    const open = goneMs >= HAND_OVER_MS ? windowAlreadyShowing(step, start, own) : undefined;
    return open ? { window: open, unchanged: true } : noWindow(app, false);
  });
  return 'status' in found ? endedEarly(step, app, found) : found;
}

/** For how long after such an exit a window may still come. */
function hopeAfter(status: ProgramExit['status'], othersRun: boolean): number {
  if (status === 0) return othersRun ? Infinity : SERVICE_START_MS;
  return othersRun ? HAND_OVER_MS : 0;
}

async function ownWindows({ all, desktop, progress }: Step, { app, program: { pid }, before }: Start) {
  const isOurs = async ({ process, handle }: WindowInfo) =>
    isSameApp(browserFamily(process.app) ?? process.app, browserFamily(app.app) ?? app.app) ||
    [app.app, ...(app.otherNames ?? [])].includes(process.package?.toLowerCase() ?? '') ||
    (pid !== undefined &&
      isNew(handle, before) &&
      (process.pid === pid ||
        (await desktop.native.processes.ancestors(process.pid, progress.signal)).includes(pid)));
  const own: WindowInfo[] = [];
  for (const window of all) if (window.kind !== 'popup' && (await isOurs(window))) own.push(window);
  return own;
}

const isNew = (handle: WindowHandle, before: Start['before']) => !before.some((old) => old.handle === handle);

const documentsOf = ({ args }: Start) =>
  args.filter((one) => !/^(-|https?:)/i.test(one)).map((file) => path.basename(file));

function gainedDocument(start: Start, old: WindowInfo, now: WindowInfo): boolean {
  const isNewIn = (name: string) => now.title.includes(name) && !old.title.includes(name);
  return old.handle === now.handle && documentsOf(start).some(isNewIn);
}

/** Only one that the session may see already, since nothing shows that it is not the person's own. */
function windowAlreadyShowing({ session, all }: Step, start: Start, own: readonly WindowInfo[]) {
  const fits = ({ title }: WindowInfo) =>
    !start.args.length || documentsOf(start).some((name) => title.includes(name));
  return start.openWindowWillDo
    ? own.find((window) => window.kind === 'normal' && maySeeTitle(session, window, all) && fits(window))
    : undefined;
}

/** A window is listed a moment before it shows and after it is taken down, and what is read of it then means nothing. */
async function isReady(step: Step, window: WindowInfo): Promise<boolean> {
  if (window.state === 'hidden' || (await mayBeSplash(step, window))) return false;
  const now = await step.desktop.windows(step.progress.signal);
  return now.some(({ handle, state }) => handle === window.handle && state !== 'hidden');
}

/** Few splash screens say that they are one. They have nothing to work, or only a bar to cancel, and mostly no frame. */
async function mayBeSplash({ session, all, progress }: Step, window: WindowInfo): Promise<boolean> {
  const subject = { window, all };
  const mayGlance = !session.access.pixelsOn(subject) && !session.permissions.whyProtected(window, all);
  if (!mayGlance || isBrowser(window.process.app)) return false;
  const signal = AbortSignal.any([progress.signal, AbortSignal.timeout(GLANCE_MS)]);
  try {
    const driver = await driverWithin(session, subject, ['launch'], signal);
    const tree = await driver.tree(window, { view: 'control', maxNodes: GLANCE_NODES }, signal);
    if (tree.unavailable) return window.state === 'normal' && sameRect(window.frame, window.bounds);
    const controls = flatten(tree.root).slice(1);
    const workable = controls.filter(({ can }) => can.some((one) => one !== 'scroll'));
    const showsProgress = controls.some(({ role }) => role === 'progress bar');
    const onlyCancels =
      showsProgress && workable.length <= 2 && workable.every(({ role }) => role === 'button');
    return !tree.truncated && (!workable.length || onlyCancels);
  } catch {
    progress.check();
    // It is too busy to answer.
    return signal.aborted;
  }
}

function noWindow({ app }: InstalledApp, showsSplash: boolean): DeskhandError {
  const [what, hint] = showsSplash
    ? ['is still starting', 'Wait for its window: wait_for with app.']
    : [
        'has shown no new window',
        'It may have used a window that was already open. Call list_windows before you launch it again.',
      ];
  return new DeskhandError('timeout', `${word(app)} was started, but ${what}.`, {
    hint,
    facts: { nextTool: 'list_windows' },
  });
}

function endedEarly(step: Step, { app }: InstalledApp, { status, lastWords }: ProgramExit): DeskhandError {
  const how = typeof status === 'number' ? `exit code ${status}` : status;
  // What it prints may quote a document.
  const said =
    lastWords && step.may('see')
      ? ` Its last words: ${quote(lastWords.slice(-MAX_LAST_WORDS), Infinity)}`
      : '';
  return new DeskhandError(
    'target_unavailable',
    `${word(app)} ended with ${how} before it had a window to work in.${said}`,
    { hint: 'It would end in the same way again. Change its arguments, or tell the user.' },
  );
}
