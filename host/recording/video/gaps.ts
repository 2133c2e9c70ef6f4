import type { Period, StepLine, VideoSegment } from '../../contract/index.ts';

/** A frame every 200 ms may come this much apart, and nothing that a person would see is lost. */
export const MAX_FRAME_GAP_MS = 600;
export const SEGMENT_MS = 30_000;

/** The parts of `whole` that no frame shows, in order. */
export function gapsInFilm(segments: readonly VideoSegment[], whole: Period): Period[] {
  const gaps: Period[] = [];
  let filmedUntil = whole.from;
  for (const { at, durationMs = SEGMENT_MS, stalls = [] } of segments) {
    gaps.push({ from: filmedUntil, to: at });
    for (const stall of stalls) gaps.push(stall);
    filmedUntil = Math.max(filmedUntil, at + durationMs);
  }
  if (!segments.length) return [whole];
  return [...gaps, { from: filmedUntil, to: whole.to }]
    .filter(({ from, to }) => to - from > MAX_FRAME_GAP_MS)
    .sort((a, b) => a.from - b.from);
}

/** Whether a step acted, and ended where no frame follows soon. */
export function isUnfilmed({ route, startedAt, durationMs }: StepLine, gaps: readonly Period[]): boolean {
  const end = startedAt + durationMs;
  let [low, high] = [0, gaps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((gaps[middle]?.from ?? 0) <= end) low = middle + 1;
    else high = middle;
  }
  return !!route && end <= (gaps[low - 1]?.to ?? -1);
}
