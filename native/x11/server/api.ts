import type { InputEvent, Monitor, PersonInput, Point, WindowOperation } from '../../port/index.ts';
import type { PlacedWindow } from '../../atspi/objects/placed-window.ts';
import type { HandOrders, HandReport } from '../../helper/hand-relay.ts';
import type { Borrowed } from './input/borrowed.ts';
import type { Shot } from './capture/capturer.ts';

export interface ServerReport {
  missingExtensions: string[];
  windowManager?: string;
  /** Where the root window says that the accessibility bus is. */
  accessibilityBus: string;
}

/** What the X11 helper does for the host. */
export interface ServerApi {
  report(_: null): Promise<ServerReport>;
  layout(_: null): Promise<PlacedWindow[]>;
  at(point: Point): Promise<number | undefined>;
  operate(request: { window: number; operation: WindowOperation }): Promise<void>;
  restack(request: { window: number; below?: number }): Promise<void>;
  monitors(_: null): Promise<Monitor[]>;
  markOverlay(window: number): Promise<void>;
  send(request: { events: readonly InputEvent[]; window: number }, signal: AbortSignal): Promise<void>;
  post(request: { events: readonly InputEvent[]; window: number }, signal: AbortSignal): Promise<void>;
  release(inherited: Borrowed | undefined): Promise<void>;
  pointer(_: null): Promise<Point>;
  hand(orders: HandOrders): Promise<void>;
  capture(window: number): Promise<Shot>;
}

export type ServerEvent =
  | { type: 'windows' | 'display' }
  | { type: 'person'; input: PersonInput }
  | HandReport
  | { type: 'connection'; up: boolean; hearsPerson: boolean }
  | { type: 'borrowed'; borrowed: Borrowed };
