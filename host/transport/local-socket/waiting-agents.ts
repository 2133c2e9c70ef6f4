import type { Agent } from '../../mcp/agent.ts';

const KEPT_MS = 10 * 60_000;

/**
 * Sessions whose client hung up while the operator was being asked for access. The prompt stays up, and the next
 * connection that introduces itself in the same words has the session, with the answer.
 */
export class WaitingAgents {
  readonly #waiting = new Map<string, { agent: Agent; forget(): void }>();

  take(introduction: string): Agent | undefined {
    const waiting = this.#waiting.get(introduction);
    waiting?.forget();
    return waiting?.agent;
  }

  /** Closes the session, unless it has nothing yet but its request. */
  leave(introduction: string, agent: Agent): void {
    const { session } = agent;
    const { prompts } = session.context.authority;
    const isAsking = () =>
      prompts.list().some(({ kind, from }) => kind === 'access' && from.sessionId === session.id);
    const isGranted = () => session.access.live().length > 0;
    if (session.ended || !isAsking() || isGranted() || this.#waiting.has(introduction))
      return session.close();
    session.abandon();
    const { givesWayAfterMs } = session;
    session.givesWayAfterMs = 0;
    const timer = setTimeout(() => session.close(), KEPT_MS).unref();
    const closeIfRefused = () => isAsking() || isGranted() || session.close();
    const subscriptions = [
      prompts.changes.subscribe(closeIfRefused),
      session.closed.subscribe(() => forget()),
    ];
    const forget = () => {
      clearTimeout(timer);
      session.givesWayAfterMs = givesWayAfterMs;
      for (const unsubscribe of subscriptions) unsubscribe();
      this.#waiting.delete(introduction);
    };
    this.#waiting.set(introduction, { agent, forget });
  }
}
