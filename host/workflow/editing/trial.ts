import { sha256 } from '../../base/home.ts';
import { quote } from '../../base/text.ts';
import type { StepPlace } from '../../contract/index.ts';
import type { Item } from '../batch/rows.ts';
import type { Flow, Loaded } from '../format/load.ts';
import type { Phase, Workflow } from '../format/schema.ts';
import { anchorsUsedBy, cellsReadBy, valuesNamedIn } from '../format/uses.ts';
import { workflowParts } from '../format/walk.ts';
import { LINES } from '../language/declarations.ts';
import { mistake } from '../language/mistake.ts';

export interface Trial {
  place: StepPlace;
  /** That step alone, or all that come before it. */
  extent: 'step' | 'before';
  params: Record<string, string>;
  line: Record<string, string>;
}

/** The step by itself, on the application as it stands. It is tried even where its phase would be passed over. */
function stepAlone(flow: Flow, phase: Phase, index: number): Phase {
  const alone = { ...phase, steps: phase.steps?.slice(index, index + 1), mount: [], precondition: undefined };
  const readsLine = cellsReadBy(alone).size > 0;
  if (readsLine && phase.for_each !== LINES)
    throw mistake(
      `This step takes its values from the table ${quote(phase.for_each ?? '')}, which an earlier step reads.`,
      'Run to the step after it.',
    );
  // Those that it lies in come first.
  const mount = [...anchorsUsedBy(flow, alone)].reverse();
  return { ...alone, mount, for_each: readsLine ? LINES : undefined };
}

function cutShort(flow: Flow, { place, extent }: Trial): Workflow {
  const { workflow } = flow;
  const phase = workflow[place.list][place.phase];
  if (!phase?.steps?.[place.step]) throw mistake('The workflow has no such step.');
  const last =
    extent === 'step'
      ? stepAlone(flow, phase, place.step)
      : { ...phase, steps: phase.steps.slice(0, place.step) };
  const earlier = extent === 'step' ? [] : workflow[place.list].slice(0, place.phase);
  return {
    ...workflow,
    launch: extent === 'before' && place.list === 'phases' ? workflow.launch : undefined,
    // What it has done is left for the operator to look at, so nothing cleans up or is looked up.
    phases: [...earlier, { ...last, unmount: [] }].map((one) => ({
      ...one,
      checkpoint: false,
      finally: false,
    })),
    verify: [],
  };
}

/** A part of a workflow as a workflow of its own, which asks only for the values that this part reads. */
export function trialOf({ flow, hash }: Loaded, trial: Trial): { loaded: Loaded; item: Item } {
  const cut = cutShort(flow, trial);
  const used = cut.phases
    .flatMap((phase) => [...anchorsUsedBy(flow, phase)])
    .map((name) => cut.anchors[name]);
  const read = valuesNamedIn(workflowParts(cut), { ...cut, anchors: used });
  const params = cut.params.filter(
    ({ name, secret }) => read.params.has(name) || (secret && Object.hasOwn(trial.params, name)),
  );
  const hasLines = cut.phases.some(({ for_each }) => for_each === LINES);
  const lines = cut.lines.map((cell) => (read.cells.has(cell.name) ? cell : { default: '', ...cell }));
  const only = (given: Record<string, string>, declared: { name: string }[]) =>
    Object.fromEntries(Object.entries(given).filter(([name]) => declared.some((one) => one.name === name)));
  const workflow = { ...cut, name: `${cut.name} (trial)`, params, lines: hasLines ? lines : [] };
  return {
    loaded: {
      // With a file it could be run again, and that would run all of it.
      flow: { ...flow, workflow, file: undefined, cutPhase: cut.phases.at(-1)?.name },
      findings: [],
      // "Always allow" for a part must not approve the whole.
      hash: `sha256:${sha256(JSON.stringify([hash, trial.place, trial.extent]))}`,
    },
    item: {
      key: '',
      params: only(trial.params, params),
      lines: hasLines ? [only(trial.line, lines)] : undefined,
    },
  };
}
