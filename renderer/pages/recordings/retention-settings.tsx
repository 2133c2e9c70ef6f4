import { useState, type SubmitEvent } from 'react';
import { messageOf, type Retention, type RetentionLosses } from '../../../host/contract/index.ts';
import { operator, problemWith } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import {
  Button,
  count,
  Field,
  formatBytes,
  formatDate,
  Notice,
  Problem,
  Section,
  toast,
} from '../../ui/index.ts';
import { titleOf } from '../../viewer/heading.tsx';

const fields = {
  max_age_days: 'Days to keep recordings',
  max_size_mb: 'Megabytes for recordings',
  audit_days: 'Days to keep the audit log',
} as const;

const MAX_NAMED = 10;

export function RetentionSettings({ usedBytes, onSaved }: { usedBytes?: number; onSaved(): void }) {
  const { value: retention, reload } = useHostQuery('readRetention', {});
  const { value: space, reload: remeasure } = useHostQuery('readSpace', {}, usedBytes);
  const [asking, setAsking] = useState<{ limits: Retention; losses: RetentionLosses }>();
  const [problem, setProblem] = useState<string>();
  if (!retention) return null;
  const used =
    space && usedBytes !== undefined
      ? `Recordings take ${formatBytes(usedBytes)}, and the audit log ${formatBytes(space.auditBytes)}. The disk has ${formatBytes(space.freeBytes)} free.`
      : 'The space is being measured.';

  const apply = async (limits: Retention) => {
    const refusal = await problemWith('saveRetention', limits);
    setProblem(refusal);
    setAsking(undefined);
    if (refusal) return;
    toast('The limits are saved and applied.', 'good');
    reload();
    remeasure();
    onSaved();
  };
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const limits = Object.fromEntries(
      Object.keys(fields).flatMap((name) => (form.get(name) ? [[name, Number(form.get(name))]] : [])),
    );
    operator.call('previewRetention', limits).then(
      (losses) =>
        losses.recordings.length + losses.auditFiles.length ? setAsking({ limits, losses }) : apply(limits),
      (error) => setProblem(messageOf(error)),
    );
  };
  const edited = () => {
    setAsking(undefined);
    setProblem(undefined);
  };
  return (
    <Section
      title="Retention"
      about={`${used} Nothing is deleted until you set a limit. Past one, the oldest go; pinned recordings always stay.`}
    >
      {retention.problem && <Notice tone="warning">{retention.problem}</Notice>}
      <form className="card padded retention" onSubmit={submit} onChange={edited}>
        {Object.entries(fields).map(([name, label]) => (
          <Field key={name} label={label}>
            <input
              name={name}
              type="number"
              placeholder="No limit"
              min={1}
              defaultValue={retention[name as keyof typeof fields]}
            />
          </Field>
        ))}
        <Button type="submit">Save and apply</Button>
      </form>
      <Problem>{problem}</Problem>
      {asking && <Losses losses={asking.losses} onDelete={() => apply(asking.limits)} onKeep={edited} />}
    </Section>
  );
}

function Losses(props: { losses: RetentionLosses; onDelete(): unknown; onKeep(): void }) {
  const { recordings, auditFiles } = props.losses;
  const parts = [
    recordings.length > 0 && count(recordings.length, 'recording'),
    auditFiles.length > 0 && `the audit log up to ${auditFiles.at(-1)?.slice(0, 10)} (UTC)`,
  ];
  return (
    <Notice
      tone="warning"
      title={`These limits delete ${parts.filter(Boolean).join(' and ')} now`}
      actions={
        <>
          <Button variant="danger" onClick={props.onDelete}>
            Save and delete
          </Button>
          <Button autoFocus onClick={props.onKeep}>
            Keep
          </Button>
        </>
      }
    >
      <ul aria-label="Recordings that would go">
        {recordings.slice(0, MAX_NAMED).map((recording) => (
          <li key={recording.id} className="truncate">
            {formatDate(recording.importedAt ?? recording.startedAt)} · <bdi>{titleOf(recording)}</bdi>
          </li>
        ))}
      </ul>
      {recordings.length > MAX_NAMED && `And ${recordings.length - MAX_NAMED} older ones.`}
    </Notice>
  );
}
