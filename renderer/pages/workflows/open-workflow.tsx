import { FileSpreadsheet, Play, Plus, RefreshCw, StepForward, X } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import { DeskhandError, type Finding, type LibraryEntry } from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Button, describeFailure, IconButton, Notice, Problem, Section } from '../../ui/index.ts';
import { batchAddress, Heading, ParamFields, runAddress } from './parts.tsx';

export function OpenWorkflow({ file }: { file: string }) {
  const { value, error, reload } = useHostQuery('listWorkflows', {});
  const [params, setParams] = useState<Record<string, string>>({});
  const [lines, setLines] = useState<Record<string, string>[]>([{}]);
  const [starting, setStarting] = useState(false);
  const [problem, setProblem] = useState<string>();
  const entry = value?.entries.find((each) => each.file === file);
  const broken = entry?.findings.some(({ severity }) => severity === 'error');

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setStarting(true);
    setProblem(undefined);
    const stepByStep = event.nativeEvent.submitter?.getAttribute('name') === 'step';
    void operator
      .call('runWorkflow', { file, params, lines: entry?.lines.length ? lines : undefined, stepByStep })
      .then(
        ({ runId }) => (location.hash = runAddress(runId)),
        (failure) => setProblem(describeFailure(DeskhandError.from(failure))),
      )
      .finally(() => setStarting(false));
  };

  return (
    <>
      <Heading title={entry?.id ?? 'Workflow'} about={<code>{file}</code>}>
        <IconButton icon={RefreshCw} label="Read the file again" onClick={reload} />
      </Heading>
      {(error ?? (value && !entry)) && (
        <Notice tone="danger" title={error?.message ?? 'That file is no longer in the library.'} />
      )}
      {entry?.findings.map((finding, index) => (
        <FindingNotice key={index} finding={finding} />
      ))}
      {entry && !broken && (
        <div className="workflow-columns">
          <Section title="Run it" about={<bdi>{entry.description}</bdi>}>
            <form className="card padded stack loose" aria-label="Params" onSubmit={submit}>
              <ParamFields
                params={entry.params}
                values={params}
                onChange={(values) => {
                  setParams(values);
                  setProblem(undefined);
                }}
              />
              {entry.lines.length > 0 && (
                <LineFields fields={entry.lines} lines={lines} onChange={setLines} />
              )}
              <Problem>{problem}</Problem>
              <div className="row wrap">
                <Button type="submit" variant="primary" icon={Play} disabled={starting}>
                  Run
                </Button>
                <Button type="submit" name="step" icon={StepForward} disabled={starting}>
                  Step by step
                </Button>
                <a className="button plain" href={batchAddress(file)}>
                  <FileSpreadsheet aria-hidden />
                  For each row of a sheet
                </a>
              </div>
            </form>
          </Section>
          <Section title="What it does">
            <div className="card rows">
              {entry.phases.map(({ name, steps, leadsTo, forEach, checkpoint }) => (
                <div key={name}>
                  <h3>
                    <bdi>{name}</bdi>
                  </h3>
                  {(forEach ?? checkpoint) && (
                    <p className="row wrap">
                      {forEach && (
                        <Badge>{forEach === 'lines' ? 'For each line' : `For each row of ${forEach}`}</Badge>
                      )}
                      {checkpoint && <Badge>Checkpoint</Badge>}
                    </p>
                  )}
                  {leadsTo && <bdi className="muted">{leadsTo}</bdi>}
                  <ol className="workflow-steps muted">
                    {steps.map((intent, index) => (
                      <li key={index}>
                        <bdi>{intent}</bdi>
                      </li>
                    ))}
                  </ol>
                </div>
              ))}
            </div>
          </Section>
        </div>
      )}
    </>
  );
}

function LineFields(props: {
  fields: LibraryEntry['lines'];
  lines: Record<string, string>[];
  onChange(lines: Record<string, string>[]): void;
}) {
  const { fields, lines, onChange } = props;
  return (
    <>
      {lines.map((line, index) => (
        <div key={index} className="card padded stack" role="group" aria-label={`Line ${index + 1}`}>
          <div className="row">
            <h3 className="grow">Line {index + 1}</h3>
            {lines.length > 1 && (
              <IconButton
                icon={X}
                label={`Remove line ${index + 1}`}
                onClick={() => onChange(lines.toSpliced(index, 1))}
              />
            )}
          </div>
          <ParamFields
            params={fields}
            values={line}
            onChange={(values) => onChange(lines.with(index, values))}
          />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} repeats onClick={() => onChange([...lines, {}])}>
          Add a line
        </Button>
      </div>
    </>
  );
}

function FindingNotice({
  finding: { severity, message, file, line, col, end_col, source, suggestion },
}: {
  finding: Finding;
}) {
  return (
    <Notice tone={severity === 'error' ? 'danger' : 'warning'} title={message}>
      <p className="small">{`${file}:${line}:${col}`}</p>
      <pre className="workflow-text">
        {source.slice(0, col - 1)}
        <mark>{source.slice(col - 1, end_col - 1)}</mark>
        {source.slice(end_col - 1)}
      </pre>
      {suggestion}
    </Notice>
  );
}
