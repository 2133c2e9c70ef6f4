import { create } from 'zustand';
import {
  DeskhandError,
  type CommandInput,
  type CommandName,
  type ConsoleState,
} from '../../host/contract/index.ts';
import { describeFailure } from '../ui/advice.ts';
import { clearFailure, toast } from '../ui/toasts.tsx';
import { openChannel, type Link } from './channel.ts';

export const useConnection = create<{ link: Link; state?: ConsoleState }>(() => ({ link: 'connecting' }));

/** The host. Use `run` where a failure only needs showing. */
export const operator = openChannel((link) => useConnection.setState({ link }));
operator.subscribe((state) => useConnection.setState({ state }));

/** Part of the host's state. `select` must return a part as it is, not a new object. */
export function useHost<Part>(select: (state: ConsoleState) => Part): Part {
  return useConnection(({ state }) => {
    if (!state) throw new Error('useHost is for components inside <Connected>.');
    return select(state);
  });
}

export function showFailure(error: unknown): void {
  toast(describeFailure(DeskhandError.from(error)), 'danger');
}

/** Runs a command for a form, which shows what went wrong at its cause. Nothing means that it worked. */
export function problemWith<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
): Promise<string | undefined> {
  return operator.call(name, input).then(
    () => undefined,
    (error) => describeFailure(DeskhandError.from(error)),
  );
}

/** Runs a command, shows any failure to the operator, and tells whether it worked. */
export async function run<Name extends CommandName>(name: Name, input: CommandInput<Name>): Promise<boolean> {
  try {
    await operator.call(name, input);
    clearFailure();
    return true;
  } catch (error) {
    showFailure(error);
    return false;
  }
}
