import {
  intersection,
  subtract,
  type BannerText,
  type OverlayPiece,
  type Point,
  type Rect,
} from '../../native/port/index.ts';
import type { ConsoleState, ControlledWindow, SessionView } from './state.ts';
import type { LessonView } from './teaching.ts';

const LESSON_COLOUR = '#c2255c';
const BORDER = 3;
export const BANNER = { width: 380, height: 26 };
const MARKER_RADIUS = 14;
export const MARKER_LIFE_MS = 1500;

export interface Screens {
  /** Turns physical pixels into the units that windows are placed in. */
  fromPhysical(rect: Rect): Rect;
  /** The bounds of the monitor that holds most of `rect`. */
  monitorOf(rect: Rect): Rect;
  /** A rectangle around all monitors. */
  all: Rect;
}

const statusWords = { active: 'is working here', paused: 'is paused', taken_over: 'waits for you' };
const pointingWords = { expect: 'Click what must show', read: 'Click what to read out' };

function statusOf({ status, steps }: SessionView): string {
  const waits = status === 'active' && steps.some((step) => step.waitingForPerson);
  return waits ? 'waits until you pause' : statusWords[status];
}

/** A session or a lesson, whose windows get a border and a banner. */
interface Wearer {
  key: string;
  text: BannerText;
  windows: ControlledWindow[];
  pointer?: SessionView['pointer'];
}

function sessionWearer(session: SessionView, stopKey: string): Wearer {
  const { sessionId: key, client: who, colour, windows, pointer } = session;
  const status = statusOf(session) + (session.recordings.length ? ' · ● recording' : '');
  return { key, windows, pointer, text: { who, status, hint: `${stopKey} stops`, colour } };
}

function lessonWearer({ id: key, windows, pointing, steps }: LessonView): Wearer {
  const words = pointing
    ? { status: pointingWords[pointing], hint: 'Escape cancels' }
    : { status: '● notes what you do here', hint: steps.length === 1 ? '1 step' : `${steps.length} steps` };
  return { key, windows, text: { who: 'Lesson', colour: LESSON_COLOUR, ...words } };
}

/** Every border, banner and pointer marker that `state` calls for. */
export function layOut(state: ConsoleState, screens: Screens, now: number): OverlayPiece[] {
  if (state.stop) return [];
  const wearers = [
    // The windows of a virtual desktop are not on this screen.
    ...state.sessions
      .filter(({ virtual }) => !virtual)
      .map((session) => sessionWearer(session, state.stopKeys.key)),
    ...(state.lesson ? [lessonWearer(state.lesson)] : []),
  ];
  return wearers.flatMap((wearer, index) => {
    const around = wearer.windows
      .filter(({ onScreen }) => onScreen)
      .flatMap((window) => {
        const sharers = wearers
          .slice(0, index)
          .filter(({ windows }) => windows.some(({ handle }) => handle === window.handle));
        return decorate(wearer, window, sharers.length, screens);
      });
    const { pointer } = wearer;
    const pointing = pointer && around.length > 0 && Math.abs(now - pointer.at) < MARKER_LIFE_MS;
    return pointing ? [...around, marker(wearer, pointer, screens)] : around;
  });
}

/** In how many milliseconds the first marker is to go. Infinite if none shows. */
export function nextMarkerEnd({ sessions }: ConsoleState, now: number): number {
  const lives = sessions.map(({ pointer }) => (pointer?.at ?? 0) + MARKER_LIFE_MS - now);
  return Math.min(...lives.filter((life) => life > 0));
}

/** `depth` counts those that already mark this window: each gets a ring and a banner of its own. */
function decorate(
  { key, text }: Wearer,
  window: ControlledWindow,
  depth: number,
  screens: Screens,
): OverlayPiece[] {
  const frame = screens.fromPhysical(window.frame);
  // At the screen's edge there is no room outside, so the border moves onto the window.
  const outer = intersection(grow(frame, BORDER * (depth + 1)), screens.all);
  if (!outer) return [];
  const covers = window.coveredBy.map((rect) => screens.fromPhysical(rect));
  const piece = (kind: string, bounds: Rect, parts: Rect[]): OverlayPiece => ({
    key: `${key} ${window.handle} ${kind}`,
    bounds,
    colour: text.colour,
    shape: covers
      .reduce((visible, cover) => visible.flatMap((part) => subtract(part, cover)), parts)
      .map((part) => ({ ...part, x: part.x - bounds.x, y: part.y - bounds.y })),
  });

  const width = Math.min(BANNER.width, outer.width);
  const top = screens.monitorOf(frame).y;
  const banner = {
    x: outer.x + Math.round((outer.width - width) / 2),
    y: Math.max(outer.y - BANNER.height * (depth + 1), top + BANNER.height * depth),
    width,
    height: BANNER.height,
  };
  return [
    piece('border', outer, subtract(outer, grow(outer, -BORDER))),
    { ...piece('banner', banner, [banner]), text },
  ].filter(({ shape }) => shape.length > 0);
}

function marker({ key, text }: Wearer, pointer: Point, screens: Screens): OverlayPiece {
  const { x, y } = screens.fromPhysical({ x: pointer.x, y: pointer.y, width: 1, height: 1 });
  return {
    key: `${key} marker`,
    bounds: grow({ x, y, width: 0, height: 0 }, MARKER_RADIUS),
    shape: ring(MARKER_RADIUS, MARKER_RADIUS - 4),
    colour: text.colour,
  };
}

/** A ring as rows of rectangles: a shaped window needs no compositor. */
function ring(outer: number, inner: number): Rect[] {
  return Array.from({ length: 2 * outer }, (_, y) => {
    const chord = (radius: number) => {
      const half = Math.round(Math.sqrt(Math.max(0, radius ** 2 - (y + 0.5 - outer) ** 2)));
      return { x: outer - half, y, width: 2 * half, height: 1 };
    };
    return subtract(chord(outer), chord(inner));
  }).flat();
}

function grow({ x, y, width, height }: Rect, by: number): Rect {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}
