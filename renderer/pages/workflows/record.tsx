import { StepForward } from 'lucide-react';
import { useState } from 'react';
import type { ItemRecord, PhaseOutline, Place } from '../../../host/contract/index.ts';
import { run as command } from '../../host/store.ts';
import { Badge, Button, Checkbox, count, Field, type Tone } from '../../ui/index.ts';

/** Around the one at which it stopped. */
const MAX_SHOWN_LINES = 50;

interface Props {
  item: ItemRecord;
  phases?: PhaseOutline[];
}

export const placeLabel = ({ phase, line }: Place): string => `${phase}${line ? `, line ${line}` : ''}`;

/** Below 0 for a place that the record has passed, and 0 for the one at which it stopped. */
function sideOf({ status, progress }: ItemRecord, phases: PhaseOutline[], place: Place): number {
  const at = status === 'done' ? undefined : progress?.at;
  if (!at) return status === 'done' || progress ? -1 : 1;
  const indexOf = ({ phase }: Place) => phases.findIndex(({ name }) => name === phase);
  return indexOf(place) - indexOf(at) || (place.line ?? at.line ?? 1) - (at.line ?? 1);
}

function Standing({ side }: { side: number }) {
  const [word, tone]: [string, Tone] =
    side < 0 ? ['Passed', 'good'] : side > 0 ? ['Not reached', 'neutral'] : ['Stopped here', 'warning'];
  return <Badge tone={tone}>{word}</Badge>;
}

/** How far a record has come, and its lines. */
export function RecordCourse({ item, phases = [] }: Props) {
  const { status, sent, progress, decided } = item;
  const hasStopped = !!progress && !!sent && status !== 'done';
  const { at, checkpoint, onceHere } = progress ?? {};
  const noteOn = (name: string) =>
    [
      name === at?.phase && at.line && `line ${at.line}${at.lines ? ` of ${at.lines}` : ''}`,
      name === at?.phase && onceHere && 'a step marked “once” may have gone out',
      name === checkpoint?.phase &&
        `last checkpoint${checkpoint.line ? ` after line ${checkpoint.line}` : ''}`,
    ]
      .filter(Boolean)
      .join(' · ');
  return (
    <>
      {hasStopped && (
        <ol className="card rows record-phases" aria-label="How far it came">
          {phases.map(({ name }) => (
            <li key={name} className="row">
              <strong className="truncate">
                <bdi>{name}</bdi>
              </strong>
              <span className="grow small muted">{noteOn(name)}</span>
              <Standing side={sideOf(item, phases, { phase: name })} />
            </li>
          ))}
        </ol>
      )}
      {status === 'pending' && decided?.from && (
        <p role="status">
          It will go on from <bdi>{placeLabel(decided.from)}</bdi>.
        </p>
      )}
      {item.lines && <Lines item={item} phases={hasStopped ? phases : []} />}
    </>
  );
}

function Lines({ item, phases = [] }: Props) {
  const { lines = [], linesInSheet = lines, progress } = item;
  const names = [...new Set([...lines, ...linesInSheet].flatMap(Object.keys))];
  const loops = phases.filter(({ forEach }) => forEach === 'lines');
  const loop = loops.find(({ name }) => name === progress?.at?.phase) ?? loops.at(-1);
  const total = Math.max(lines.length, linesInSheet.length);
  const first = Math.max(
    0,
    Math.min((progress?.at?.line ?? 0) - MAX_SHOWN_LINES / 2, total - MAX_SHOWN_LINES),
  );
  const shown = Array.from({ length: Math.min(total, MAX_SHOWN_LINES) }, (_, index) => first + index);
  return (
    <div className="card sheet-preview" tabIndex={0} role="group" aria-label="Its lines">
      <table>
        {total > shown.length && (
          <caption className="small muted">{`${shown.length} of ${count(total, 'line')}`}</caption>
        )}
        <thead>
          <tr>
            <th scope="col">Line</th>
            {names.map((name) => (
              <th key={name} scope="col">
                <bdi className="truncate">{name}</bdi>
              </th>
            ))}
            {loop && (
              <th scope="col">
                <bdi className="truncate">In {loop.name}</bdi>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {shown.map((index) => (
            <tr key={index}>
              <td className="figures">{index + 1}</td>
              {names.map((name) => {
                const [entered, now] = [lines, linesInSheet].map((all) =>
                  new Map(Object.entries(all[index] ?? {})).get(name),
                );
                return (
                  <td key={name}>
                    <bdi className="truncate">{entered}</bdi>
                    {now !== entered && (
                      <bdi className="small muted truncate">Now in the sheet: {now ?? 'nothing'}</bdi>
                    )}
                  </td>
                );
              })}
              {loop && (
                <td>
                  <Standing side={sideOf(item, phases, { phase: loop.name, line: index + 1 })} />
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Whether the operator can say where it goes on. */
export const mayGoOn = ({ status, sent, changed, progress }: ItemRecord): boolean =>
  !!progress && (status === 'done' ? !!changed : !!sent && status !== 'running');

/** Has a record go on from a phase or line. It offers a place from which nothing is done twice. */
export function GoOn({ runId, item, phases = [] }: Props & { runId: string }) {
  const { key, status, progress = {}, decided, spent } = item;
  const { at, restart, needsChoice, onceSince, onceHere } = progress;
  const offered = decided?.from ?? (needsChoice || onceSince ? at : restart) ?? at;
  const [name, setName] = useState(offered?.phase ?? '');
  const [line, setLine] = useState(String(offered?.line ?? 1));
  const [isSure, setSure] = useState(false);
  const phase = phases.find((one) => one.name === name);
  const from = { phase: name, line: phase?.forEach ? Number(line) : undefined };
  const side = sideOf(item, phases, from);
  const isRestart = !!restart && placeLabel(restart) === placeLabel(from) && !onceSince && !needsChoice;
  const repeats =
    side < 0 ? !isRestart && (!!spent || status === 'done' || !!needsChoice) : side === 0 && !!onceHere;
  const assurance =
    side > 0
      ? 'I have looked, and the application has everything before this place'
      : repeats && 'I have looked, and the application has nothing from this place on';
  return (
    <form
      className="stack"
      aria-label="Go on from the middle"
      onSubmit={(event) => {
        event.preventDefault();
        void command('decideRow', { runId, key, decision: 'rerun', from });
      }}
    >
      <div className="row wrap record-place">
        <Field label="Go on from">
          <select
            required
            value={name}
            onChange={({ target: { value } }) => {
              setName(value);
              setLine(String((value === at?.phase && at.line) || 1));
              setSure(false);
            }}
          >
            {!phase && <option value="">Choose…</option>}
            {phases.map((one) => (
              <option key={one.name} value={one.name}>
                {one.name}
              </option>
            ))}
          </select>
        </Field>
        {phase?.forEach && (
          <Field label="Line">
            <input
              type="number"
              required
              min={1}
              value={line}
              onChange={(event) => {
                setLine(event.target.value);
                setSure(false);
              }}
            />
          </Field>
        )}
        <Button type="submit" icon={StepForward} disabled={!phase || (!!assurance && !isSure)}>
          Go on from there
        </Button>
      </div>
      {phase && assurance && (
        <Checkbox checked={isSure} onChange={setSure}>
          {assurance}
        </Checkbox>
      )}
    </form>
  );
}
