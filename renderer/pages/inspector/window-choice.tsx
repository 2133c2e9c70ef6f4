import { useState } from 'react';
import type { WindowInfo } from '../../../host/contract/index.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Field, useNow } from '../../ui/index.ts';

const LIST_EVERY_MS = 1500;

/** The main windows that may be read, as they open and close, and the one of them that is in hand. */
export function useWindowChoice() {
  const { value, error } = useHostQuery('listWindows', {}, useNow(LIST_EVERY_MS));
  const [handle, choose] = useState<number>();
  const windows = value?.filter(({ protection, owner }) => !protection && !owner);
  const window = windows?.find((one) => one.handle === handle) ?? windows?.[0];
  // The topmost is only where it starts: it must not change each time another is raised.
  if (window && handle === undefined) choose(window.handle);
  return { windows, window, choose, error };
}

export function WindowChoice(props: {
  windows: WindowInfo[];
  chosen: WindowInfo;
  onChoose(handle: number): void;
}) {
  return (
    <Field label="Window">
      <select value={props.chosen.handle} onChange={(event) => props.onChoose(Number(event.target.value))}>
        {props.windows.map(({ handle, title, process }) => (
          <option key={handle} value={handle}>{`${process.app}: ${title}`}</option>
        ))}
      </select>
    </Field>
  );
}
