import './viewer.css';
import { Footprints } from 'lucide-react';
import { useMemo, useState, type KeyboardEvent } from 'react';
import type { RecordingView, StepRow } from '../../host/contract/index.ts';
import { EmptyState, Notice, Segmented } from '../ui/index.ts';
import { useRecordedPart, type Source } from './source.ts';
import { momentFor, Stage, type Look } from './stage.tsx';
import { StepList } from './step-list.tsx';
import { StepPanel, type Panel } from './step-panel.tsx';
import { Timeline } from './timeline.tsx';
import { VideoPlayer } from './video-player.tsx';

const looks = [
  { value: 'before', label: 'Before' },
  { value: 'action', label: 'Action' },
  { value: 'after', label: 'After' },
  { value: 'difference', label: 'Difference' },
  { value: 'video', label: 'Video' },
] as const;

const panels = [
  { value: 'details', label: 'Details' },
  { value: 'tree', label: 'Tree' },
  { value: 'log', label: 'Call log' },
  { value: 'provenance', label: 'Provenance' },
] as const;

const strides: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/** A live recording follows its latest step; a failed one opens on its last failure. */
function openingStep({ rows, outcome }: RecordingView): StepRow | undefined {
  if (outcome === 'recording') return rows.findLast(({ frame }) => frame) ?? rows.at(-1);
  return rows.findLast(({ error }) => error) ?? rows.find(({ frame }) => frame) ?? rows[0];
}

function fits({ verb, target, error }: StepRow, filter: string): boolean {
  return `${verb} ${target} ${error ? `failed ${error.code}` : ''}`
    .toLowerCase()
    .includes(filter.toLowerCase());
}

/** Shows a recording, finished or live, in the console and in an exported page. */
export function Viewer({ view, source }: { view: RecordingView; source: Source }) {
  const [chosen, choose] = useState<number>();
  const selected = view.rows.find(({ n }) => n === chosen) ?? openingStep(view);
  return (
    <>
      {view.problems.length > 0 && (
        <Notice tone={view.outcome === 'damaged' ? 'danger' : 'warning'}>
          {view.problems.slice(0, 3).join(' ')}
        </Notice>
      )}
      {selected ? (
        <Workbench view={view} source={source} selected={selected} onSelect={({ n }) => choose(n)} />
      ) : (
        <EmptyState icon={Footprints} title="No steps">
          {view.outcome === 'recording'
            ? 'They show here as the agent takes them.'
            : 'None could be found in this recording.'}
        </EmptyState>
      )}
    </>
  );
}

interface WorkbenchProps {
  view: RecordingView;
  source: Source;
  selected: StepRow;
  onSelect(row: StepRow): void;
}

function Workbench({ view: { rows, segments }, source, selected, onSelect }: WorkbenchProps) {
  const [look, setLook] = useState<Look>('action');
  const [panel, setPanel] = useState<Panel>('details');
  const [filter, setFilter] = useState('');
  const [previewed, preview] = useState<StepRow>();
  const listed = useMemo(() => (filter ? rows.filter((row) => fits(row, filter)) : rows), [rows, filter]);
  const offered = segments.length ? looks : looks.filter(({ value }) => value !== 'video');
  const shown = look === 'video' ? selected : (previewed ?? selected);
  const { value: step, problem } = useRecordedPart(source, ['step', shown], () => source.step(shown.n));

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const stride = strides[event.key];
    const turn = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const inFilter = event.target instanceof HTMLInputElement;
    if (stride && !(inFilter && Math.abs(stride) === Infinity)) {
      const row = listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(selected) + stride))];
      preview(undefined);
      if (row) onSelect(row);
    } else if (turn && !inFilter) {
      setLook(offered[offered.findIndex(({ value }) => value === look) + turn]?.value ?? look);
    } else return;
    event.preventDefault();
  };

  return (
    <div className="viewer card">
      <Timeline source={source} rows={rows} selected={selected} onSelect={onSelect} />
      <div className="viewer-steps stack" onKeyDown={onKeyDown}>
        <input
          type="search"
          aria-label="Filter steps"
          placeholder="Filter steps, or “failed”"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        {listed.length === 0 && <p className="muted">No step fits.</p>}
        <StepList rows={listed} selected={selected} onSelect={onSelect} onPreview={preview} />
      </div>
      <div className="viewer-stage stack">
        <div className="row">
          <Segmented label="Picture" value={look} options={offered} onChange={setLook} />
          <span className="small muted grow truncate viewer-keys">
            <kbd>↑</kbd> <kbd>↓</kbd> step <kbd>←</kbd> <kbd>→</kbd> view
          </span>
        </div>
        <div className="picture">
          {look === 'video' && (
            <VideoPlayer
              source={source}
              segments={segments}
              rows={rows}
              selected={selected}
              onReach={onSelect}
            />
          )}
          {look !== 'video' && step && <Stage source={source} step={step} look={look} />}
          {problem && <p className="muted">{problem}</p>}
        </div>
      </div>
      <div className="viewer-panel stack">
        <div>
          <Segmented label="About the step" value={panel} options={panels} onChange={setPanel} />
        </div>
        {step && <StepPanel source={source} step={step} moment={momentFor(step, look)} panel={panel} />}
      </div>
    </div>
  );
}
