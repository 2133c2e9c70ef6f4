import { DeskhandError, openDesktop, startVirtualDesktop, type VirtualDesktop } from '../native/index.ts';
import type { Engine } from './engine.ts';
import type { Desk } from './session/desk.ts';

/** The virtual desktops that the operator has given to clients. Each lasts until it is taken back or the host ends. */
export class OwnDesktops {
  readonly #engine: Engine;
  readonly #env: NodeJS.ProcessEnv;
  readonly #running = new Map<string, { desk: Desk; virtual: VirtualDesktop }>();
  #changes: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine, env: NodeJS.ProcessEnv = process.env) {
    this.#engine = engine;
    this.#env = env;
  }

  running(client: string): Desk | undefined {
    return this.#running.get(client)?.desk;
  }

  displayOf(client: string): string | undefined {
    return this.#running.get(client)?.virtual.env.DISPLAY;
  }

  /** Where that client works. A desktop that cannot start is an error: the person's own is no substitute. */
  async deskFor(client: string): Promise<Desk> {
    this.#engine.guards.look();
    const shared = () => !this.#engine.settings.own_desktop.includes(client);
    if (shared()) return this.#engine.desk;
    return this.#inTurn(async () => (shared() ? this.#engine.desk : this.#start(client)));
  }

  set(client: string, own: boolean): Promise<void> {
    return this.#inTurn(async () => {
      const engine = this.#engine;
      const desk = own ? await this.#start(client) : engine.desk;
      try {
        const others = engine.settings.own_desktop.filter((other) => other !== client);
        engine.changeSettings({ own_desktop: own ? [...others, client] : others });
        for (const session of engine.sessions.values())
          if (session.options.client === client) session.moveTo(desk);
      } finally {
        if (!engine.settings.own_desktop.includes(client)) await this.#end(client);
      }
    });
  }

  /** For a client that the settings have come to list. Its sessions lose the person's desktop at once. */
  confine(client: string): void {
    const { sessions, desk } = this.#engine;
    for (const session of sessions.values())
      if (session.options.client === client && session.desk === desk) session.close();
  }

  close(): Promise<unknown> {
    return this.#inTurn(() => Promise.all([...this.#running.keys()].map((client) => this.#end(client))));
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#changes.then(change);
    this.#changes = done.catch(() => undefined);
    return done;
  }

  async #start(client: string): Promise<Desk> {
    const running = this.running(client);
    if (running) return running;
    if (this.#engine.desk.desktop.platform !== 'x11')
      throw new DeskhandError('unsupported', 'An agent can have a desktop of its own only on Linux.');
    const virtual = await startVirtualDesktop({ env: this.#env, restarts: true });
    try {
      const desk = this.#engine.addDesk(
        await openDesktop({ env: virtual.env, home: this.#engine.home }),
        true,
      );
      this.#running.set(client, { desk, virtual });
      return desk;
    } catch (error) {
      await virtual.close();
      throw error;
    }
  }

  async #end(client: string): Promise<void> {
    const running = this.#running.get(client);
    if (!running) return;
    this.#running.delete(client);
    await this.#engine.removeDesk(running.desk).finally(running.virtual.close);
  }
}
