import { Network, Play, RefreshCw, StepForward } from 'lucide-react';
import { useRef, useState } from 'react';
import {
  DeskhandError,
  type BatchPreview,
  type RunDetail,
  type SheetChoice,
  type SheetProblem,
  type SheetRequest,
} from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Checkbox, count, hintFor, IconButton, Notice, Section } from '../../ui/index.ts';
import { ParamFields } from './param-fields.tsx';
import { Heading, runAddress } from './parts.tsx';
import { SheetPicker } from './sheet-picker.tsx';
import { ColumnTable, ReadingChoices, type Choices } from './sheet-preview.tsx';

/** The host's hints for these name options of the command line. */
const hints: Record<SheetChoice, string> = {
  encoding: 'Choose the encoding in which the rows look right.',
  sheet: 'Choose the sheet.',
  key: 'Choose the key column.',
  columns: 'Under that column’s name, choose what it fills, or leave it out.',
  start: 'Go on with the other rows, or start again.',
};

function ProblemNotice({ problem }: { problem: SheetProblem }) {
  return (
    <Notice tone="danger" title={problem.message}>
      {problem.choice ? hints[problem.choice] : hintFor(problem)}
    </Notice>
  );
}

export function MendSheet({ runId }: { runId: string }) {
  const { value: run, error, loading } = useHostQuery('readRun', { runId });
  return run?.file && !loading ? (
    <BatchSetup workflow={run.file} earlier={run} />
  ) : (
    <Heading title="Mend the sheet" about={error?.message} />
  );
}

/** With `earlier`, the sheet goes on with that run's batch. */
export function BatchSetup({ workflow, earlier }: { workflow: string; earlier?: RunDetail }) {
  const rows = earlier?.rows;
  const [source, setSource] = useState<SheetRequest['source'] | undefined>(
    rows && !rows.uploadedAs ? { file: rows.file } : undefined,
  );
  const [choices, setChoices] = useState<Choices>({
    key: rows?.key,
    sheet: rows?.sheet,
    encoding: rows?.encoding,
    columns: rows?.columns,
  });
  const [reading, setReading] = useState(Date.now);
  const nameOf = (one?: SheetRequest['source']) => one && ('file' in one ? one.file : one.name);
  return (
    <>
      <Heading title={earlier ? 'Mend the sheet' : 'Run it for each row'} about={<code>{workflow}</code>} />
      {earlier && (
        <p className="muted">
          Mend the sheet in your spreadsheet and save it. Rows that are done, skipped or waiting for review
          are not sent again.
        </p>
      )}
      <div className="card padded row">
        <SheetPicker
          source={source}
          onChoose={(chosen) => {
            if (nameOf(chosen) !== (nameOf(source) ?? rows?.uploadedAs)) setChoices({ key: rows?.key });
            setSource(chosen);
            setReading(Date.now());
          }}
        />
        {source && 'file' in source && (
          <IconButton icon={RefreshCw} label="Read the sheet again" onClick={() => setReading(Date.now())} />
        )}
      </div>
      {source && (
        <Sheet
          request={{ workflow, source, ...choices }}
          reading={reading}
          earlier={earlier}
          onChange={setChoices}
        />
      )}
    </>
  );
}

function Sheet(props: {
  request: SheetRequest;
  reading: number;
  earlier?: RunDetail;
  onChange(choices: Choices): void;
}) {
  const { request, reading, earlier, onChange } = props;
  const { workflow, source, ...choices } = request;
  const { value: preview, error, loading } = useHostQuery('previewBatch', request, reading);
  if (error) return <ProblemNotice problem={error} />;
  if (!preview) return <p role="status">Reading the sheet…</p>;
  const { rows, problem, columns } = preview;
  const shown = { preview, choices, onChange };
  const unit = rows?.lines ? 'record' : 'row';
  const size = rows && `${count(rows.count, unit)}${rows.lines ? ` with ${count(rows.lines, 'line')}` : ''}`;
  return (
    <>
      <Section title="How it is read" about={loading ? 'Reading the sheet…' : size}>
        <ReadingChoices {...shown} />
        {problem && <ProblemNotice problem={problem} />}
        {columns.length > 0 && <ColumnTable {...shown} />}
        {!!rows?.incomplete.count && (
          <Notice
            tone="warning"
            title={`${count(rows.incomplete.count, unit)} will fail unsent, for an empty cell.`}
          >
            <bdi>{`${rows.incomplete.keys.join(', ')}${rows.incomplete.count > rows.incomplete.keys.length ? ', …' : ''}`}</bdi>
          </Notice>
        )}
      </Section>
      {rows && <Start request={request} preview={preview} isCurrent={!loading} earlier={earlier} />}
    </>
  );
}

