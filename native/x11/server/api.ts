import type {
  InputEvent,
  Monitor,
  PersonInput,
  Point,
  Rect,
  WindowInfo,
  WindowOperation,
} from '../../port/index.ts';
import type { Borrowed } from './borrowed.ts';
import type { Edition } from './canvas.ts';
import type { Drawn, DrawnRequest, Shot } from './capturer.ts';

/** `area` is the X window's own rectangle, with any shadow that the application draws. */
export type PlacedWindow = WindowInfo & { area: Rect };

export interface Layout {
  windows: PlacedWindow[];
  /** The shots that still show their windows. */
  still: Edition[];
}

export interface ServerReport {
  missingExtensions: string[];
  windowManager?: string;
  /** Where the root window says that the accessibility bus is. */
  accessibilityBus: string;
}

/** What the X11 helper does for the host. */
export interface ServerApi {
  report(_: null): Promise<ServerReport>;
  layout(_: null): Promise<Layout>;
  at(point: Point): Promise<number | undefined>;
  operate(request: { window: number; operation: WindowOperation }): Promise<void>;
  restack(request: { window: number; below?: number }): Promise<void>;
  monitors(_: null): Promise<Monitor[]>;
  markOverlay(window: number): Promise<void>;
  send(request: { events: readonly InputEvent[]; window: number }, signal: AbortSignal): Promise<void>;
  post(request: { events: readonly InputEvent[]; window: number }, signal: AbortSignal): Promise<void>;
  release(inherited: Borrowed | undefined): Promise<void>;
  pointer(_: null): Promise<Point>;
  capture(window: number): Promise<Shot>;
  drawn(request: DrawnRequest, signal: AbortSignal): Promise<Drawn>;
}

export type ServerEvent =
  | { type: 'windows' | 'display' }
  | { type: 'drawn'; window: number }
  | { type: 'person'; input: PersonInput }
  | { type: 'connection'; up: boolean; hearsPerson: boolean }
  | { type: 'borrowed'; borrowed: Borrowed };
