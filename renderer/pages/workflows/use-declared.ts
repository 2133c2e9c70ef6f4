import { skipToken, useQuery } from '@tanstack/react-query';
import { operator } from '../../host/store.ts';
import type { Params } from './param-fields.tsx';

/** The params of a run's workflow, as its file has them now. Nothing if there is no file, or it cannot be read. */
export function useDeclared(file?: string): { hash: string; params: Params } | undefined {
  const { data } = useQuery({
    queryKey: ['declared', file],
    queryFn: file ? () => operator.call('checkDraft', { file }) : skipToken,
  });
  return data?.outline && { hash: data.hash, params: data.outline.params };
}
