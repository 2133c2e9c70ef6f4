import { CircleDot, Square } from 'lucide-react';
import type { RecordingStatus, SessionView } from '../../../host/contract/index.ts';
import { run } from '../../host/store.ts';
import { addressOf } from '../../ui/route.ts';
import { Badge, Button, count, MenuButton } from '../../ui/index.ts';

const stateLooks = {
  active: { label: 'Recording', tone: 'danger' },
  paused: { label: 'Recording paused', tone: 'neutral' },
  degraded: { label: 'Recording degraded', tone: 'warning' },
  failed: { label: 'Recording failed', tone: 'danger' },
  stopped: { label: 'Recording stopped', tone: 'neutral' },
} as const;

export function RecordButton({ session: { sessionId, recordings, grants } }: { session: SessionView }) {
  if (recordings.length) {
    return (
      <Button icon={Square} onClick={() => run('stopRecording', { sessionId })}>
        End recording
      </Button>
    );
  }
  const start = (video: boolean) => () => run('startRecording', { sessionId, video });
  const items = [
    { label: 'Steps and pictures', onSelect: start(false) },
    { label: 'Steps, pictures and video', onSelect: start(true) },
  ];
  return (
    grants.length > 0 && (
      <MenuButton icon={CircleDot} items={items}>
        Record
      </MenuButton>
    )
  );
}

export function RecordingLine({
  recording: { id, state, reason, steps, video },
}: {
  recording: RecordingStatus;
}) {
  return (
    <div className="row small">
      <Badge tone={stateLooks[state].tone} icon={CircleDot}>
        {stateLooks[state].label}
      </Badge>
      <span className="muted grow">
        {count(steps, 'step')}
        {video && ', with video'}. {reason}
      </span>
      <a href={addressOf('recordings', id)}>Open in the viewer</a>
    </div>
  );
}
