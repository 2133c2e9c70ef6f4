import { DeskhandError, hasCode, type PlainFailure, type RunFailure } from '../../contract/index.ts';
import { PlainWords } from '../format/plain-words.ts';
import type { Step } from '../format/schema.ts';
import { textsIn } from '../format/walk.ts';
import { describe } from '../language/describe.ts';
import { capitalized } from '../language/selector-words.ts';
import { fill, tokensIn, type Lookup } from '../language/template.ts';
import { offersFor } from '../mending/offers.ts';
import { bestSelector, nearestMatches } from '../../selector/index.ts';
import { isFinal, RunError } from '../targets/errors.ts';
import { describeQuery, look, queryOf } from '../targets/find.ts';
import { Watch } from '../targets/watch.ts';
import { windowInWords, windowOffers } from '../targets/window-offers.ts';
import type { Acted } from './act.ts';
import type { Verdict } from './conditions.ts';
import type { Context } from './context.ts';

/** A step as its last try left it. */
interface Tried {
  step: Step;
  /** `step 2/5` */
  label: string;
  lookup: Lookup;
  acted?: Acted;
  verdict?: Verdict;
}

type Element = NonNullable<Verdict['missing']>;

/** Whether an action failed over a value that it was given, such as an option that the list does not have. */
function turnedDownValues(action: Step['action'], { error, found }: Acted): boolean {
  const hasTokens = (part: unknown) => textsIn(part).some(({ text }) => tokensIn(text).length);
  if (
    !hasCode(
      error,
      'not_found',
      'ambiguous',
      'input_failed',
      'invalid_request',
      'invalid_action',
      'unsupported_action',
    )
  )
    return false;
  return hasTokens('selector' in action && !found ? action.selector : action);
}

/** The controls most like the one that was wanted. It is only advice, so it does not fail. */
function adviceOn(context: Context, element: Element, intent: string) {
  type Advice = Pick<RunFailure, 'nearest' | 'lost'>;
  return Watch.run(context.call, 'find', 'the nearest matches', async (watch): Promise<Advice> => {
    try {
      const query = queryOf(context, element);
      const tree = (await look(context, { ...query, reach: 'showing' }, watch)).view?.tree;
      if (!tree) return { nearest: [] };
      return {
        nearest: nearestMatches(tree.root, query.selector).map((node) => bestSelector(tree.root, node)),
        lost: offersFor(context, { workflow: context.flow.workflow, element, intent }, tree),
      };
    } catch (error) {
      if (isFinal(error)) throw error;
      return { nearest: [] };
    }
  });
}

/** For a step in a window that is found on first use, and was not. */
async function lostWindow({ call, anchors, around }: Context, scope: string) {
  let anchor = anchors.get(scope);
  while (anchor.parent !== undefined) anchor = anchors.get(anchor.parent);
  const problem = `${capitalized(windowInWords(anchor))} is not open.`;
  if (anchor.window !== undefined) return { problem };
  const { usable } = await Watch.run(call, 'list_windows', '', (watch) => watch.windows());
  return { problem, lost: windowOffers(anchor, usable, around) };
}

function unmetInWords({ action, expect }: Step): string {
  if (expect.type === 'EvalCondition') return 'The values did not pass the workflow’s check.';
  return 'scope' in action
    ? 'The application did not respond as expected.'
    : 'What it waited for did not happen.';
}

function inPlainWords(context: Context, tried: Tried, missed?: Element): PlainFailure {
  const { step, lookup, acted, verdict } = tried;
  const words = new PlainWords(context.flow.workflow, lookup);
  const { action } = step;
  const account = { tried: words.action(action) };
  if (missed) return { ...account, problem: `${capitalized(words.control(missed))} could not be found.` };
  if (acted?.error) {
    const { message } = acted.error;
    const named = 'selector' in action && message.includes(`${action.scope}:`);
    const problem = named
      ? message.replaceAll(describeQuery(queryOf(context, action)), () => words.control(action))
      : message;
    return { ...account, problem: capitalized(problem) };
  }
  const waitedFor = words.condition(step.expect);
  if (verdict?.missing && !verdict.parts)
    return { ...account, waitedFor, problem: `${capitalized(words.control(verdict.missing))} did not show.` };
  const seen = (verdict?.parts ?? (verdict ? [verdict] : [])).map(({ missing, found }) =>
    missing ? `${words.control(missing)} was not there` : found,
  );
  return {
    ...account,
    problem: unmetInWords(step),
    waitedFor,
    instead: verdict?.holds ? undefined : [...new Set(seen)].join('; ') || undefined,
  };
}

/** `how` completes the heading: `timed out after 2 attempt(s)`. */
export async function stepFailure(context: Context, tried: Tried, how: string): Promise<RunError> {
  const { step, label, lookup, acted, verdict } = tried;
  const { action } = step;
  const error = acted?.error;
  const unfound = error?.code === 'not_found' && 'selector' in action ? action : undefined;
  const missing = unfound ?? verdict?.missing;
  const intent = fill(step.intent, lookup);
  const advice = missing && (await adviceOn(context, missing, intent));
  const missed = acted?.found ? undefined : unfound;
  const window =
    error?.code === 'missing_window' && 'scope' in action
      ? await lostWindow(context, action.scope)
      : undefined;
  const heading = `${label} '${intent}': ${how}`;
  return new RunError(
    error ?? new DeskhandError('timeout', how),
    {
      expected: describe(step.expect, lookup),
      found: verdict?.holds ? undefined : verdict?.found,
      plain: { ...inPlainWords(context, tried, missed), ...(window && { problem: window.problem }) },
      nearest: advice?.nearest,
      // What should have followed an action that failed is missing for that reason.
      lost: missed || !error ? advice?.lost : window?.lost,
      rejected: (acted && turnedDownValues(action, acted)) || undefined,
    },
    error ? `${heading}\n  action error: ${error.message}` : heading,
  );
}
