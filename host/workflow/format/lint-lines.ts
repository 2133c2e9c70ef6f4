import { quote } from '../../base/text.ts';
import { LINES } from '../language/declarations.ts';
import { unknownName } from '../language/mistake.ts';
import { plainName } from '../language/spelling.ts';
import type { Workflow } from './schema.ts';
import type { Note, Path, Source } from './source.ts';
import { allPhases, phaseAt } from './walk.ts';

/** `lines`, `for_each` and `checkpoint` must fit each other. */
export function checkLines(source: Source, workflow: Workflow): void {
  const { lines, params, phases } = workflow;
  lines.forEach(({ name }, index) => {
    if (params.some((param) => plainName(param.name) === plainName(name))) {
      source.report(['lines', index, 'name'], {
        message: `${quote(name)} is also a param, and one column cannot fill both.`,
        suggestion: 'Rename one of them.',
      });
    }
  });
  if (lines.length && !phases.some(({ for_each }) => for_each === LINES)) {
    source.report(['lines'], {
      atKey: true,
      message: 'No phase goes through the lines, so none of them would be entered.',
      suggestion: 'Add "for_each: lines" to the phase that enters one.',
    });
  }
  for (const { phase, path } of allPhases(workflow)) {
    if (phase.for_each === LINES && !lines.length) {
      source.report([...path, 'for_each'], {
        message: 'The workflow declares no "lines".',
        suggestion: 'List the columns that vary within a record under "lines", as params are listed.',
      });
    }
    if (phase.checkpoint && path[0] === 'verify') {
      source.report([...path, 'checkpoint'], {
        message: 'A phase of "verify" stores nothing, so it cannot be a checkpoint.',
        suggestion: 'Remove it.',
      });
    }
  }
}

/** Only the workflow that is run has a record, and a place in it. */
export function checkSubflowLines(source: Source, { lines, phases }: Workflow): void {
  if (lines.length) {
    source.report(['lines'], {
      atKey: true,
      message: 'A subflow gets no lines.',
      suggestion: 'Put "for_each" on the phase that calls it, and pass {line.x} in its params.',
    });
  }
  phases.forEach(({ checkpoint }, index) => {
    if (!checkpoint) return;
    source.report(['phases', index, 'checkpoint'], {
      severity: 'warning',
      message: 'A record cannot go on from inside a subflow, so this is no checkpoint.',
      suggestion: 'Mark the phase that calls it.',
    });
  });
}

/** What is wrong with naming that cell of a line at this place. A table's headers are known only once it is read. */
export function judgeCell(workflow: Workflow, name: string, path: Path): Note | undefined {
  const loop = phaseAt(workflow, path)?.for_each;
  if (!loop || !['steps', 'params', 'precondition'].includes(String(path[2]))) {
    return {
      message: `line.${name} has a value only in the steps, params and precondition of a phase with "for_each".`,
      suggestion: 'Add "for_each: lines" to the phase. For the brace itself, write {workflow.brace}.',
    };
  }
  const names = new Set(workflow.lines.map((cell) => cell.name));
  return loop === LINES && !names.has(name) ? unknownName('column of "lines"', name, names) : undefined;
}
