import { randomUUID } from 'node:crypto';
import { DeskhandError, Listeners, type Answer, type Prompt } from '../contract/index.ts';
import type { Progress } from '../base/progress.ts';
import type { Decision } from './decisions.ts';

type PromptDraft = Prompt extends infer Kind
  ? Kind extends Prompt
    ? Omit<Kind, 'id' | 'askedAt'>
    : never
  : never;

interface OpenPrompt {
  key: string;
  prompt: Prompt;
  /** Puts the answer into effect. If it throws, the prompt stays up. */
  apply(answer: Answer): void;
  /** False once an answer could change nothing, as when its grant has ended. */
  stands(): boolean;
}

const MAX_PROMPTS_PER_SESSION = 5;
const MAX_PROMPTS = 50;

/** Short enough to answer before the 45 s that every call is promised. */
const PROMPT_WAIT_MS = 40_000;
const REPLY_MARGIN_MS = 2000;

/** The questions that wait for the operator. An answer only changes what is allowed; it never acts. */
export class Prompts {
  readonly changes = new Listeners();
  readonly #open = new Map<string, OpenPrompt>();
  readonly #decisions: Listeners<Decision>;
  readonly #waitMs: number;

  constructor(decisions: Listeners<Decision>, waitMs = PROMPT_WAIT_MS) {
    this.#decisions = decisions;
    this.#waitMs = waitMs;
  }

  list(): Prompt[] {
    return [...this.#open.values()].map(({ prompt }) => prompt);
  }

  /** Puts a prompt up, or finds the session's open one with the same `key`. Returns its id. */
  raise(key: string, draft: PromptDraft, apply: OpenPrompt['apply'], stands = () => true): string {
    const { sessionId } = draft.from;
    const own = [...this.#open.values()].filter(({ prompt }) => prompt.from.sessionId === sessionId);
    const same = own.find((open) => open.key === key);
    if (same) return same.prompt.id;
    if (own.length >= MAX_PROMPTS_PER_SESSION || this.#open.size >= MAX_PROMPTS) {
      const limits = `${MAX_PROMPTS_PER_SESSION} for a session and ${MAX_PROMPTS} in all`;
      throw new DeskhandError(
        'rate_limited',
        `Too many prompts are waiting for the operator: at most ${limits}.`,
        {
          hint: 'Wait for an answer, or call release to withdraw yours.',
        },
      );
    }
    const prompt = { ...draft, id: randomUUID(), askedAt: Date.now() };
    this.#open.set(prompt.id, { key, prompt, apply, stands });
    this.#decisions.emit({ type: 'asked', sessionId, prompt });
    this.changes.emit();
    return prompt.id;
  }

  /** Returns once the prompt is answered or withdrawn; gives `approval_pending` if that takes too long. */
  async awaitAnswer(id: string, progress: Progress): Promise<void> {
    progress.log('waiting for the operator to answer');
    const until = performance.now() + Math.min(this.#waitMs, progress.remainingMs - REPLY_MARGIN_MS);
    while (this.#open.has(id)) {
      if (await progress.next(this.changes.subscribe, until - performance.now())) continue;
      throw new DeskhandError('approval_pending', 'The operator has not answered yet. The prompt stays up.', {
        hint: 'Repeat the same call to go on waiting.',
      });
    }
  }

  answer(answer: Answer): void {
    const open = this.#open.get(answer.id);
    if (!open) throw new DeskhandError('not_found', 'That prompt was already answered or withdrawn.');
    const { prompt } = open;
    if (answer.decision === 'always' && prompt.kind !== 'access') {
      throw new DeskhandError('invalid_request', 'A single step can be allowed only once.');
    }
    open.apply(answer);
    this.#open.delete(answer.id);
    const type = answer.decision === 'deny' ? 'denied' : 'allowed';
    this.#decisions.emit({ type, sessionId: prompt.from.sessionId, prompt, note: answer.note });
    this.changes.emit();
  }

  /** Takes down one prompt that no longer asks anything. */
  dismiss(id: string): void {
    if (this.#open.delete(id)) this.changes.emit();
  }

  withdraw(which: (prompt: Prompt) => boolean): void {
    for (const [id, { prompt }] of this.#open) if (which(prompt)) this.#open.delete(id);
    this.changes.emit();
  }

  withdrawPointless(sessionId: string): void {
    this.withdraw(({ id, from }) => from.sessionId === sessionId && !this.#open.get(id)?.stands());
  }
}
