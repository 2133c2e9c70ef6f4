import type { Ending, Outcome, RecordingSummary, Verdict } from '../../host/contract/index.ts';
import { Badge, count, formatDate, formatDuration, Notice, type Tone } from '../ui/index.ts';

export const outcomeLooks: Record<Outcome, { label: string; tone: Tone }> = {
  recording: { label: 'Recording', tone: 'accent' },
  completed: { label: 'Completed', tone: 'good' },
  failed: { label: 'Failed', tone: 'danger' },
  stopped: { label: 'Stopped', tone: 'warning' },
  disconnected: { label: 'Disconnected', tone: 'warning' },
  unfinished: { label: 'Unfinished', tone: 'warning' },
  cut_short: { label: 'Cut short', tone: 'warning' },
  damaged: { label: 'Damaged', tone: 'danger' },
};

const endings: Record<Ending, string> = {
  task: '',
  disconnected: 'the agent disconnected',
  operator: 'ended by the operator',
  run: 'the run did not complete',
  host: 'the host was ended',
};

/** How the work ended, and what is known of the files. Nothing is green until they have been checked. */
export function OutcomeBadges({ recording: { outcome, check } }: { recording: RecordingSummary }) {
  const { label, tone } = outcomeLooks[outcome];
  const intact = check?.verdict.status === 'intact';
  const about = check && `Checked on ${formatDate(check.at)}. ${check.verdict.summary}`;
  return (
    <>
      {outcome !== 'damaged' && outcome !== 'recording' && (
        <Badge title={about}>{check ? (intact ? 'Intact' : 'Cannot tell') : 'Not checked'}</Badge>
      )}
      <Badge
        tone={tone === 'good' && !intact ? 'neutral' : tone}
        title={outcome === 'damaged' ? about : undefined}
      >
        {label}
      </Badge>
    </>
  );
}

export function titleOf({ header, apps }: RecordingSummary): string {
  if (!header) return 'Unreadable recording';
  return header.task || (apps.length ? `Work in ${apps.join(', ')}` : 'Untitled task');
}

export function describeRecording({
  header,
  apps,
  startedAt,
  lastAt,
  steps,
  failures,
  ending,
}: RecordingSummary): string {
  return [
    formatDate(startedAt),
    lastAt > startedAt && formatDuration(lastAt - startedAt),
    count(steps, 'step'),
    failures > 0 && `${failures} failed`,
    ending && endings[ending],
    header?.agent.client,
    apps.join(', '),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function RecordingHeading({ recording }: { recording: RecordingSummary }) {
  return (
    <div className="grow recording-heading">
      <div className="row">
        <h2
          className="truncate"
          title={
            recording.header?.task && !recording.header.lesson
              ? `In the agent’s own words: ${recording.header.task}`
              : undefined
          }
        >
          <bdi>{titleOf(recording)}</bdi>
        </h2>
        <OutcomeBadges recording={recording} />
      </div>
      <p className="small muted">{describeRecording(recording)}</p>
    </div>
  );
}

const verdictTones = {
  intact: 'good',
  cut_short: 'warning',
  changed: 'danger',
  unreadable: 'danger',
} as const;

export function VerdictNotice({ verdict, lead = '' }: { verdict: Verdict; lead?: string }) {
  return (
    <Notice tone={verdictTones[verdict.status]} title={lead + verdict.summary}>
      {verdict.problems.slice(0, 5).join(' ')}
      {verdict.problems.length > 5 && ` And ${verdict.problems.length - 5} more.`}
      {verdict.strays && (
        <p>
          Not named in the log, and no part of the recording:{' '}
          <bdi>{verdict.strays.slice(0, 5).join(', ')}</bdi>
          {verdict.strays.length > 5 && ', and more'}
        </p>
      )}
      {verdict.head && (
        <p className="small">
          Last hash <code>{verdict.head}</code>
        </p>
      )}
    </Notice>
  );
}
