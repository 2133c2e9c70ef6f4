import type { StepView } from '../../contract/index.ts';

const MAX_FEED_STEPS = 100;

/** One session's latest steps, as the console shows them. */
export class StepFeed {
  readonly steps: StepView[] = [];
  #count = 0;

  /** A step is running. */
  get busy(): boolean {
    return this.steps.some(({ durationMs }) => durationMs === undefined);
  }

  add(verb: string): StepView {
    const view = { id: ++this.#count, verb, target: '', startedAt: Date.now(), log: [] };
    if (this.steps.push(view) > MAX_FEED_STEPS) this.steps.shift();
    return view;
  }
}
