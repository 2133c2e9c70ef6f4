import { DeskhandError, type PromptTarget, type Rect } from '../contract/index.ts';
import type { Progress } from '../base/progress.ts';
import type { Access } from './access.ts';
import type { Risk } from './intents.ts';

interface RiskyStep {
  risk: Risk;
  /** Equal for the same action on the same, unchanged control. */
  key: string;
  /** What a denial then bars, by any route. */
  subjects: readonly string[];
  target: PromptTarget;
  action: string;
  text?: string;
  mark?: Rect;
}

/** An approval that the agent has not come back for lapses. */
const APPROVAL_HOLDS_MS = 5 * 60_000;

/** One session's approvals of single risky steps, and its handoffs. */
export class StepApprovals {
  readonly #access: Access;
  readonly #takeOver: () => void;
  readonly #approvedUntil = new Map<string, number>();

  constructor(access: Access, takeOver: () => void) {
    this.#access = access;
    this.#takeOver = takeOver;
  }

  /** Returns only when the operator has approved this step, and spends that approval. */
  async require(
    { risk, key, subjects, target, ...shown }: RiskyStep,
    progress: Progress,
    unattended = false,
  ): Promise<void> {
    const { prompts, denials } = this.#access.authority;
    const from = this.#access.requester;
    if (risk.needs === 'refusal') {
      throw new DeskhandError('hard_denied', `An agent is never allowed ${risk.what}.`, {
        hint: 'Leave it to the person.',
      });
    }
    if (risk.needs === 'handoff') throw this.handOff(risk.what, target);
    const { workflow, policy } = this.#access;
    if (this.#spend(key) || (workflow && policy.allowsWorkflow(from.client, workflow.hash))) return;
    if (unattended) {
      throw new DeskhandError(
        'approval_required',
        `This step is ${risk.what}, and no operator is there to approve it.`,
        {
          hint: 'Open the console, or add the standing rule that "deskhand check --rule" prints.',
        },
      );
    }
    const id = prompts.raise(
      key,
      { kind: 'step', from, targets: [target], risk: risk.what, ...shown },
      (answer) => {
        if (answer.decision === 'deny') denials.add({ client: from.client, subjects, note: answer.note });
        else this.#approvedUntil.set(key, performance.now() + APPROVAL_HOLDS_MS);
      },
    );
    await prompts.awaitAnswer(id, progress);
    if (this.#spend(key)) return;
    denials.requireNone(from.client, subjects);
    throw new DeskhandError('confirmation_cancelled', 'The approval was withdrawn, or used by another call.');
  }

  /** Asks the person to take over, and returns the error that tells the agent so. */
  handOff(need: string, target: PromptTarget): DeskhandError {
    const { authority, requester: from } = this.#access;
    return authority.handoffs.ask(from, need, target, this.#takeOver);
  }

  clear(): void {
    this.#approvedUntil.clear();
  }

  #spend(key: string): boolean {
    const until = this.#approvedUntil.get(key) ?? 0;
    this.#approvedUntil.delete(key);
    return until > performance.now();
  }
}
