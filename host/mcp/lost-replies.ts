import { DeskhandError } from '../../native/port/index.ts';
import type { Session } from '../session/pipeline/session.ts';
import type { Reply } from './tool.ts';

/** A client sends a call again at once, if it does at all. */
const RESEND_WITHIN_MS = 30_000;

interface Attempt {
  reply: Reply;
  /** It ran to its end, with or without success. */
  finished: boolean;
}

interface Sent {
  key: string;
  signal?: AbortSignal;
  outcome: Promise<Attempt & { acted: boolean; endedAt: number }>;
}

/**
 * When a reply's stream breaks, clients send the call again under a new id. So an acting call that repeats one
 * whose reply was lost is answered with what became of the first, and does not act. A third does.
 */
export class LostReplies {
  readonly #session: Session;
  readonly #unheard = new Set<Sent>();

  constructor(session: Session) {
    this.#session = session;
  }

  async once(
    key: string,
    signal: AbortSignal | undefined,
    attempt: () => Promise<Attempt>,
  ): Promise<Reply | DeskhandError> {
    const lost = [...this.#unheard].find((sent) => sent.key === key && sent.signal?.aborted);
    if (lost) {
      this.#unheard.delete(lost);
      const { reply, finished, acted, endedAt } = await lost.outcome;
      if (acted && performance.now() - endedAt < RESEND_WITHIN_MS) return finished ? reply : cutShort();
    }
    const { desktop } = this.#session;
    const before = desktop.lastActionAt;
    const outcome = attempt().then((done) => ({
      ...done,
      acted: desktop.lastActionAt !== before,
      endedAt: performance.now(),
    }));
    const sent = { key, signal, outcome };
    this.#unheard.add(sent);
    const { reply } = await outcome;
    if (signal?.aborted) setTimeout(() => this.#unheard.delete(sent), RESEND_WITHIN_MS).unref();
    else this.#unheard.delete(sent);
    return reply;
  }
}

function cutShort(): DeskhandError {
  return new DeskhandError(
    'completion_unknown',
    'This same call was cut off a moment ago, after it had begun to act. It was not done again.',
    {
      hint: 'Look at the window. If it still needs doing, send it once more.',
      inputSent: 'unknown',
    },
  );
}
