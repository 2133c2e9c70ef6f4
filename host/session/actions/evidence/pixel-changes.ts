// Where a window's picture changed. That proves nothing of an action, but it tells an agent where to look.
import { sameRect, union, type Frame, type Rect } from '../../../contract/index.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';

const FIRST_CHANGE_MS = 400;
const MAX_SETTLE_MS = 900;
const LOOK_AGAIN_MS = 60;
/** Changes that are nearer to each other than this are one. */
const GAP = 24;
const MAX_BOXES = 5;
const CARET_WIDTH = 2;

export function frameIfAny(step: Step): Promise<Frame | undefined> {
  return new WindowReader(step).frame().catch(() => void step.progress.check());
}

/** Once the picture has come to rest. Nothing, where the two pictures cannot be compared. */
export async function pixelChanges(step: Step, before: Frame): Promise<Rect[] | undefined> {
  const began = performance.now();
  for (let last = before; ; await step.progress.pause(LOOK_AGAIN_MS)) {
    const now = await frameIfAny(step);
    if (!now || !sameRect(now.source, before.source)) return undefined;
    const [boxes, elapsed] = [changedBoxes(before, now), performance.now() - began];
    const isOver = boxes.length
      ? elapsed > MAX_SETTLE_MS || !changedBoxes(last, now).length
      : elapsed > FIRST_CHANGE_MS;
    if (isOver) return boxes;
    last = now;
  }
}

/** On the screen, from the top. A blinking caret is left out. */
export function changedBoxes(before: Frame, after: Frame): Rect[] {
  const { width, height, source } = after;
  const row = ({ pixels }: Frame, y: number) => pixels.subarray(y * width * 4, (y + 1) * width * 4);
  const bands: Rect[] = [];
  for (let y = 0; y < height; y++) {
    const [was, now] = [row(before, y), row(after, y)];
    if (!Buffer.compare(was, now)) continue;
    const differs = (value: number, at: number) => value !== was[at];
    const [left, right] = [now.findIndex(differs) >> 2, now.findLastIndex(differs) >> 2];
    const line = { x: source.x + left, y: source.y + y, width: right - left + 1, height: 1 };
    const band = bands.at(-1);
    if (band && line.y - band.y - band.height < GAP) Object.assign(band, union(band, line));
    else bands.push(line);
  }
  const boxes = bands.filter((band) => band.width > CARET_WIDTH);
  return boxes.length > MAX_BOXES ? [boxes.reduce(union)] : boxes;
}
