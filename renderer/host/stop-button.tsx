import { OctagonX } from 'lucide-react';
import { run, useHost } from './store.ts';
import { Button } from '../ui/index.ts';

/** Resume is a button of its own elsewhere, so a second, hasty click here cannot undo the first. */
export function StopButton() {
  const stopped = useHost((state) => Boolean(state.stop));
  return (
    <Button
      variant="stop"
      icon={OctagonX}
      disabled={stopped}
      repeats
      onClick={() => run('stop', { cause: 'button' })}
    >
      Stop
    </Button>
  );
}

export function StopKeys() {
  const { key, chord, corner } = useHost((state) => state.stopKeys);
  const parking = corner ? ` So does resting the pointer in the ${corner} corner.` : '';
  return (
    <p
      className="small muted wide-only"
      title={`${key} stops while an agent is working. ${chord} always does.${parking}`}
    >
      <kbd>{key}</kbd> or <kbd>{chord}</kbd>
    </p>
  );
}
