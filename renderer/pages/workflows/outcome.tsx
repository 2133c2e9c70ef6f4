import type { ReactNode } from 'react';
import { isTable, outputText, type ItemRecord, type Outputs } from '../../../host/contract/index.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Facts, formatDate, formatDuration, hintFor, Notice } from '../../ui/index.ts';
import { OutputTable } from './output-table.tsx';

const decisions = { done: 'Marked done', skip: 'Skipped', rerun: 'To be run again' };

const lines = (text?: string | string[]) =>
  text?.length ? <bdi className="workflow-lines">{[text].flat().join('\n')}</bdi> : undefined;
const labelled = (kind: string, values: Outputs) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      `${kind} ${name}`,
      lines(outputText(value)) ?? <span className="muted">empty</span>,
    ]),
  );

/** What went into one pass and what came of it. */
export function Outcome({
  runId,
  item,
  children,
}: {
  runId: string;
  item: ItemRecord;
  children?: ReactNode;
}) {
  const { status, decided, verified } = item;
  const failure = status === 'running' ? undefined : item.failure;
  const outputs = Object.entries(item.outputs);
  const isOpen = status === 'failed' || status === 'needs_review';
  const advice =
    status === 'failed'
      ? 'Safe to rerun: no input had gone out.'
      : 'Needs review: input had gone out. Check the application first.';
  return (
    <div className="stack">
      {failure && isOpen && (
        <Notice tone={status === 'failed' ? 'danger' : 'warning'} title={failure.message}>
          {advice} {item.spent && 'A step marked “once” was among it.'}
        </Notice>
      )}
      <Facts
        facts={{
          Decision: lines(
            decided && `${decisions[decided.decision]} by ${decided.by}, ${formatDate(decided.at)}`,
          ),
          Error: !isOpen && lines(failure?.message),
          'The application said': lines(failure?.said),
          'Last step': lines(failure && (failure.intent ?? item.lastInput)),
          'Looked up': verified ? 'It is there' : lines(item.lookUp),
          Phase: lines(failure?.phase),
          Expected: lines(failure?.expected),
          Found: lines(failure?.found),
          Nearest: lines(failure?.nearest),
          Next: isOpen && !failure?.rejected && lines(failure && hintFor(failure)),
          ...labelled('Param', item.params),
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
            <OutputTable key={name} runId={runId} rowKey={item.key} name={name} table={output} />
          ),
      )}
      {children}
      {failure?.frame && <Frame runId={runId} item={item} />}
    </div>
  );
}

function Frame({ runId, item: { key, durationMs } }: { runId: string; item: ItemRecord }) {
  const { value } = useHostQuery('readRunFrame', { runId, key }, durationMs);
  return value && <img className="workflow-frame" src={value} alt="The window when the step failed" />;
}
