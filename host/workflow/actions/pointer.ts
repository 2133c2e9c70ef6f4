import { z } from 'zod';
import { modifiers } from '../../contract/index.ts';
import { click, type ClickRequest } from '../../session/actions/click.ts';
import { drag } from '../../session/actions/drag.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { aimed, firstMatch, holderOf, noted, on, pointIn, type Element, type Share } from './aiming.ts';
import type { StepContext } from '../targets/step-context.ts';
import { notFound, queryOf, type Query } from '../targets/find.ts';
import { pictureQueryOf, type PictureFields } from '../targets/picture-query.ts';
import { element, integer, number, shownImage, shownText } from '../language/fields.ts';
import { defineAction, type Attempt } from './define.ts';

const percent = number(-100_000, 100_000).describe(
  'A percentage of the control’s width or height: 50 is its middle. Below 0 or above 100 is beside it.',
);
const place = { x_pct: percent, y_pct: percent };
const held = z.array(z.enum(modifiers)).optional();
const ClickKind = z.enum(['left', 'double', 'triple', 'right', 'middle']);
type ClickKind = z.output<typeof ClickKind>;
const inPicture = {
  kind: ClickKind.default('left'),
  nth: integer(0, 1000).optional().describe('Which match, from 0.'),
};
const notches = integer(-1000, 1000).default(0);

export async function usePointer(
  context: StepContext,
  element: Element,
  attempt: Attempt,
  how: Partial<ClickRequest>,
  share?: Share,
) {
  const request = await aimed(context, element, attempt, 'pointer', share);
  return noted(context, attempt, click(context.call, { ...request, ...how, route: 'foreground' }));
}

/** A request aimed at the first of these places on the screen, and the others. */
async function placesBy(context: StepContext, element: Element, attempt: Attempt, shares: Share[]) {
  const query: Query = { ...queryOf(context, element), reach: 'showing' };
  const { control, holder } = await firstMatch(context, query, attempt);
  const [target, ...through] = shares
    .flatMap((share) => pointIn(control, share) ?? [])
    .map((screen) => ({ screen }));
  if (!target) throw notFound(query);
  return { request: { ...on(holder.handle, attempt), target }, through };
}

function clickOf(kind: ClickKind): Partial<ClickRequest> {
  return kind === 'double' ? { count: 2 } : kind === 'triple' ? { count: 3 } : { button: kind };
}

async function clickInPicture(
  context: StepContext,
  action: PictureFields & { scope: string; kind: ClickKind; nth?: number },
  attempt: Attempt,
) {
  const target = { ...(await pictureQueryOf(context, action, attempt.lookup)), nth: action.nth };
  const request = { ...on(await holderOf(context, action, attempt), attempt), ...clickOf(action.kind) };
  return noted(context, attempt, click(context.call, { ...request, target, route: 'foreground' }));
}

export const pointerActions = [
  defineAction({
    type: 'Click',
    description: 'Clicks its centre with the real pointer.',
    fields: element,
    needs: ['input'],
    effect: 'changes',
    perform: (context, action, attempt) => usePointer(context, action, attempt, {}),
  }),
  defineAction({
    type: 'DoubleClick',
    description: 'Double-clicks its centre with the real pointer.',
    fields: element,
    needs: ['input'],
    effect: 'changes',
    perform: (context, action, attempt) => usePointer(context, action, attempt, { count: 2 }),
  }),
  defineAction({
    type: 'ClickAt',
    description: 'Clicks at a percentage of its box.',
    fields: { ...element, ...place, kind: ClickKind, modifiers: held },
    needs: ['input'],
    effect: 'changes',
    async perform(context, action, attempt) {
      const { kind, modifiers, x_pct, y_pct } = action;
      const how = { ...clickOf(kind), modifiers };
      if ([x_pct, y_pct].every((share) => share >= 0 && share <= 100))
        return usePointer(context, action, attempt, how, action);
      // Another control lies there, and the guards must judge that one.
      const { request } = await placesBy(context, action, attempt, [action]);
      return noted(context, attempt, click(context.call, { ...request, ...how, route: 'foreground' }));
    },
  }),
  defineAction({
    type: 'ClickText',
    description: 'Clicks where its window’s picture shows this text.',
    fields: { ...shownText, ...inPicture },
    needs: ['input'],
    effect: 'changes',
    perform: clickInPicture,
  }),
  defineAction({
    type: 'ClickImage',
    description: 'Clicks where its window’s picture shows this image.',
    fields: { ...shownImage, ...inPicture },
    needs: ['input'],
    effect: 'changes',
    plan: ({ template }, plan) => plan.readsTemplate(template),
    perform: clickInPicture,
  }),
  defineAction({
    type: 'Hover',
    description: 'Moves the pointer over it.',
    fields: element,
    needs: ['input'],
    effect: 'looks',
    perform: (context, action, attempt) => usePointer(context, action, attempt, { count: 0 }),
  }),
  defineAction({
    type: 'Drag',
    description: 'Drags through places given as percentages of its box.',
    fields: {
      ...element,
      path: z.array(z.strictObject(place)).min(2),
      button: z.enum(['left', 'middle', 'right']).optional(),
      modifiers: held,
    },
    needs: ['input'],
    effect: 'changes',
    async perform(context, action, attempt) {
      const { request, through } = await placesBy(context, action, attempt, action.path);
      const { button, modifiers } = action;
      return noted(context, attempt, drag(context.call, { ...request, through, button, modifiers }));
    },
  }),
  defineAction({
    type: 'Scroll',
    description: 'Scrolls it by notches; positive is right and down.',
    fields: { ...element, dx: notches, dy: notches },
    needs: ['input', 'act'],
    effect: 'changes',
    async perform(context, action, attempt) {
      const { dx, dy } = action;
      return noted(
        context,
        attempt,
        scroll(context.call, { ...(await aimed(context, action, attempt)), dx, dy }),
      );
    },
  }),
] as const;
