import { DeskhandError, type Control, type ControlAction, type PlainAction } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import { requireControl, type Target } from '../targets/targets.ts';
import { doubt } from './by-route.ts';
import { readBackControl } from './read-back.ts';

export interface Semantic {
  verb: string;
  /** What it stands in for. It is not `confirmed` where the application would hear a person otherwise. */
  standsFor?: PlainAction;
  choose(control: Control): ControlAction | undefined;
  /** Whether the control shows the effect, where it can. */
  shows?(control: Control): boolean;
}

export const focusing: Semantic = {
  verb: 'focus',
  choose: () => ({ type: 'focus' }),
  shows: ({ focused }) => focused,
};

/** One accessibility action, which never falls back to the pointer. */
export function performSemantic(
  call: Call,
  request: ActionRequest & { target: Target },
  { verb, standsFor, choose, shows }: Semantic,
): Promise<Outcome> {
  return runAction(call, request, {
    verb,
    anyOf: ['act'],
    async perform(step, located) {
      const placed = requireControl(located);
      const action = choose(placed.control);
      if (!action) {
        throw new DeskhandError(
          'unsupported_action',
          `${controlLabel(placed.control)} has no "${verb}" action.`,
          {
            hint: 'Click it instead.',
          },
        );
      }
      const route = await new Actor(step, { action: `${verb} ${step.record.target}`, located }).perform(
        placed,
        action,
      );
      if (standsFor && !placed.control.faithful?.includes(standsFor))
        return { route, ...doubt(step, { evidence: 'changes' }) };
      if (!shows) return { route, evidence: 'changes' };
      const mismatch = (now: Control) => (shows(now) ? undefined : 'It does not show the change.');
      return { route, ...(await readBackControl(step, placed, mismatch)) };
    },
  });
}
