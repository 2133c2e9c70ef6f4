import { messageOf, type ConsoleState } from '../contract/index.ts';
import type { Listeners } from '../contract/index.ts';

/** The parts of the host that it uses. */
export interface DemoServices {
  home: string;
  /** Tells the console that something has changed. */
  changes: Listeners;
}

/** The demo as the console's button runs it. */
export class Demo {
  state: ConsoleState['demo'];
  readonly #services: DemoServices;

  constructor(services: DemoServices) {
    this.#services = services;
  }

  start(): void {
    if (this.state?.status === 'running') return;
    this.#show('running', 'Starting the demo agent.');
    import('./demo-agent.ts')
      .then(({ runDemoAgent }) =>
        runDemoAgent(this.#services.home, (message) => this.#show('running', message)),
      )
      .then(
        (message) => this.#show('done', message),
        (error) => this.#show('failed', messageOf(error)),
      );
  }

  #show(status: 'running' | 'done' | 'failed', message: string): void {
    this.state = { status, message };
    this.#services.changes.emit();
  }
}
