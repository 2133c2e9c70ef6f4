import type { Flow } from '../format/load.ts';
import type { Handler } from '../format/schema.ts';
import type { Variables } from '../language/variables.ts';
import type { StepContext } from '../targets/step-context.ts';

/** One workflow or subflow, as it runs. */
export interface Context extends StepContext {
  flow: Flow;
  /** The record's, as they were given. */
  lines: readonly Record<string, string>[];
  /** The line in hand, from 1, and how many there are. A subflow has its caller's. */
  inLoop?: { line: number; lines: number };
  /** Each with the variables of the flow that declares it, whose params it reads. */
  globalHandlers: ReadonlyMap<string, Handler & { declaredIn: Variables }>;
}
