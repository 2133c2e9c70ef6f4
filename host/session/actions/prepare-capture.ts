import { DeskhandError, isOnScreen, type WindowHandle } from '../../contract/index.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { DryRunReached, Actor } from '../input/actor.ts';
import type { PictureOptions, WindowPicture } from '../../image/picture.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import type { Journal } from '../capture-preparation/journal.ts';
import { cleanupUnknown } from '../pipeline/capture-preparations.ts';

export type CaptureRequest = { window: WindowHandle } & (
  | { operation: 'begin'; stateId: string; lifetimeMs: number }
  | { operation: 'snapshot'; image?: PictureOptions }
  | { operation: 'state' | 'stop' }
);

export interface CaptureReport {
  /** Absent when there has been no preparation, as in a dry run. */
  journal?: Journal;
  /** It is no observation: nothing can be aimed by it. */
  picture?: WindowPicture;
}

const MAX_LIFETIME_MS = 30_000;

/** Raises a window for a picture, without the keyboard and for a short time, and puts it back. */
export function prepareCapture(call: Call, { window, ...request }: CaptureRequest): Promise<CaptureReport> {
  const spec = {
    verb: 'capture_preparation',
    window,
    acting: request.operation === 'begin',
    arguments: request,
  };
  return runStep(call, spec, async (step) => {
    step.record.target = request.operation;
    const granted = step.pixels?.capture_preparation;
    if (!granted) throw notGranted('capture_preparation');
    if (request.operation === 'begin') return begin(step, request.stateId, request.lifetimeMs);

    const latest = step.session.context.preparations.of(step.session);
    const preparation = latest?.window === window ? latest : undefined;
    if (request.operation === 'stop' && preparation) {
      await preparation.restore();
      if (!preparation.journal.cleanup_verified) throw cleanupUnknown(preparation);
    }
    if (request.operation !== 'snapshot') return { journal: preparation?.journal };

    if (!granted.allow_snapshot) throw notGranted('capture_preparation.allow_snapshot');
    const requireActive = () => {
      const phase = preparation?.journal.phase;
      if (phase === 'active') return;
      throw new DeskhandError('invalid_action', `The preparation is ${phase ?? 'not begun'}, not active.`);
    };
    requireActive();
    const picture = await new WindowReader(step).picture(request.image);
    requireActive();
    return { journal: preparation?.journal, picture };
  });
}

async function begin(step: Step, stateId: string, lifetimeMs: number): Promise<CaptureReport> {
  const { session, window, desktop } = step;
  session.observations.spendState(stateId, window);
  if (!(lifetimeMs >= 1 && lifetimeMs <= MAX_LIFETIME_MS)) {
    throw new DeskhandError('invalid_action', `A preparation lasts from 1 to ${MAX_LIFETIME_MS} ms.`);
  }
  if (!desktop.native.windows.restack) {
    throw new DeskhandError('unsupported', 'This desktop cannot raise a window without activating it.');
  }
  if (!isOnScreen(window)) {
    throw new DeskhandError(
      'target_minimized',
      `Window ${window.handle} is ${window.state}, so raising would not show it.`,
    );
  }
  const actor = new Actor(step, { action: 'Raise the window for a picture' });
  try {
    await actor.commit('see');
  } catch (error) {
    if (!(error instanceof DryRunReached)) throw error;
    step.record.effect = 'skipped';
    return {};
  }
  const { journal } = await session.context.preparations.begin(step, lifetimeMs, () => actor.raise());
  Object.assign(step.record, { route: 'semantic', effect: 'confirmed' });
  return { journal };
}

function notGranted(option: string): DeskhandError {
  return new DeskhandError('permission_denied', `This needs a pixels-only rule with ${option}.`, {
    hint: 'Only the operator can add it, in policy.yaml.',
  });
}
