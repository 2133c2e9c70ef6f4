import { DeskhandError, type Modifier } from '../../contract/index.ts';
import { runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';
import { keysDown, keysUp } from '../../keys/chord.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { requireControl, type Located } from '../targets/targets.ts';
import { keyboardHolder, pointOf } from './aim.ts';
import { authorizePointerModifiers } from './click.ts';
import { readBackControl } from './read-back.ts';
import { abilitiesFor, scrollsSemantically } from '../input/routes.ts';

export interface ScrollRequest extends ActionRequest {
  /** In notches; positive is right and down. With neither, the target is scrolled into view. */
  dx?: number;
  dy?: number;
  modifiers?: readonly Modifier[];
}

const NOTCHES_PER_CHUNK = 5;

export function scroll(call: Call, request: ScrollRequest): Promise<Outcome> {
  const { dx = 0, dy = 0, modifiers = [], route = 'auto' } = request;
  return runAction(call, request, {
    verb: 'scroll',
    anyOf: abilitiesFor(route),
    async perform(step, target) {
      const located = target ?? { holder: keyboardHolder(step) };
      const { control, holder } = located;
      const actor = new Actor(step, {
        action: `Scroll ${step.record.target || 'the window'}`,
        located: { holder },
      });
      if (!dx && !dy) return intoView(step, actor, target);
      if (control && scrollsSemantically(step, located, request)) {
        const used = await actor.tryPerform({ control, holder }, { type: 'scroll', dx, dy });
        if (used) return { route: used, evidence: 'movement' };
      }
      await authorizePointerModifiers(step, modifiers);
      const used = await actor.input(holder, route, async (sender) => {
        const aim = { point: await pointOf(step, actor, located), holder };
        await sender.reach(aim);
        const part = (total: number, done: number) =>
          Math.sign(total) * Math.min(NOTCHES_PER_CHUNK, Math.max(0, Math.abs(total) - done));
        for (let done = 0; done < Math.max(Math.abs(dx), Math.abs(dy)); done += NOTCHES_PER_CHUNK) {
          const wheel = { type: 'wheel', dx: part(dx, done), dy: part(dy, done) } as const;
          await sender.send(
            [{ type: 'move', to: aim.point }, ...keysDown(modifiers), wheel, ...keysUp(modifiers)],
            aim,
          );
        }
      });
      return { route: used, evidence: 'movement' };
    },
  });
}

async function intoView(step: Step, actor: Actor, target: Located | undefined): Promise<Acted> {
  if (!target)
    throw new DeskhandError('invalid_request', 'Give a direction, or a control to scroll into view.');
  const placed = requireControl(target);
  const route = await actor.perform(placed, { type: 'scrollIntoView' }, step.may('act') ? 'act' : 'input');
  return {
    route,
    ...(await readBackControl(step, placed, (now) =>
      now.offscreen ? 'It is still out of sight.' : undefined,
    )),
  };
}
