import type { BatchState } from './batch-state.ts';
import type { Fact } from './facts.ts';

/** Where the facts of one batch are kept. A run knows no more of the place than this. */
export interface Ledger {
  /** What has been added so far. */
  readonly state: BatchState;
  /** Resolves once they are kept. One that `mustLast`, and all before it, then outlives a power cut. */
  add(...facts: Fact[]): Promise<void>;
  close(): Promise<void>;
}
