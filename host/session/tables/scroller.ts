import { DeskhandError, type ControlAction } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { Actor } from '../input/actor.ts';
import { abilityToAssist } from '../input/routes.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step, StepSpec } from '../pipeline/step.ts';
import type { Placed } from '../shown/window-tree.ts';

/** Ends a step that only reads, at the point where it would have to scroll. */
class ScrollNeeded extends Error {}

/** How a step scrolls and unfolds what it reads. That changes what the person sees, so it needs an ability to act. */
export class Scroller {
  readonly step: Step;
  #actor?: Actor;

  constructor(step: Step) {
    this.step = step;
  }

  get isAllowed(): boolean {
    const { dryRun, killSwitch } = this.step.session.context.restrictions;
    return !dryRun && !killSwitch && (this.step.may('act') || this.step.may('input'));
  }

  /** Before any work that would have to be done again. */
  prepare({ holder }: Placed): Actor {
    const { step } = this;
    if (!step.spec.acting) throw new ScrollNeeded();
    return (this.#actor ??= new Actor(step, { action: `Scroll ${step.record.target}`, located: { holder } }));
  }

  /** False where the control cannot do that. */
  async perform(placed: Placed, action: ControlAction): Promise<boolean> {
    const { step } = this;
    const ability = step.may('act') ? 'act' : abilityToAssist(step);
    return !!(await this.prepare(placed).tryPerform(placed, action, ability));
  }

  /** Runs `work`, and then `undo` if the step may still act. */
  async thenUndo<T>(work: () => Promise<T>, undo: () => Promise<unknown>): Promise<T> {
    try {
      return await work();
    } finally {
      if (this.#actor && !this.step.progress.signal.aborted)
        await undo().catch((error) =>
          this.step.progress.log(`not put back: ${DeskhandError.from(error).message}`),
        );
    }
  }
}

export function mayNotScroll({ control, holder }: Placed): DeskhandError {
  return new DeskhandError(
    'permission_denied',
    `${controlLabel(control)} must be scrolled or unfolded to be read whole, which needs the "act" or "input" ability.`,
    { facts: { needsInputIn: holder.process.app } },
  );
}

/** Runs `work` in a step that only reads. If it has to scroll, it starts again in one that acts. */
export async function runScrolling<T>(
  call: Call,
  spec: StepSpec,
  work: (scroller: Scroller) => Promise<T>,
): Promise<T> {
  const read = await runStep(call, spec, (step) =>
    work(new Scroller(step)).then(
      (result) => ({ result }),
      (error: unknown) => {
        if (!(error instanceof ScrollNeeded)) throw error;
        step.progress.log('it holds only the part in view, so it will be scrolled');
      },
    ),
  );
  if (read) return read.result;
  return runStep(call, { ...spec, verb: 'scroll_through', acting: true }, (step) => work(new Scroller(step)));
}
