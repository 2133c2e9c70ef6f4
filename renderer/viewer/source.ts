import { useEffect, useState } from 'react';
import { messageOf, type RecordedStep } from '../../host/contract/index.ts';

/** Where the viewer gets a recording's parts: from the host, or from inside an exported page. */
export interface Source {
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

/** The outcome of the latest `load` to finish. The one before stays until then, so nothing flickers. */
export function useLoaded<Value>(load: () => Promise<Value>): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setLoaded({ value }),
      (error) => wanted && setLoaded({ problem: messageOf(error) }),
    );
    return () => void (wanted = false);
  }, [load]);
  return loaded;
}

export async function loadBitmap(source: Source, file: string, resizeHeight?: number): Promise<ImageBitmap> {
  const blob = new Blob([decodeBase64(await source.file(file))], { type: 'image/png' });
  return createImageBitmap(blob, { resizeHeight, resizeQuality: 'medium' });
}
