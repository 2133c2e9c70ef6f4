import { Crosshair, RefreshCw, ScanSearch } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Point } from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { Button, EmptyState, IconButton, Notice } from '../../ui/index.ts';
import { InspectedWindow } from './inspected-window.tsx';
import type { Aim } from './pointing.tsx';
import { useWindowChoice, WindowChoice } from './window-choice.tsx';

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
  const [pin, setPin] = useState<{ window: number; aim: Aim }>();
  const [following, setFollowing] = useState(false);
  const { windows, window, choose, error } = useWindowChoice();
  const [follow] = useState(() => (handle: number, point: Point) => {
    choose(handle);
    setPin({ window: handle, aim: { point } });
  });
  usePointer(following, follow);

  if (error)
    return (
      <Notice tone="danger" title={error.message}>
        {error.hint}
      </Notice>
    );
  if (!windows)
    return (
      <p className="muted" role="status">
        Looking for windows…
      </p>
    );
  if (!window)
    return (
      <EmptyState icon={ScanSearch} title="No window to inspect">
        Open an application. Terminals, password managers and Deskhand itself are never read.
      </EmptyState>
    );
  return (
    <>
      <div className="row inspector-bar">
        <WindowChoice windows={windows} chosen={window} onChoose={choose} />
        <Button icon={Crosshair} aria-pressed={following} onClick={() => setFollowing(!following)}>
          Follow my pointer
        </Button>
        <IconButton icon={RefreshCw} label="Look again" onClick={() => setRevision(revision + 1)} />
      </div>
      <InspectedWindow
        key={window.handle}
        window={window}
        revision={revision}
        aim={pin?.window === window.handle ? pin.aim : undefined}
        onAim={(aim) => setPin({ window: window.handle, aim })}
      />
    </>
  );
}
