import type { Grant } from '../../authority/grant.ts';
import { hasCode, type InputSent } from '../../contract/index.ts';

/** A step that ends in one of these, with nothing sent, has done nothing and learnt nothing. */
const refusals = [
  'approval_pending',
  'approval_required',
  'confirmation_cancelled',
  'denied',
  'handoff_required',
  'hard_denied',
  'invalid_action',
  'invalid_request',
  'permission_denied',
  'policy_disabled',
  'rate_limited',
  'unsupported_action',
  'user_active',
  'user_interrupted',
] as const;

/** The grants that one step draws on. It costs each of them one step of its budget. */
export class Charges {
  readonly paid = new Set<Grant>();
  #ended = false;

  pay(grant: Grant): void {
    if (this.paid.has(grant) || this.#ended) return;
    grant.stepsUsed++;
    grant.stepsRunning++;
    this.paid.add(grant);
  }

  refundIfRefused(error: unknown, inputSent: InputSent): void {
    if (inputSent === 'no' && hasCode(error, ...refusals)) for (const grant of this.paid) grant.stepsUsed--;
  }

  end(): void {
    this.#ended = true;
    for (const grant of this.paid) grant.stepsRunning--;
  }
}
