import type { Intent } from '../../authority/intents.ts';
import {
  centre,
  DeskhandError,
  flatten,
  type Ability,
  type Control,
  type ControlNode,
  type Effect,
  type Route,
  type WindowHandle,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { watch, type Aftermath, type Before, type Evidence } from './evidence/watch.ts';
import { lookBeyond, lookBeyondAgain, type Beyond, type BeyondBefore } from './evidence/beyond-the-tree.ts';
import { untilTold } from './evidence/told-late.ts';
import { puttingPersonFirst, STRAY_KEYS } from '../input/person-first.ts';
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
  /** Also find out what the window's tree does not tell. */
  thorough?: boolean;
  /** Raw input fails if the window is not in front already, rather than bring it forward. */
  onlyIfInFront?: boolean;
  /** How long to wait for the target to be ready. */
  readyTimeoutMs?: number;
}

/** What an action's body knows. */
export interface Acted {
  route: Route;
  evidence: Evidence;
  note?: string;
  mismatch?: Mismatch;
  /** Reads back once more, just before the reply: an application may take a value and then undo it. */
  recheck?(): Promise<Omit<Acted, 'route'>>;
}

/** The control was read back, and does not hold the value. It is absent where nothing could be read back. */
export interface Mismatch {
  /** What it holds instead. Absent without the `see` ability. */
  holds?: string;
  /** It took the start of a text and no more, as a full field does. */
  cutShort?: boolean;
}

export interface Outcome extends Aftermath {
  target: string;
  located?: Located;
  /** The other texts of the row that the target is in. */
  row?: string[];
  /** The window as the action found it, and as the session had last been shown it. */
  before?: WindowTree;
  lastShown?: ControlNode;
  route?: Route;
  effect: Effect;
  mismatch?: Mismatch;
  /** A key of the person's may have reached the application, so nothing is confirmed. */
  strayKeys?: boolean;
  beyond?: Beyond;
  observation?: Observation;
  picture?: WindowPicture;
}

export interface Action {
  verb: string;
  anyOf: readonly Ability[];
  perform(step: Step, located: Located | undefined): Promise<Acted>;
}

