import type { ControlNode, Mend, Offer, RunFailure } from '../../contract/index.ts';
import { formatSteps, queryAll, type SelectorStep } from '../../selector/index.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { isAction } from '../actions/index.ts';
import type { Workflow } from '../format/schema.ts';
import { workflowParts } from '../format/walk.ts';
import { bindSelector } from '../language/bound-selector.ts';
import { controlInWords, selectorInWords } from '../language/selector-words.ts';
import { holdsValue } from '../language/template.ts';
import { formerNeighbours } from '../targets/neighbours.ts';
import type { StepContext } from '../targets/step-context.ts';
import { likeliest, type Clues } from './likeliest.ts';
import { startsWithSteps, stepsTo, writtenSteps } from '../language/written-selector.ts';

const MAX_OFFERS = 5;
/** Each costs a search of the window, on the thread that answers Stop. */
const MAX_TRIED = 10;
const MAX_COMPARED_SELECTORS = 200;

interface Missing {
  workflow: Workflow;
  /** As the step has them. */
  element: { scope: string; selector: string };
  intent: string;
}

const takesValue = ({ predicates }: SelectorStep) => predicates.some(({ values }) => values.some(holdsValue));

/** A scope that is not there is what must be mended, and not the selector below it. */
function brokenSelector({ anchors }: StepContext, { workflow, element }: Missing, tree: WindowTree) {
  let broken: Omit<Mend, 'to'> = { scope: element.scope, from: element.selector };
  for (let anchor = anchors.get(element.scope); ; anchor = anchors.get(anchor.parent)) {
    const origin = anchors.nodeIn(anchor, tree);
    if (origin) return { ...broken, origin };
    if (anchor.type === 'Tab' || anchor.parent === undefined) return undefined;
    broken = { scope: anchor.name, ofAnchor: true, from: workflow.anchors[anchor.name]?.selector ?? '*' };
  }
}

function cluesIn(
  { workflow, intent }: Missing,
  from: SelectorStep[],
): Pick<Clues, 'purpose' | 'actions' | 'others'> {
  const uses = workflowParts(workflow)
    .flatMap(({ node }) => ('selector' in node ? node : []))
    .slice(0, MAX_COMPARED_SELECTORS)
    .map(({ type, selector }) => ({ type, steps: writtenSteps(selector) ?? [] }));
  const isSame = ({ steps }: (typeof uses)[number]) =>
    steps.length === from.length && startsWithSteps(steps, from);
  return {
    purpose: `${intent} ${workflow.name.replaceAll('_', ' ')}`,
    actions: uses.flatMap((use) => (isSame(use) && isAction({ type: use.type }) ? use.type : [])),
    others: uses
      .filter((use) => !isSame(use))
      .flatMap(({ steps }) => steps.slice(-1))
      .filter(({ predicates }) => predicates.some(({ attribute }) => attribute !== 'role')),
  };
}

/**
 * What may have taken the place of a control. Only the step of its selector that finds nothing is replaced, and never
 * one with a value in it: there the row is wrong, and a fixed control would be wrong for every other row.
 */
export function offersFor(context: StepContext, missing: Missing, tree: WindowTree): RunFailure['lost'] {
  const broken = brokenSelector(context, missing, tree);
  const written = broken && writtenSteps(broken.from);
  if (!broken || !written) return undefined;
  const { origin, from: text, ...place } = broken;
  const selector = bindSelector(text, context.variables.lookup);
  const bound = selector.steps;
  const stoodBeside = formerNeighbours(context, selector);
  const find = (steps: SelectorStep[], from = origin) =>
    queryAll(from, { text, steps }, { leading: 'scope', root: tree.root });
  const lostAt = bound.findIndex((_, index) => !find(bound.slice(0, index + 1)).length);

  const offersAt = (index: number): RunFailure['lost'] => {
    const step = bound[index];
    const kept = written.slice(0, index + 1).findLastIndex(takesValue) + 1;
    const [within] = find(bound.slice(0, kept));
    if (!step || kept > Math.min(index, lostAt) || !within) return undefined;
    const from = written.slice(0, index + 1);
    const rest = bound.slice(index + 1);
    const leadsOn = (node: ControlNode) => find([{ predicates: [], climb: step.climb }, ...rest], node)[0];
    const clues = cluesIn(missing, from);
    const isEvidence = !place.ofAnchor && !rest.length && !clues.actions.length;
    const needsLikeness = index > lostAt;
    const offers = likeliest(within, {
      ...clues,
      step,
      stoodBeside,
      isEvidence,
      needsLikeness,
    })
      .slice(0, MAX_TRIED)
      .filter(leadsOn)
      .slice(0, MAX_OFFERS)
      .map((node): Offer => {
        const to = [...written.slice(0, kept), ...stepsTo(within, node, step.climb)];
        const mend = { ...place, from: formatSteps(from), to: formatSteps(to) };
        return { label: controlInWords(node), bounds: node.offscreen ? undefined : node.bounds, mend };
      })
      .filter(({ label, mend }) => ![label, mend.to].some((shown) => context.around.holdsSecret(shown)));
    return offers.length
      ? { label: selectorInWords({ steps: [{ ...step, climb: 0 }] }), offers, isEvidence }
      : undefined;
  };
  // What held it may be gone altogether, as when a button has moved out of its group.
  return (
    offersAt(lostAt) ?? (lostAt >= 0 && lostAt < bound.length - 1 ? offersAt(bound.length - 1) : undefined)
  );
}
