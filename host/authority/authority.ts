import path from 'node:path';
import type { Accepted } from '../base/accepted.ts';
import { Listeners } from '../contract/index.ts';
import type { Decision } from './decisions.ts';
import { Policy } from './policy/policy.ts';
import { Prompts } from './prompts.ts';
import { Protection } from './protection.ts';
import { Rates } from './rate.ts';
import { Stop } from './stop/stop.ts';
import { Denials } from './supervision/denials.ts';
import { Holds } from './supervision/holds.ts';
import { SavedDecisions } from './supervision/saved-decisions.ts';

export interface AuthorityOptions {
  home: string;
  policyFile?: string;
  promptWaitMs?: number;
}

/** All that decides what is allowed, for every session. */
export class Authority {
  readonly home: string;
  readonly decisions = new Listeners<Decision>();
  readonly protection = new Protection();
  readonly rates = new Rates();
  readonly policy: Policy;
  /** The home's own rules, while another file is used: an edit of them must still wait for the operator. */
  readonly unusedPolicy?: Policy;
  readonly prompts: Prompts;
  readonly savedDecisions: SavedDecisions;
  readonly holds: Holds;
  readonly denials: Denials;
  readonly stop: Stop;

  constructor({ home, policyFile, promptWaitMs }: AuthorityOptions, accepted: Accepted) {
    this.home = home;
    const ownFile = path.join(home, 'policy.yaml');
    const own = new Policy(ownFile, { accepted, guard: 'policy' });
    const other = policyFile && policyFile !== ownFile;
    this.policy = other ? new Policy(policyFile, { accepted, guard: `policy ${policyFile}` }) : own;
    this.unusedPolicy = other ? own : undefined;
    this.prompts = new Prompts(this.decisions, promptWaitMs);
    this.savedDecisions = new SavedDecisions(home);
    this.holds = new Holds(this.savedDecisions, this.decisions);
    this.denials = new Denials(this.savedDecisions);
    this.stop = new Stop(home);
    this.policy.changes.subscribe(() => this.decisions.emit({ type: 'policy_changed' }));
    this.stop.changes.subscribe((stop) => {
      if (stop) this.prompts.withdraw(() => true);
      // After the other listeners, which do the halting.
      queueMicrotask(() => this.decisions.emit(stop ? { type: 'stopped', stop } : { type: 'resumed' }));
    });
  }
}
