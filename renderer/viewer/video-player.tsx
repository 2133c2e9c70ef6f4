import { useEffect, useRef, useState } from 'react';
import type { StepRow, VideoSegment } from '../../host/contract/index.ts';
import { PictureSheet } from '../ui/index.ts';
import { decodeBase64, useRecordedPart, type Source } from './source.ts';

interface VideoPlayerProps {
  source: Source;
  segments: VideoSegment[];
  rows: StepRow[];
  selected: StepRow;
  /** The video has reached another step. */
  onReach(row: StepRow): void;
}

const segmentAt = (segments: VideoSegment[], time: number) =>
  Math.max(
    0,
    segments.findLastIndex(({ at }) => at <= time),
  );

/** Plays the segments as one film. Choosing a step seeks; playing moves the chosen step along. */
export function VideoPlayer({ source, segments, rows, selected, onReach }: VideoPlayerProps) {
  const video = useRef<HTMLVideoElement>(null);
  /** The video rests where a chosen step put it. Only playing or scrubbing may choose another. */
  const cueing = useRef(false);
  const [cue, setCue] = useState({ time: selected.startedAt, play: false });
  const [followed, setFollowed] = useState(selected.n);
  const [broken, setBroken] = useState<string>();
  if (followed !== selected.n) {
    setFollowed(selected.n);
    setCue({ time: selected.startedAt, play: false });
  }

  const index = segmentAt(segments, cue.time);
  const segment = segments[index];
  const file = segment?.file ?? '';
  const sealed = segment?.sha256;
  const { value: loaded, problem } = useRecordedPart(source, ['video', file, sealed], async () => {
    const blob = new Blob([decodeBase64(await source.file(file))], { type: 'video/webm' });
    return { file, sealed, url: URL.createObjectURL(blob) };
  });
  useEffect(() => () => loaded && URL.revokeObjectURL(loaded.url), [loaded]);

  const current = loaded?.file === file ? loaded : undefined;
  const startsAt = segment?.at ?? 0;
  useEffect(() => {
    if (!video.current || !current) return;
    cueing.current = true;
    video.current.currentTime = Math.max(0, cue.time - startsAt) / 1000;
    // It rejects when another cue comes first.
    if (cue.play) video.current.play().catch(() => undefined);
    else video.current.pause();
  }, [cue, current, startsAt]);

  if (!segment || !loaded) return <p className="muted">{problem}</p>;
  if (broken === loaded.url) return <p className="muted">This part of the video cannot be played.</p>;

  const follow = ({ currentTime }: HTMLVideoElement) => {
    const time = startsAt + 1000 * currentTime;
    const reached = rows.findLast(({ startedAt }) => startedAt <= time);
    if (!current || !reached || reached.n === selected.n || cueing.current) return;
    setFollowed(reached.n);
    onReach(reached);
  };
  const next = segments[index + 1];
  return (
    <PictureSheet size={segment} source={{ ...segment, x: 0, y: 0 }}>
      <video
        ref={video}
        src={loaded.url}
        aria-label={`Video, part ${index + 1} of ${segments.length}`}
        controls
        muted
        onTimeUpdate={({ currentTarget }) => follow(currentTarget)}
        onEnded={() => next && !cueing.current && setCue({ time: next.at, play: true })}
        onPlay={() => (cueing.current = false)}
        onPointerDown={() => (cueing.current = false)}
        onError={() => setBroken(loaded.url)}
      />
    </PictureSheet>
  );
}
