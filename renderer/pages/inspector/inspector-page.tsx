import './inspector.css';
import { Crosshair, RefreshCw, ScanSearch } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Point } from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, EmptyState, Field, IconButton, Notice } from '../../ui/index.ts';
import { InspectedWindow, type Aim } from './inspected-window.tsx';

const POINTER_POLL_MS = 200;

/** While `on`, tells where the real pointer is whenever it has moved. */
function usePointer(on: boolean, onMove: (window: number, point: Point) => void): void {
  useEffect(() => {
    if (!on) return;
    let last = '';
    const timer = setInterval(() => {
      operator.call('pointerPlace', {}).then(
        ({ window, point }) => {
          const place = JSON.stringify([window, point]);
          if (window && place !== last) onMove(window, point);
          last = place;
        },
        () => undefined,
      );
    }, POINTER_POLL_MS);
    return () => clearInterval(timer);
  }, [on, onMove]);
}

export function InspectorPage() {
  const [revision, setRevision] = useState(0);
  const [chosen, setChosen] = useState<{ window?: number; aim?: Aim }>({});
  const [following, setFollowing] = useState(false);
  const listed = useHostQuery('listWindows', {}, `${revision} ${chosen.window}`);
  const windows = (listed.value ?? []).filter(({ protection, owner }) => !protection && !owner);
  const window = windows.find(({ handle }) => handle === chosen.window) ?? windows[0];
  const [follow] = useState(
    () => (handle: number, point: Point) => setChosen({ window: handle, aim: { point } }),
  );
  usePointer(following, follow);
  const refresh = () => setRevision(revision + 1);

  if (listed.error)
    return (
      <Notice tone="danger" title={listed.error.message}>
        {listed.error.hint}
      </Notice>
    );
  if (!window) {
    return (
      listed.value && (
        <EmptyState
          icon={ScanSearch}
          title="No window to inspect"
          actions={
            <Button icon={RefreshCw} onClick={refresh}>
              Look again
            </Button>
          }
        >
          Open an application. Terminals, password managers and Deskhand itself are never read.
        </EmptyState>
      )
    );
  }
  return (
    <>
      <div className="row inspector-bar">
        <Field label="Window">
          <select
            value={window.handle}
            onChange={(event) => setChosen({ window: Number(event.target.value) })}
          >
            {windows.map(({ handle, title, process }) => (
              <option key={handle} value={handle}>{`${process.app}: ${title}`}</option>
            ))}
          </select>
        </Field>
        <Button icon={Crosshair} aria-pressed={following} onClick={() => setFollowing(!following)}>
          Follow my pointer
        </Button>
        <IconButton icon={RefreshCw} label="Look again" onClick={refresh} />
      </div>
      <InspectedWindow
        key={window.handle}
        window={window}
        revision={revision}
        aim={chosen.aim}
        onAim={(aim) => setChosen({ window: window.handle, aim })}
      />
    </>
  );
}
