import { DeskhandError } from '../../../native/port/index.ts';
import { ownerChain } from '../../authority/grant.ts';
import { requireNoHandoff } from './handoff.ts';
import { requireWithinCeiling } from './pixels-only.ts';
import type { Call } from './session.ts';
import { hideSecrets } from './step-record.ts';
import { Step, type StepSpec } from './step.ts';
import { requireReadableProfiles } from './profile-guard.ts';

const PAUSE_REPLY_MARGIN_MS = 2000;
/** How long a step waits for a run to finish its row, before it says who has the application. */
const HOLD_WAIT_MS = 10_000;

/**
 * The one way to the desktop, for every tool set, workflow and bridge. It binds the window, authorizes, runs
 * `body` and records. `body` reads through `WindowReader` and acts through `Actor`, which hold the later checks.
 */
export function runStep<T>(call: Call, spec: StepSpec, body: (step: Step) => Promise<T>): Promise<T> {
  return call.progress.child({}, async (progress) => {
    const step = new Step(call, spec, progress);
    const { session, record } = step;
    const began = performance.now();
    const unsubscribe = session.access.changes.subscribe(() => abortIfRefused(step));
    let letGo = () => {};
    try {
      if (spec.acting) session.observations.spendPermit(spec.window, step);
      step.check();
      if (spec.acting) requireNoKillSwitch(step);
      await step.takeTurn();
      if (session.status === 'paused') step.publish();
      await whilePaused(step);
      await authorize(step);
      await holdApplication(step, call.holding?.keep ?? ((end) => (letGo = end)));
      step.publish();
      for (const observer of session.context.observers) observer.bound?.(step);
      return await body(step);
    } catch (thrown) {
      // A copy, because one Stop is the reason that many steps end with.
      const cause = DeskhandError.from(thrown);
      step.charges.refundIfRefused(cause, step.inputSent);
      record.error = { ...cause.toJSON(), inputSent: step.inputSent, log: [...progress.lines] };
      throw Object.assign(DeskhandError.revive(record.error), { cause });
    } finally {
      unsubscribe();
      letGo();
      step.desktop.desk.stepEnded(step);
      record.durationMs = Math.round(performance.now() - began);
      record.log = [...progress.lines];
      if (call.secrets?.any) hideSecrets(record, call.secrets);
      step.publish();
      try {
        for (const observer of session.context.observers) await observer.ended(step);
      } finally {
        step.charges.end();
        step.endTurn();
      }
    }
  });
}

/** Records a call that was refused before it could become a step. Stop still comes first. */
export function refuseCall(call: Call, error: DeskhandError): Promise<never> {
  return runStep(call, { verb: call.tool }, () => Promise.reject(error));
}

async function authorize(step: Step): Promise<void> {
  const { spec, session } = step;
  if (spec.window === undefined && spec.app === undefined) return;
  await step.refresh();
  requireWithinCeiling(step);
  step.record.grant = await step.need(...(spec.anyOf ?? ['see']));
  if (spec.acting && spec.window !== undefined) {
    requireNoHandoff(step);
    requireReadableProfiles(step, step.window);
    session.context.preparations.requireNoneOn(step);
  }
  if (spec.window === undefined) return;
  session.touched.delete(spec.window);
  session.touched.add(spec.window);
}

async function holdApplication(step: Step, keep: (letGo: () => void) => void): Promise<void> {
  const { spec, call, desktop, progress } = step;
  if (!spec.acting || spec.window === undefined) return;
  // A file picker belongs to the application that opened it.
  const { process } = ownerChain(step.window, step.all).at(-1) ?? step.window;
  if (call.holding && desktop.holds.has(call.counted, process)) return;
  const claim = { owner: call.counted, run: call.holding?.run, processes: [process], apps: [] };
  const atOnce = desktop.holds.tryTake(claim);
  if (atOnce) return keep(atOnce);
  step.publish();
  const maxMs = Math.min(HOLD_WAIT_MS, progress.remainingMs - PAUSE_REPLY_MARGIN_MS);
  await step.aside(() => desktop.holds.take(claim, progress, maxMs).then(keep));
  await step.refresh();
}

function requireNoKillSwitch({ session }: Step): void {
  if (!session.context.restrictions.killSwitch) return;
  throw new DeskhandError('policy_disabled', 'The kill switch is on, so nothing may be changed.', {
    hint: 'Tell the user. It is set by DESKHAND_KILL_SWITCH or WINDOWS_COMPUTER_USE_MCP_KILL_SWITCH.',
  });
}

async function whilePaused({ session, progress }: Step): Promise<void> {
  while (session.status === 'paused') {
    progress.log('paused by the operator');
    if (await progress.next(session.changes.subscribe, progress.remainingMs - PAUSE_REPLY_MARGIN_MS))
      continue;
    throw new DeskhandError('user_active', 'The operator has paused this client.', {
      hint: 'Repeat the call to go on waiting.',
    });
  }
}

function abortIfRefused(step: Step): void {
  try {
    step.check();
  } catch (error) {
    step.progress.abort(DeskhandError.from(error));
  }
}
