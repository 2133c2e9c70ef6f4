import type { SubmitEvent } from 'react';
import { run } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Field, formatBytes, Notice, Section, toast } from '../../ui/index.ts';

const fields = {
  max_age_days: 'Days to keep recordings',
  max_size_mb: 'Megabytes for recordings',
  audit_days: 'Days to keep the audit log',
} as const;

export function RetentionSettings({ usedBytes, onSaved }: { usedBytes: number; onSaved(): void }) {
  const { value: retention, reload } = useHostQuery('readRetention', {});
  const { value: space, reload: remeasure } = useHostQuery('readSpace', {}, usedBytes);
  if (!retention) return null;
  const others = space
    ? `, and the audit log ${formatBytes(space.auditBytes)}. The disk has ${formatBytes(space.freeBytes)} free`
    : '';
  const submit = async (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const read = (name: keyof typeof fields) => (form.get(name) ? Number(form.get(name)) : undefined);
    const limits = {
      max_age_days: read('max_age_days'),
      max_size_mb: read('max_size_mb'),
      audit_days: read('audit_days'),
    };
    if (!(await run('saveRetention', limits))) return;
    toast('The limits are saved and applied.', 'good');
    reload();
    remeasure();
    onSaved();
  };
  return (
    <Section
      title="Retention"
      about={`Recordings take ${formatBytes(usedBytes)}${others}. Nothing is deleted until you set a limit. Past one, the oldest go; pinned recordings always stay.`}
    >
      {retention.problem && <Notice tone="warning">{retention.problem}</Notice>}
      <form className="card padded retention" onSubmit={submit}>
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
    </Section>
  );
}
