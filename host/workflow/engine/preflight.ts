import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Step } from '../format/schema.ts';
import { certainPhases, certainSteps, stepParts, textsIn } from '../format/walk.ts';
import { bindSelector, requireTelling } from '../language/bound-selector.ts';
import { fill, requiring, tokensIn, type Lookup } from '../language/template.ts';
import type { Context } from './context.ts';
import { linesFor } from './lines.ts';
import { RunError } from '../targets/errors.ts';

/** Fails if the step's action or expect has a token with no value, before the one acts and the other cannot judge. */
export function requireValues(step: Step, values: Lookup): void {
  const lookup = requiring(values);
  // An alternative may never be tested.
  const skipsExpect = JSON.stringify(step.expect).includes('"type":"AnyOf"');
  for (const { node, path, place } of stepParts(step, [])) {
    if (place !== 'step' || node.type === 'EvalCondition' || (skipsExpect && path[0] === 'expect')) continue;
    for (const { text } of textsIn(node)) tokensIn(text).forEach(lookup);
    if ('selector' in node) requireTelling(bindSelector(node.selector, lookup));
  }
}

/** Many steps must not keep Stop waiting. */
const STEPS_A_TURN = 200;

/** The same before a pass begins, for the params, lines and variables of each step that it is sure to reach. */
export async function requireValuesAhead(context: Context): Promise<void> {
  const { flow, variables } = context;
  const withLine = variables.loop();
  let checked = 0;
  for (const phase of certainPhases(flow.workflow)) {
    const visits = phase.for_each ? linesFor(context, phase).map(withLine) : [variables];
    for (const [index, { known }] of visits.entries()) {
      const values: Lookup = (token) => (token.source === 'output' ? 'set later' : known(token));
      for (const step of certainSteps(phase)) {
        if (++checked % STEPS_A_TURN === 0) await nextTurn();
        try {
          requireValues(step, values);
        } catch (error) {
          throw new RunError(error, {
            phase: phase.name,
            ...(phase.for_each && { line: index + 1 }),
            step: (phase.steps?.indexOf(step) ?? 0) + 1,
            intent: fill(step.intent, known),
          });
        }
      }
    }
  }
}
