import { setImmediate as nextTurn } from 'node:timers/promises';
import { DeskhandError } from '../../contract/index.ts';
import type { Phase, Step } from '../format/schema.ts';
import { fill } from '../language/template.ts';
import { RunError } from '../targets/errors.ts';
import type { Context } from './context.ts';
import { StepRun, type Visit } from './step.ts';

const DEFAULT_RECOVERY_LIMIT = 10;

/** One visit to a phase's steps. Each line is a visit of its own, so `once` holds for each. */
export async function runSteps(context: Context, phase: Phase): Promise<void> {
  const { flow, globalHandlers } = context;
  const { recovery_handlers: own, defaults } = flow.workflow;
  const named = (phase.recovery?.handlers ?? []).flatMap((name): Visit['handlers'] => {
    const handler = own[name] ?? globalHandlers.get(name);
    return handler ? [[name, handler]] : [];
  });
  const steps = phase.steps ?? [];
  const visit: Visit = {
    steps,
    handlers: [...named, ...globalHandlers],
    recoveriesLeft: phase.recovery?.limit ?? defaults.recovery?.limit ?? DEFAULT_RECOVERY_LIMIT,
    spent: new Map(),
    origins: new Map(),
  };
  for (let index = 0, step = steps[0]; step; step = steps[index]) {
    const result = await runOne(context, phase, step, index + 1, visit);
    if (result === 'return_phase') return;
    index = result === 'retry_phase' ? 0 : index + 1;
  }
}

async function runOne(context: Context, phase: Phase, step: Step, number: number, visit: Visit) {
  const { around, call, variables } = context;
  const place = { phase: phase.name, step: number, intent: fill(step.intent, variables.withOutputs()) };
  const steps = phase.steps?.length ?? 0;
  const label = `step ${number}/${steps}`;
  try {
    await nextTurn();
    context.tally.step = place.intent;
    await around.beforeStep({ ...place, ...context.inLoop, steps }, call);
    call.progress.check();
    around.log('INFO', `${label} '${place.intent}'`);
    return await new StepRun(context, step, visit, label).run();
  } catch (error) {
    if (error instanceof RunError) throw new RunError(error, place);
    const { message } = DeskhandError.from(error);
    throw new RunError(
      error,
      { ...place, plain: { problem: message } },
      `${label} '${place.intent}': ${message}`,
    );
  }
}
