import { DeskhandError, type FleetPlace } from '../../contract/index.ts';

/** Rows that a fleet has been given. Until it has returned them, only its server knows what they have sent. */
export interface Away extends FleetPlace {
  /** The name that the server has for them. */
  id: string;
  at: number;
  /** This home gave them, so the server keeps their results until it has fetched them. */
  isOwn: boolean;
}

/** Refuses a start whose batch has rows in a fleet. */
export class StillAway extends DeskhandError {
  readonly run: string;

  constructor(run: string, { address }: Away) {
    super('rate_limited', `The fleet at ${address} still has rows of the run ${run}.`, {
      hint: `Follow it with "deskhand fleet attach ${run}". To go on elsewhere, first give "deskhand fleet stop ${run}".`,
    });
    this.run = run;
  }
}
