import type { FleetPlace } from '../contract/index.ts';
import type { Restrictions } from '../session/pipeline/restrictions.ts';
import type { Task } from './runs/work-here.ts';
import type { Work } from './runs/work.ts';

export interface FleetOrder extends FleetPlace {
  /** The run ends once its rows are queued. */
  detach?: boolean;
}

export interface FleetTask extends Task {
  fleet: FleetOrder;
  /** They only take away, so they hold on the workers too. */
  restrictions: Restrictions;
  /** It was asked to go on, and not merely given the same rows again. */
  resumes: boolean;
}

/** What runs need of a fleet. Each `env` has the key and Temporal's variables. */
export interface FleetLink {
  /** Learns what other homes have given that fleet of this workflow. */
  catchUp(workflow: string, place: FleetPlace, env: NodeJS.ProcessEnv): Promise<void>;
  /** Takes a run's rows back from its fleet. Fails if that is still at work on them, unless it `endsThem`. */
  recall(run: string, env: NodeJS.ProcessEnv, endsThem: boolean): Promise<void>;
  work(task: FleetTask, env: NodeJS.ProcessEnv): Work;
}
