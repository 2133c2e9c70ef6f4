import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  haltOf,
  type Halt,
  type ItemRecord,
  type ItemStatus,
  type RunSummary,
} from '../../../host/contract/index.ts';
import { addressOf } from '../../ui/route.ts';
import { Badge, type Tone } from '../../ui/index.ts';

/** With `like`, its form starts with the values of that run. */
export const workflowAddress = (file: string, like?: string): string =>
  addressOf('workflows', { item: `file:${file}`, ...(like && { like }) });
export const runAddress = (id: string): string => addressOf('workflows', `run:${id}`);

export const batchAddress = (file: string): string => addressOf('workflows', `batch:${file}`);
export const mendAddress = (id: string): string => addressOf('workflows', `mend:${id}`);

/** The editor, at a line of the file or at a step. */
export function editAddress(
  file: string,
  at: { fileLine?: number; phase?: string; step?: number } = {},
): string {
  const place = Object.entries({ line: at.fileLine, phase: at.phase, step: at.step }).flatMap(
    ([key, value]) => (value ? [[key, String(value)]] : []),
  );
  return addressOf('workflows', { item: `edit:${file}`, ...Object.fromEntries(place) });
}

export function subjectOf(item = ''): { kind: string; id: string } | undefined {
  const [, kind, id] = /^(file|edit|run|batch|mend):(.+)$/s.exec(item) ?? [];
  return kind && id ? { kind, id } : undefined;
}

const looks: Record<RunSummary['status'] | ItemStatus | Halt, [string, Tone]> = {
  waiting: ['Waiting for approval', 'warning'],
  running: ['Running', 'accent'],
  paused: ['Paused', 'warning'],
  completed: ['Completed', 'good'],
  failed: ['Failed', 'danger'],
  cancelled: ['Cancelled', 'neutral'],
  stopped: ['Stopped', 'warning'],
  denied: ['Denied', 'neutral'],
  not_allowed: ['Not allowed', 'warning'],
  interrupted: ['Interrupted', 'warning'],
  detached: ['In the fleet', 'accent'],
  pending: ['Not run', 'neutral'],
  done: ['Done', 'good'],
  needs_review: ['Needs review', 'warning'],
  skipped: ['Skipped', 'neutral'],
};

export function StatusBadge({ status }: { status: keyof typeof looks }) {
  const [word, tone] = looks[status];
  return <Badge tone={tone}>{word}</Badge>;
}

/** What somebody ended or refused has not failed. */
export const standingOf = ({ status, failure }: Pick<RunSummary | ItemRecord, 'status' | 'failure'>) =>
  (status === 'failed' && haltOf(failure)) || status;

export function RunBadge({ run }: { run: RunSummary }) {
  return (
    <>
      {run.dryRun && <Badge>Dry run</Badge>}
      <StatusBadge status={standingOf(run)} />
    </>
  );
}

export function Counts({ run: { counts } }: { run: Pick<RunSummary, 'counts'> }) {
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
  back = { address: addressOf('workflows'), label: 'All workflows' },
  children,
}: {
  title: string;
  about?: ReactNode;
  back?: { address: string; label: string };
  children?: ReactNode;
}) {
  return (
    <div className="row wrap">
      <a className="button quiet icon-only" href={back.address} aria-label={back.label} title={back.label}>
        <ArrowLeft aria-hidden />
      </a>
      <div className="grow workflow-title">
        <h2 className="truncate">
          <bdi>{title}</bdi>
        </h2>
        <p className="small muted">{about}</p>
      </div>
      {children}
    </div>
  );
}

export function Loading({ children }: { children: string }) {
  return (
    <p className="card padded muted" role="status">
      {children}
    </p>
  );
}

/** After a change to the text of these workflows. */
export function OutdatedRules({ names }: { names: string[] }) {
  if (!names.length) return null;
  return (
    <>
      The standing rule for <bdi>{names.join(', ')}</bdi> no longer matches, so runs will ask again.{' '}
      <a href={addressOf('access')}>Approve the new text</a>
    </>
  );
}
