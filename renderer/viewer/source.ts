import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { messageOf, type RecordedStep } from '../../host/contract/index.ts';

/** Where the viewer gets a recording's parts: from the host, or from inside an exported page. */
export interface Source {
  /** Tells one recording from another. */
  id: string;
  step(n: number): Promise<RecordedStep>;
  /** As base64. */
  file(name: string): Promise<string>;
}

export function decodeBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

interface Loaded<Value> {
  value?: Value;
  problem?: string;
}

/** Loads the part of `source` that `key` names. The one before stays until then, so nothing flickers. */
export function useRecordedPart<Value>(
  source: Source,
  key: unknown[],
  load: () => Promise<Value>,
): Loaded<Value> {
  const { data, error } = useQuery({
    queryKey: ['recorded', source.id, ...key],
    queryFn: load,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    structuralSharing: false,
  });
  return error ? { problem: messageOf(error) } : { value: data };
}

export async function loadBitmap(source: Source, file: string, resizeHeight?: number): Promise<ImageBitmap> {
  const blob = new Blob([decodeBase64(await source.file(file))], { type: 'image/png' });
  return createImageBitmap(blob, { resizeHeight, resizeQuality: 'medium' });
}
