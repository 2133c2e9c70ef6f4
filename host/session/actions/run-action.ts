import type { Intent } from '../../authority/intents.ts';
import {
  centre,
  DeskhandError,
  hasCode,
  sameProcess,
  type Ability,
  type Effect,
  type Route,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { anyMoved, changesBetween, isEmpty, showsEffect, type Changes } from '../shown/changes.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { noteOpenMenus } from '../input/foreground.ts';
import { DryRunReached } from '../input/actor.ts';
import type { Observation } from '../shown/observations.ts';
import { geometryOf, type WindowPicture } from '../../image/picture.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { staysHidden, whenReady, type Located, type Target } from '../targets/targets.ts';
import { withKnownTitles } from '../reading/titles.ts';
import type { WindowTree } from '../shown/window-tree.ts';
import { pictureMatchLabel } from '../shown/picture-match.ts';
import type { InputRoute } from '../input/routes.ts';

/** What every action takes. */
export interface ActionRequest {
  window: WindowHandle;
  target?: Target;
  intent?: Intent;
  route?: InputRoute;
  /** Also take a picture of the outcome. */
  image?: boolean;
  /** Do not wait to see what changed: the caller checks for itself. */
  unwatched?: boolean;
  /** Raw input fails if the window is not in front already, rather than bring it forward. */
  onlyIfInFront?: boolean;
  /** How long to wait for the target to be ready. */
  readyTimeoutMs?: number;
}

/** What an action's body knows. */
export interface Acted {
  route: Route;
  /** `read back` and `not read back` are the action's own finding; otherwise the window's changes decide. */
  evidence: 'read back' | 'not read back' | 'changes' | 'movement' | 'focus';
  note?: string;
  mismatch?: Mismatch;
}

/** The control was read back, and does not hold the value. It is absent where nothing could be read back. */
export interface Mismatch {
  /** What it holds instead. Absent without the `see` ability. */
  holds?: string;
  /** It took the start of a text and no more, as a full field does. */
  cutShort?: boolean;
}

export interface Outcome {
  target: string;
  located?: Located;
  route?: Route;
  effect: Effect;
  notes: string[];
  mismatch?: Mismatch;
  /** The window closed, so there is no tree after. */
  closed: boolean;
  /** The rest is absent without the `see` ability. */
  after?: WindowTree;
  changes?: Changes;
  /** Windows of the same application, outside the bound one's tree, that were not there before. */
  opened: WindowInfo[];
  observation?: Observation;
  picture?: WindowPicture;
}

export interface Action {
  verb: string;
  anyOf: readonly Ability[];
  perform(step: Step, located: Located | undefined): Promise<Acted>;
}

/** How long an action that shows no effect yet is given to show one. */
const EFFECT_WAIT_MS = 400;
/** After this long without an event, an application has finished answering. */
const QUIET_MS = 10;
/** An application that never goes quiet is read after this long all the same. */
const MAX_QUIET_WAIT_MS = 150;
const MAX_SETTLE_MS = 1500;

/** Runs an action on a window: waits for its target, performs it, and finds out what it did. */
export function runAction(
  call: Call,
  request: ActionRequest,
  { verb, anyOf, perform }: Action,
): Promise<Outcome> {
  const { window, intent, image: _image, unwatched: _unwatched, readyTimeoutMs, ...asked } = request;
  return runStep(
    call,
    { verb, window, anyOf, intent, acting: true, arguments: { ...asked, ...(intent && { intent }) } },
    async (step) => {
      const wantsTree =
        !request.unwatched || step.session.context.observers.some((observer) => observer.keepsTrees?.(step));
      const ready = request.target && (await whenReady(step, request.target, readyTimeoutMs, wantsTree));
      const watched = !request.unwatched && step.may('see');
      const before = ready?.tree ?? (watched ? await new WindowReader(step).treeBeforeActing() : undefined);
      step.record.before = before?.root;
      if (ready) aimAt(step, ready.located);
      const windowsBefore = step.all;
      const outcome: Outcome = {
        target: '',
        located: ready?.located,
        effect: 'skipped',
        notes: [],
        closed: false,
        opened: [],
      };
      try {
        const acted = await perform(step, ready?.located);
        step.record.route = outcome.route = acted.route;
        outcome.effect = acted.evidence === 'read back' ? 'confirmed' : 'unverified';
        if (acted.note) outcome.notes.push(acted.note);
        if (acted.mismatch) outcome.mismatch = acted.mismatch;
        if (acted.evidence === 'read back' && (await staysHidden(step, outcome.located))) {
          outcome.effect = 'unverified';
          outcome.notes.push('That control is not showing, and may never be: open what holds it, and look.');
        }
        if (watched && before) await watch(step, acted, before, windowsBefore, outcome);
        if (request.image && watched && !outcome.closed) await addPicture(step, outcome);
        if (outcome.after) observe(step, outcome.after, outcome);
      } catch (error) {
        if (!(error instanceof DryRunReached)) throw error;
        outcome.notes.push('Dry run: nothing was sent.');
      }
      step.record.effect = outcome.effect;
      // The control that has the focus may be the window or its page, whose name is the title.
      const isKnown = !!request.target || !step.record.control || step.may('see');
      const opened = await withKnownTitles(call, outcome.opened, step.all, step.progress.signal);
      return { ...outcome, opened, target: isKnown ? step.record.target : '' };
    },
  );
}

/** Says in the record, and to the operator, what the step is aimed at. */
export function aimAt(step: Step, { control, point, pictureMatch }: Located): void {
  const { record, session } = step;
  record.control = control;
  record.point = point ?? (control?.bounds && !control.offscreen ? centre(control.bounds) : undefined);
  record.target = control ? controlLabel(control) : point ? `point ${point.x},${point.y}` : '';
  if (pictureMatch) record.target = pictureMatchLabel(pictureMatch);
  if (pictureMatch?.text) record.arguments.seen = pictureMatch.text;
  if (record.point) session.pointer = { ...record.point, at: Date.now() };
  step.publish();
}

/** Reads the window once it has gone quiet. It is read again only if it changed meanwhile, or no effect shows yet. */
async function watch(
  step: Step,
  { evidence }: Acted,
  before: WindowTree,
  windowsBefore: readonly WindowInfo[],
  outcome: Outcome,
): Promise<void> {
  const { desktop, progress, session } = step;
  const { process, handle } = step.window;
  const lastShown = session.observations.lastTrees.get(handle);
  const drift = lastShown && changesBetween(lastShown, before.root);
  const byChanges = evidence !== 'read back' && evidence !== 'not read back';
  const began = performance.now();
  for (;;) {
    await desktop.quiet(progress, process.pid, QUIET_MS, MAX_QUIET_WAIT_MS);
    const since = desktop.revision(process.pid);
    const previous = outcome.after;
    const after = await treeAfter(step, outcome);
    outcome.opened = openedWindows(step, windowsBefore, outcome.closed);
    const changes = after && changesBetween(before.root, after.root);
    Object.assign(outcome, { after, changes });
    const shown =
      outcome.closed ||
      outcome.opened.length > 0 ||
      (!outcome.closed &&
        step.family.some((member) => isNew(member, windowsBefore) && isMoreThanTip(member))) ||
      (!!changes && showsEffect(changes, drift)) ||
      (evidence === 'movement' && !!after && anyMoved(before.root, after.root)) ||
      (evidence === 'focus' &&
        !!changes?.changed.some(({ was, now }) => now.focused && !was.focused) &&
        wasInFront(step, windowsBefore));
    if (byChanges && shown) outcome.effect = 'confirmed';
    const elapsed = performance.now() - began;
    if (!after || elapsed > MAX_SETTLE_MS) break;
    const patience = byChanges && !shown && !before.unavailable ? EFFECT_WAIT_MS - elapsed : 0;
    // To read GTK's table cells raises events, so a window that has them never goes quiet.
    if (patience <= 0 && previous && isEmpty(changesBetween(previous.root, after.root))) break;
    if (patience > 0) await desktop.changeAfter(progress, process.pid, since, patience);
    else if (desktop.revision(process.pid) === since) break;
  }
  step.record.after = outcome.after?.root;
  if (!outcome.closed) noteOpenMenus(step, step.all);
  if (outcome.effect === 'unverified' && byChanges) {
    outcome.notes.push(
      'It was delivered, but nothing that can be read back changed. Look before you repeat it.',
    );
  }
}

/** The action has been delivered, so a window that now closes or hangs is news, not a failure. */
async function treeAfter(step: Step, outcome: Outcome): Promise<WindowTree | undefined> {
  try {
    await step.refresh();
    return await new WindowReader(step).tree();
  } catch (error) {
    step.progress.check();
    outcome.closed = !(await step.stillOpen());
    if (outcome.closed) return undefined;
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
    outcome.notes.push(`The window could not be read afterwards: ${error.message}`);
    return undefined;
  }
}

function isNew(window: WindowInfo, before: readonly WindowInfo[]): boolean {
  return !before.some((old) => old.handle === window.handle);
}

function isMoreThanTip(window: WindowInfo): boolean {
  return window.kind !== 'popup' || !!window.grabsInput;
}

/** Bringing a window forward moves focus into it, which says nothing about the keys that followed. */
function wasInFront(step: Step, before: readonly WindowInfo[]): boolean {
  return before.some((old) => old.active && step.family.some((member) => member.handle === old.handle));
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

async function addPicture(step: Step, outcome: Outcome): Promise<void> {
  try {
    outcome.picture = await new WindowReader(step).picture();
  } catch (error) {
    step.progress.check();
    outcome.notes.push(`No picture could be taken: ${DeskhandError.from(error).message}`);
  }
}

function observe(step: Step, after: WindowTree, outcome: Outcome): void {
  const { observations } = step.session;
  const { window, family } = step;
  outcome.observation = observations.add(
    window.handle,
    family,
    outcome.picture ?? geometryOf(window, family),
  );
  observations.lastTrees.set(window.handle, after.root);
}
