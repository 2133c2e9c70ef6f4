import { setImmediate as nextTurn } from 'node:timers/promises';
import { DeskhandError } from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Phase } from '../format/schema.ts';
import { anchorsUsedBy, valuesNamedIn } from '../format/uses.ts';
import { phaseParts } from '../format/walk.ts';
import { isLastingAnchor } from '../language/declarations.ts';
import { mistake } from '../language/mistake.ts';
import { fill, requiring } from '../language/template.ts';
import type { Flow } from '../format/load.ts';
import { bindLine, Variables } from '../language/variables.ts';
import { Anchors } from '../targets/anchors.ts';
import { test } from './conditions.ts';
import type { Context } from './context.ts';
import type { Course, Middle } from './course.ts';
import { linesFor } from './lines.ts';
import type { Surroundings, Tally } from '../targets/step-context.ts';
import { RunError } from '../targets/errors.ts';
import { runSteps } from './phase-steps.ts';
import { timeoutOf, valuesFor } from './step.ts';

interface FlowStart {
  flow: Flow;
  params: Record<string, string>;
  lines?: Context['lines'];
  call: Call;
  around: Surroundings;
  tally: Tally;
  caller?: Context;
}

export function contextFor({ flow, params, lines = [], caller, ...rest }: FlowStart): Context {
  const variables = new Variables(flow, params, rest.around.env);
  for (const { name, secret } of flow.workflow.params)
    if (secret) rest.around.addSecret(variables.params.get(name) ?? '');
  for (const { name } of flow.workflow.lines.filter(({ secret }) => secret))
    for (const line of lines)
      rest.around.addSecret(bindLine(flow.workflow, line, variables.known)(name) ?? '');
  return {
    ...rest,
    flow,
    lines,
    inLoop: caller?.inLoop,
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
export async function runFlow(
  context: Context,
  unwinding: Unwinding,
  { course, middle }: { course?: Course; middle?: Middle } = {},
): Promise<void> {
  const { phases } = context.flow.workflow;
  const after = { ...context, call: unwinding.cleanUp };
  const logged = (work: Promise<unknown>) =>
    work.catch((error) => context.around.log('WARN', DeskhandError.from(error).message));
  const indexOf = (wanted: string) => phases.findIndex(({ name }) => name === wanted);
  let index = !middle ? 0 : middle.at ? indexOf(middle.at.phase) : phases.length;
  const owed = mountedBy(context.flow, phases.slice(0, index));
  const way: Way = { unwinding, course, middle };
  try {
    for (let phase = phases[index]; phase; phase = phases[index]) {
      await enter(context, phase);
      await mountOwed(context, phase, owed);
      const { flow_control: jump } = phase;
      const jumps = jump && (await deciding(way, test(context, jump.condition))).holds;
      if (!jump) await visit(context, phase, way);
      way.middle = undefined;
      index = jumps ? indexOf(jump.go_to) : index + 1;
    }
    await unwinding.onEnd?.();
  } catch (error) {
    await unwinding.onFailure();
    const undecidable = way.isDeciding && !context.call.progress.signal.aborted;
    for (const phase of undecidable
      ? []
      : phases.slice(index + 1).filter((later) => later.finally && !later.flow_control)) {
      if (unwinding.cleanUp.progress.signal.aborted) break;
      await logged(mountOwed(after, phase, owed).then(() => visit(after, phase, { unwinding })));
    }
    throw new RunError(error, { file: context.flow.file, phase: phases[index]?.name });
  } finally {
    for (const name of context.anchors.tabs()) await logged(context.anchors.unmount(after.call, name));
  }
}

/** How a flow's phases are gone through. */
interface Way {
  unwinding: Unwinding;
  course?: Course;
  /** Only for the phase in which it goes on. */
  middle?: Middle;
  /** It is testing whether a phase runs. If that cannot be told, nor can whether a `finally` phase is due. */
  isDeciding?: boolean;
}

async function deciding<Answer>(way: Way, question: Promise<Answer>): Promise<Answer> {
  way.isDeciding = true;
  const answer = await question;
  way.isDeciding = false;
  return answer;
}

/** The anchors that these phases would have left mounted. */
function mountedBy({ workflow }: Flow, phases: Phase[]): Set<string> {
  const mounted = new Set<string>();
  for (const { mount, unmount } of phases.filter(({ flow_control }) => !flow_control)) {
    for (const name of mount) mounted.add(name);
    for (const name of unmount) if (!isLastingAnchor(workflow.anchors[name])) mounted.delete(name);
  }
  return mounted;
}

/** Those of phases that were passed over wait until they are needed: a dialog of theirs may be long gone. */
async function mountOwed(context: Context, phase: Phase, owed: Set<string>): Promise<void> {
  for (const name of owed.size ? anchorsUsedBy(context.flow, phase) : []) {
    if (owed.delete(name) && !(phase.mount.includes(name) && !phase.precondition))
      await context.anchors.mount(context.call, name, timeoutOf(context));
  }
}

async function visit(context: Context, phase: Phase, way: Way): Promise<void> {
  if (phase.for_each) return visitLines(context, phase, way);
  await way.course?.entered({ phase: phase.name });
  const wanted = await deciding(way, isWanted(context, phase));
  if (wanted) await runPhase(context, phase, way.unwinding);
  await way.course?.passed(wanted && phase.checkpoint);
}

async function visitLines(context: Context, phase: Phase, way: Way): Promise<void> {
  const { course, middle, unwinding } = way;
  const { tally, variables } = context;
  const first = middle?.at?.line ?? 1;
  const isOfLine = valuesNamedIn(phaseParts({ ...phase, steps: [] }, [])).cells.size > 0;
  // The first lines may have changed what a precondition of the whole phase tests, so it is not asked again.
  const isSkipped = !isOfLine && first === 1 && !(await deciding(way, isWanted(context, phase)));
  const all = isSkipped
    ? []
    : linesFor(context, phase).slice(0, phase.name === context.flow.cutPhase ? 1 : undefined);
  if (!all.length && first === 1) {
    await course?.entered({ phase: phase.name, line: 1, lines: 0 });
    return course?.passed(false);
  }
  const withLine = variables.loop(middle?.setByLines);
  const { phasesLeft } = tally;
  for (const [index, cells] of all.slice(first - 1).entries()) {
    const inLoop = { line: first + index, lines: all.length };
    try {
      const inner = { ...context, inLoop, variables: withLine(cells, inLoop.line - 1) };
      await nextTurn();
      context.call.progress.check();
      await course?.entered({ phase: phase.name, ...inLoop });
      const wanted = !isOfLine || (await isWanted(inner, phase));
      if (wanted) await runPhase(inner, phase, unwinding);
      await course?.passed(wanted && phase.checkpoint);
    } catch (error) {
      const { message } = DeskhandError.from(error);
      throw new RunError(error, { line: inLoop.line }, `line ${inLoop.line}/${all.length}, ${message}`);
    }
    // That limit is for jumps that never end, and lines do.
    tally.phasesLeft = phasesLeft;
  }
}

const ofLine = ({ inLoop }: Context) => (inLoop ? `, line ${inLoop.line}/${inLoop.lines}` : '');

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
  context.around.log('INFO', `phase: ${name}${ofLine(context)} skipped`);
  context.around.event({ type: 'PhaseSkipped', phase: name, line: context.inLoop?.line });
  return false;
}

async function runPhase(context: Context, phase: Phase, unwinding: Unwinding): Promise<void> {
  const { around, anchors, call } = context;
  const place = { phase: phase.name, line: context.inLoop?.line };
  around.log('INFO', `phase: ${phase.name}${ofLine(context)}`);
  around.event({ type: 'PhaseStarted', ...place });
  try {
    for (const name of phase.mount) await anchors.mount(call, name, timeoutOf(context));
    await (phase.subflow ? runSubflow(context, phase, unwinding) : runSteps(context, phase));
  } catch (error) {
    around.event({ type: 'PhaseFailed', ...place, error: DeskhandError.from(error).message });
    for (const name of phase.unmount) await anchors.unmount(unwinding.cleanUp, name).catch(() => undefined);
    throw error;
  }
  for (const name of phase.unmount) await anchors.unmount(call, name);
  around.event({ type: 'PhaseCompleted', ...place });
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
