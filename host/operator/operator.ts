import type { z } from 'zod';
import {
  commands,
  DeskhandError,
  Listeners,
  type CommandInput,
  type CommandName,
  type CommandOutput,
  type ConsoleState,
  type OperatorApi,
} from '../contract/index.ts';
import { describeIssue } from '../base/text.ts';
import { consoleState } from './console-state.ts';
import type { OperatorServices } from './services.ts';

/** The host's side of a group of commands. */
export type Handlers<Names extends CommandName = CommandName> = {
  [Name in Names]: (
    input: z.output<(typeof commands)[Name]['input']>,
  ) => CommandOutput<Name> | Promise<CommandOutput<Name>>;
};

/** Changes that come faster than this are shown together. */
const PUSH_INTERVAL_MS = 30;

/** Checks and runs the operator's commands, and pushes the console's state while anyone is looking. */
export class Operator implements OperatorApi {
  readonly #services: OperatorServices;
  readonly #handlers: Handlers;
  readonly #extras: () => Partial<ConsoleState>;
  readonly #states = new Listeners<ConsoleState>();
  #pushing = false;
  #outdated = false;
  #lastPushed = '';

  /** `extras` gives the parts of the state that the engine does not hold; they announce changes through it. */
  constructor(
    services: OperatorServices,
    handlers: Handlers,
    extras: () => Partial<ConsoleState> = () => ({}),
  ) {
    this.#services = services;
    this.#handlers = handlers;
    this.#extras = extras;
    services.changes.subscribe(() => void this.#push());
  }

  get state(): ConsoleState {
    return { ...consoleState(this.#services), ...this.#extras() };
  }

  async call<Name extends CommandName>(name: Name, input: CommandInput<Name>): Promise<CommandOutput<Name>> {
    const parsed = commands[name].input.safeParse(input);
    if (!parsed.success) {
      throw new DeskhandError(
        'invalid_request',
        `${name}: ${parsed.error.issues.map(describeIssue).join('; ')}`,
      );
    }
    try {
      return await this.#handlers[name](parsed.data as never);
    } catch (error) {
      throw DeskhandError.from(error);
    }
  }

  subscribe(listener: (state: ConsoleState) => void): () => void {
    const unsubscribe = this.#states.subscribe(listener);
    listener(this.state);
    this.#lastPushed = '';
    void this.#push();
    return unsubscribe;
  }

  async #push(): Promise<void> {
    this.#outdated = true;
    if (this.#pushing) return;
    this.#pushing = true;
    while (this.#outdated && this.#states.size) {
      const desktops = new Set([
        this.#services.desktops.main,
        ...this.#services.sessions.all().map(({ desktop }) => desktop),
      ]);
      // A desktop that does not answer must not keep a Stop from showing.
      await Promise.allSettled([...desktops].map((desktop) => desktop.windows(AbortSignal.timeout(200))));
      this.#outdated = false;
      const { state } = this;
      const text = JSON.stringify(state);
      if (text !== this.#lastPushed) this.#states.emit(state);
      this.#lastPushed = text;
      await new Promise((resolve) => setTimeout(resolve, PUSH_INTERVAL_MS).unref());
    }
    this.#pushing = false;
  }
}
