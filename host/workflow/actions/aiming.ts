import { DeskhandError, type Control, type Point, type WindowHandle } from '../../contract/index.ts';
import type { ActionRequest, Outcome } from '../../session/actions/run-action.ts';
import { STRAY_KEYS } from '../../session/input/person-first.ts';
import type { Target } from '../../session/targets/targets.ts';
import { quote } from '../../base/text.ts';
import { isWindowAnchor } from '../language/declarations.ts';
import type { Attempt } from './define.ts';
import type { StepContext } from '../targets/step-context.ts';
import {
  describeQuery,
  lookForOne,
  notFound,
  queryOf,
  theMatchIn,
  type Match,
  type Query,
} from '../targets/find.ts';
import { Watch } from '../targets/watch.ts';

export type Element = { scope: string; selector: string };
export type Share = { x_pct: number; y_pct: number };

/** A step's `expect` judges the outcome, so the pipeline need not wait to see it. */
export const on = (window: WindowHandle, { intent, readyMs }: Attempt): ActionRequest => ({
  window,
  intent,
  unwatched: true,
  readyTimeoutMs: readyMs,
});

export async function noted(
  { around }: StepContext,
  attempt: Attempt,
  acting: Promise<Outcome>,
): Promise<Outcome> {
  const outcome = await acting;
  attempt.note(outcome.effect !== 'skipped');
  for (const note of outcome.notes) around.log('DEBUG', note);
  if (outcome.strayKeys) {
    throw new DeskhandError('user_active', STRAY_KEYS, {
      hint: 'Look at what the application holds.',
      inputSent: 'yes',
      facts: { strayKeys: true },
    });
  }
  return outcome;
}

export function notTaken({ target, mismatch }: Outcome, value: string): DeskhandError {
  const holds = mismatch?.holds === undefined ? '' : `: it holds ${quote(mismatch.holds)}`;
  return new DeskhandError('input_failed', `${target} did not take ${quote(value)}${holds}.`, {
    hint: 'Pass the value as the field keeps it.',
    inputSent: 'yes',
  });
}

export function pointIn({ bounds, offscreen }: Control, { x_pct, y_pct }: Share): Point | undefined {
  const along = (length: number, percent: number) =>
    percent === 100 ? length - 1 : Math.floor((length * percent) / 100);
  return bounds && !offscreen
    ? { x: bounds.x + along(bounds.width, x_pct), y: bounds.y + along(bounds.height, y_pct) }
    : undefined;
}

export async function windowOf(
  context: StepContext,
  query: Query,
  { readyMs }: Attempt,
): Promise<WindowHandle> {
  const window = await Watch.run(context.call, 'find', query.anchor.name, (watch) =>
    watch.until(readyMs, () => context.anchors.windowOf(query.anchor, watch)),
  );
  if (window === undefined)
    throw new DeskhandError('missing_window', `The window of '${query.anchor.name}' is not open.`);
  await context.tally.dialogs.beforeActingOn(context.call, window);
  return (context.tally.window = window);
}

/** A request aimed at the control that is meant. The pipeline finds it afresh while it waits for it to be ready. */
export async function aimed(
  context: StepContext,
  element: Element,
  attempt: Attempt,
  reach?: Query['reach'],
  share?: Share,
) {
  const query = { ...queryOf(context, element), reach };
  const window = await windowOf(context, query, attempt);
  const target: Target = {
    description: describeQuery(query),
    async pick(tree, reader) {
      const match = await theMatchIn(context, query, { tree, reader });
      if (match) attempt.found();
      if (!match || !share) return match;
      const point = pointIn(match.control, share);
      return point && { ...match, point };
    },
  };
  return { ...on(window, attempt), target };
}

export async function firstMatch(context: StepContext, query: Query, attempt: Attempt): Promise<Match> {
  const { readyMs } = attempt;
  await windowOf(context, query, attempt);
  return Watch.run(context.call, 'find', describeQuery(query), async (watch) => {
    const match = await watch.until(
      readyMs,
      async () => (await lookForOne(context, query, watch)).matches[0],
    );
    if (!match) throw notFound(query);
    return match;
  });
}

/** The window or dialog that holds a scope, or a control in it. */
export async function holderOf(
  context: StepContext,
  element: { scope: string; selector?: string },
  attempt: Attempt,
) {
  const query = queryOf(context, element);
  if (isWindowAnchor(query.anchor) && query.selector.text.trim() === '*')
    return windowOf(context, query, attempt);
  return (await firstMatch(context, query, attempt)).holder.handle;
}
