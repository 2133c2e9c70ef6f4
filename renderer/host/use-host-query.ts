import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useCallback } from 'react';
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
export function useHostQuery<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
  revision?: string | number,
): Query<CommandOutput<Name>> {
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: [name, input, revision],
    // Wrapped, because a command may answer with nothing and a query may not.
    queryFn: async () => ({ value: await operator.call(name, input) }),
    placeholderData: keepPreviousData,
  });
  return {
    value: error ? undefined : data?.value,
    error: error ? DeskhandError.from(error) : undefined,
    loading: isFetching,
    reload: useCallback(() => void refetch(), [refetch]),
  };
}
