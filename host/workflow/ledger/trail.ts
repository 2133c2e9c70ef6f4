import type { Outputs, PhaseOutline, Place, RecordProgress } from '../../contract/index.ts';
import type { Change } from '../language/store.ts';

/** One visit to a phase or line. */
export interface Stage extends Place {
  lines?: number;
  /** A step marked `once` may have gone out in it. */
  once?: boolean;
  passed?: boolean;
  checkpoint?: boolean;
  changes?: Change[];
  /** No visit, but what the operator had passed over to go on from this place. They may have done it by hand. */
  isGap?: boolean;
}

/** How a try goes on from earlier ones. */
export interface Onward {
  /** How many of their stages stand. */
  keeps: number;
  /** Absent if no phase is left. */
  at?: Place;
  afterGap?: boolean;
}

type Outline = readonly PhaseOutline[];

/** Whether its author has said where a record's work is stored, or has it go through lines. */
export const hasStages = (phases: Outline = []): boolean =>
  phases.some(({ forEach, checkpoint }) => forEach ?? checkpoint);

function startOf(phase?: PhaseOutline): Place | undefined {
  return phase && { phase: phase.name, ...(phase.forEach && { line: 1 }) };
}

/** Below 0 if `a` comes first. Not a number if the workflow no longer has one of them. */
export function order(phases: Outline, a: Place, b: Place): number {
  const [first = -1, second = -1] = [a, b].map(({ phase }) => phases.findIndex(({ name }) => name === phase));
  return first < 0 || second < 0 ? NaN : first - second || (a.line ?? 1) - (b.line ?? 1);
}

const placeOf = ({ phase, line }: Place): Place => ({ phase, ...(line && { line }) });

/** The stages of one record that stand, from all its tries. */
export class Trail {
  readonly stages: Stage[];
  /** A step marked `once` went out in none of them, as in a `finally` phase after a cancellation. */
  #strayOnce = false;

  constructor(stages: readonly Stage[] = []) {
    this.stages = stages.map((stage) => ({ ...stage }));
  }

  get #inHand(): Stage | undefined {
    const last = this.stages.at(-1);
    return last && !last.passed ? last : undefined;
  }

  begin({ keeps, at, afterGap }: Onward = { keeps: 0 }): void {
    this.stages.splice(keeps);
    if (at && afterGap) this.stages.push({ ...at, passed: true, isGap: true });
    this.#strayOnce = false;
  }

  enter({ phase, line, lines }: Place & { lines?: number }): void {
    this.stages.push({ phase, line, lines });
  }

  /** With `false`, it turned out that nothing went out after all. */
  sentOnce(once: boolean): void {
    if (this.#inHand) this.#inHand.once = once;
    else this.#strayOnce = once;
  }

  pass(checkpoint: boolean, changes?: Change[]): void {
    Object.assign(this.#inHand ?? {}, { passed: true, checkpoint, changes });
  }

  /** For a record that was done, and is now said not to be in the application. */
  dropCheckpoints(): void {
    for (const stage of this.stages) stage.checkpoint = false;
  }

  /** As far as it has come. */
  outputs(): Outputs {
    const values = new Map<string, string[]>();
    for (const change of this.stages.flatMap(({ changes = [] }) => changes)) {
      if (change.of !== 'output' || !change.values.length) continue;
      const known = values.get(change.key) ?? [];
      values.set(change.key, known);
      for (const value of change.values) known.push(value);
    }
    return Object.fromEntries([...values].map(([key, all]) => [key, all.length === 1 ? all.join() : all]));
  }

  /** The first place that these stages have not passed. */
  static #next(phases: Outline, last?: Stage): RecordProgress['at'] {
    if (!last) return startOf(phases[0]);
    const { phase, line = 0, lines = 0, passed, isGap } = last;
    if (!passed || isGap) return { ...placeOf(last), ...(lines && { lines }) };
    if (line < lines) return { phase, line: line + 1, lines };
    const index = phases.findIndex(({ name }) => name === phase);
    return index < 0 ? placeOf(last) : startOf(phases[index + 1]);
  }

  /** A record that `isDone` would be run again from the top, whatever checkpoints it has. */
  progress(phases: Outline, isDone: boolean): RecordProgress {
    const kept = isDone ? 0 : this.#upToCheckpoint();
    const [checkpoint, since] = [this.stages[kept - 1], this.stages.slice(kept)];
    const [isStaged, restart] = [hasStages(phases), Trail.#next(phases, checkpoint)];
    return {
      at: isDone ? undefined : Trail.#next(phases, this.stages.at(-1)),
      checkpoint: checkpoint && placeOf(checkpoint),
      restart: restart && placeOf(restart),
      onceSince: this.#strayOnce || since.some(({ once }) => once) || undefined,
      onceHere: this.#strayOnce || this.#inHand?.once || undefined,
      needsChoice:
        since.some(({ once, passed, isGap }) => isGap ?? (isStaged && once && passed)) || undefined,
    };
  }

  #upToCheckpoint(): number {
    return this.stages.findLastIndex(({ checkpoint }) => checkpoint) + 1;
  }

  /** Nothing if it has no checkpoint. After a line comes the next, also if the record had no more of them then. */
  afterCheckpoint(phases: Outline): Onward | undefined {
    const keeps = this.#upToCheckpoint();
    const last = this.stages[keeps - 1];
    if (!last) return undefined;
    const at = Trail.#next(phases, { ...last, lines: last.line && Infinity });
    return { keeps, at: at && placeOf(at) };
  }

  /** In a workflow that jumps back, the latest visit to that place is meant. */
  from(phases: Outline, at: Place): Onward {
    let keeps = this.stages.length;
    for (const [index, stage] of [...this.stages.entries()].reverse()) {
      const side = order(phases, stage, at);
      if (side < 0 || (side === 0 && stage.isGap)) break;
      if (side === 0) return { keeps: index, at };
      if (side > 0) keeps = index;
    }
    const next = Trail.#next(phases, this.stages[keeps - 1]);
    return { keeps, at, afterGap: !next || order(phases, next, at) !== 0 || undefined };
  }
}
