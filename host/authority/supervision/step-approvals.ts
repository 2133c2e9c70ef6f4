import { DeskhandError, type PromptTarget, type Rect } from '../../contract/index.ts';
import type { Progress } from '../../base/progress.ts';
import { word } from '../../base/text.ts';
import type { Access } from '../access.ts';

export interface RiskyStep {
  /** Completes "This step is …". */
  risk: string;
  /** Equal only for the same whole request on the same, unchanged controls. */
  key: string;
  /** What a denial then bars, by any route. */
  subjects: readonly string[];
  target: PromptTarget;
  action: string;
  text?: string;
  mark?: Rect;
  /** False once a grant that the step draws on has ended. */
  stands(): boolean;
}

/** An approval that the agent has not come back for lapses. */
const APPROVAL_HOLDS_MS = 5 * 60_000;

/** One session's approvals of single risky steps. */
export class StepApprovals {
  readonly #access: Access;
  readonly #approved = new Map<string, { until: number; stands(): boolean }>();

  constructor(access: Access) {
    this.#access = access;
  }

  /** Returns only when the operator has approved this step, and spends that approval. */
  async require(
    { key, subjects, target, stands, ...shown }: RiskyStep,
    progress: Progress,
    unattended = false,
  ): Promise<void> {
    const { authority, denials, workflow, policy, requester: from } = this.#access;
    if (this.#spend(key) || (workflow && policy.allowsWorkflow(from.client, workflow.hash))) return;
    if (unattended) {
      const message = `This step is ${shown.risk}, and no operator is there to approve it.`;
      throw new DeskhandError('approval_required', message, {
        hint: 'Open the console, or add the standing rule that "deskhand check --rule" prints.',
      });
    }
    const what = `${shown.action} in ${word(target.app)}`;
    const id = authority.prompts.raise(
      key,
      { kind: 'step', from, targets: [target], ...shown },
      ({ decision, note }) => {
        if (decision === 'deny') denials.add({ client: from.client, what, subjects, note });
        else this.#approved.set(key, { until: performance.now() + APPROVAL_HOLDS_MS, stands });
      },
      stands,
    );
    await authority.prompts.awaitAnswer(id, progress);
    if (this.#spend(key)) return;
    denials.requireNone(from.client, subjects);
    throw new DeskhandError('confirmation_cancelled', 'The approval was withdrawn, or used by another call.');
  }

  clear(): void {
    this.#approved.clear();
  }

  #spend(key: string): boolean {
    const approval = this.#approved.get(key);
    this.#approved.delete(key);
    return !!approval && approval.until > performance.now() && approval.stands();
  }
}
