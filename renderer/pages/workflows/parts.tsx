import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ItemStatus, LibraryEntry, RunSummary } from '../../../host/contract/index.ts';
import { addressOf } from '../../ui/route.ts';
import { Badge, Button, Field, type Tone } from '../../ui/index.ts';

export const workflowAddress = (file: string): string => addressOf('workflows', `file:${file}`);
export const runAddress = (id: string): string => addressOf('workflows', `run:${id}`);

export const batchAddress = (file: string): string => addressOf('workflows', `batch:${file}`);
export const mendAddress = (id: string): string => addressOf('workflows', `mend:${id}`);

export function subjectOf(item = ''): { kind: string; id: string } | undefined {
  const [, kind, id] = /^(file|run|batch|mend):(.+)$/s.exec(item) ?? [];
  return kind && id ? { kind, id } : undefined;
}

const looks: Record<RunSummary['status'] | ItemStatus, [string, Tone]> = {
  waiting: ['Waiting for approval', 'warning'],
  running: ['Running', 'accent'],
  paused: ['Paused', 'warning'],
  completed: ['Completed', 'good'],
  failed: ['Failed', 'danger'],
  cancelled: ['Cancelled', 'neutral'],
  interrupted: ['Interrupted', 'warning'],
  pending: ['Not run', 'neutral'],
  done: ['Done', 'good'],
  needs_review: ['Needs review', 'warning'],
  skipped: ['Skipped', 'neutral'],
};

export function StatusBadge({ status }: { status: keyof typeof looks }) {
  const [word, tone] = looks[status];
  return <Badge tone={tone}>{word}</Badge>;
}

export function RunBadge({ run }: { run: RunSummary }) {
  return (
    <>
      {run.dryRun && <Badge>Dry run</Badge>}
      <StatusBadge status={run.status} />
    </>
  );
}

export function Counts({ run: { counts } }: { run: RunSummary }) {
  const parts = {
    done: counts.done,
    failed: counts.failed,
    'to review': counts.needs_review,
    skipped: counts.skipped,
    'not run': counts.pending,
  };
  return Object.entries(parts)
    .flatMap(([what, count]) => (count || what === 'done' ? `${count.toLocaleString('en')} ${what}` : []))
    .join(', ');
}

export function Heading({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="row wrap">
      <a
        className="button quiet icon-only"
        href={addressOf('workflows')}
        aria-label="All workflows"
        title="All workflows"
      >
        <ArrowLeft aria-hidden />
      </a>
      <div className="grow">
        <h2 className="truncate">
          <bdi>{title}</bdi>
        </h2>
        <p className="small muted">{about}</p>
      </div>
      {children}
    </div>
  );
}

interface ParamFieldsProps {
  params: LibraryEntry['params'];
  /** Only those that were edited: the others keep their defaults. */
  values: Record<string, string>;
  onChange(values: Record<string, string>): void;
}

export function ParamFields({ params, values, onChange }: ParamFieldsProps) {
  return params.map(({ name, description, secret, default: preset, example }) => {
    const Input = secret ? 'input' : 'textarea';
    return (
      <div key={name} className="stack tight">
        <Field label={name}>
          <Input
            {...(secret ? { type: 'password', autoComplete: 'off' } : { rows: 1 })}
            className="param"
            spellCheck={false}
            required={preset === undefined}
            value={Object.hasOwn(values, name) ? values[name] : (preset ?? '')}
            onChange={(event) => onChange({ ...values, [name]: event.target.value })}
          />
        </Field>
        {description && <bdi className="small muted">{description}</bdi>}
        {example !== undefined && values[name] !== example && (
          <div className="row">
            <Button
              aria-label={`Use the example for ${name}`}
              onClick={() => onChange({ ...values, [name]: example })}
            >
              Use the example
            </Button>
            <bdi className="grow small muted truncate">{example}</bdi>
          </div>
        )}
      </div>
    );
  });
}
