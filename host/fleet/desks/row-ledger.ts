import { DeskhandError } from '../../contract/index.ts';
import type { BatchState } from '../../workflow/ledger/batch-state.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import type { Ledger } from '../../workflow/ledger/ledger.ts';

/** The ledger of one attempt. Where a local ledger waits for the disk, it waits for the fleet's server. */
export class RowLedger implements Ledger {
  readonly state: BatchState;
  readonly facts: Fact[] = [];
  readonly #keep: (facts: Fact[]) => Promise<void>;
  #kept = 0;

  constructor(state: BatchState, keep: (facts: Fact[]) => Promise<void>) {
    this.state = state;
    this.#keep = keep;
  }

  get isClaimed(): boolean {
    return this.#kept > 0;
  }

  async add(...facts: Fact[]): Promise<void> {
    for (const fact of facts) {
      // What has sent nothing can simply be done again.
      if (fact.fact === 'input' || (fact.fact === 'checkpoint' && this.isClaimed)) await this.#keepUpTo(fact);
      // Its outputs, for a later `verify`, in case the worker is lost in this one.
      else if (fact.fact === 'ended' && fact.toVerify && this.isClaimed)
        await this.#keepUpTo(fact).catch(() => undefined);
      this.facts.push(fact);
      this.state.apply(fact);
    }
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  async #keepUpTo(fact: Fact): Promise<void> {
    try {
      await this.#keep([...this.facts.slice(this.#kept), fact]);
      this.#kept = this.facts.length + 1;
    } catch (error) {
      const { code, message } = DeskhandError.from(error);
      throw new DeskhandError(code, message, { facts: { ledgerFailed: true } });
    }
  }
}
