import type { Flow } from '../format/load.ts';
import type { Handler } from '../format/schema.ts';
import type { Variables } from '../language/variables.ts';
import type { StepContext } from '../targets/step-context.ts';

/** One workflow or subflow, as it runs. */
export interface Context extends StepContext {
  flow: Flow;
  /** Each with the variables of the flow that declares it, whose params it reads. */
  globalHandlers: ReadonlyMap<string, Handler & { declaredIn: Variables }>;
}
