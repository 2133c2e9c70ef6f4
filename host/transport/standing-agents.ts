import { openAgent, type Agent } from '../mcp/agent.ts';
import type { TransportServices } from './services.ts';

export const IDLE_SESSION_MS = 30 * 60_000;

/** For protocols with no sessions of their own: one for each client and tool set, until it has been idle for long. */
export class StandingAgents {
  readonly #services: TransportServices;
  readonly #agents = new Map<string, { client: string; agent: Promise<Agent>; idle: NodeJS.Timeout }>();

  constructor(services: TransportServices) {
    this.#services = services;
  }

  /** Other variables mean another session, since they restrict one from its start. */
  of(client: string, toolSet: string, env: Record<string, string> = {}): Promise<Agent> {
    const key = JSON.stringify([client, toolSet, Object.entries(env).sort()]);
    const standing = this.#agents.get(key);
    standing?.idle.refresh();
    if (standing) return standing.agent;
    const agent = openAgent(this.#services, { client, toolSet, env });
    const idle = setTimeout(() => void agent.then(({ session }) => session.close()), IDLE_SESSION_MS).unref();
    const forget = () => (clearTimeout(idle), this.#agents.delete(key));
    agent.then(({ session }) => {
      session.givesWayAfterMs = 0;
      session.closed.subscribe(forget);
    }, forget);
    this.#agents.set(key, { client, agent, idle });
    return agent;
  }

  end(client: string): void {
    const own = [...this.#agents.values()].filter((standing) => standing.client === client);
    for (const { agent } of own) void agent.then(({ session }) => session.close()).catch(() => undefined);
  }
}
