import './viewer.css';
import { Footprints } from 'lucide-react';
import { useMemo, useState, useRef, type KeyboardEvent } from 'react';
import type { RecordingView, StepRow, Verdict } from '../../host/contract/index.ts';
import { count, EmptyState, Notice, Segmented } from '../ui/index.ts';
import { useChoice, useParam } from '../ui/route.ts';
import { useRecordedPart, type Source } from './source.ts';
import { momentFor, Stage } from './stage.tsx';
import { StepList } from './step-list.tsx';
import { StepPanel } from './step-panel.tsx';
import { Timeline } from './timeline.tsx';
import { VideoPlayer } from './video-player.tsx';
import { useZoom, ZoomButtons } from './zoom.tsx';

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

/** Shows a recording, finished or live, in the console and in an exported page. `said` is a verdict that the page shows already. */
export function Viewer({ view, source, said }: { view: RecordingView; source: Source; said?: Verdict }) {
  const [chosen, choose] = useParam('step');
  const selected = view.rows.find(({ n }) => n === Number(chosen)) ?? openingStep(view);
  const unfilmed = view.rows.filter((row) => row.unfilmed).length;
  const problems = [
    ...view.problems
      .filter((problem) => problem !== said?.summary && !said?.problems.includes(problem))
      .slice(0, 3),
    ...(unfilmed && view.outcome !== 'recording'
      ? [`The video has gaps, and does not show ${count(unfilmed, 'step')}. Each is marked in the list.`]
      : []),
  ];
  return (
    <>
      {problems.length > 0 && (
        <Notice tone={view.outcome === 'damaged' ? 'danger' : 'warning'}>{problems.join(' ')}</Notice>
      )}
      {selected ? (
        <Workbench view={view} source={source} selected={selected} onSelect={({ n }) => choose(String(n))} />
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

function Workbench({ view, source, selected, onSelect }: WorkbenchProps) {
  const { rows, segments } = view;
  const offered = segments.length ? looks : looks.filter(({ value }) => value !== 'video');
  const [look, setLook] = useChoice('look', offered, 'action');
  const [panel, setPanel] = useChoice('panel', panels, 'details');
  const [filter, setFilter] = useParam('filter');
  const picture = useRef<HTMLDivElement>(null);
  const zoom = useZoom(picture);
  const [previewed, preview] = useState<StepRow>();
  const listed = useMemo(() => (filter ? rows.filter((row) => fits(row, filter)) : rows), [rows, filter]);
  const shown = look === 'video' ? selected : (previewed ?? selected);
  const { value: step, problem } = useRecordedPart(source, ['step', shown], () => source.step(shown.n));

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
    // These scroll or play by the same keys.
    if (within('.step-panel, .tree, video')) return;
    const stride = strides[event.key];
    const turn = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const inFilter = event.target instanceof HTMLInputElement;
    if (stride && !(inFilter && Math.abs(stride) === Infinity)) {
      const row = listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(selected) + stride))];
      preview(undefined);
      if (row) onSelect(row);
    } else if (inFilter) return;
    else if (event.key in zoom.keys) zoom.keys[event.key]?.();
    else if (turn && !within('.viewer-panel')) {
      setLook(offered[offered.findIndex(({ value }) => value === look) + turn]?.value ?? look);
    } else return;
    event.preventDefault();
  };

  return (
    <div className="viewer card" onKeyDownCapture={onKeyDown} tabIndex={-1}>
      <Timeline source={source} view={view} selected={selected} onSelect={onSelect} />
      <div className="viewer-steps stack">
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
        <div className="row wrap">
          <Segmented label="Picture" value={look} options={offered} onChange={setLook} />
          <span className="small muted grow truncate viewer-keys">
            <kbd>↑</kbd> <kbd>↓</kbd> step <kbd>←</kbd> <kbd>→</kbd> view
          </span>
          <ZoomButtons zoom={zoom} />
        </div>
        {look === 'video' && selected.unfilmed && (
          <p className="small problem" role="status">
            This step is not on film. Its own pictures are under Before and After.
          </p>
        )}
        <div className="picture" ref={picture} tabIndex={0} role="group" aria-label="The picture">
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
