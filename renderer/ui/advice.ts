import type { ErrorCode, Failure } from '../../host/contract/index.ts';

/** The hints of these errors speak to an agent. */
const forOperator: Partial<Record<ErrorCode, string>> = {
  user_interrupted:
    'Nothing acts until you choose Resume, at the top of the page or, for a fleet, on the Fleet page.',
  user_active: 'Nothing is sent while you work there, or have paused or taken over the agent.',
  denied: 'It can be asked for again once the denial has lapsed or been lifted.',
  hard_denied: 'No grant covers this, so it is yours to do.',
  handoff_required: 'Take over, do it yourself, and hand back.',
  permission_denied: 'Grants and standing rules are on the Access page.',
  approval_pending: 'The request was waiting for your answer.',
  policy_disabled: 'Start the host without its kill switch to allow changes.',
};

/** What the operator can do about an agent's error, if anything. */
export function adviceOn({ code }: Pick<Failure, 'code'>): string | undefined {
  return forOperator[code];
}

/** The way on from an error of the operator's own command or run. */
export function hintFor(failure: Pick<Failure, 'code' | 'hint'>): string | undefined {
  return adviceOn(failure) ?? failure.hint;
}

export function describeFailure(failure: Pick<Failure, 'code' | 'hint' | 'message'>): string {
  return [failure.message, hintFor(failure)].filter(Boolean).join(' ');
}
