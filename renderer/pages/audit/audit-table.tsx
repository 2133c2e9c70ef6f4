import { ChevronDown, ChevronRight } from 'lucide-react';
import { Fragment, memo, useState } from 'react';
import type { AuditEntry } from '../../../host/contract/index.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Facts, IconButton } from '../../ui/index.ts';
import { addressOf } from '../../ui/route.ts';

const columns = ['Time', 'Agent', 'Event', 'Application', 'Detail', 'Outcome'];
const wordings: Record<string, string> = {
  row_marked_done: 'Row marked done',
  rows_queued: 'Rows given to a fleet',
  fleet_stopped: 'Fleet stopped',
  fleet_resumed: 'Fleet resumed',
  row_skipped: 'Row skipped',
  row_to_rerun: 'Row to be run again',
};
const stamp = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'medium' });
const when = ({ time }: AuditEntry) => stamp.format(Date.parse(time));
const appsOf = ({ app, apps }: AuditEntry) => apps?.join(', ') ?? app;

/** Lines have no id, and an open row must stay open when new ones come in above it. */
const keys = new WeakMap<AuditEntry, number>();
let lastKey = 0;
const keyOf = (entry: AuditEntry) => keys.get(entry) ?? (keys.set(entry, ++lastKey), lastKey);

export function AuditTable({ entries }: { entries: AuditEntry[] }) {
  return (
    <table className="audit card" aria-label="Audit log">
      <thead>
        <tr>
          <th>
            <span className="visually-hidden">More</span>
          </th>
          {columns.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <Row key={keyOf(entry)} entry={entry} />
        ))}
      </tbody>
    </table>
  );
}

const Row = memo(function Row({ entry }: { entry: AuditEntry }) {
  const [open, setOpen] = useState(false);
  const { client, event, detail, redacted, outcome, effect, by } = entry;
  return (
    <>
      <tr>
        <td>
          <IconButton
            icon={open ? ChevronDown : ChevronRight}
            label={entry.grant ? 'Its grant, and who approved that' : 'More about it'}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        </td>
        <td className="muted">{when(entry)}</td>
        <td>
          <bdi className="name" title={client}>
            {client}
          </bdi>
        </td>
        <td>
          <strong>
            {(wordings[event] ?? event).split('_').map((word, index) => (
              <Fragment key={index}>
                {index > 0 && (
                  <>
                    _<wbr />
                  </>
                )}
                {word}
              </Fragment>
            ))}
          </strong>
        </td>
        <td>
          <bdi className="name" title={appsOf(entry)}>
            {appsOf(entry)}
          </bdi>
        </td>
        <td>
          <bdi>{detail}</bdi> {redacted && <span className="muted">({redacted.join(', ')} redacted)</span>}
          {by && (
            <p className="muted">
              By <bdi>{by}</bdi>
            </p>
          )}
        </td>
        <td>
          {outcome === undefined && <Badge tone="accent">decision</Badge>}
          {outcome === 'ok' && (
            <Badge tone={effect === 'confirmed' ? 'good' : 'neutral'}>{effect ?? 'ok'}</Badge>
          )}
          {outcome !== undefined && outcome !== 'ok' && <Badge tone="danger">{outcome}</Badge>}
        </td>
      </tr>
      {open && (
        <tr className="audit-more">
          <td colSpan={columns.length + 1}>
            <More entry={entry} />
          </td>
        </tr>
      )}
    </>
  );
});

function More({ entry }: { entry: AuditEntry }) {
  const { grant, session, recording, kind } = entry;
  return (
    <div className="stack">
      <Facts
        facts={{
          Time: entry.time,
          Agent: entry.client,
          Application: appsOf(entry),
          Grant: grant ? (
            <a href={addressOf('audit', { grant })}>{grant}</a>
          ) : (
            kind === 'call' && 'None was used'
          ),
          Session: session && <a href={addressOf('audit', { text: session })}>{session}</a>,
          Recording: recording && <a href={addressOf('recordings', recording)}>{recording}</a>,
          Window: entry.window,
          Route: entry.route,
          'Input sent': entry.input_sent,
          Took: entry.duration_ms !== undefined && `${entry.duration_ms} ms`,
        }}
      />
      {(entry.grants ?? (grant ? [grant] : [])).map((id) => (
        <GrantStory key={id} grant={id} />
      ))}
    </div>
  );
}

function GrantStory({ grant }: { grant: string }) {
  const { value: story, error } = useHostQuery('explainGrant', { grant });
  if (!story) return <p className="muted">{error?.message ?? 'Looking for its approval…'}</p>;
  return (
    <ol className="grant-story" aria-label={`The story of grant ${grant}`}>
      {!story.some(({ event }) => event === 'granted') && (
        <li className="muted">Its approval is no longer in the log.</li>
      )}
      {story.map((entry, index) => (
        <li key={index}>
          <span className="muted">{when(entry)}</span> <strong>{entry.event.replaceAll('_', ' ')}</strong>
          {entry.by && (
            <>
              {' '}
              by <bdi>{entry.by}</bdi>
            </>
          )}
          : <bdi>{entry.detail}</bdi>
        </li>
      ))}
    </ol>
  );
}
