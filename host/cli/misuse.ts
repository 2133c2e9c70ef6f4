import { DeskhandError } from '../contract/index.ts';

/** Wrong use of the command, as opposed to a run that failed. */
export class Misuse extends DeskhandError {
  constructor(cause: unknown) {
    const { message, hint } = DeskhandError.from(cause);
    super('invalid_request', message, { hint });
  }
}
