import type { Progress } from '../../base/progress.ts';
import { word } from '../../base/text.ts';
import { DeskhandError, Listeners, sameProcess, type ProcessIdentity } from '../../contract/index.ts';

export interface Claim {
  /** The call that makes it. Its claims never stand in each other's way. */
  owner: object;
  /** Set for a run, which shares with nobody: `the run of "enter_invoice" for cli`. Agents' steps share with each other. */
  run?: string;
  processes: readonly ProcessIdentity[];
  /** Applications whose process is not known yet, since the run will start it or wait for it. */
  apps: readonly string[];
}

/** The application over which two claims collide, if they do. */
function contested(a: Claim, b: Claim): string | undefined {
  if (a.owner === b.owner || (!a.run && !b.run)) return undefined;
  const process = a.processes.find((one) => b.processes.some((other) => sameProcess(one, other)));
  if (process || !a.run || !b.run) return process?.app;
  const names = ({ apps, processes }: Claim) => [...apps, ...processes.map(({ app }) => app)];
  return a.apps.find((app) => names(b).includes(app)) ?? b.apps.find((app) => names(a).includes(app));
}

/**
 * Who may act in which processes of one desktop. A claim gets all that it names at once or none, in the order of
 * asking, so runs take turns and cannot wait for each other in a circle.
 */
export class ApplicationHolds {
  readonly #changes = new Listeners();
  readonly #held = new Set<Claim>();
  readonly #waiting = new Set<Claim>();

  has(owner: object, process: ProcessIdentity): boolean {
    return [...this.#held].some(
      (claim) => claim.owner === owner && claim.processes.some((one) => sameProcess(one, process)),
    );
  }

  /** Gives the function that lets go, or nothing if it would have to wait. */
  tryTake(claim: Claim): (() => void) | undefined {
    if (this.whyNot(claim)) return undefined;
    this.#held.add(claim);
    return () => {
      this.#held.delete(claim);
      this.#changes.emit();
    };
  }

  async take(claim: Claim, progress: Progress, maxMs = Infinity): Promise<() => void> {
    const until = performance.now() + maxMs;
    this.#waiting.add(claim);
    try {
      for (;;) {
        const letGo = this.tryTake(claim);
        if (letGo) return letGo;
        const message = this.whyNot(claim) ?? '';
        progress.log(`waiting: ${message}`);
        if (await progress.next(this.#changes.subscribe, until - performance.now())) continue;
        throw new DeskhandError('target_unavailable', message, {
          hint: 'It lets go after each row. You can still read. To act, try again, or ask the user to cancel the run.',
        });
      }
    } finally {
      this.#waiting.delete(claim);
      this.#changes.emit();
    }
  }

  whyNot(claim: Claim): string | undefined {
    const waiting = [...this.#waiting];
    // Those who wait may be waiting for what its owner already has.
    const holdsSome = [...this.#held].some(({ owner }) => owner === claim.owner);
    const ahead = holdsSome
      ? []
      : this.#waiting.has(claim)
        ? waiting.slice(0, waiting.indexOf(claim))
        : waiting;
    for (const other of [...this.#held, ...ahead]) {
      const app = contested(claim, other);
      if (app !== undefined) return `${word(app)} is held by ${other.run ?? 'an agent’s step'}.`;
    }
    return undefined;
  }
}
