import { userInfo } from 'node:os';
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
import { consoleState } from './console-state.ts';
import { describeInputProblem, plainIssue } from './input-problems.ts';
import type { OperatorServices } from './services.ts';

/** The host's side of a group of commands. */
export type Handlers<Names extends CommandName = CommandName> = {
  [Name in Names]: (
    input: z.output<(typeof commands)[Name]['input']>,
    /** Who gave the command, for the audit log. */
    by: string,
  ) => CommandOutput<Name> | Promise<CommandOutput<Name>>;
};

/** Changes that come faster than this are shown together. */
const PUSH_INTERVAL_MS = 30;

/** Whoever can reach a console has the rights of the account that the host runs as. */
const ACCOUNT = (() => {
  try {
    return userInfo().username;
  } catch {
    return `account ${process.getuid?.()}`;
  }
})();

/** Checks and runs the operator's commands, and pushes the console's state while anyone is looking. */
export class Operator implements OperatorApi {
  readonly #services: OperatorServices;
  readonly #handlers: Handlers;
  readonly #extras: () => Partial<ConsoleState>;
  readonly #states = new Listeners<ConsoleState>();
  readonly #watchers = new Set<unknown>();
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

  /** Whether a console or a command is following the state. */
  get isWatched(): boolean {
    return this.#watchers.size > 0;
  }

  get state(): ConsoleState {
    return { ...consoleState(this.#services), ...this.#extras() };
  }

  async call<Name extends CommandName>(
    name: Name,
    input: CommandInput<Name>,
    from = 'console window',
  ): Promise<CommandOutput<Name>> {
    const parsed = commands[name].input.safeParse(input, { error: plainIssue });
    if (!parsed.success) {
      throw new DeskhandError('invalid_request', describeInputProblem(parsed.error));
    }
    try {
      const by = `${ACCOUNT} (${from})`;
      return await this.#services.recorder.audit.attribute(by, () =>
        this.#handlers[name](parsed.data as never, by),
      );
    } catch (error) {
      throw DeskhandError.from(error);
    }
  }

  subscribe(listener: (state: ConsoleState) => void): () => void {
    const unsubscribe = this.follow(listener);
    this.#watchers.add(unsubscribe);
    return () => {
      this.#watchers.delete(unsubscribe);
      unsubscribe();
    };
  }

  /** For a part of the host itself, which is no sign that anyone is looking. */
  follow(listener: (state: ConsoleState) => void): () => void {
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
