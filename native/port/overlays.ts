import type { Rect } from './geometry.ts';

export interface BannerText {
  who: string;
  status: string;
  hint: string;
  colour: string;
}

/** One border, banner or marker. Its units are pixels divided by the monitors' scale. */
export interface OverlayPiece {
  key: string;
  bounds: Rect;
  /** The visible parts, relative to `bounds`. Never empty. */
  shape: Rect[];
  colour: string;
  text?: BannerText;
}
