import { useMemo } from 'react';
import type { RecordingView, StepRow } from '../../host/contract/index.ts';
import { formatDuration } from '../ui/index.ts';
import { Thumbnail } from './frames.tsx';
import type { Source } from './source.ts';

const THUMBNAILS = 12;
/** The timeline is drawn in this many parts, however many steps there are. */
const SLOTS = 400;

interface TimelineProps {
  source: Source;
  view: RecordingView;
  selected: StepRow;
  onSelect(row: StepRow): void;
}

/** Evenly chosen pictures that differ from the one before. */
function filmstripOf(rows: StepRow[]): StepRow[] {
  const changes = rows
    .filter(({ frame }) => frame)
    .filter((row, index, all) => row.frame !== all[index - 1]?.frame);
  if (changes.length <= THUMBNAILS) return changes;
  return Array.from({ length: THUMBNAILS }, (_, slot) =>
    changes.at(Math.round((slot * (changes.length - 1)) / (THUMBNAILS - 1))),
  ).filter((row) => row !== undefined);
}

function layOut({ rows, startedAt: start, lastAt, filmGaps }: RecordingView) {
  const span = Math.max(1, lastAt - start);
  const slotAt = (time: number) =>
    Math.max(0, Math.min(SLOTS - 1, Math.floor(((time - start) / span) * SLOTS)));
  const bars = {
    agent: new Set<string>(),
    operator: new Set<string>(),
    failed: new Set<string>(),
    gap: new Set<string>(),
  };
  for (const { from, to } of filmGaps)
    bars.gap.add(`M${slotAt(from)} 1.2H${slotAt(to) + 1}v0.3H${slotAt(from)}z`);
  for (const row of rows) {
    const from = slotAt(row.startedAt);
    const width = Math.max(1, slotAt(row.startedAt + row.durationMs) - from - 0.5);
    bars[row.error ? 'failed' : row.by === 'operator' ? 'operator' : 'agent'].add(
      `M${from} 0h${width}v1h${-width}z`,
    );
  }
  return {
    start,
    span,
    slotAt,
    bars: Object.entries(bars).map(([kind, parts]) => ({ kind, path: [...parts].join('') })),
  };
}

/** The filmstrip, and below it each step where it fell in time. The step list is its keyboard equivalent. */
export function Timeline({ source, view, selected, onSelect }: TimelineProps) {
  const { rows } = view;
  const filmstrip = useMemo(() => filmstripOf(rows), [rows]);
  const { start, span, slotAt, bars } = useMemo(() => layOut(view), [view]);
  const current = filmstrip.findLast(({ n }) => n <= selected.n);
  const seek = (bar: Element, x: number) => {
    const { left, width } = bar.getBoundingClientRect();
    const time = start + (span * (x - left)) / width;
    const distance = ({ startedAt, durationMs }: StepRow) =>
      Math.max(0, startedAt - time, time - startedAt - durationMs);
    onSelect(rows.reduce((best, row) => (distance(row) <= distance(best) ? row : best)));
  };
  return (
    <div className="timeline stack">
      {filmstrip.length > 0 && (
        <div className="filmstrip" role="group" aria-label="Filmstrip">
          {filmstrip.map((row) => (
            <button
              key={row.n}
              type="button"
              tabIndex={-1}
              aria-label={`Step ${row.n}`}
              aria-current={row === current}
              onClick={() => onSelect(row)}
            >
              <span aria-hidden>{row.frame && <Thumbnail source={source} sha256={row.frame} />}</span>
            </button>
          ))}
        </div>
      )}
      <div className="row">
        <svg
          className="grow"
          viewBox={`0 0 ${SLOTS} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label="Timeline"
          onPointerDown={({ currentTarget, clientX }) => seek(currentTarget, clientX)}
          onPointerMove={({ currentTarget, clientX, buttons }) =>
            buttons === 1 && seek(currentTarget, clientX)
          }
        >
          {bars.map(({ kind, path }) => (
            <path key={kind} className={kind} d={path}>
              {kind === 'gap' && <title>No film here</title>}
            </path>
          ))}
          <rect x={slotAt(selected.startedAt)} y={-0.4} width={1} height={1.8} />
        </svg>
        <span className="small muted figures timeline-clock">
          {formatDuration(selected.startedAt - start)} / {formatDuration(span)}
        </span>
      </div>
    </div>
  );
}
