import { BLOCKED_MODULE_HINT, refusalToLoad } from './blocked-module.ts';

export const errorCodes = [
  'ambiguous',
  'approval_pending',
  'approval_required',
  'backend_error',
  'backend_unavailable',
  'cancelled',
  'capture_failed',
  'cleanup_unknown',
  'completion_unknown',
  'confirmation_cancelled',
  'confirmation_denied',
  'denied',
  'desktop_unavailable',
  'focus_lost',
  'foreground_activation_refused',
  'handoff_required',
  'hard_denied',
  'identity_changed',
  'input_failed',
  'invalid_action',
  'invalid_request',
  'invalid_target',
  'missing_window',
  'not_found',
  'permission_denied',
  'policy_disabled',
  'protocol_mismatch',
  'rate_limited',
  'session_limit_reached',
  'stale_observation',
  'target_covered',
  'target_minimized',
  'target_modal_changed',
  'target_unavailable',
  'timeout',
  'transport_error',
  'unsupported',
  'unsupported_action',
  'user_active',
  'user_interrupted',
] as const;

export type ErrorCode = (typeof errorCodes)[number];

/** Whether anything reached the application. After `yes` or `unknown`, nothing is repeated unasked. */
export type InputSent = 'no' | 'yes' | 'unknown';

/** An error as plain data, for process boundaries, logs and the console. */
export interface Failure {
  code: ErrorCode;
  /** The cause, in plain words. */
  message: string;
  /** The next step. */
  hint?: string;
  inputSent: InputSent;
  log?: string[];
}

/**
 * What a message says in words, for a caller that must say it in other words. Facts stay in their process: they are
 * in no log, recording or reply.
 */
export interface ErrorFacts {
  /** The tool of Deskhand's own set to which the hint points. */
  nextTool?: 'list_windows' | 'request_access' | 'release';
  unknownTool?: string;
  /** The first required argument that was not given. */
  missingArgument?: string;
  /** The rate limit that was reached. */
  actionsPerMinute?: number;
  /** The refused keys included the Super key. */
  superKey?: boolean;
  /** The control has no place on the screen. */
  offscreen?: boolean;
  /** The application in which a step was refused because only the `input` ability would be heard there. */
  needsInputIn?: string;
  /** A key of the person's may have reached the application. */
  strayKeys?: boolean;
  /** A run's facts cannot be kept, so it may send nothing more. */
  ledgerFailed?: boolean;
}

type ErrorDetails = Partial<Omit<Failure, 'code' | 'message'>> & { facts?: ErrorFacts };

export class DeskhandError extends Error implements Failure {
  override readonly name = 'DeskhandError';
  readonly code: ErrorCode;
  hint?: string;
  inputSent: InputSent;
  log?: string[];
  readonly #facts?: ErrorFacts;

  constructor(code: ErrorCode, message: string, more: ErrorDetails = {}) {
    super(message);
    this.code = code;
    this.hint = more.hint;
    this.inputSent = more.inputSent ?? 'no';
    this.log = more.log;
    this.#facts = more.facts;
  }

  /** A copy has those of its cause. */
  get facts(): ErrorFacts {
    return this.#facts ?? (this.cause instanceof DeskhandError ? this.cause.facts : {});
  }

  /** Anything unforeseen becomes `backend_error`. */
  static from(error: unknown): DeskhandError {
    if (error instanceof DeskhandError) return error;
    const refusal = refusalToLoad(error);
    const message = refusal ? `Windows would not load a native module. ${refusal}` : messageOf(error);
    const hint = refusal && BLOCKED_MODULE_HINT;
    return Object.assign(new DeskhandError('backend_error', message, { hint }), { cause: error });
  }

  static revive(failure: Failure): DeskhandError {
    return new DeskhandError(failure.code, failure.message, failure);
  }

  toJSON(): Failure {
    const { code, message, hint, inputSent, log } = this;
    return { code, message, hint, inputSent, log };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is DeskhandError {
  return error instanceof DeskhandError && codes.includes(error.code);
}
