import { z } from 'zod';
import type { Failure } from '../../native/port/index.ts';
import { auditCommands } from './audit.ts';
import { editingCommands } from './editing.ts';
import { fleetCommands } from './fleet.ts';
import { liveCommands } from './live-commands.ts';
import { ownDesktopCommands } from './own-desktops.ts';
import { pickingCommands } from './picking.ts';
import { recordingCommands } from './recordings.ts';
import { ruleCommands } from './rules.ts';
import { setupCommands } from './setup.ts';
import type { ConsoleState } from './state.ts';
import { teachingCommands } from './teaching.ts';
import { batchCommands } from './batches.ts';
import { workflowCommands } from './workflows.ts';

/** Everything the operator can ask of the host, over any transport. */
export const commands = {
  ...liveCommands,
  ...workflowCommands,
  ...editingCommands,
  ...batchCommands,
  ...fleetCommands,
  ...recordingCommands,
  ...auditCommands,
  ...ruleCommands,
  ...setupCommands,
  ...ownDesktopCommands,
  ...pickingCommands,
  ...teachingCommands,
};

type Commands = typeof commands;
export type CommandName = keyof Commands;
export type CommandInput<Name extends CommandName> = z.input<Commands[Name]['input']>;
export type CommandOutput<Name extends CommandName> = NonNullable<Commands[Name]['output']>[0];

export interface OperatorApi {
  /** The host validates `input`. Rejects with a `DeskhandError`. The host's end of a channel says which console it is `from`. */
  call<Name extends CommandName>(
    name: Name,
    input: CommandInput<Name>,
    from?: string,
  ): Promise<CommandOutput<Name>>;
  /** Gives the present state, then each change. Returns the function that ends the subscription. */
  subscribe(listener: (state: ConsoleState) => void): () => void;
}

/** The console's page title. A browser window that shows it is protected. */
export const CONSOLE_TITLE = 'Deskhand Console';

/** The WebSocket's path. The page gets its token in the address (`#token=…`) and sends it first. */
export const OPERATOR_PATH = '/operator';
export const CLOSE_UNAUTHORIZED = 4401;

export const OperatorRequest = z.strictObject({
  id: z.int(),
  name: z.enum(Object.keys(commands) as CommandName[]),
  input: z.unknown(),
});
export type OperatorRequest = z.infer<typeof OperatorRequest>;

export type OperatorMessage =
  | { type: 'state'; state: ConsoleState }
  | { type: 'result'; id: number; value: unknown }
  | { type: 'failure'; id: number; failure: Failure };