interface How {
  firstRowAlone?: boolean;
  inFleet?: boolean;
}

function Start(props: {
  request: SheetRequest;
  preview: BatchPreview;
  isCurrent: boolean;
  earlier?: RunDetail;
}) {
  const { request, preview, isCurrent, earlier } = props;
  const form = useRef<HTMLFormElement>(null);
  const [values, setValues] = useState(earlier?.given ?? {});
  const [refusal, setRefusal] = useState<{
    of: BatchPreview;
    problem?: SheetProblem;
    how: How;
  }>();
  const [isSure, setSure] = useState(false);
  const [starting, setStarting] = useState(false);
  const pool = useHostQuery('readFleet', { briefly: true }).value?.place?.pool;
  const unfilled = preview.params.filter(({ name }) => !preview.columns.some(({ param }) => param === name));
  const problem = refusal?.of === preview ? refusal.problem : undefined;
  const disabled = starting || !isCurrent;

  const begin =
    (start: 'fresh' | 'continue' | 'restart', how: How = {}) =>
    async () => {
      if (!form.current?.reportValidity()) return;
      setStarting(true);
      const params = Object.fromEntries(
        Object.entries(values).filter(([name]) => unfilled.some((one) => one.name === name)),
      );
      const read = { key: preview.key ?? '', sheet: preview.sheet };
      const { runId, problem } = await operator
        .call('startBatch', { ...request, ...read, params, start, ...how, run: earlier?.id })
        .catch((error: unknown) => ({ runId: undefined, problem: DeskhandError.from(error) }));
      if (runId) location.hash = runAddress(runId);
      setRefusal({ of: preview, problem, how });
      setStarting(false);
    };
  const usual = earlier ? 'continue' : 'fresh';

  return (
    <form
      ref={form}
      className="card padded stack loose"
      aria-label="Start"
      onSubmit={(event) => event.preventDefault()}
    >
      {unfilled.length > 0 && (
        <p className="muted">No column fills these, so they are the same for all rows.</p>
      )}
      <ParamFields params={unfilled} values={values} onChange={setValues} />
      {problem && <ProblemNotice problem={problem} />}
      {problem?.choice === 'start' ? (
        <div className="row wrap">
          <Button variant="primary" icon={Play} disabled={disabled} onClick={begin('continue', refusal?.how)}>
            Run only the other rows
          </Button>
          <span className="grow" />
          <Checkbox checked={isSure} onChange={setSure}>
            Rows that were entered may be entered twice
          </Checkbox>
          <Button variant="danger" disabled={disabled || !isSure} onClick={begin('restart', refusal?.how)}>
            Run every row again
          </Button>
        </div>
      ) : (
        <div className="row wrap">
          <Button
            variant="primary"
            icon={StepForward}
            disabled={disabled}
            onClick={begin(usual, { firstRowAlone: true })}
          >
            {earlier ? 'Try the next row' : 'Try the first row'}
          </Button>
          <Button icon={Play} disabled={disabled} onClick={begin(usual)}>
            {earlier ? 'Go on' : 'Run all rows'}
          </Button>
          {pool && (
            <Button
              icon={Network}
              title={`In the pool ${pool}`}
              disabled={disabled}
              onClick={begin(usual, { inFleet: true })}
            >
              Run in the fleet
            </Button>
          )}
          {!earlier && (
            <span className="grow small muted truncate">
              <bdi>
                {preview.resultsFile
                  ? `Results go to ${preview.resultsFile}`
                  : 'Results can be downloaded from the run’s page.'}
              </bdi>
            </span>
          )}
        </div>
      )}
    </form>
  );
}
