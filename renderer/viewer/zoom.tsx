import { ZoomIn, ZoomOut } from 'lucide-react';
import { useCallback, useEffect, useState, type RefObject } from 'react';
import type { Point } from '../../host/contract/index.ts';
import { Button, IconButton } from '../ui/index.ts';

const STEP = 1.5;
const MAX_ZOOM = 16;

interface Zoom {
  /** 1 fits the picture in its frame. */
  level: number;
  by(factor: number): void;
  keys: Record<string, () => void>;
}

const middleOf = ({ x, y, width, height }: DOMRect): Point => ({ x: x + width / 2, y: y + height / 2 });

/** Keeps the picture's place under `around` there. Without it, the marked control comes to the middle. */
function zoomFrame(frame: HTMLElement, factor: number, around?: Point): number {
  const level = Math.min(MAX_ZOOM, Math.max(1, factor * Number(frame.style.getPropertyValue('--zoom') || 1)));
  const boxOf = (selector: string) => frame.querySelector(selector)?.getBoundingClientRect();
  const [before, mark] = [boxOf('.picture-sheet'), boxOf('.picture-mark')];
  const to = around ?? middleOf(frame.getBoundingClientRect());
  const from = around ?? (mark ? middleOf(mark) : to);
  frame.style.setProperty('--zoom', String(level));
  frame.classList.toggle('zoomed', level > 1);
  const after = boxOf('.picture-sheet');
  if (!before || !after) return level;
  const grown = after.width / before.width;
  frame.scrollBy(after.x + (from.x - before.x) * grown - to.x, after.y + (from.y - before.y) * grown - to.y);
  return level;
}

/** Lets the picture in a frame be enlarged by Ctrl and the wheel or a double click, and dragged about. */
export function useZoom(frameRef: RefObject<HTMLElement | null>): Zoom {
  const [level, setLevel] = useState(1);
  const by = useCallback(
    (factor: number, around?: Point) => {
      if (frameRef.current) setLevel(zoomFrame(frameRef.current, factor, around));
    },
    [frameRef],
  );
  useEffect(() => {
    const element = frameRef.current;
    if (!element) return;
    const ended = new AbortController();
    const options = { signal: ended.signal, passive: false };
    // A video has its own use for the pointer.
    const onStill = ({ target }: Event) =>
      target instanceof Element && !!target.closest('.picture-sheet:not(:has(video))');
    let held: Point | undefined;
    const onWheel = (event: WheelEvent) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      by(STEP ** Math.max(-1, Math.min(1, -event.deltaY / 100)), event);
    };
    const onMove = (event: PointerEvent) => {
      if (!held || event.buttons !== 1) return void (held = undefined);
      element.setPointerCapture(event.pointerId);
      element.scrollBy(held.x - event.x, held.y - event.y);
      held = event;
    };
    element.addEventListener('wheel', onWheel, options);
    element.addEventListener('dblclick', (event) => onStill(event) && by(STEP ** 2, event), options);
    element.addEventListener('pointerdown', (event) => (held = onStill(event) ? event : undefined), options);
    element.addEventListener('pointermove', onMove, options);
    return () => ended.abort();
  }, [frameRef, by]);
  const larger = () => by(STEP);
  return { level, by, keys: { '+': larger, '=': larger, '-': () => by(1 / STEP), '0': () => by(0) } };
}

export function ZoomButtons({ zoom: { level, by } }: { zoom: Zoom }) {
  return (
    <div className="row tight zoom" role="group" aria-label="Zoom">
      <IconButton icon={ZoomOut} label="Zoom out" repeats onClick={() => by(1 / STEP)} />
      <Button variant="quiet" className="figures" title="Fit the picture (0)" onClick={() => by(0)}>
        {level > 1 ? `${level.toFixed(1)}×` : 'Fit'}
      </Button>
      <IconButton icon={ZoomIn} label="Zoom in" repeats onClick={() => by(STEP)} />
    </div>
  );
}
