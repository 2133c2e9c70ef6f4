import {
  flatten,
  hasCode,
  isBrowser,
  sameProcess,
  type ControlId,
  type WindowInfo,
} from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import { changesBetween, isEmpty, type Changes } from '../../shown/changes.ts';
import type { WindowTree } from '../../shown/window-tree.ts';
import { OwnEffects } from './own-effects.ts';

/** `read back` and `not read back` are the action's own finding; otherwise the window's changes decide. */
export type Evidence = 'read back' | 'not read back' | 'changes' | 'movement' | 'focus';

/** What became of a window after an action. */
export interface Aftermath {
  /** The window closed, so there is no tree after. */
  closed: boolean;
  /** The rest is absent without the `see` ability. */
  after?: WindowTree;
  changes?: Changes;
  /** Windows of the same application, outside the bound one's tree, that were not there before. */
  opened: WindowInfo[];
  notes: string[];
}

export interface Before {
  tree: WindowTree;
  windows: readonly WindowInfo[];
}

/** How long an action that shows no effect yet is given to show one. */
const EFFECT_WAIT_MS = 400;
/** After this long without an event, an application has finished answering. */
const QUIET_MS = 10;
/** An application that never goes quiet is read after this long all the same. */
const MAX_QUIET_WAIT_MS = 150;
const MAX_SETTLE_MS = 1500;
/** How often a change that is in doubt is looked at, and for how long at most. */
const DOUBT_POLL_MS = 170;
const MAX_DOUBT_MS = 4000;

/**
 * Reads the window once it has gone quiet, and says whether it shows an effect of the action. It is read again only if
 * it changed meanwhile, no effect shows yet, or what changed may be changing by itself.
 */
export async function watch(
  step: Step,
  evidence: Evidence,
  before: Before,
  seen: Aftermath,
): Promise<boolean> {
  const { desktop, progress, record } = step;
  const { pid } = step.window.process;
  const byChanges = evidence !== 'read back' && evidence !== 'not read back';
  const effects = new OwnEffects({
    history: step.session.observations.historyOf(step.window.handle),
    before: before.tree.root,
    target: record.control?.id,
    page: pageAround(step, before.tree),
    actionKey: JSON.stringify([record.verb, record.control?.id, record.target, record.arguments.chords]),
    reactsAtOnce: !!desktop.native.capabilities.reactsAtOnce,
  });
  const began = performance.now();
  for (let shown = false; ;) {
    await desktop.quiet(progress, pid, QUIET_MS, MAX_QUIET_WAIT_MS);
    const [since, previous, readAt] = [desktop.revision(pid), seen.after, performance.now()];
    const after = (seen.after = await treeAfter(step, seen));
    seen.opened = openedWindows(step, before.windows, seen.closed);
    seen.changes = after && changesBetween(before.tree.root, after.root);
    const inTree = !!after && effects.showIn(after.root, readAt);
    shown ||=
      inTree ||
      windowCameOrWent(step, before, seen) ||
      (evidence === 'movement' && !!after && effects.movedIn(after.root)) ||
      (evidence === 'focus' && focusMoved(step, before, seen));
    const elapsed = performance.now() - began;
    const isOpen = byChanges && !shown && !before.tree.unavailable;
    const decidedAt = isOpen && after && elapsed < MAX_DOUBT_MS ? effects.decidedAt : undefined;
    if (decidedAt !== undefined) {
      await progress.pause(Math.min(DOUBT_POLL_MS, decidedAt - performance.now()));
      continue;
    }
    const patience = isOpen ? EFFECT_WAIT_MS - elapsed : 0;
    // To read GTK's table cells raises events, so a window that has them never goes quiet.
    const isSettled = () =>
      desktop.revision(pid) === since ||
      (!!previous && !!after && isEmpty(changesBetween(previous.root, after.root)));
    if (!after || elapsed > MAX_SETTLE_MS || (patience <= 0 && isSettled())) {
      const stands = shown && !effects.isTakenBack;
      if (byChanges && !stands) seen.notes.push(whatToLookAt(effects));
      return byChanges && stands;
    }
    if (patience > 0) await desktop.changeAfter(progress, pid, since, patience);
  }
}

function pageAround({ window, record }: Step, tree: WindowTree): Set<ControlId> | undefined {
  const pages = isBrowser(window.process.app) ? tree.nodes().filter(({ role }) => role === 'document') : [];
  const ids = new Set(pages.flatMap(flatten).map(({ id }) => id));
  return record.control && record.verb !== 'press' && ids.has(record.control.id) ? ids : undefined;
}

function whatToLookAt({ discounted, isTakenBack }: OwnEffects): string {
  if (isTakenBack) return 'It was selected, but the application took that back.';
  if (!discounted.size)
    return 'It was delivered, but nothing that can be read back changed. Look before you repeat it.';
  const labels = [...discounted.values()].slice(0, 3).map(controlLabel).join(', ');
  return `It was delivered, but all that changed may be changing by itself: ${labels}. Look at what the action should have done before you repeat it.`;
}

function windowCameOrWent(step: Step, before: Before, { closed, opened }: Aftermath): boolean {
  const isMoreThanTip = (window: WindowInfo) => window.kind !== 'popup' || !!window.grabsInput;
  if (closed || opened.length > 0) return true;
  return step.family.some((member) => isNew(member, before.windows) && isMoreThanTip(member));
}

/** Bringing a window forward moves focus into it, which says nothing about the keys that followed. */
function focusMoved(step: Step, before: Before, { changes }: Aftermath): boolean {
  const wasInFront = before.windows.some(
    (old) => old.active && step.family.some((member) => member.handle === old.handle),
  );
  return wasInFront && !!changes?.changed.some(({ was, now }) => now.focused && !was.focused);
}

/** The action has been delivered, so a window that now closes or hangs is news, not a failure. */
async function treeAfter(step: Step, seen: Aftermath): Promise<WindowTree | undefined> {
  try {
    await step.refresh();
    return await new WindowReader(step).tree();
  } catch (error) {
    step.progress.check();
    seen.closed = !(await step.stillOpen());
    if (seen.closed) return undefined;
    if (
      !hasCode(
        error,
        'timeout',
        'stale_observation',
        'backend_error',
        'target_unavailable',
        'permission_denied',
      )
    )
      throw error;
    seen.notes.push(`The window could not be read afterwards: ${error.message}`);
    return undefined;
  }
}

function isNew(window: WindowInfo, before: readonly WindowInfo[]): boolean {
  return !before.some((old) => old.handle === window.handle);
}

function openedWindows(step: Step, before: readonly WindowInfo[], closed: boolean): WindowInfo[] {
  const family = closed ? [] : step.family;
  return step.all.filter(
    (window) =>
      isNew(window, before) &&
      window.kind !== 'popup' &&
      sameProcess(window.process, step.window.process) &&
      !family.includes(window) &&
      step.session.permissions.allows(window, step.all, 'see'),
  );
}
