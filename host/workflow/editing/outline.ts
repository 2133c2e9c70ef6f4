import type { Finding, Outline, OutlinedPhase, StepPlace } from '../../contract/index.ts';
import { decode } from '../format/decode.ts';
import { PlainWords } from '../format/plain-words.ts';
import { Workflow, type Step } from '../format/schema.ts';
import type { Source } from '../format/source.ts';
import { outlineOf } from '../format/uses.ts';
import { keysSetBy, phaseLists, workflowParts } from '../format/walk.ts';
import { mergeParams, withoutSecret } from '../language/declarations.ts';
import { placeholder } from '../language/selector-words.ts';
import { fill, type Lookup } from '../language/template.ts';

const STEP_PATH = /^\w+\[\d+\]\.steps\[\d+\]/;

/** A text's phases and steps in plain words, each with those of the file's `findings` that are about it. */
export function outline(source: Source, findings: Finding[]): Outline | undefined {
  const workflow = decode(source, Workflow);
  if (!workflow) return undefined;
  const lookup: Lookup = ({ source: kind, name }) =>
    kind === 'workflow' && name === 'brace' ? '{' : placeholder(name);
  const words = new PlainWords(workflow, lookup);
  const own = findings.filter(({ file, path }) => file === source.file && !path.endsWith('].doubt'));

  const stepOutline = (step: Step, place: StepPlace) => ({
    place,
    lines: source.linesOf([place.list, place.phase, 'steps', place.step]),
    intent: step.intent,
    title: fill(step.intent, lookup),
    does: words.action(step.action),
    waitsFor: words.condition(step.expect),
    onlyIf: step.precondition && words.condition(step.precondition),
    once: step.once,
    fragile: step.pixels,
    doubt: step.doubt || undefined,
    findings: own.filter(
      ({ path }) => STEP_PATH.exec(path)?.[0] === `${place.list}[${place.phase}].steps[${place.step}]`,
    ),
  });
  const phases = phaseLists.flatMap((list) =>
    workflow[list].map((phase, index): OutlinedPhase => ({
      ...outlineOf(phase),
      line: source.linesOf([list, index])[0],
      role: list === 'verify' ? list : phase.finally ? 'finally' : undefined,
      leadsTo: phase.subflow
        ? `Runs ${phase.subflow}`
        : phase.flow_control && `May go to ${phase.flow_control.go_to}`,
      steps: (phase.steps ?? []).map((step, at) => stepOutline(step, { list, phase: index, step: at })),
    })),
  );
  return {
    name: workflow.name,
    description: workflow.description,
    params: mergeParams(workflow.params).map(withoutSecret),
    lines: workflow.lines.map(withoutSecret),
    phases,
    anchors: Object.keys(workflow.anchors),
    handlers: Object.keys({ ...workflow.recovery_handlers, ...workflow.global_recovery_handlers }),
    keys: [...new Set(workflowParts(workflow).flatMap(({ node }) => keysSetBy(node)))],
  };
}
