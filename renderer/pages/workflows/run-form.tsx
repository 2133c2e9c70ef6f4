import { FileSpreadsheet, Play, Plus, StepForward, X } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import { DeskhandError, type ItemRecord, type Outline } from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, describeFailure, IconButton, Problem } from '../../ui/index.ts';
import { ParamFields, type Params, type Values } from './param-fields.tsx';
import { batchAddress, Loading, runAddress } from './parts.tsx';

interface Props {
  file: string;
  outline: Outline;
}

const only = (declared: Params, values: Values = {}) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => declared.some((one) => one.name === name)));

/** It starts with the values of an earlier run. */
export function RunFormLike({ runId, ...form }: Props & { runId: string }) {
  const { value, error } = useHostQuery('readRun', { runId });
  return (value ?? error) ? (
    <RunForm like={value?.items[0]} {...form} />
  ) : (
    <Loading>Reading that run…</Loading>
  );
}

export function RunForm({ file, outline, like }: Props & { like?: ItemRecord }) {
  const [params, setParams] = useState(like?.params ?? {});
  const [lines, setLines] = useState(like?.lines ?? [{}]);
  const [starting, setStarting] = useState(false);
  const [problem, setProblem] = useState<string>();

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setStarting(true);
    setProblem(undefined);
    void operator
      .call('runWorkflow', {
        file,
        params: only(outline.params, params),
        lines: outline.lines.length ? lines.map((line) => only(outline.lines, line)) : undefined,
        stepByStep: event.nativeEvent.submitter?.getAttribute('name') === 'step',
      })
      .then(
        ({ runId }) => (location.hash = runAddress(runId)),
        (failure) => setProblem(describeFailure(DeskhandError.from(failure))),
      )
      .finally(() => setStarting(false));
  };

  return (
    <form className="card padded stack loose" aria-label="Params" onSubmit={submit}>
      <ParamFields
        params={outline.params}
        values={params}
        onChange={(values) => {
          setParams(values);
          setProblem(undefined);
        }}
      />
      {outline.lines.length > 0 && <LineFields fields={outline.lines} lines={lines} onChange={setLines} />}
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
  );
}

function LineFields(props: { fields: Params; lines: Values[]; onChange(lines: Values[]): void }) {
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
