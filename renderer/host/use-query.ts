import { useEffect, useState } from 'react';
import {
  DeskhandError,
  type CommandInput,
  type CommandName,
  type CommandOutput,
} from '../../host/contract/index.ts';
import { operator } from './store.ts';

interface Query<Value> {
  /** The latest answer. It stays while the next one loads. */
  value?: Value;
  error?: DeskhandError;
  loading: boolean;
  reload(): void;
}

/** Asks the host when the component appears, and again whenever `input` or `revision` changes. */
export function useQuery<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
  revision?: string | number,
): Query<CommandOutput<Name>> {
  const [reloads, setReloads] = useState(0);
  const [answer, setAnswer] = useState<{ to?: string; value?: CommandOutput<Name>; error?: DeskhandError }>(
    {},
  );
  const question = JSON.stringify([input, revision, reloads]);
  useEffect(() => {
    let wanted = true;
    const [asked] = JSON.parse(question) as [CommandInput<Name>];
    operator.call(name, asked).then(
      (value) => wanted && setAnswer({ to: question, value }),
      (error) => wanted && setAnswer({ to: question, error: DeskhandError.from(error) }),
    );
    return () => void (wanted = false);
  }, [name, question]);
  const { value, error } = answer;
  return { value, error, loading: answer.to !== question, reload: () => setReloads((count) => count + 1) };
}
