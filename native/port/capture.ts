import type { Rect, Size } from './geometry.ts';
import type { WindowHandle } from './windows.ts';

export interface Redaction {
  rect: Rect;
  reason: string;
}

/** One window's own pixels, unscaled. */
export interface Frame extends Size {
  /** RGBA, opaque, top row first, with no padding. Frames may share them, so draw on a copy. */
  readonly pixels: Uint8Array;
  /** The place on the screen that it shows. */
  source: Rect;
  method: string;
  /** Read from the screen, so something else may have been in front. */
  maybeCovered: boolean;
  redactions: Redaction[];
}

/** Where an image came from. Its field names are public. */
export interface CaptureProvenance {
  method: string;
  process: { pid: number; app: string };
  window: WindowHandle;
  source_rect: Rect;
  /** Image pixels for each screen pixel. */
  scale: number;
  time: string;
  sha256: string;
  redactions: Redaction[];
  may_be_covered: boolean;
}
