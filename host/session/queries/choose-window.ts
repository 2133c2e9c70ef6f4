import { ownerChain } from '../../authority/grant.ts';
import { appKey } from '../../authority/policy/rules.ts';
import {
  DeskhandError,
  isOnScreen,
  isSameApp,
  type Point,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { refuseCall, runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import { maySeeTitle, withKnownTitle, withKnownTitles, type ShownWindow } from '../reading/titles.ts';
import { askByTitle } from './title-request.ts';

/** Every part that is given must fit. */
export interface WindowMatch {
  handle?: WindowHandle;
  /** A part of it in any letter case, or with `exact`, all of it as it is. */
  title?: string;
  exact?: boolean;
  pid?: number;
  app?: string;
  className?: string;
}

export function namesAWindow({ handle, title, pid, app, className }: WindowMatch): boolean {
  return [handle, title, pid, app, className].some((part) => part !== undefined);
}

export function fitsMatch(
  window: WindowInfo,
  { handle, title, exact, pid, app, className }: WindowMatch,
): boolean {
  const fitsText = (text: string, wanted?: string) =>
    wanted === undefined || (exact ? text === wanted : text.toLowerCase().includes(wanted.toLowerCase()));
  return (
    (handle ?? window.handle) === window.handle &&
    (pid ?? window.process.pid) === window.process.pid &&
    (app === undefined || isSameApp(appKey(app), window.process.app)) &&
    fitsText(window.title, title) &&
    fitsText(window.className, className)
  );
}

interface Search {
  /** Those that fit by what the caller may know. */
  fitting: ShownWindow[];
  /** Those that fit but for their titles, which the operator could let the caller see. */
  unseen: WindowInfo[];
}

async function search(call: Call, all: readonly WindowInfo[], match: WindowMatch): Promise<Search> {
  const { session, progress } = call;
  const possible = all
    .filter(
      (window) => window.handle === match.handle || window.kind === 'normal' || window.kind === 'dialog',
    )
    .filter((window) => fitsMatch(window, { ...match, title: undefined }));
  const shown = await withKnownTitles(call, possible, all, progress.signal);
  const canBeAskedFor = (window: WindowInfo) =>
    !maySeeTitle(session, window, all) && session.permissions.mayAskFor(window, all);
  const isTitled = match.title !== undefined;
  return {
    fitting: shown.filter((window) => !(isTitled && window.untitled) && fitsMatch(window, match)),
    unseen: isTitled
      ? possible.filter((window, index) => shown[index]?.untitled && canBeAskedFor(window))
      : [],
  };
}

const topmost = <Window extends WindowInfo>(windows: readonly Window[]) =>
  windows.find(isOnScreen) ?? windows[0];

function askFor(call: Call, match: WindowMatch, candidates: readonly WindowInfo[], withoutWaiting?: boolean) {
  const fitting = topmost(candidates.filter((window) => fitsMatch(window, match)));
  return askByTitle(call, { title: match.title ?? '', candidates, fitting, withoutWaiting });
}

/** The windows that fit, topmost first. If a title fits none that the caller may see, the operator is asked. */
export async function findWindows(call: Call, match: WindowMatch): Promise<ShownWindow[]> {
  const look = async () => search(call, await call.session.desktop.windows(call.progress.signal), match);
  const { fitting, unseen } = await look();
  if (fitting.length || !unseen.length) return fitting;
  await askFor(call, match, unseen);
  return (await look()).fitting;
}

/**
 * The topmost window that fits. With nothing to fit, the one under `point`, or else the one in front. It leaves the
 * identity guard as it is, and the step that follows checks that and the grant.
 */
export async function chooseWindow(call: Call, match: WindowMatch, point?: Point): Promise<ShownWindow> {
  const { session, progress } = call;
  try {
    if (namesAWindow(match))
      return topmost(await findWindows(call, match)) ?? missing('No window fits that.');
    const all = await session.desktop.windows(progress.signal);
    if (!point) {
      const front = all.find(({ active, kind }) => active && (kind === 'normal' || kind === 'dialog'));
      return await withKnownTitle(call, front ?? missing('No window is in front.'), all);
    }
    const handle = await session.desktop.native.windows.at(point, progress.signal);
    const under =
      all.find((window) => window.handle === handle) ?? missing(`No window is at ${point.x},${point.y}.`);
    return await withKnownTitle(
      call,
      ownerChain(under, all).find((window) => window.kind !== 'popup') ?? under,
      all,
    );
  } catch (thrown) {
    const error = DeskhandError.from(thrown);
    // One that has a log comes from a step, and is recorded already.
    if (error.log) throw error;
    return refuseCall(call, error);
  }
}

function missing(message: string): never {
  throw new DeskhandError('missing_window', message, { hint: 'List the windows to see what is open.' });
}

/**
 * Waits for a window that fits to be there, or for none to be. `undefined` when the time ran out. A title is looked
 * for among the windows that the caller may see, so one that sees none asks the operator first. With
 * `beyondDoubt`, a window that was never seen does not count as gone while one of the others could be it.
 */
export async function awaitWindow(
  call: Call,
  match: WindowMatch,
  { appear, timeoutMs, beyondDoubt }: { appear: boolean; timeoutMs: number; beyondDoubt?: boolean },
): Promise<{ window?: ShownWindow } | undefined> {
  const { session, progress } = call;
  const all = await session.desktop.windows(progress.signal);
  const isFirstUse =
    !session.access.live().length && !all.some((window) => session.access.wouldAllow({ window, all }, 'see'));
  if (isFirstUse) await findWindows(call, match);
  let unseen: WindowInfo[] = [];
  let wasSeen = false;
  const outcome = await runStep(
    call,
    { verb: 'wait_for', arguments: { ...match, appear, timeoutMs } },
    async (step) => {
      await step.refresh();
      return step.until(timeoutMs, async () => {
        const found = await search(call, step.all, match);
        const window = found.fitting.find(({ splash }) => !(appear && splash));
        wasSeen ||= !!window;
        unseen = wasSeen ? [] : found.unseen;
        return appear === !!window
          ? { window }
          : new DeskhandError('timeout', `The window has not ${appear ? 'appeared' : 'gone'}.`);
      });
    },
  );
  if (unseen.length && !appear && beyondDoubt) {
    throw new DeskhandError('permission_denied', 'A window whose title you may not see could be that one.', {
      hint: 'Wait for it by its handle, or name its application with app.',
    });
  }
  if (unseen.length) {
    if (appear) await askFor(call, match, unseen, true);
    const asked = appear ? ' The operator has been asked about the others; wait again.' : '';
    session.notices.add(`Only the titles of windows that you may see were compared.${asked}`);
  }
  return outcome instanceof DeskhandError ? undefined : outcome;
}

/** A wait that the caller asked for by its length. Stop ends it. */
export function pause(call: Call, ms: number): Promise<void> {
  return runStep(call, { verb: 'wait', arguments: { ms } }, (step) => step.progress.pause(ms));
}
