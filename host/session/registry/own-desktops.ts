import pLimit from 'p-limit';
import {
  DeskhandError,
  openDesktop,
  startVirtualDesktop,
  type VirtualDesktop,
} from '../../../native/index.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import type { Listeners } from '../../contract/index.ts';
import type { SettingsStore } from '../../settings/settings.ts';
import type { Guards } from '../../authority/guards.ts';
import type { Sessions } from './sessions.ts';
import type { Desktops } from './desktops.ts';

/** The parts of the host that it uses. */
export interface OwnDesktopServices {
  home: string;
  /** Tells the console that something has changed. */
  changes: Listeners;
  settings: SettingsStore;
  guards: Guards;
  sessions: Sessions;
  desktops: Desktops;
}

/** The virtual desktops that the operator has given to clients. Each lasts until it is taken back or the host ends. */
export class OwnDesktops {
  readonly #services: OwnDesktopServices;
  readonly #env: NodeJS.ProcessEnv;
  readonly #running = new Map<string, { desktop: SharedDesktop; virtual: VirtualDesktop }>();
  readonly #inTurn = pLimit(1);

  constructor(services: OwnDesktopServices, env: NodeJS.ProcessEnv = process.env) {
    this.#services = services;
    this.#env = env;
  }

  running(client: string): SharedDesktop | undefined {
    return this.#running.get(client)?.desktop;
  }

  displayOf(client: string): string | undefined {
    return this.#running.get(client)?.virtual.env.DISPLAY;
  }

  /** Where that client works. A desktop that cannot start is an error: the person's own is no substitute. */
  async desktopFor(client: string): Promise<SharedDesktop> {
    this.#services.guards.look();
    const shared = () => !this.#services.settings.current.own_desktop.includes(client);
    if (shared()) return this.#services.desktops.main;
    return this.#inTurn(async () => (shared() ? this.#services.desktops.main : this.#start(client)));
  }

  set(client: string, own: boolean): Promise<void> {
    return this.#inTurn(async () => {
      const services = this.#services;
      const desktop = own ? await this.#start(client) : services.desktops.main;
      try {
        const others = services.settings.current.own_desktop.filter((other) => other !== client);
        services.settings.save({ own_desktop: own ? [...others, client] : others });
        services.changes.emit();
        for (const session of services.sessions.all())
          if (session.options.client === client) session.moveTo(desktop);
      } finally {
        if (!services.settings.current.own_desktop.includes(client)) await this.#end(client);
      }
    });
  }

  /** For a client that the settings have come to list. Its sessions lose the person's desktop at once. */
  confine(client: string): void {
    const { sessions, desktops } = this.#services;
    for (const session of sessions.all())
      if (session.options.client === client && session.desktop === desktops.main) session.close();
  }

  close(): Promise<unknown> {
    return this.#inTurn(() => Promise.all([...this.#running.keys()].map((client) => this.#end(client))));
  }

  async #start(client: string): Promise<SharedDesktop> {
    const running = this.running(client);
    if (running) return running;
    if (!this.#services.desktops.main.native.capabilities.virtualDesktops)
      throw new DeskhandError('unsupported', 'An agent can have a desktop of its own only on Linux.');
    const virtual = await startVirtualDesktop({ env: this.#env, restarts: true });
    try {
      const desktop = this.#services.desktops.add(
        await openDesktop({ env: virtual.env, home: this.#services.home }),
        true,
      );
      this.#running.set(client, { desktop, virtual });
      return desktop;
    } catch (error) {
      await virtual.close();
      throw error;
    }
  }

  async #end(client: string): Promise<void> {
    const running = this.#running.get(client);
    if (!running) return;
    this.#running.delete(client);
    await this.#services.desktops.remove(running.desktop).finally(running.virtual.close);
  }
}
