import { DeskhandError, type ProcessIdentity, type WindowInfo } from '../../contract/index.ts';
import { word } from '../../base/text.ts';
import { promptTarget } from '../access-request.ts';
import type { Access } from '../access.ts';
import { ownerChain } from '../grant.ts';
import { denied } from './denials.ts';
import { includesProcess } from './holds.ts';
import type { TakeOver } from './saved-decisions.ts';

export interface HandoffRequest {
  /** `signing in` */
  need: string;
  app: string;
  window?: WindowInfo;
  all: readonly WindowInfo[];
  /** What a denial bars besides asking again. */
  subjects?: readonly string[];
  /** False once the grant under which it was asked has ended. */
  stands(): boolean;
}

export interface HandoffHooks {
  takeOver(need: string, process?: ProcessIdentity): void;
  /** Gives the agent a line with its next reply. */
  tell(notice: string): void;
}

function handoffRequired(need: string): DeskhandError {
  return new DeskhandError('handoff_required', `This step is ${need}, which only the person may do.`, {
    hint: 'They have been asked to take over. Tell the user, and take a fresh snapshot once they hand back.',
  });
}

/** One session's requests that the person do something themselves. One that they accept is a take-over. */
export class Handoffs {
  readonly #access: Access;
  readonly #hooks: HandoffHooks;
  /** What the person has finished, and this session has not looked at since. */
  #returned: TakeOver[] = [];

  constructor(access: Access, hooks: HandoffHooks) {
    this.#access = access;
    this.#hooks = hooks;
  }

  /** Asks the person to take over, and returns the error that tells the agent so. */
  ask({ need, app, window, all, subjects = [], stands }: HandoffRequest): DeskhandError {
    const { authority, denials, requester: from } = this.#access;
    const key = `handoff:${window?.process.pid}:${need}`;
    denials.requireNone(from.client, [key]);
    const target = promptTarget({ app, process: window?.process, window: window?.handle }, all);
    const answered = ({ decision, note }: { decision: string; note?: string }) => {
      if (decision !== 'deny') return this.#hooks.takeOver(need, window?.process);
      const what = `A handoff for ${need} in ${word(app)}`;
      denials.add({ client: from.client, what, subjects: [key, ...subjects], note });
      this.#hooks.tell(`You asked for a handoff for ${need}. ${denied(note).message}`);
    };
    authority.prompts.raise(key, { kind: 'handoff', from, targets: [target], need }, answered, stands);
    return handoffRequired(need);
  }

  /** Throws if this session must wait for the person, or look, before it acts on `window`. */
  requireSettled(window: WindowInfo, all: readonly WindowInfo[]): void {
    const { authority, requester } = this.#access;
    const pids = ownerChain(window, all).map(({ process }) => process.pid);
    for (const prompt of authority.prompts.list()) {
      if (prompt.kind !== 'handoff' || prompt.from.client !== requester.client) continue;
      if (prompt.targets.some(({ process }) => process && pids.includes(process.pid)))
        throw handoffRequired(prompt.need);
    }
    const returned = this.#returned.find((one) => isOn(one, window, all));
    if (!returned) return;
    const message = `The person has been ${returned.need} since you last looked.`;
    throw new DeskhandError('stale_observation', message, { hint: 'Take a new snapshot.' });
  }

  handedBack(takeOver: TakeOver): void {
    if (takeOver.need && takeOver.client === this.#access.requester.client) this.#returned.push(takeOver);
  }

  /** A look at one application says nothing of the others that the person had. */
  observed(window: WindowInfo, all: readonly WindowInfo[]): void {
    const seen = ownerChain(window, all).map(({ process }) => process);
    this.#returned = this.#returned
      .map((one) => ({
        ...one,
        processes: one.processes.filter((had) => !includesProcess({ processes: seen }, had)),
      }))
      .filter(({ processes }) => processes.length);
  }
}

function isOn(takeOver: TakeOver, window: WindowInfo, all: readonly WindowInfo[]): boolean {
  return ownerChain(window, all).some(({ process }) => includesProcess(takeOver, process));
}
