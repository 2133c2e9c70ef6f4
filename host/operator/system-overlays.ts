import {
  centre,
  contains,
  union,
  type ConsoleState,
  type Desktop,
  type Monitor,
  type Rect,
} from '../contract/index.ts';
import { layOut, nextMarkerEnd, type Screens } from '../contract/overlay-layout.ts';
import type { Operator } from './operator.ts';

const DRAW_MS = 5000;

/** Keeps borders and banners up on a desktop that draws them itself, whichever console is open. */
export function drawOverlays(
  operator: Operator,
  { windows, subscribe }: Desktop,
): { close(): Promise<void> } {
  let monitors: Promise<Monitor[]> | undefined;
  let [drawn, markerTimer]: [string, NodeJS.Timeout?] = ['[]'];

  async function draw(state: ConsoleState): Promise<void> {
    const [now, signal] = [Date.now(), AbortSignal.timeout(DRAW_MS)];
    const life = nextMarkerEnd(state, now);
    clearTimeout(markerTimer);
    if (life < Infinity) markerTimer = setTimeout(() => update(state), life).unref();
    const pieces = layOut(state, screensOf(await (monitors ??= windows.monitors(signal))), now);
    const looks = JSON.stringify(pieces);
    if (looks === drawn) return;
    drawn = looks;
    await windows.drawOverlays?.(pieces, signal);
  }

  /** A desktop that is away shows nothing, and is drawn on again when it comes back. */
  const forget = () => void ([monitors, drawn] = [undefined, '']);
  const update = (state: ConsoleState) => void draw(state).catch(forget);
  const endings = [
    operator.follow(update),
    subscribe(({ type }) => {
      if (type !== 'display') return;
      forget();
      update(operator.state);
    }),
    () => clearTimeout(markerTimer),
  ];
  return { close: async () => endings.forEach((end) => end()) };
}

function screensOf(monitors: Monitor[]): Screens {
  const scaled = (length: number) => Math.round(length / (monitors[0]?.scale ?? 1));
  const fromPhysical = ({ x, y, width, height }: Rect) => ({
    x: scaled(x),
    y: scaled(y),
    width: scaled(width),
    height: scaled(height),
  });
  const each = monitors.map(({ bounds }) => fromPhysical(bounds));
  const all = each.reduce(union);
  return { fromPhysical, all, monitorOf: (rect) => each.find((one) => contains(one, centre(rect))) ?? all };
}
