import { DeskhandError, type ErrorCode } from '../../contract/index.ts';
import { refuseCall } from '../../session/pipeline/pipeline.ts';
import type { Call } from '../../session/pipeline/session.ts';

// A call that is refused before any step is still recorded as one, and a Stop still comes first.

/** Refuses a call by naming what is wrong with it. */
export function refuse(call: Call, message: string, code: ErrorCode = 'invalid_request'): Promise<never> {
  return refuseCall(call, new DeskhandError(code, message));
}

/** Records a failure unless a step has done so, and gives the error to report. */
export function recorded(call: Call, thrown: unknown): Promise<DeskhandError> {
  const error = DeskhandError.from(thrown);
  return error.log ? Promise.resolve(error) : refuseCall(call, error).catch(DeskhandError.from);
}

/** Runs a check that is no step. What it throws refuses the call. */
export async function checkOrRefuse<Result>(call: Call, check: () => Result): Promise<Result> {
  try {
    return check();
  } catch (error) {
    throw await recorded(call, error);
  }
}
