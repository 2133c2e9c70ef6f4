import type { ReactNode } from 'react';
import {
  isTable,
  outputText,
  type ItemRecord,
  type Outputs,
  type RunSummary,
} from '../../../host/contract/index.ts';
import { Facts, formatDate, formatDuration } from '../../ui/index.ts';
import { failureInBrief, textLines } from './failure.tsx';
import { OutputTable } from './output-table.tsx';
import { RowFailure } from './row-failure.tsx';
import { useDeclared } from './use-declared.ts';

const decisions = { done: 'Marked done', skip: 'Skipped', rerun: 'To be run again' };

const labelled = (kind: string, values: Outputs, note?: string) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      `${kind} ${name}`,
      <>
        {textLines(outputText(value)) ?? <span className="muted">empty</span>}
        {note && <span className="muted"> ({note})</span>}
      </>,
    ]),
  );

/** What went into one pass and what came of it. */
export function Outcome({
  run,
  item,
  children,
}: {
  run: RunSummary;
  item: ItemRecord;
  children?: ReactNode;
}) {
  const { status, decided, verified } = item;
  const failure = status === 'running' ? undefined : item.failure;
  const outputs = Object.entries(item.outputs);
  const isOpen = status === 'failed' || status === 'needs_review';
  const declared = useDeclared(run.file);
  // Another text may have had other defaults.
  const defaults = (declared?.hash === run.hash ? declared.params : []).flatMap(
    ({ name, default: preset, secret }) =>
      preset === undefined || secret || Object.hasOwn(item.params, name) ? [] : [[name, preset]],
  );
  return (
    <div className="stack loose">
      {failure && isOpen && (
        <RowFailure
          key={item.durationMs}
          runId={run.id}
          item={item}
          failure={failure}
          file={failure.file ?? run.file}
        />
      )}
      <Facts
        facts={{
          Decision: textLines(
            decided && `${decisions[decided.decision]} by ${decided.by}, ${formatDate(decided.at)}`,
          ),
          'It had failed': !isOpen && textLines(failure && failureInBrief(failure)),
          'Last step': textLines(
            (failure && (failure.intent ? !isOpen && failure.intent : item.lastInput)) || undefined,
          ),
          'Looked up': verified ? 'It is there' : textLines(item.lookUp),
          ...labelled('Param', item.params),
          ...labelled('Param', Object.fromEntries(defaults), 'its default'),
          ...labelled(
            'Now in the sheet:',
            Object.fromEntries(
              Object.entries(item.inSheet ?? {}).filter(([name, value]) => value !== item.params[name]),
            ),
          ),
          ...labelled('Output', Object.fromEntries(outputs.filter(([, output]) => !isTable(output)))),
          Took: item.durationMs !== undefined && formatDuration(item.durationMs),
        }}
      />
      {outputs.map(
        ([name, output]) =>
          isTable(output) && (
            <OutputTable key={name} runId={run.id} rowKey={item.key} name={name} table={output} />
          ),
      )}
      {children}
    </div>
  );
}