/** Runs an action on a window: waits for its target, performs it, and finds out what it did. */
export function runAction(call: Call, request: ActionRequest, action: Action): Promise<Outcome> {
  const { verb, anyOf } = action;
  const { window, intent, image: _image, unwatched: _unwatched, ...rest } = request;
  const { readyTimeoutMs: _ready, thorough: _thorough, ...asked } = rest;
  return runStep(
    call,
    { verb, window, anyOf, intent, acting: true, arguments: { ...asked, ...(intent && { intent }) } },
    async (step) => {
      const outcome: Outcome = { target: '', effect: 'skipped', notes: [], closed: false, opened: [] };
      try {
        const mayLeaveDesk = (request.route ?? 'auto') === 'auto' && anyOf.includes('act');
        const { result, instead } = await puttingPersonFirst(step, mayLeaveDesk, async () => {
          const before = await findTarget(step, request, outcome);
          return { before, acted: await action.perform(step, outcome.located) };
        });
        if (instead)
          outcome.notes.push(`The person is ${instead}, so their keyboard and pointer were left alone.`);
        await judge(step, request, result.acted, result.before, outcome);
      } catch (error) {
        // Where it is the cause of the failure, the message has said so.
        if (DeskhandError.from(error).facts.strayKeys) await step.desktop.desk.takeStrayKeys(step.session);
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

/** Gives the window as it is before the action, if what changes is to be watched. */
async function findTarget(
  step: Step,
  request: ActionRequest,
  outcome: Outcome,
): Promise<(Before & BeyondBefore) | undefined> {
  const { target, unwatched, readyTimeoutMs } = request;
  const { session, desktop } = step;
  const wantsTree = !unwatched || session.context.observers.some((observer) => observer.keepsTrees?.(step));
  const ready = target && (await whenReady(step, target, readyTimeoutMs, wantsTree));
  const watched = !unwatched && step.may('see');
  const tree = ready?.tree ?? (watched ? await new WindowReader(step).treeBeforeActing() : undefined);
  step.record.before = tree?.root;
  outcome.located = ready?.located;
  if (ready) aimAt(step, ready.located);
  const control = ready?.located.control;
  if (control && step.may('see')) outcome.row = tree?.rowOf(control.id)?.texts;
  if (!watched || !tree) return undefined;
  outcome.before = tree;
  outcome.lastShown = session.observations.lastTrees.get(step.window.handle);
  session.observations.historyOf(step.window.handle).see(tree.root, desktop.lastTouchedAt);
  const windows = step.all;
  return { tree, windows, ...(request.thorough && (await lookBeyond(step, tree, outcome.located))) };
}

async function judge(
  step: Step,
  request: ActionRequest,
  acted: Acted,
  before: (Before & BeyondBefore) | undefined,
  outcome: Outcome,
): Promise<void> {
  const { desk } = step.desktop;
  step.record.route = outcome.route = acted.route;
  outcome.effect = acted.evidence === 'read back' ? 'confirmed' : 'unverified';
  if (acted.note) outcome.notes.push(acted.note);
  if (acted.mismatch) outcome.mismatch = acted.mismatch;
  if (acted.evidence === 'read back' && (await staysHidden(step, outcome.located))) {
    outcome.effect = 'unverified';
    outcome.notes.push('That control is not showing, and may never be: open what holds it, and look.');
  }
  if (before) {
    if (await watch(step, acted.evidence, before, outcome)) outcome.effect = 'confirmed';
    step.record.after = outcome.after?.root;
    if (!outcome.closed) noteOpenMenus(step, step.all);
    if (request.thorough) outcome.beyond = await lookBeyondAgain(step, before, outcome);
    if (request.image && !outcome.closed) await addPicture(step, outcome);
    if (outcome.after) observe(step, outcome.after, outcome);
  }
  const last =
    outcome.effect === 'confirmed' && !outcome.closed ? await lookAgain(step, acted, outcome) : undefined;
  if (last?.evidence === 'not read back') {
    Object.assign(outcome, { effect: 'unverified', mismatch: last.mismatch });
    outcome.notes.push(`The application took it back. ${last.note ?? ''}`.trim());
  }
  if (desk.isDueBack && (await step.stillOpen()) && (await holdsSomethingOpen(step, outcome.after)))
    desk.keepOpen();
  if (!(await desk.takeStrayKeys(step.session))) return;
  Object.assign(outcome, { effect: 'unverified', strayKeys: true });
  outcome.notes.push(`${STRAY_KEYS} Look at what it holds.`);
  step.progress.log(STRAY_KEYS);
}

async function lookAgain(step: Step, { recheck }: Acted, { located, after }: Outcome) {
  const control = located?.control && (after?.find(located.control.id)?.control ?? located.control);
  if (recheck && located && control?.toldLate) await untilTold(step, { control, holder: located.holder });
  return recheck?.();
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

/** The keyboard cannot go back to the person yet: these close when their window loses it. */
async function holdsSomethingOpen(step: Step, after: WindowTree | undefined): Promise<boolean> {
  if (step.record.verb === 'hover' || step.family.some((member) => member.grabsInput)) return true;
  if (!step.may('see') || step.record.route === 'browser') return false;
  const tree = after ?? (await new WindowReader(step).tree().catch(() => step.progress.check()));
  const isEditing = ({ role, focused }: Control) =>
    focused && ['edit', 'spinner', 'combo box'].includes(role);
  return !!tree?.nodes().some((node) => {
    if (node.role === 'combo box') return node.expanded;
    return (node.grid || node.cell || node.role === 'data grid') && flatten(node).slice(1).some(isEditing);
  });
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
