import { Clapperboard, Pin, SearchX, Trash2, Upload, Video } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { outcomes, type ListedRecording } from '../../../host/contract/index.ts';
import { upload } from '../../host/files.ts';
import { operator, run, showFailure, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { addressOf, navigate, useParam } from '../../ui/route.ts';
import {
  Badge,
  Button,
  EmptyState,
  Field,
  formatBytes,
  formatDate,
  IconButton,
  Notice,
  PeriodFields,
  toast,
  usePeriod,
} from '../../ui/index.ts';
import { describeRecording, OutcomeBadges, outcomeLooks, titleOf } from '../../viewer/heading.tsx';
import { RetentionSettings } from './retention-settings.tsx';

const PAGE_SIZE = 100;

/** A failed step and a lost connection are found whatever else happened. */
function hasOutcome({ outcome, failures, ending }: ListedRecording, wanted: string): boolean {
  return !wanted || outcome === wanted || ending === wanted || (wanted === 'failed' && failures > 0);
}

export function RecordingList() {
  const revision = useHost(({ sessions }) =>
    sessions.flatMap(({ recordings }) => recordings.map(({ id, state }) => id + state)).join(),
  );
  const { value: all, error, reload } = useHostQuery('listRecordings', {}, revision);
  const thorough = !!all?.some(({ bytes }) => bytes === undefined);
  const [text, setText] = useParam('text');
  const [outcome, setOutcome] = useParam('outcome');
  const { from = -Infinity, to = Infinity } = usePeriod();
  const [limit, setLimit] = useState(PAGE_SIZE);
  useEffect(() => {
    // The host keeps what it has measured, so the next quick list has it all.
    if (thorough) void operator.call('listRecordings', { thorough }).then(reload, showFailure);
  }, [thorough, reload]);
  if (!all) return error && <Notice tone="danger">{error.message}</Notice>;

  const found = all.filter((recording) => {
    const { header, apps, startedAt, id } = recording;
    const searched = [header?.agent.client, header?.agent.claimedName, header?.task, id, ...apps]
      .join(' ')
      .toLowerCase();
    const fitsText = text
      .toLowerCase()
      .split(/\s+/)
      .every((word) => searched.includes(word));
    return fitsText && startedAt >= from && startedAt <= to && hasOutcome(recording, outcome);
  });

  return (
    <>
      {all.length === 0 ? (
        <div className="card">
          <EmptyState icon={Clapperboard} title="No recordings yet" actions={<ImportButton />}>
            Choose to record when you approve a request, in a standing rule, or on a live session. Each step
            is then kept with pictures from before and after it.
          </EmptyState>
        </div>
      ) : (
        <div className="stack loose">
          <div className="filters" role="search">
            <Field label="Search">
              <input
                type="search"
                placeholder="Agent, application or task"
                value={text}
                onChange={(event) => setText(event.target.value)}
              />
            </Field>
            <Field label="Outcome">
              <select value={outcome} onChange={(event) => setOutcome(event.target.value)}>
                <option value="">Any</option>
                {outcomes.map((value) => (
                  <option key={value} value={value}>
                    {outcomeLooks[value].label}
                  </option>
                ))}
              </select>
            </Field>
            <PeriodFields />
            <ImportButton />
          </div>
          {found.length === 0 ? (
            <EmptyState icon={SearchX} title="No recording fits">
              Try fewer words, another outcome or more days.
            </EmptyState>
          ) : (
            <ul className="card rows" aria-label="Recordings">
              {found.slice(0, limit).map((recording) => (
                <Row key={recording.id} recording={recording} onChange={reload} />
              ))}
            </ul>
          )}
          {found.length > limit && <Button onClick={() => setLimit(limit + PAGE_SIZE)}>Show more</Button>}
        </div>
      )}
      <RetentionSettings
        usedBytes={thorough ? undefined : all.reduce((sum, { bytes = 0 }) => sum + bytes, 0)}
        onSaved={reload}
      />
    </>
  );
}

function Row({ recording, onChange }: { recording: ListedRecording; onChange(): void }) {
  const { id, pinned, importedAt, video, outcome, bytes } = recording;
  const [deleting, setDeleting] = useState(false);
  return (
    <li className="row recording-row">
      <a className="grow" href={addressOf('recordings', id)}>
        <strong className="truncate">
          <bdi>{titleOf(recording)}</bdi>
        </strong>
        <span className="small muted truncate">
          {describeRecording(recording)}
          {bytes !== undefined && ` · ${formatBytes(bytes)}`}
        </span>
      </a>
      {deleting ? (
        <>
          <Button variant="danger" onClick={() => run('deleteRecording', { id }).then(onChange)}>
            Delete for good
          </Button>
          <Button autoFocus onClick={() => setDeleting(false)}>
            Keep
          </Button>
        </>
      ) : (
        <>
          {importedAt && <Badge>Imported {formatDate(importedAt)}</Badge>}
          {video && <Badge icon={Video}>Video</Badge>}
          <OutcomeBadges recording={recording} />
          <IconButton
            icon={Pin}
            label="Pin"
            aria-pressed={pinned}
            onClick={() => run('pinRecording', { id, pinned: !pinned }).then(onChange)}
          />
          <IconButton
            icon={Trash2}
            label="Delete"
            disabled={pinned || outcome === 'recording'}
            onClick={() => setDeleting(true)}
          />
        </>
      )}
    </li>
  );
}

function ImportButton() {
  const picker = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  const importFrom = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (!file) return;
    setBusy(true);
    try {
      const { id, verdict, known } = await operator.call('importRecording', { upload: await upload(file) });
      const leftOut = verdict.strays ? ` Left out: ${verdict.strays.slice(0, 3).join(', ')}.` : '';
      const told = `${known ? 'This was imported before.' : 'Imported.'} ${verdict.summary}${leftOut}`;
      toast(told, verdict.status === 'intact' ? 'good' : 'warning');
      navigate('recordings', id);
    } catch (error) {
      showFailure(error);
    }
    input.value = '';
    setBusy(false);
  };
  return (
    <>
      <input ref={picker} type="file" accept=".zip" hidden onChange={(event) => importFrom(event.target)} />
      <Button icon={Upload} disabled={busy} onClick={() => picker.current?.click()}>
        {busy ? 'Importing…' : 'Import'}
      </Button>
    </>
  );
}
