import {
  DeskhandError,
  hasCode,
  type ErrorCode,
  type Failure,
  type RunFailure,
} from '../../contract/index.ts';

/** Refusals, Stop, cancellation and the person's stray keys: no retry, handler or `on_failure` may carry on past these. */
const final: ErrorCode[] = [
  'approval_required',
  'cancelled',
  'confirmation_cancelled',
  'confirmation_denied',
  'denied',
  'handoff_required',
  'hard_denied',
  'identity_changed',
  'permission_denied',
  'policy_disabled',
  'rate_limited',
  'user_interrupted',
];

export const isFinal = (error: unknown): boolean =>
  hasCode(error, ...final) ||
  (error instanceof DeskhandError && !!(error.facts.strayKeys ?? error.facts.ledgerFailed));

/** A global handler may name a scope that the flow in which it is tried does not have. */
export class NotMounted extends DeskhandError {
  constructor(message: string, hint?: string) {
    super('invalid_request', message, { hint });
  }
}

type Place = Omit<RunFailure, keyof Failure>;

/** An error that knows where in the workflow it happened. */
export class RunError extends DeskhandError {
  readonly place: Place;

  constructor(cause: unknown, place: Place, message?: string) {
    const error = DeskhandError.from(cause);
    super(error.code, message ?? error.message, error);
    this.place = { ...place, ...(error instanceof RunError && error.place) };
  }
}

export function failureOf(thrown: unknown): RunFailure {
  const error = DeskhandError.from(thrown);
  return { ...error.toJSON(), log: undefined, ...(error instanceof RunError && error.place) };
}
