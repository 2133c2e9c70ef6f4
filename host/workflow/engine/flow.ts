import { setImmediate as nextTurn } from 'node:timers/promises';
import { DeskhandError } from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Phase, Step } from '../format/schema.ts';
import { mistake } from '../language/mistake.ts';
import { fill, requiring } from '../language/template.ts';
import type { Flow } from '../format/load.ts';
import { Variables } from '../language/variables.ts';
import { Anchors } from '../targets/anchors.ts';
import { test } from './conditions.ts';
import type { Context } from './context.ts';
import type { Surroundings, Tally } from '../targets/step-context.ts';
import { RunError } from '../targets/errors.ts';
import { StepRun, timeoutOf, valuesFor, type Visit } from './step.ts';

const DEFAULT_RECOVERY_LIMIT = 10;

interface FlowStart {
  flow: Flow;
  params: Record<string, string>;
  call: Call;
  around: Surroundings;
  tally: Tally;
  caller?: Context;
}

export function contextFor({ flow, params, caller, ...rest }: FlowStart): Context {
  const variables = new Variables(flow, params, rest.around.env);
  for (const { name, secret } of flow.workflow.params)
    if (secret) rest.around.addSecret(variables.params.get(name) ?? '');
  return {
    ...rest,
    flow,
    variables,
    anchors: new Anchors(
      flow.workflow.anchors,
      variables.lookup,
      rest.around,
      rest.tally.dialogs,
      caller?.anchors,
    ),
    globalHandlers: new Map([
      ...(caller?.globalHandlers ?? []),
      ...[...flow.globalHandlers].map(
        ([name, handler]) => [name, { ...handler, declaredIn: variables }] as const,
      ),
    ]),
  };
}

interface Unwinding {
  /** The call for `finally` phases, which outlives a cancellation. */
  cleanUp: Call;
  /** Runs at the first failure, before `finally` phases change what is on the screen. */
  onFailure(): Promise<void>;
  /** Runs after the last phase of the whole workflow, while its tabs are still open. It may fail the run. */
  onEnd?(): Promise<void>;
}

/** Runs the phases in order. After a failure or a cancellation, only the later `finally` phases run. */
export async function runFlow(context: Context, unwinding: Unwinding): Promise<void> {
  const { phases } = context.flow.workflow;
  const after = { ...context, call: unwinding.cleanUp };
  const logged = (work: Promise<unknown>) =>
    work.catch((error) => context.around.log('WARN', DeskhandError.from(error).message));
  let index = 0;
  let deciding = false;
  try {
    for (let phase = phases[0]; phase; phase = phases[index]) {
      await enter(context, phase);
      deciding = true;
      const jump =
        phase.flow_control && (await test(context, phase.flow_control.condition)).holds
          ? phase.flow_control.go_to
          : undefined;
      const wanted = !phase.flow_control && (await isWanted(context, phase));
      deciding = false;
      if (wanted) await runPhase(context, phase, unwinding);
      index = jump === undefined ? index + 1 : phases.findIndex(({ name }) => name === jump);
    }
    await unwinding.onEnd?.();
  } catch (error) {
    await unwinding.onFailure();
    const undecidable = deciding && !context.call.progress.signal.aborted;
    for (const phase of undecidable
      ? []
      : phases.slice(index + 1).filter((later) => later.finally && !later.flow_control)) {
      if (unwinding.cleanUp.progress.signal.aborted) break;
      await logged(
        isWanted(after, phase).then((wanted) => (wanted ? runPhase(after, phase, unwinding) : undefined)),
      );
    }
    throw new RunError(error, { phase: phases[index]?.name });
  } finally {
    for (const name of context.anchors.tabs()) await logged(context.anchors.unmount(after.call, name));
  }
}

async function enter({ call, tally }: Context, phase: Phase): Promise<void> {
  // A loop of expressions never waits for anything else, and Stop must still be heard.
  await nextTurn();
  call.progress.check();
  if (tally.phasesLeft-- > 0) return;
  throw mistake(
    `The run has entered its limit of ${tally.phaseLimit} phases, and was going on to '${phase.name}'.`,
    'Check the loop’s condition. If it really needs more, raise defaults.max_phases.',
  );
}

async function isWanted(context: Context, { name, precondition }: Phase): Promise<boolean> {
  if (!precondition || (await test(context, precondition)).holds) return true;
  context.around.log('INFO', `phase: ${name} skipped`);
  context.around.event({ type: 'PhaseSkipped', phase: name });
  return false;
}

async function runPhase(context: Context, phase: Phase, unwinding: Unwinding): Promise<void> {
  const { around, anchors, call } = context;
  around.log('INFO', `phase: ${phase.name}`);
  around.event({ type: 'PhaseStarted', phase: phase.name });
  try {
    for (const name of phase.mount) await anchors.mount(call, name, timeoutOf(context));
    await (phase.subflow ? runSubflow(context, phase, unwinding) : runSteps(context, phase));
  } catch (error) {
    around.event({ type: 'PhaseFailed', phase: phase.name, error: DeskhandError.from(error).message });
    for (const name of phase.unmount) await anchors.unmount(unwinding.cleanUp, name).catch(() => undefined);
    throw error;
  }
  for (const name of phase.unmount) await anchors.unmount(call, name);
  around.event({ type: 'PhaseCompleted', phase: phase.name });
}

async function runSubflow(context: Context, phase: Phase, unwinding: Unwinding): Promise<void> {
  const flow = context.flow.subflows.get(phase.name);
  if (!flow) throw mistake(`The subflow of '${phase.name}' was not loaded.`);
  const lookup = requiring(valuesFor(context));
  const params = Object.fromEntries(
    Object.entries(phase.params ?? {}).map(([name, value]) => [name, fill(value, lookup)]),
  );
  const { call, around, tally } = context;
  const inner = contextFor({ flow, params, call, around, tally, caller: context });
  await runFlow(inner, { ...unwinding, onEnd: undefined });
  context.variables.addResults(inner.variables.results);
}

async function runSteps(context: Context, phase: Phase): Promise<void> {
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
    await around.beforeStep({ ...place, steps }, call);
    call.progress.check();
    around.log('INFO', `${label} '${place.intent}'`);
    return await new StepRun(context, step, visit, label).run();
  } catch (error) {
    const heading =
      error instanceof RunError
        ? undefined
        : `${label} '${place.intent}': ${DeskhandError.from(error).message}`;
    throw new RunError(error, place, heading);
  }
}
